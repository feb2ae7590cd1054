"""A tool's arguments as JSON Schema, cut down to what a model needs: every byte is read on every turn."""

from functools import cache
from typing import Any

from covey.api.arguments import BRIEF, Args

Schema = dict[str, Any]
_KEPT = ("type", "enum", "description")


def _when_given(schema: Schema) -> Schema:
    """Return the schema of an optional argument as it is when it is given."""
    return schema["anyOf"][0] | schema if "anyOf" in schema else schema


def _terse(schema: Schema) -> Schema:
    terse = {key: schema[key] for key in _KEPT if key in schema}
    return terse | {"items": _terse(schema["items"])} if "items" in schema else terse


def _for_mcp(schema: Schema) -> Schema:
    terse = _terse(schema)
    description = terse.pop("description", "")
    description = schema.get(BRIEF, {}).get(description, description)
    if "items" in schema:
        terse["items"] = _for_mcp(schema["items"])
    return terse | {"description": description} if description else terse


@cache
def input_schema(args: type[Args], for_mcp: bool) -> Schema:
    full = args.model_json_schema()
    given = {name: _when_given(one) for name, one in full["properties"].items()}
    if for_mcp:
        shown = {name: _for_mcp(one) for name, one in given.items() if one.get("mcp", True)}
    else:
        shown = {name: _terse(one) for name, one in given.items()}
    return {"type": "object", "properties": shown} | ({"required": full["required"]} if "required" in full else {})
