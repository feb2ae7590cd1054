"""Prints the JSON schema of everything the page and the host exchange. `npm run types` turns it into TypeScript."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from covey.features.registry import FEATURES
from covey.server.page.messages import HostMessage, PageMessage

Schema = dict[str, Any]


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        # Every title would become a TypeScript alias of its own.
        return False


def _record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def api_schema() -> Schema:
    types: list[tuple[str, JsonSchemaMode, Any]] = [
        ("HostMessage", "serialization", HostMessage),
        ("PageMessage", "validation", PageMessage),
    ]
    for tool in FEATURES.tools:
        types += [(tool.title(), "validation", tool.args), (tool.title(), "serialization", tool.result_type())]
    schemas, definitions = TypeAdapter.json_schemas(
        [(name, mode, TypeAdapter(model)) for name, mode, model in types], schema_generator=_Generator
    )
    tools = {
        tool.title(): _record(args=schemas[tool.title(), "validation"], result=schemas[tool.title(), "serialization"])
        for tool in FEATURES.tools
    }
    return definitions | _record(
        host={"title": "HostMessage", **schemas["HostMessage", "serialization"]},
        page={"title": "PageMessage", **schemas["PageMessage", "validation"]},
        tools={"title": "Tools", **_record(**tools)},
    )


if __name__ == "__main__":
    print(json.dumps(api_schema(), indent=2))
