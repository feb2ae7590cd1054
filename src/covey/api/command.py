"""A command: the name that callers use for one tool, or for several tools that are its subcommands."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from covey.api.schema import Schema, input_schema
from covey.api.tool import AnyTool
from covey.base.errors import UsageError
from covey.base.suggestions import did_you_mean
from covey.base.text import alternatives

ACTION = "action"
"""The argument that chooses a subcommand. On the command line it is the first word."""
# Clients that fill in every argument of a schema give these for the ones that they do not mean.
_BLANKS: tuple[object, ...] = (None, "", [])
# An argument that only this many subcommands take says so in the joint schema.
_FEW = 2
# Programs differ in which of these words they use for the same action.
_SAME_ACTIONS = (
    ("list", "ls", "status", "show"),
    ("show", "view", "get", "info", "cat", "read"),
    ("new", "add", "create", "start", "open"),
    ("remove", "rm", "delete", "del", "close", "revoke", "kill"),
    ("rename", "mv"),
    ("land", "merge", "finish"),
    ("cancel", "abort", "stop", "kill"),
)


class Command:
    """The tools that share a name. MCP, the policy and the activity record see them as one."""

    def __init__(self, tools: Iterable[type[AnyTool]]) -> None:
        self.tools = {tool.action: tool for tool in tools}
        """The tools by their actions. A command without subcommands has one, under None."""
        first = next(iter(self.tools.values()))
        self.name = first.name
        self.description = first.description
        self.overview = first.overview or first.description
        """What the command does, for people."""
        self.group = first.group
        self.over_mcp = any(tool.over_mcp for tool in self.tools.values())
        self.actions = [action for action in self.tools if action]
        self.default = next((tool for tool in self.tools.values() if tool.is_default or not tool.action), None)
        """The tool that runs when no action is given."""

    def tool_for(self, action: object) -> type[AnyTool]:
        """Return the subcommand that an action names, or else the default tool."""
        if self.default and (action is None or not self.actions):
            return self.default
        if isinstance(action, str) and action in self.tools:
            return self.tools[action]
        choices = alternatives([f"'{one}'" for one in self.actions])
        if action is None:
            raise UsageError(f"`{self.name}` needs an action: {choices}.")
        fact = f"`{self.name}` has no action {str(action)[:40]!r}"
        same = [one for words in _SAME_ACTIONS if action in words for one in words if one in self.tools]
        meant = same[0] if same else str(action)
        raise UsageError(did_you_mean(fact, meant, self.actions) or f"{fact}; use {choices}.")

    def action_among(self, words: Iterable[str]) -> str | None:
        """Return the first of some words that is one of the actions."""
        return next((word for word in words if word in self.actions), None)

    def is_action(self, first_word: str, word_count: int = 1) -> bool:
        """Whether the first word of a command line stands for a subcommand, even if it is a misspelt one."""
        fits = self.default and self.default.takes_first_word and word_count <= len(self.default.positional)
        is_argument = fits and first_word not in self.actions
        return bool(self.actions) and not is_argument

    def choose(self, arguments: Mapping[str, object]) -> tuple[type[AnyTool], dict[str, object]]:
        """Return the tool that a call is for, and the arguments that are that tool's to validate."""
        tool = self.tool_for(arguments.get(ACTION))
        if not self.actions:
            return tool, dict(arguments)
        given = {name: value for name, value in arguments.items() if name != ACTION}
        return tool, {name: value for name, value in given.items() if not self._is_unmeant(tool, name, value)}

    def takers(self, argument: str) -> list[type[AnyTool]]:
        """Return the tools that take an argument."""
        return [tool for tool in self.tools.values() if argument in tool.args.by_name()]

    def schema(self, for_mcp: bool) -> Schema:
        """Return the JSON Schema of the arguments. With subcommands, it has those of them all."""
        if self.default and not self.actions:
            return input_schema(self.default.args, for_mcp)
        return _joint_schema(self, for_mcp)

    def _is_unmeant(self, tool: type[AnyTool], name: str, value: object) -> bool:
        """Whether an argument belongs to the joint schema and has only been filled in, with a blank or its default."""
        takers = self.takers(name)
        if tool in takers:
            is_text = input_schema(tool.args, False)["properties"][name]["type"] == "string"
            return value is None or (value == "" and not is_text)
        defaults = [other.args.by_name()[name].default for other in takers]
        return bool(takers) and (value in _BLANKS or value in defaults)


def commands_of(tools: Iterable[type[AnyTool]]) -> dict[str, Command]:
    """Group tools into commands by name, in the order in which they come."""
    by_name = defaultdict(list)
    for tool in tools:
        by_name[tool.name].append(tool)
    return {name: Command(group) for name, group in by_name.items()}


@cache
def _joint_schema(command: Command, for_mcp: bool) -> Schema:
    actions = [action for action in command.actions if command.tools[action].over_mcp or not for_mcp]
    schemas = {action: input_schema(command.tools[action].args, for_mcp) for action in actions}
    uses: dict[str, dict[str, Schema]] = defaultdict(dict)
    for action, schema in schemas.items():
        for name, declared in schema["properties"].items():
            uses[name][action] = declared
    properties = {ACTION: {"type": "string", "enum": actions}}
    properties |= {name: _joint_property(by_action, for_mcp) for name, by_action in uses.items()}
    required = [name for name in uses if all(name in one.get("required", ()) for one in schemas.values())]
    if command.default is None:
        required.insert(0, ACTION)
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _joint_property(by_action: dict[str, Schema], for_mcp: bool) -> Schema:
    """Describe one argument for all the subcommands that take it. MCP is spared a note that only names them."""
    shapes = [{key: value for key, value in one.items() if key != "description"} for one in by_action.values()]
    # A number is also taken as text.
    shape = shapes[0] if all(one == shapes[0] for one in shapes) else {"type": "string"}
    meanings = defaultdict(list)
    for action, declared in by_action.items():
        meanings[declared.get("description", "")].append(action)
    notes = []
    for meaning, actions in sorted(meanings.items(), key=lambda entry: -len(entry[1])):
        if len(actions) <= _FEW and (meaning or not for_mcp):
            notes.append(f"for {', '.join(actions)}: {meaning}".removesuffix(": "))
        elif meaning:
            notes.append(meaning)
    return shape | ({"description": "; ".join(notes)} if notes else {})
