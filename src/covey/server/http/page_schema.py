"""Prints the JSON schema of everything the page and the host exchange. `npm run types` turns it into TypeScript."""

import inspect
import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from covey.api.page_commands import PageCommand
from covey.api.topics import StaleTopic, Topic
from covey.features.registry import FEATURES
from covey.server.page.pages import message_union

Schema = dict[str, Any]


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        # Every title would become a TypeScript alias of its own.
        return False


def _record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _described(schema: Schema, topic: Topic[Any]) -> Schema:
    # A description beside a bare reference would make a second type of it.
    return schema if "$ref" in schema else schema | {"description": inspect.getdoc(topic.source)}


def _state_schema() -> Schema:
    stale = {"title": "StaleTopic", "enum": [topic.name for topic in FEATURES.topics if isinstance(topic, StaleTopic)]}
    fields = _record(
        type={"const": "state"}, topics={"tsType": "Partial<Topics>"}, stale={"type": "array", "items": stale}
    )
    description = "The topics that have changed. The first of a connection has every topic that the page may see."
    return {"title": "StateMessage", "description": description, **fields}


def api_schema() -> Schema:
    types: list[tuple[str, JsonSchemaMode, Any]] = [
        ("PageCommand", "serialization", PageCommand),
        ("PageMessage", "validation", message_union(FEATURES)),
    ]
    topics = [topic for topic in FEATURES.topics if isinstance(topic, Topic)]
    types += [(f"topic {topic.name}", "serialization", topic.value_type) for topic in topics]
    for tool in FEATURES.tools:
        types += [(tool.title(), "validation", tool.args), (tool.title(), "serialization", tool.result_type())]
    schemas, definitions = TypeAdapter.json_schemas(
        [(name, mode, TypeAdapter(model)) for name, mode, model in types], schema_generator=_Generator
    )
    tools = {
        tool.title(): _record(args=schemas[tool.title(), "validation"], result=schemas[tool.title(), "serialization"])
        for tool in FEATURES.tools
    }
    values = {topic.name: _described(schemas[f"topic {topic.name}", "serialization"], topic) for topic in topics}
    return definitions | _record(
        host={"title": "HostMessage", "anyOf": [_state_schema(), *schemas["PageCommand", "serialization"]["anyOf"]]},
        topics={"title": "Topics", **_record(**values)},
        page={"title": "PageMessage", **schemas["PageMessage", "validation"]},
        tools={"title": "Tools", **_record(**tools)},
    )


if __name__ == "__main__":
    print(json.dumps(api_schema(), indent=2))
