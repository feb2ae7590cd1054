"""Shell completion. Each shell's script only asks `covey complete`, which answers from the tools' declarations."""

from collections.abc import Callable, Mapping
from pathlib import Path

from covey.access.policy.rules import Group
from covey.api.schema import input_schema
from covey.api.tool import AnyTool, tab_separated
from covey.base.errors import UsageError
from covey.features.registry import GOVERNED, TOOLS
from covey.server.cli.arguments import flag

Offers = Mapping[str, str]
"""Words, each with what it means."""
Names = Callable[[str], Offers]
"""The panes, workspaces or agents that there are just now."""

_SCRIPTS = Path(__file__).with_name("completions")
_SHELLS = ("bash", "zsh", "fish")
# What an argument of this name stands for, in whichever tool.
_KINDS = dict.fromkeys(("pane", "panes", "beside", "source", "to"), "pane") | {
    "workspace": "workspace",
    "agent": "agent",
}
_COMMANDS = {tool.name: tool for tool in TOOLS if tool.group is not Group.PAGE}


def script(words: list[str]) -> str:
    if len(words) != 1 or words[0] not in _SHELLS:
        raise UsageError(f"`completion` needs one of {', '.join(_SHELLS)}.")
    return (_SCRIPTS / f"covey.{words[0]}").read_text().rstrip()


def complete(words: list[str], others: Offers, names: Names) -> str:
    """A line for each way to finish the last of `words`. With none, the shell offers files."""
    *before, current = words or [""]
    offers = _offers([word for word in before if word != "--json"], current.startswith("-"), others, names)
    return tab_separated([[word, about] for word, about in offers.items() if word.startswith(current)])


def _offers(before: list[str], dashed: bool, others: Offers, names: Names) -> Offers:
    if not before or before == ["help"]:
        return {name: tool.description for name, tool in _COMMANDS.items()} | dict(others)
    if before == ["completion"]:
        return dict.fromkeys(_SHELLS, "")
    if before == ["policy", "set"]:
        return {name: _COMMANDS[name].description for name in GOVERNED}
    if (tool := _COMMANDS.get(before[0])) is None or "--" in before:
        return {}
    properties = input_schema(tool.args, False)["properties"]
    flags = {flag(name): name for name in properties if name not in tool.positional}
    awaited, given = None, 0
    for word in before[1:]:
        if awaited:
            # Bash splits `--name=value` in three.
            awaited = awaited if word == "=" else None
        elif word in flags:
            awaited = flags[word] if properties[flags[word]]["type"] != "boolean" else None
        else:
            given += not word.startswith("--")
    name = awaited or (None if dashed else _positional(tool, given))
    if name is None:
        unused = {option: name for option, name in flags.items() if option not in before}
        return {option: properties[name].get("description", "") for option, name in unused.items()} | {"--json": ""}
    if "enum" in properties[name]:
        return dict.fromkeys(properties[name]["enum"], "")
    return names(_KINDS[name]) if name in _KINDS else {}


def _positional(tool: type[AnyTool], given: int) -> str | None:
    if given < len(tool.positional):
        return tool.positional[given]
    properties = input_schema(tool.args, False)["properties"]
    return next((name for name in tool.positional[-1:] if properties[name]["type"] == "array"), None)
