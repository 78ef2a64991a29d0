"""What is wrong with a user's settings or records, in their words."""

from pydantic import ValidationError

CAUSES = {
    "extra_forbidden": "there is no such field",
    "unexpected_keyword_argument": "there is no such field",
    "json_invalid": "it is not one whole JSON object on one line",
}


def explained(error: ValidationError) -> str:
    """The first fault, as `field: cause`."""
    fault = error.errors()[0]
    cause = CAUSES.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    return ": ".join(filter(None, [".".join(map(str, fault["loc"])), cause[0].lower() + cause[1:]]))
