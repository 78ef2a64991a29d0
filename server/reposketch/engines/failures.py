"""One sentence for each way in which a server fails for good: the cause, and the next step."""

from http import HTTPStatus

from reposketch.engines.connection import Refused, Unreachable
from reposketch_shared.errors import ModelUnusable

EMBEDDED_ENGINE = "The embedded engine"
VLLM_ENGINE = "vLLM"
KEY_VARIABLE = "REPOSKETCH_API_KEY"
TIMEOUT_VARIABLE = "REPOSKETCH_TIMEOUT"
WINDOW_SETTINGS = "OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama-server, --max-model-len for vLLM"


def explain(error: Exception, server: str, model: str) -> ModelUnusable:
    match error:
        case Refused():
            return ModelUnusable(f"{server} {_refusal(error, model)}.")
        case Unreachable() if server in (EMBEDDED_ENGINE, VLLM_ENGINE):
            return ModelUnusable(
                f"{server} has stopped, perhaps for lack of memory: build again, or choose a smaller model."
            )
        case Unreachable():
            return ModelUnusable(f"{server} cannot be reached ({error}): start it, or check the URL.")
        case TimeoutError():
            return ModelUnusable(
                f"{server} stalled without finishing its answer: check its load, "
                f"or set {TIMEOUT_VARIABLE} to the seconds that it needs."
            )
    return ModelUnusable(f"{server} gave no usable answer ({error}): check its log, or choose another model.")


def window_too_small(server: str, tokens: int) -> ModelUnusable:
    return ModelUnusable(
        f"{server} reads only about {tokens} tokens of a prompt: "
        f"raise its context window ({WINDOW_SETTINGS})."
    )


def _refusal(error: Refused, model: str) -> str:
    said = f"(HTTP {error.status}: {error.reason})"
    if error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        # Not quoted, because some servers repeat part of the key.
        return f"refused the API key (HTTP {error.status}): set {KEY_VARIABLE} to a key that it accepts"
    if error.status == HTTPStatus.NOT_FOUND:
        return f"does not know the model {model} {said}: check --model, and that --endpoint ends in /v1"
    if error.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.PAYMENT_REQUIRED):
        return f"is limiting requests {said}: check your quota, and build again later"
    if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"keeps failing {said}: check its log, and build again when it is well"
    return f"refused the request {said}: check --model and --endpoint"
