"""The paper's Figure 4(b): the same recipe on more and more repositories."""

from collections.abc import Sequence

from reposketch_training.tuning.data import read_data
from reposketch_training.tuning.launching import is_first_process, run
from reposketch_training.tuning.recipe import Recipe
from reposketch_training.tuning.run_folder import Result

PLOT = "sweep.svg"


def sweep(recipe: Recipe, sizes: Sequence[int], processes: int | None) -> list[Result]:
    """`sizes` rise. Each run has a folder of its own, and all share the held-out samples."""
    recipes = [
        recipe.model_copy(update={"repositories": size, "out": recipe.out / f"repositories-{size}"})
        for size in sizes
    ]
    read_data(recipes[-1])  # A size that is too large is refused before the smaller runs, not after them.
    results = [run(each, processes) for each in recipes]
    if is_first_process() and results[0].held_out_before:
        from reposketch_training.reports.plots import line_plot

        series = {
            task: [
                (0, untrained),
                *((result.repositories, result.held_out_after[task]) for result in results),
            ]
            for task, untrained in results[0].held_out_before.items()
        }
        plot = line_plot("Held-out loss by the amount of data", ("Repositories trained on", "Loss"), series)
        (recipe.out / PLOT).write_bytes(plot.svg)
    return results
