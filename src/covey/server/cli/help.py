"""`covey help`, written from the tools' declarations."""

import json
from itertools import groupby

from covey.access.policy.rules import DEFAULTS, Group, rule_of
from covey.api.command import Command
from covey.api.results import table
from covey.api.schema import Schema, input_schema
from covey.api.tool import AnyTool
from covey.api.validation_errors import unknown_tool
from covey.base.text import flag
from covey.features.registry import COMMANDS
from covey.server.cli import completion
from covey.server.cli.arguments import CommandLine, takes_program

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
    """Say what the default policy does when an agent uses a tool of this group."""
    if level := DEFAULTS.get(group):
        return f"{rule_of(level)} by default"
    return "always ask" if group is Group.HOST else "refused"


def exceptions_for_agents(command: Command) -> list[str]:
    """Return a sentence for each rule that some of a command's actions have in place of the command's own."""
    actions: dict[str, list[str]] = {}
    for tool in command.tools.values():
        if (rule := for_agents(tool.group)) != for_agents(command.group):
            actions.setdefault(rule, []).append(f"`{tool.action}`")
    return [f"For agents' {', '.join(names)}: {rule}." for rule, names in actions.items()]


def _indented(rows: list[list[str]]) -> str:
    return table([["", *row] for row in rows])


def _spelling(tool: type[AnyTool], name: str, schema: Schema) -> str:
    """Spell one argument as a usage line has it. A field's title, if it has one, stands for its value."""
    kind = schema["type"]
    limits = [getattr(one, "max_length", None) for one in tool.args.by_name()[name].metadata]
    title = tool.args.by_name()[name].title
    choices = "|".join(schema.get("enum", []))
    if name in tool.positional:
        word = choices or title or name.upper()
        takes_many = kind == "array" and not choices and 1 not in limits
        return f"{word}..." if takes_many else word
    if kind == "boolean":
        return flag(name)
    return f"{flag(name)} {choices or title or {'integer': 'N', 'number': 'S'}.get(kind, name.upper())}"


def usage(tool: type[AnyTool]) -> tuple[str, str]:
    """Return a tool's command line, and the notes on its arguments."""
    schema = input_schema(tool.args, False)
    properties = schema["properties"]
    names = [*tool.positional, *(name for name in properties if name not in tool.positional)]
    spelled = {name: _spelling(tool, name, properties[name]) for name in names}
    words = [spelled[name] if name in schema.get("required", []) else f"[{spelled[name]}]" for name in names]
    if takes_program(tool):
        words = [*words[1:], "[-- COMMAND...]"]
    notes = [[spelled[name], properties[name]["description"]] for name in names if "description" in properties[name]]
    title = f"{tool.name} [{tool.action}]" if tool.is_default else tool.title()
    return " ".join(["covey", title, *words]), _indented(notes)


def _describe_tool(tool: type[AnyTool]) -> str:
    line, notes = usage(tool)
    parts = [line, tool.summary or tool.description, notes, f"For agents: {for_agents(tool.group)}."]
    return "\n\n".join(filter(None, parts))


def _describe_command(command: Command, action: str | None) -> str:
    if action or not command.actions:
        return _describe_tool(command.tool_for(action))
    lines = "\n".join(f"{usage(tool)[0]}\n  {tool.summary}" for tool in command.tools.values())
    ending = f"`covey help {command.name} ACTION` describes one. For agents: {for_agents(command.group)}."
    return "\n\n".join([lines, command.description, "\n".join([ending, *exceptions_for_agents(command)])])


def _list_commands() -> str:
    sections = [
        (f"{group.value} (for agents: {for_agents(group)})", {one.name: one.description for one in members})
        for group, members in groupby(COMMANDS.values(), lambda command: command.group)
        if group is not Group.PAGE
    ]
    lists = (
        f"{title}\n{_indented([[name.ljust(10), about] for name, about in members.items()])}\n"
        for title, members in [*sections, ("Other", _OTHERS)]
    )
    return "\n".join([_INTRODUCTION, *lists]) + _ENDING


def help_text(line: CommandLine) -> str:
    words = line.words if line.command in ("help", None) else [line.command, *line.words]
    if not words:
        text = _list_commands()
    elif words[0] in _OTHERS:
        text = f"covey {words[0]}\n\n{_OTHERS[words[0]]}"
    elif command := COMMANDS.get(words[0]):
        text = _describe_command(command, next((word for word in words[1:] if word in command.actions), None))
    else:
        raise unknown_tool(words[0], COMMANDS)
    return json.dumps({"help": text}) if line.json else text


def guidance(line: CommandLine, names: completion.Names = lambda kind: {}) -> str | None:
    """Answer a command that only tells of the commands: help or completion. Return None for any other."""
    if line.help or line.command == "help":
        return help_text(line)
    if line.command == "completion":
        return completion.script(line.words)
    return completion.complete(line.literal, _OTHERS, names) if line.command == "complete" else None
