"""Confidence intervals over a run's cases."""

from collections.abc import Callable, Sequence

import numpy as np
from pydantic import BaseModel

CONFIDENCE = 0.95
RESAMPLES = 2000


class Estimate(BaseModel):
    value: float
    low: float | None = None
    high: float | None = None
    """One case gives no interval."""
    cases: int

    def shown(self, scale: float = 100, digits: int = 1) -> str:
        value = f"{scale * self.value:,.{digits}f}"
        if self.low is None or self.high is None:
            return value
        return f"{value} [{scale * self.low:,.{digits}f}, {scale * self.high:,.{digits}f}]"


def mean_estimate(values: Sequence[float], seed: int = 0) -> Estimate:
    return estimate(values, lambda sample: sum(sample) / len(sample), seed)


def rate_estimate(shares: Sequence[float], seed: int = 0) -> Estimate:
    """Wilson's interval for passes and failures: a bootstrap has no width when none pass, or all do."""
    if len(shares) < 2 or not set(shares) <= {0, 1}:
        return mean_estimate(shares, seed)
    from scipy.stats import binomtest

    passes = binomtest(int(sum(shares)), len(shares))
    low, high = passes.proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(value=passes.statistic, low=low, high=high, cases=len(shares))


def estimate[Case](
    cases: Sequence[Case],
    statistic: Callable[[Sequence[Case]], float],
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Estimate:
    """For any figure of one or more cases, such as a corpus's BLEU."""
    value = statistic(cases)
    if len(cases) < 2:
        return Estimate(value=value, cases=len(cases))
    from scipy.stats import bootstrap  # Reports that have no intervals do without it.

    low, high = bootstrap(
        (np.arange(len(cases)),),
        lambda chosen: statistic([cases[index] for index in chosen.tolist()]),
        n_resamples=resamples,
        vectorized=False,
        confidence_level=CONFIDENCE,
        method="percentile",  # The default, BCa, is undefined when all cases are equal.
        random_state=np.random.default_rng(seed),
    ).confidence_interval
    return Estimate(value=value, low=low, high=high, cases=len(cases))
