"""Shell completion. Each shell's script only asks `covey complete`, which answers from the tools' declarations."""

from collections.abc import Callable, Mapping
from pathlib import Path

from covey.api.arguments import NameKind
from covey.api.command import Command
from covey.api.results import tab_separated
from covey.api.tool import AnyTool
from covey.base.errors import UsageError
from covey.base.ids import IdKind
from covey.base.text import flag
from covey.features.registry import FEATURES
from covey.server.cli.arguments import options_of, properties_of
from covey.server.cli.commands import LISTED, OTHERS

Offers = Mapping[str, str]
"""The words that may come next, each with what it means."""
Names = Callable[[IdKind | NameKind], Offers]
"""A function that lists the panes, workspaces or agents that there are just now."""

_SCRIPTS = Path(__file__).with_name("completions")
_SHELLS = ("bash", "zsh", "fish")


def script(words: list[str]) -> str:
    """Return the completion script for the shell that the words name."""
    if len(words) != 1 or words[0] not in _SHELLS:
        raise UsageError(f"`completion` needs one of {', '.join(_SHELLS)}.")
    return (_SCRIPTS / f"covey.{words[0]}").read_text().rstrip()


def complete(words: list[str], names: Names) -> str:
    """Return a line for each way to finish the last of `words`. With none, the shell offers files."""
    *before, current = words or [""]
    offers = _offers([word for word in before if word != "--json"], current.startswith("-"), names)
    return tab_separated([[word, about] for word, about in offers.items() if word.startswith(current)])


def _offers(before: list[str], dashed: bool, names: Names) -> Offers:
    if not before or before == ["help"]:
        return {name: command.overview for name, command in (LISTED | OTHERS).items()}
    if before == ["completion"]:
        return dict.fromkeys(_SHELLS, "")
    command = LISTED.get(before[0])
    if command is None or "--" in before:
        return {}
    words, awaited = _words_and_awaited_value(command, before[1:])
    tool = command.default
    if words and command.is_action(words[0]):
        tool = command.tools.get(words.pop(0))
    elif awaited:
        tool = next(iter(command.takers(awaited)), None)
    elif command.actions and not (dashed or words):
        return {action: command.tools[action].summary for action in command.actions}
    if tool is None:
        return {}
    if name := awaited or (None if dashed else _positional(tool, len(words))):
        return _values(tool, name, names)
    options = {flag(name): one for name, one in properties_of(tool).items() if name not in tool.positional}
    unused = {option: one.get("description", "") for option, one in options.items() if option not in before}
    return unused | {"--json": ""}


def _words_and_awaited_value(command: Command, typed: list[str]) -> tuple[list[str], str | None]:
    """Return the words that are not options, and the argument whose value comes next if the last was its flag."""
    options = options_of(command)
    words = []
    awaited = None
    for word in typed:
        if awaited:
            # Bash splits `--name=value` in three.
            awaited = awaited if word == "=" else None
        elif word in options:
            name, schema = options[word]
            awaited = name if schema["type"] != "boolean" else None
        elif not word.startswith("--"):
            words.append(word)
    return words, awaited


def _positional(tool: type[AnyTool], given: int) -> str | None:
    """Return the argument that follows this many positional words."""
    if given < len(tool.positional):
        return tool.positional[given]
    return next((name for name in tool.positional[-1:] if properties_of(tool)[name]["type"] == "array"), None)


def _values(tool: type[AnyTool], name: str, names: Names) -> Offers:
    if choices := properties_of(tool).get(name, {}).get("enum"):
        return dict.fromkeys(choices, "")
    kind = tool.args.marked(IdKind).get(name) or tool.args.marked(NameKind).get(name)
    if kind is NameKind.TOOL:
        return {name: LISTED[name].overview for name in FEATURES.governed}
    return names(kind) if kind else {}
