"""Find the command that a word names, or the one that it was meant to."""

from typing import NamedTuple

from covey.access.policy.rules import Group
from covey.api.command import Command
from covey.api.tool import AnyTool
from covey.base.errors import UsageError
from covey.base.suggestions import nearest
from covey.base.text import alternatives
from covey.features.registry import COMMANDS


class OtherCommand(NamedTuple):
    """A command that is no tool."""

    arguments: str
    overview: str
    example: str


OTHERS = {
    "mcp": OtherCommand("", "Serve MCP on standard input and output, for any client.", "mcp"),
    "doctor": OtherCommand(
        "", "Find what is wrong with this set-up, and say how to mend it. It needs no host.", "doctor"
    ),
    "help": OtherCommand("[COMMAND] [ACTION]", "List the commands, or describe one.", "help worktree remove"),
    "completion": OtherCommand(
        "bash|zsh|fish",
        "Print the script that completes these commands in bash, zsh or fish.",
        "completion fish | source",
    ),
}
INTERNAL = ("complete", "hook", "ready", "relay")
"""The commands that are no tools, and that only Covey's own programs run."""
LISTED = {name: command for name, command in COMMANDS.items() if command.group is not Group.PAGE}
"""The commands that people are told of. The others are for the page."""
_MOST_SUGGESTIONS = 3


def command_named(word: str) -> Command:
    if word not in COMMANDS:
        raise _unknown(word)
    return COMMANDS[word]


def _known_as(word: str) -> list[type[AnyTool]]:
    """Return the tools that people call by a word, or else the subcommands that have it as their action."""
    tools = [tool for command in LISTED.values() for tool in command.tools.values()]
    return [one for one in tools if word in one.known_as] or [one for one in tools if word == one.action]


def _unknown(word: str) -> UsageError:
    meant = {tool.name if tool.is_default else tool.title(): tool for tool in _known_as(word.lower())}
    near = list(meant)[:_MOST_SUGGESTIONS] or nearest(word, [*LISTED, *OTHERS, "--help", "--version"])
    if word in ("-v", "-V"):
        near = ["--version"]
    advice = f"did you mean {alternatives([f'`{one}`' for one in near])}?" if near else "`covey help` lists them."
    error = UsageError(f"There is no command {word[:40]!r}; {advice}")
    for tool in list(meant.values())[:_MOST_SUGGESTIONS]:
        error.add_note(f"\n{tool.about()}\n  covey {tool.examples[0]}")
    return error
