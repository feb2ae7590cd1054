"""Write the reference, the devices' rights and the commands' names. With --check, fail if they would change."""

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel

from covey.access.identity.device_rights import RIGHTS, Needs
from covey.access.policy.rules import Group
from covey.api.command import Command
from covey.api.page_messages import INPUT_NEEDS
from covey.api.tool import AnyTool
from covey.base.errors import ERRORS_BY_CODE
from covey.features.registry import COMMANDS, FEATURES
from covey.server.cli import help
from covey.server.cli.commands import INTERNAL, OTHERS
from covey.store.settings import Settings

CHECKOUT = Path(__file__).resolve().parent.parent
OPENING = """\
# Reference

Every command, failure and setting, generated from their declarations by `scripts/reference`. [Commands](commands.md)
says what they have in common, and [Settings](settings.md) how the file is read.
"""
FAILURES = """\
## Failures

With `--json` and over HTTP, a failure is `{"error": SENTENCE, "code": CODE}`. The sentence is for people and may be
reworded. The code stays the same, so programs should branch on that.
"""
RIGHTS_OPENING = """\
# Device rights

All that a [paired device](phone.md#rights) or a script's token can reach, generated from the declarations by
`scripts/reference`. Whatever is not on this page is refused.

## Tools

A call is allowed by the first row of its tool and subcommand that has all of its arguments. A call that only reads
stays out of the activity record.

| Tool | Subcommand | Needs | Allowed arguments | Only reads |
|---|---|---|---|---|"""
PAGE_RIGHTS_OPENING = """
## Routes, page messages and topics

Any paired device can reach `POST /api/tools/NAME` and the page's WebSocket, where each call and message is checked.

| Needs | Routes | Messages that it may send | Topics that it is sent |
|---|---|---|---|"""
Schema = dict[str, Any]


def resolved(schema: Schema, whole: Schema) -> Schema:
    """What it is when it is there, without references."""
    schema = schema.get("anyOf", [{}])[0] | schema
    return whole["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def result_fields(result: type[BaseModel]) -> str:
    whole = result.model_json_schema(mode="serialization")

    def field(name: str, schema: Schema) -> str:
        inner = resolved(resolved(schema, whole).get("items", schema), whole).get("properties")
        return f"`{name}` ({', '.join(inner)})" if inner else f"`{name}`"

    return ", ".join(field(name, schema) for name, schema in whole.get("properties", {}).items())


def usage_and_result(tool: type[AnyTool]) -> Iterator[str]:
    yield "\n".join(filter(None, ["```", *help.usage(tool), "```\n"]))
    results = get_args(tool.result_type()) or [tool.result_type()]
    if forms := list(filter(None, map(result_fields, results))):
        yield f"With `--json`: {'; or '.join(forms)}.\n"


def entry(command: Command) -> Iterator[str]:
    over_mcp = ["Also an MCP tool."] if command.over_mcp else []
    about = " ".join([command.overview, *over_mcp, *help.exceptions_for_agents(command)])
    yield f"### {command.name}\n\n{about}\n"
    for tool in command.tools.values():
        if tool.action:
            yield f"**{tool.title()}.** {tool.summary}\n"
        yield from usage_and_result(tool)


def commands() -> Iterator[str]:
    for group, members in groupby(COMMANDS.values(), lambda command: command.group):
        if group is not Group.PAGE:
            yield f"## {group.value}\n\nFor agents: {help.for_agents(group)}.\n"
            for command in members:
                yield from entry(command)


def failures() -> Iterator[str]:
    yield FAILURES
    yield "| Code | Exit code | Meaning |\n|---|---|---|"
    for code, kind in ERRORS_BY_CODE.items():
        yield f"| `{code}` | {kind.exit_code} | {(kind.__doc__ or '').splitlines()[0]} |"
    yield ""


def values(schema: Schema, whole: Schema) -> str:
    if isinstance(each := schema.get("additionalProperties"), dict):
        return values(resolved(each, whole), whole)
    if "enum" in schema:
        return ", ".join(f"`{one}`" for one in schema["enum"])
    if "maximum" in schema:
        return f"{schema['minimum']} to {schema['maximum']}" if "minimum" in schema else f"up to {schema['maximum']}"
    return {"boolean": "true or false", "string": "text", "array": "a list of texts"}[schema["type"]]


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
    return "\n".join([OPENING, *commands(), *failures(), "## Settings\n", *table, ""])


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def rights_needed(needs: Needs) -> str:
    return " and ".join(f"`{right}`" for right in needs) or "no right"


def tool_rights() -> Iterator[str]:
    for tool in sorted(FEATURES.tools, key=lambda tool: tool.title()):
        action = f"`{tool.action}`" if tool.action else ""
        for rule in tool.for_devices:
            reads = "yes" if rule.looks else ""
            yield f"| `{tool.name}` | {action} | {rights_needed(rule.needs)} | {quoted(rule.arguments)} | {reads} |"


def page_rights() -> Iterator[str]:
    columns: list[dict[str, Needs | None]] = [
        {f"{route.method} {route.path}": route.device for route in FEATURES.routes},
        {message.kind(): message.device for message in FEATURES.message_types} | {"input": INPUT_NEEDS},
        {topic.name: topic.device for topic in FEATURES.topics},
    ]
    used = {needs for column in columns for needs in column.values() if needs is not None}
    for needs in sorted(used, key=lambda needs: list(map(RIGHTS.index, needs))):
        cells = [quoted(name for name in column if column[name] == needs) for column in columns]
        yield f"| {rights_needed(needs)} | {' | '.join(cells)} |"


def rights_page() -> str:
    routes = quoted(f"{route.method} {route.path}" for route in FEATURES.routes if route.scripts)
    tools = quoted(tool.title() for tool in FEATURES.tools if tool.for_scripts)
    scripts = f"\n## Scripts\n\nThe rooms' token reaches {routes}, and through them {tools}.\n"
    return "\n".join([RIGHTS_OPENING, *tool_rights(), PAGE_RIGHTS_OPENING, *page_rights(), scripts])


def command_names() -> str:
    names = "".join(f'    "{name}",\n' for name in sorted({*COMMANDS, *OTHERS, *INTERNAL}))
    about = "The names of the commands, for telling a mistyped one while no host runs. `scripts/reference` writes this."
    return f'"""{about}"""\n\nNAMES = {{\n{names}}}\n'


GENERATED = {
    "docs/reference.md": page(),
    "docs/device-rights.md": rights_page(),
    "src/covey/client/command_names.py": command_names(),
}
for name, text in GENERATED.items():
    if sys.argv[1:] != ["--check"]:
        (CHECKOUT / name).write_text(text)
    elif (CHECKOUT / name).read_text() != text:
        sys.exit(f"{name} no longer matches the declarations. Run scripts/reference.")
