"""Which models are small enough to be steered, unless the user or the model list says otherwise."""

STEER_BELOW_PARAMETERS = 3 * 2**30
# Files below these sizes hold a model of about as many parameters at most.
STEER_BELOW_GGUF_BYTES = STEER_BELOW_PARAMETERS
STEER_BELOW_CHECKPOINT_BYTES = 2 * STEER_BELOW_PARAMETERS


def has_few_parameters(stated: object) -> bool:
    """For whatever a server states."""
    return isinstance(stated, int) and 0 < stated < STEER_BELOW_PARAMETERS
