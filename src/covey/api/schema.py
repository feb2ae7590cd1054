"""A tool's arguments as JSON Schema, cut down to what a model needs: every byte is read on every turn."""

from functools import cache
from typing import Any

from covey.api.arguments import Args

Schema = dict[str, Any]
_KEPT = ("type", "enum", "description")


def _when_given(schema: Schema) -> Schema:
    """Return the schema of an optional argument as it is when it is given."""
    return schema["anyOf"][0] | schema if "anyOf" in schema else schema


def _terse(schema: Schema) -> Schema:
    terse = {key: schema[key] for key in _KEPT if key in schema}
    return terse | {"items": _terse(schema["items"])} if "items" in schema else terse


@cache
def input_schema(args: type[Args], for_mcp: bool) -> Schema:
    full = args.model_json_schema()
    given = {name: _when_given(one) for name, one in full["properties"].items()}
    shown = {name: _terse(one) for name, one in given.items() if not for_mcp or one.get("mcp", True)}
    for name in shown:
        if for_mcp and given[name].get("terse"):
            del shown[name]["description"]
    return {"type": "object", "properties": shown} | ({"required": full["required"]} if "required" in full else {})
