"""`covey help` and completion, written from the tools' declarations."""

import json
from itertools import groupby

from covey.access.policy.rules import DEFAULTS, Group, rule_of
from covey.api.schema import Schema, input_schema
from covey.api.tool import AnyTool, table
from covey.api.validation_errors import unknown_tool
from covey.features.registry import TOOLS
from covey.server.cli import completion
from covey.server.cli.arguments import CommandLine, flag, takes_program

_OTHERS = {
    "mcp": "Serve MCP on standard input and output, for any client.",
    "doctor": "Find what is wrong with this set-up, and say how to mend it. It needs no host.",
    "help": "List the commands, or describe one.",
    "completion": "Print the script that completes these commands in bash, zsh or fish.",
}
_INTRODUCTION = """\
Covey hosts coding agents and shells in terminal panes.

  covey                 Start the host if needed, open this folder as a workspace, and open the app.
  covey COMMAND ...     Every command takes --json. `-` as text reads standard input; all after `--` is literal.
                        NAME:PANE is a pane on a linked machine, and --machine NAME runs a command there.
"""
_ENDING = """
`covey help COMMAND` describes one. Exit codes: 0 it ran, 1 it could not, 2 wrong usage, 3 no host, 4 a wait ran out."""


def for_agents(group: Group) -> str:
    level = DEFAULTS.get(group)
    return f"{rule_of(level)} by default" if level else "always ask" if group is Group.HOST else "refused"


def _indented(rows: list[list[str]]) -> str:
    return table([["", *row] for row in rows])


def _spelling(tool: type[AnyTool], name: str, schema: Schema) -> str:
    choices, kind = "|".join(schema.get("enum", [])), schema["type"]
    if name in tool.positional:
        return choices or name.upper() + "..." * (kind == "array")
    if kind == "boolean":
        return flag(name)
    return f"{flag(name)} {choices or {'integer': 'N', 'number': 'S'}.get(kind, name.upper())}"


def usage(tool: type[AnyTool]) -> tuple[str, str]:
    """Its command line, and the notes on its arguments."""
    schema = input_schema(tool.args, False)
    properties, required = schema["properties"], schema.get("required", [])
    names = [*tool.positional, *(name for name in properties if name not in tool.positional)]
    spelled = {name: _spelling(tool, name, properties[name]) for name in names}
    words = [spelled[name] if name in required else f"[{spelled[name]}]" for name in names]
    if takes_program(tool):
        words = [*words[1:], "[-- COMMAND...]"]
    notes = [[spelled[name], properties[name]["description"]] for name in names if "description" in properties[name]]
    return " ".join(["covey", tool.name, *words]), _indented(notes)


def describe(tool: type[AnyTool]) -> str:
    line, notes = usage(tool)
    return "\n\n".join(filter(None, [line, tool.description, notes, f"For agents: {for_agents(tool.group)}."]))


def help_text(line: CommandLine) -> str:
    topic = next(iter(line.words), None) if line.command == "help" else line.command
    tools = {tool.name: tool for tool in TOOLS}
    if topic in _OTHERS:
        text = f"covey {topic}\n\n{_OTHERS[topic]}"
    elif topic in tools:
        text = describe(tools[topic])
    elif topic is not None:
        raise unknown_tool(topic, tools)
    else:
        sections = [
            (f"{group.value} (for agents: {for_agents(group)})", {tool.name: tool.description for tool in members})
            for group, members in groupby(TOOLS, lambda tool: tool.group)
            if group is not Group.PAGE
        ]
        lists = (
            f"{title}\n{_indented([[name.ljust(10), about] for name, about in members.items()])}\n"
            for title, members in [*sections, ("Other", _OTHERS)]
        )
        text = "\n".join([_INTRODUCTION, *lists]) + _ENDING
    return json.dumps({"help": text}) if line.json else text


def guidance(line: CommandLine, names: completion.Names = lambda kind: {}) -> str | None:
    """The answer to a command that only tells of the commands."""
    if line.help or line.command == "help":
        return help_text(line)
    if line.command == "completion":
        return completion.script(line.words)
    return completion.complete(line.literal, _OTHERS, names) if line.command == "complete" else None
