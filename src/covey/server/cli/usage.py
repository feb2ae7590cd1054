"""A tool's usage line and examples, as help and errors show them."""

from collections.abc import Iterator
from contextlib import contextmanager

from covey.api.command import Command
from covey.api.schema import Schema, input_schema
from covey.api.tool import AnyTool
from covey.api.validation_errors import ArgumentsError
from covey.base.text import flag
from covey.server.cli.arguments import takes_program

# A short usage line has `[OPTIONS]` in place of more than this many.
_FEW_OPTIONS = 2


def _spelling(tool: type[AnyTool], name: str, schema: Schema) -> str:
    """Spell one argument as a usage line has it. A field's title, if it has one, stands for its value."""
    kind = schema["type"]
    field = tool.args.by_name()[name]
    choices = "|".join(filter(None, schema.get("enum", [])))
    if name in tool.positional:
        word = choices or tool.placeholder(name)
        is_single = any(getattr(one, "max_length", None) == 1 for one in field.metadata)
        return f"{word}..." if kind == "array" and not choices and not is_single else word
    if kind == "boolean":
        return flag(name)
    return f"{flag(name)} {choices or field.title or {'integer': 'N', 'number': 'S'}.get(kind, name.upper())}"


def spellings(tool: type[AnyTool]) -> dict[str, str]:
    """Return how each of a tool's arguments is typed, with the positional ones first."""
    properties = input_schema(tool.args, False)["properties"]
    return {name: _spelling(tool, name, properties[name]) for name in (*tool.positional, *properties)}


def usage_words(tool: type[AnyTool], short: bool = False) -> list[str]:
    """Return a tool's usage line, as the pieces between which it may be broken."""
    required = input_schema(tool.args, False).get("required", [])
    words = {name: one if name in required else f"[{one}]" for name, one in spellings(tool).items()}
    options = [name for name in words if name not in (*required, *tool.positional)]
    if short and len(options) > _FEW_OPTIONS:
        words = {name: word for name, word in words.items() if name not in options} | {"": "[OPTIONS]"}
    listed = list(words.values())
    if takes_program(tool):
        listed = [*listed[1:], "[-- COMMAND...]"]
    return [f"covey {tool.name} [{tool.action}]" if tool.is_default else f"covey {tool.title()}", *listed]


def argument_notes(tool: type[AnyTool]) -> list[list[str]]:
    """Return a row for each argument that has a description."""
    properties = input_schema(tool.args, False)["properties"]
    described = {name: one.get("description") for name, one in properties.items()}
    return [[word, about] for name, word in spellings(tool).items() if (about := described[name])]


@contextmanager
def reminding_of_usage(command: Command, words: list[str]) -> Iterator[None]:
    """Add the usage line and an example to the failure for arguments that do not fit."""
    try:
        yield
    except ArgumentsError as error:
        chosen = (one for one in command.tools.values() if one.chosen_by and flag(one.chosen_by) in words)
        if tool := command.tools.get(command.action_among(words)) or next(chosen, command.default):
            error.add_note(f"Usage:   {' '.join(usage_words(tool, short=True))}")
            for example in tool.examples[:1]:
                error.add_note(f"Example: covey {example}")
        raise
