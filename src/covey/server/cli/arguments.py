"""Turn a command line into a tool's arguments, by that tool's declaration."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import cast

from covey.api.arguments import MACHINE
from covey.api.command import ACTION, Command
from covey.api.schema import Schema, input_schema
from covey.api.tool import AnyTool
from covey.api.validation_errors import ArgumentsError
from covey.base.ids import IdKind
from covey.base.suggestions import nearest
from covey.base.text import alternatives, flag

_LIKE_AN_OPTION = re.compile(r"--?[A-Za-z][\w-]*")


@dataclass(frozen=True)
class CommandLine:
    """A command line, split into the parts that every command has."""

    command: str | None
    words: list[str]
    literal: list[str]
    """All that follows `--`."""
    json: bool
    help: bool

    @classmethod
    def split(cls, argv: list[str]) -> "CommandLine":
        end = argv.index("--") if "--" in argv else len(argv)
        options = argv[:end]
        words = [word for word in options if word not in ("--json", "--help", "-h")]
        wants_help = "--help" in options or "-h" in options
        return cls(words[0] if words else None, words[1:], argv[end + 1 :], "--json" in options, wants_help)


@dataclass
class Parsed:
    """The arguments that a command line gives."""

    arguments: dict[str, object] = field(default_factory=dict)
    from_stdin: str | None = None
    """The argument that was given as `-`."""


def properties_of(tool: type[AnyTool]) -> dict[str, Schema]:
    return cast(dict[str, Schema], input_schema(tool.args, False)["properties"])


def options_of(command: Command) -> dict[str, tuple[str, Schema]]:
    """Return the flags of all a command's subcommands, each with its argument's name and schema."""
    options = {flag(MACHINE): (MACHINE, {"type": "string"})}
    for tool in command.tools.values():
        options |= {flag(name): (name, one) for name, one in properties_of(tool).items() if name not in tool.positional}
    return options


def takes_program(tool: type[AnyTool]) -> bool:
    """Whether a tool's words are a program to run, or an agent's own arguments. Those follow `--`."""
    return tool.positional == ("command",)


def parse(command: Command, line: CommandLine) -> Parsed:
    return _Parser(command).parse(line)


def words_for(command: Command, arguments: Mapping[str, object]) -> list[str]:
    """Return the words that follow a command's name to give these arguments. This is the reverse of `parse`."""
    tool = command.tool_for(arguments.get(ACTION))
    positional = (ACTION, *tool.positional) if tool.action else tool.positional
    options = []
    for name, value in arguments.items():
        if name not in positional:
            options += [f"{flag(name)}={one}" for one in _as_list(value)]
    words = [str(one) for name in positional if name in arguments for one in _as_list(arguments[name])]
    return [*options, "--", *words]


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _meaning(fact: str, options: list[str]) -> str:
    return f"{fact}; did you mean {alternatives(options)}?"


def _extra_word(tool: type[AnyTool], word: str) -> ArgumentsError:
    """Return the error for a word that comes after all of a tool's positional arguments."""
    fact = f"`{tool.title()}` did not expect {word[:40]!r}"
    if not tool.positional:
        is_a_flag = flag(word) in map(flag, properties_of(tool))
        return ArgumentsError(_meaning(fact, [flag(word)]) if is_a_flag else f"{fact}.")
    last = tool.positional[-1]
    schema = properties_of(tool)[last]
    if tool.args.marked(IdKind).get(last) is IdKind.PANE or schema["type"] != "string" or "enum" in schema:
        return ArgumentsError(f"{fact}; it takes one {tool.placeholder(last)}.")
    return ArgumentsError(f"{fact}; quote text that holds spaces.")


class _Parser:
    """Reads one command line: first its options, and then its other words by their places."""

    def __init__(self, command: Command) -> None:
        self._command = command
        self._options = options_of(command)
        self._arguments: dict[str, object] = {}
        self._dashes: list[str] = []
        """The arguments that were given as a `-` that may mean standard input."""

    def parse(self, line: CommandLine) -> Parsed:
        words = self._read_options(iter(line.words))
        literal = line.literal
        implied = next((one.action for one in self._command.tools.values() if one.chosen_by in self._arguments), None)
        if implied and (words or literal)[:1] != [implied]:
            self._arguments[ACTION] = implied
        elif (words or literal) and self._command.is_action((words or literal)[0], len(words + literal)):
            self._arguments[ACTION] = (words or literal)[0]
            if words:
                words = words[1:]
            else:
                literal = literal[1:]
        tool = self._command.tool_for(self._arguments.get(ACTION))
        self._read_positional(tool, words, literal)
        return Parsed(self._arguments, next((name for name in reversed(self._dashes) if name in tool.from_stdin), None))

    def _give(self, name: str, value: object, may_be_stdin: bool = False) -> None:
        if name in self._arguments:
            raise ArgumentsError(f"{flag(name)} is given twice.")
        self._arguments[name] = value
        if may_be_stdin and value == "-":
            self._dashes.append(name)

    def _read_options(self, words: Iterator[str]) -> list[str]:
        """Take in the options, and return the other words."""
        default = self._command.default
        # Where there are options, a word without `--` is more likely meant for one of them.
        needs_dashes = default is not None and takes_program(default) and len(default.args.model_fields) > 1
        others = []
        last_switch = None
        for word in words:
            if word.startswith("-") and word != "-":
                last_switch = self._read_option(word, words)
            elif needs_dashes:
                raise self._stray_word(word, last_switch)
            else:
                others.append(word)
        return others

    def _read_option(self, word: str, following: Iterator[str]) -> str | None:
        """Take in one option. Return its flag if it is a switch that was given no value."""
        option, equals, value = word.partition("=")
        if option not in self._options:
            raise self._unknown_option(option)
        name, schema = self._options[option]
        if schema["type"] == "boolean" and not equals:
            self._give(name, True)
            return option
        if not equals:
            value = self._value_after(option, following)
        if schema["type"] == "array":
            self._arguments[name] = [*cast(list[str], self._arguments.get(name, [])), *value.split(",")]
        else:
            self._give(name, value, may_be_stdin=not equals)
        return None

    def _value_after(self, option: str, following: Iterator[str]) -> str:
        """Return an option's value. That is never another option, or `--prompt --worktree` would reach a model."""
        value = next(following, None)
        if value is None:
            raise ArgumentsError(f"{option} needs a value.")
        other = value.partition("=")[0]
        if other in self._options:
            raise ArgumentsError(f"{option} needs a value; if that does begin with {other}, write {option}=VALUE.")
        return value

    def _read_positional(self, tool: type[AnyTool], words: list[str], literal: list[str]) -> None:
        given = words + literal
        for index, name in enumerate(tool.positional[: len(given)]):
            if properties_of(tool)[name]["type"] != "array":
                self._give(name, given[index], may_be_stdin=index < len(words))
                continue
            if given[index:] == ["-"] and name in tool.from_stdin and not literal:
                self._give(name, "-", may_be_stdin=True)
            else:
                self._give(name, given[index:])
            return
        if extra := given[len(tool.positional) :]:
            raise _extra_word(tool, extra[0])

    def _unknown_option(self, option: str) -> ArgumentsError:
        fact = f"`{self._command.name}` has no option {option.split()[0][:40]!r}"
        if not _LIKE_AN_OPTION.fullmatch(option):
            return ArgumentsError(f"{fact}; put `--` before words that begin with a dash.")
        name = option.lstrip("-").replace("-", "_")
        tools = self._command.tools.values()
        if taker := next((tool for tool in tools if name in tool.positional and not takes_program(tool)), None):
            return ArgumentsError(f"{fact}; give {taker.placeholder(name)} without one.")
        known = [*self._options, "--json", "--help"]
        if near := nearest(name.replace("_", "-"), [one.removeprefix("--") for one in known]):
            return ArgumentsError(_meaning(fact, [f"--{one}" for one in near]))
        if len(name) == 1 and (same_letter := [one for one in known if one.startswith(f"--{name}")]):
            return ArgumentsError(_meaning(fact, same_letter))
        if any(takes_program(tool) or tool.from_stdin for tool in tools):
            return ArgumentsError(f"{fact}; put `--` before words that begin with a dash.")
        return ArgumentsError(f"{fact}.")

    def _stray_word(self, word: str, last_switch: str | None) -> ArgumentsError:
        """Return the error for a word that would otherwise be run, or sent to an agent."""
        if last_switch is None:
            hint = "quote text that holds spaces"
        elif word in ("true", "false"):
            hint = f"write {last_switch}={word}"
        else:
            hint = f"{last_switch} takes no value"
        advice = f"{hint}, and put `--` before a command or an agent's arguments"
        return ArgumentsError(f"`{self._command.name}` did not expect {word[:40]!r}; {advice}.")
