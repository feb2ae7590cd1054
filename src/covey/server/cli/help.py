"""`covey help`, written from the tools' declarations."""

import json
from collections.abc import Iterable

from covey.access.policy.rules import DEFAULTS, Group, rule_of
from covey.api.command import Command
from covey.api.purposes import Purpose
from covey.api.results import table
from covey.api.tool import AnyTool
from covey.base.readers import Reader, current_reader, writing_for
from covey.base.widths import wrapped
from covey.features.registry import FEATURES
from covey.server.cli import completion
from covey.server.cli.arguments import CommandLine
from covey.server.cli.commands import LISTED, OTHERS, command_named
from covey.server.cli.usage import argument_notes, usage_words

TOUR = (
    "new --agent claude --name cart --worktree  # start an agent on a branch",
    "prompt cart 'Reject an empty cart'  # give it a task",
    "panes  # see what each is doing",
    "needs  # see what waits for you",
    "diff cart  # read its changes",
    "finish cart --check 'make test'  # check and merge them",
)
"""The examples with which the help begins."""
_OPENING = "Covey hosts coding agents and shells in terminal panes."
_BARE = "  # open this folder in the app"
_ENDING = (
    "`covey help COMMAND` has a command's options and examples.",
    "Every command takes --json. `-` as text reads standard input, and all after `--` is literal. PANE is a pane's id "
    "or handle. NAME:PANE is a pane on a linked machine, and --machine NAME runs a command there.",
    "Exit codes: 0 it ran, 1 it could not, 2 wrong usage, 3 no host, 4 a wait ran out.",
)
# With less room than this beside the terms of a list, their meanings go below them.
_NARROWEST_MEANING = 30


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


def _fits(columns: int) -> bool:
    return columns <= (current_reader().columns or columns)


def _paragraph(text: str, margin: str = "", hanging: str = "") -> str:
    columns = current_reader().columns
    return "\n".join(margin + line for line in wrapped(text, columns and max(1, columns - len(margin)), hanging))


def _unbroken(pieces: Iterable[str], margin: str = "") -> str:
    """Wrap a line only between these pieces."""
    lines: list[str] = []
    for piece in pieces:
        if lines and _fits(len(lines[-1]) + 1 + len(piece)):
            lines[-1] += f" {piece}"
        else:
            lines.append(f"{margin}{'    ' if lines else ''}{piece}")
    return "\n".join(lines)


def _terms(rows: list[list[str]]) -> str:
    """Lay out terms with their meanings."""
    if not rows or _fits(max(len(term) for term, _ in rows) + _NARROWEST_MEANING):
        return table([["", *row] for row in rows], wrap=True)
    return "\n".join(f"  {term}\n{_paragraph(meaning, '      ')}" for term, meaning in rows)


def _examples(examples: Iterable[str]) -> str:
    """Lay out examples so that each can be pasted into a shell. None is wrapped, and a comment goes where it fits."""
    split = [example.partition("  # ") for example in examples]
    rows = [(f"  covey {words}".rstrip(), comment) for words, _, comment in split]
    column = max((len(line) for line, comment in rows if comment), default=0)
    if all(_fits(column + len(f"  # {comment}")) for _, comment in rows if comment):
        return "\n".join(f"{line:<{column}}  # {comment}" if comment else line for line, comment in rows)
    return "\n".join(f"{_paragraph(comment, '  # ')}\n{line}" if comment else line for line, comment in rows)


def usage(tool: type[AnyTool]) -> tuple[str, str]:
    """Return a tool's command line, and the notes on its arguments."""
    return _unbroken(usage_words(tool)), _terms(argument_notes(tool))


def _describe_tool(tool: type[AnyTool]) -> list[str]:
    line, notes = usage(tool)
    about = _paragraph(tool.about())
    return [line, about, f"Examples:\n{_examples(tool.examples)}", notes, f"For agents: {for_agents(tool.group)}."]


def _describe_command(command: Command, action: str | None) -> list[str]:
    if action or not command.actions:
        return _describe_tool(command.tool_for(action))
    actions = (
        f"{_unbroken(usage_words(tool, short=True))}\n{_paragraph(tool.summary, '  ')}"
        for tool in command.tools.values()
    )
    examples = _examples(example for tool in command.tools.values() for example in tool.examples[:1])
    ending = f"`covey help {command.name} ACTION` describes one. For agents: {for_agents(command.group)}."
    endings = map(_paragraph, [ending, *exceptions_for_agents(command)])
    return [_paragraph(command.overview), "\n".join(actions), f"Examples:\n{examples}", "\n".join(endings)]


def _describe_other(name: str) -> list[str]:
    other = OTHERS[name]
    line = f"covey {name} {other.arguments}".rstrip()
    return [line, _paragraph(other.overview), f"Examples:\n{_examples([other.example])}"]


def _list_commands() -> list[str]:
    sections: dict[Purpose, dict[str, str]] = {purpose: {} for purpose in Purpose}
    for name, command in LISTED.items():
        sections[FEATURES.purposes[name] or Purpose.SETTING_UP][name] = command.overview
    sections[Purpose.SETTING_UP] |= {name: other.overview for name, other in OTHERS.items()}
    column = max(map(len, LISTED))
    lists = []
    for purpose, members in sections.items():
        rows = [[name.ljust(column), _first_sentence(about)] for name, about in sorted(members.items())]
        lists.append(f"{_paragraph(purpose.value)}\n{_terms(rows)}")
    return [_paragraph(_OPENING), _examples([_BARE, *TOUR]), *lists, "\n".join(map(_paragraph, _ENDING))]


def _first_sentence(text: str) -> str:
    return text.partition(". ")[0].removesuffix(".") + "."


def help_text(line: CommandLine, columns: int | None) -> str:
    words = line.words if line.command in ("help", None) else [line.command, *line.words]
    with writing_for(Reader(is_owner=True, columns=None if line.json else columns)):
        if not words:
            parts = _list_commands()
        elif words[0] in OTHERS:
            parts = _describe_other(words[0])
        else:
            command = command_named(words[0])
            parts = _describe_command(command, command.action_among(words[1:]))
    text = "\n\n".join(filter(None, parts))
    return json.dumps({"help": text}) if line.json else text


def guidance(line: CommandLine, columns: int | None, names: completion.Names = lambda kind: {}) -> str | None:
    """Answer a command that only tells of the commands: help or completion. Return None for any other."""
    if line.help or line.command == "help":
        return help_text(line, columns)
    if line.command == "completion":
        return completion.script(line.words)
    return completion.complete(line.literal, names) if line.command == "complete" else None
