"""Turn a command line into a tool's arguments, by that tool's declaration."""

from dataclasses import dataclass, field
from typing import cast

from covey.api.schema import input_schema
from covey.api.tool import AnyTool
from covey.base.errors import UsageError
from covey.features.machines.routing import MACHINE


@dataclass(frozen=True)
class CommandLine:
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
    arguments: dict[str, object] = field(default_factory=dict)
    from_stdin: str | None = None
    """The argument that was given as `-`."""


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def takes_program(tool: type[AnyTool]) -> bool:
    """Whether its words are a program to run, or an agent's own arguments. Those follow `--`."""
    return tool.positional == ("command",)


def _stray(tool: type[AnyTool], word: str, switch: str | None) -> UsageError:
    """The error for a word that would be run, or sent to an agent. `switch` is the option before it, if that is one."""
    if switch is None:
        hint = "quote text that holds spaces"
    elif word in ("true", "false"):
        hint = f"write {switch}={word}"
    else:
        hint = f"{switch} takes no value"
    return UsageError(
        f"`{tool.name}` did not expect {word[:40]!r}; {hint}, and put `--` before a command or an agent's arguments."
    )


def parse(tool: type[AnyTool], line: CommandLine) -> Parsed:
    properties = {MACHINE: {"type": "string"}, **input_schema(tool.args, False)["properties"]}
    flags = {flag(name): name for name in properties if name not in tool.positional}
    parsed, positional, words = Parsed(), [], iter(line.words)

    def give(name: str, value: object, literal: bool) -> None:
        if name in parsed.arguments:
            raise UsageError(f"{flag(name)} is given twice.")
        if value == "-" and not literal and name in tool.from_stdin:
            parsed.from_stdin = name
        parsed.arguments[name] = value

    def value_after(option: str) -> str:
        """Another option is not taken for it, or `--prompt --worktree` would send that word to a model."""
        if (value := next(words, None)) is None:
            raise UsageError(f"{option} needs a value.")
        if (other := value.partition("=")[0]) in flags:
            raise UsageError(f"{option} needs a value; if that does begin with {other}, write {option}=VALUE.")
        return value

    # Where there are options, a word without `--` is more likely meant for one of them.
    needs_dashes = takes_program(tool) and len(tool.args.model_fields) > 1
    switch = None
    for word in words:
        if not word.startswith("-") or word == "-":
            if needs_dashes:
                raise _stray(tool, word, switch)
            positional.append(word)
            continue
        switch = None
        option, equals, value = word.partition("=")
        if (name := flags.get(option)) is None:
            shown = option.split()[0][:40]
            raise UsageError(f"`{tool.name}` has no option {shown!r}; put `--` before words that begin with a dash.")
        if properties[name]["type"] == "array":
            values = (value if equals else value_after(option)).split(",")
            parsed.arguments[name] = [*cast(list[str], parsed.arguments.get(name, [])), *values]
        elif equals:
            give(name, value, literal=True)
        elif properties[name]["type"] == "boolean":
            give(name, True, literal=True)
            switch = option
        else:
            give(name, value_after(option), literal=False)

    given = positional + line.literal
    for index, name in enumerate(tool.positional[: len(given)]):
        if properties[name]["type"] == "array":
            from_stdin = given[index:] == ["-"] and name in tool.from_stdin and not line.literal
            give(name, "-" if from_stdin else given[index:], literal=False)
            return parsed
        give(name, given[index], literal=index >= len(positional))
    if extra := given[len(tool.positional) :]:
        raise UsageError(f"`{tool.name}` did not expect {extra[0][:40]!r}; quote text that holds spaces.")
    return parsed
