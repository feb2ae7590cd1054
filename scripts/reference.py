"""Write docs/reference.md from the declarations of the tools and settings. With --check, fail if it would change."""

import json
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from covey.access.policy.rules import Group
from covey.api.tool import AnyTool
from covey.features.registry import TOOLS
from covey.server.cli import help
from covey.store.settings import Settings

PAGE = Path(__file__).resolve().parent.parent / "docs/reference.md"
OPENING = """\
# Reference

Every command and setting, generated from their declarations by `scripts/reference`. [Commands](commands.md) says what
they have in common, and [Settings](settings.md) how the file is read.
"""
Schema = dict[str, Any]


def resolved(schema: Schema, whole: Schema) -> Schema:
    """What it is when it is there, without references."""
    schema = schema.get("anyOf", [{}])[0] | schema
    return whole["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def result_fields(tool: type[AnyTool]) -> str:
    whole = tool.result.model_json_schema(mode="serialization")

    def field(name: str, schema: Schema) -> str:
        inner = resolved(resolved(schema, whole).get("items", schema), whole).get("properties")
        return f"`{name}` ({', '.join(inner)})" if inner else f"`{name}`"

    return ", ".join(field(name, schema) for name, schema in whole.get("properties", {}).items())


def commands() -> Iterator[str]:
    for group, tools in groupby(TOOLS, lambda tool: tool.group):
        if group is not Group.PAGE:
            yield f"## {group.value}\n\nFor agents: {help.for_agents(group)}.\n"
            for tool in tools:
                usage, notes = help.usage(tool)
                yield f"### {tool.name}\n\n{tool.description}{' Also an MCP tool.' * tool.over_mcp}\n"
                yield "\n".join(filter(None, ["```", usage, notes, "```\n"]))
                if fields := result_fields(tool):
                    yield f"With `--json`: {fields}.\n"


def values(schema: Schema, whole: Schema) -> str:
    if isinstance(each := schema.get("additionalProperties"), dict):
        return values(resolved(each, whole), whole)
    if "enum" in schema:
        return ", ".join(f"`{one}`" for one in schema["enum"])
    if "maximum" in schema:
        return f"{schema['minimum']} to {schema['maximum']}" if "minimum" in schema else f"up to {schema['maximum']}"
    return {"boolean": "true or false", "string": "text"}[schema["type"]]


def settings(section: Schema, whole: Schema, prefix: str = "") -> Iterator[str]:
    for name, declared in section["properties"].items():
        if "properties" in (schema := resolved(declared, whole)):
            yield from settings(schema, whole, f"{prefix}{name}.")
        else:
            default = "" if schema["default"] in (None, {}) else f"`{json.dumps(schema['default'])}`"
            key = f"{prefix}{name}{'.NAME' * (schema['type'] == 'object')}"
            yield f"| `{key}` | {default} | {values(schema, whole)} | {schema['description']} |"


def page() -> str:
    schema = Settings.model_json_schema()
    table = ["| Key | Default | Values | Meaning |", "|---|---|---|---|", *settings(schema, schema)]
    return "\n".join([OPENING, *commands(), "## Settings\n", *table, ""])


if sys.argv[1:] != ["--check"]:
    PAGE.write_text(page())
elif PAGE.read_text() != page():
    sys.exit("docs/reference.md no longer matches the declarations. Run scripts/reference.")
