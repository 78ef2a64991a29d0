"""Prints the JSON Schema of the editor protocol, from which the extension's types are generated."""

import importlib
import json
import pkgutil
from typing import Any

from pydantic import create_model
from pydantic.json_schema import GenerateJsonSchema

from reposketch_shared import protocol
from reposketch_shared.protocol.base import Notification, Request


class PlainSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        """Each title would become a type of its own."""
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        """A default beside a reference would make a copy of the type."""
        return self.generate_inner(schema["schema"])


def main() -> None:
    names = [f"{protocol.__name__}.{module.name}" for module in pkgutil.iter_modules(protocol.__path__)]
    declared = [value for name in names for value in vars(importlib.import_module(name)).values()]
    requests = [value for value in declared if isinstance(value, Request)]
    tables: dict[str, dict[str, Any]] = {
        "Notifications": {value.name: value.params for value in declared if isinstance(value, Notification)},
        "Requests": {request.name: request.params for request in requests},
        "Results": {request.name: request.result for request in requests},
    }
    models: dict[str, Any] = {name.lower(): create_model(name, **table) for name, table in tables.items()}
    schema = create_model("Protocol", **models).model_json_schema(
        schema_generator=PlainSchema, mode="serialization"
    )
    print(json.dumps(schema))


if __name__ == "__main__":
    main()
