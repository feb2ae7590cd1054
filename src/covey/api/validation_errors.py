"""The one sentence for a call that names no tool, or whose arguments do not fit it."""

from collections.abc import Iterable

from pydantic_core import ErrorDetails

from covey.api.command import Command
from covey.api.schema import input_schema
from covey.api.tool import AnyTool
from covey.base.errors import UsageError
from covey.base.hints import option
from covey.base.ids import Hint, Sentence, joined
from covey.base.suggestions import did_you_mean, nearest
from covey.base.text import alternatives, shortened
from covey.base.validation import choices_of, expectation


class ArgumentsError(UsageError):
    """A call's arguments do not fit its tool, so that the command line shows the tool's usage too."""


def unknown_tool(name: str, names: Iterable[str]) -> UsageError:
    fact = f"There is no tool {name[:40]!r}"
    return UsageError(did_you_mean(fact, name, names) or f"{fact}.")


def _argument(tool: type[AnyTool], name: str) -> Hint:
    """Mention an argument as it is typed for this tool."""
    return option(name, typed_as=tool.placeholder(name) if name in tool.positional else None)


def complaint(command: Command, chosen: type[AnyTool], errors: list[ErrorDetails], for_mcp: bool) -> ArgumentsError:
    """Return the failure for arguments that did not pass validation."""
    # An argument that is missing has most often been given under a wrong name.
    error = next((one for one in errors if one["type"] == "extra_forbidden"), errors[0])
    if error["type"] == "extra_forbidden":
        return ArgumentsError(_not_taken(command, chosen, error, for_mcp))
    if error["type"] == "value_error":
        return ArgumentsError(*error["ctx"]["error"].args)
    return ArgumentsError(_wrong_value(chosen, error))


def _not_taken(command: Command, chosen: type[AnyTool], error: ErrorDetails, for_mcp: bool) -> str:
    name = str(error["loc"][0])[:40]
    tool = f"`{chosen.title()}`"
    if len(error["loc"]) > 1:
        return f"The {name} for {tool} have no field {str(error['loc'][-1])[:40]!r}."
    if takers := command.takers(name):
        actions = alternatives([str(other.action) for other in takers])
        return Sentence(f"{tool} does not take ", option(name), f", which is for {actions}.")
    takes = input_schema(chosen.args, for_mcp)["properties"]
    fact = f"{tool} has no argument {name!r}"
    if near := nearest(name, takes):
        return Sentence(f"{fact}; did you mean ", joined(" or ", [_argument(chosen, one) for one in near]), "?")
    return f"{fact}; it takes {', '.join(takes) or 'none'}."


def _wrong_value(chosen: type[AnyTool], error: ErrorDetails) -> str:
    tool = f"`{chosen.title()}`"
    name = str(error["loc"][0]) if error["loc"] else "arguments"
    argument = _argument(chosen, name)
    match error["type"]:
        case "missing" if len(error["loc"]) > 1:
            return f"The {name} for {tool} lack the field {str(error['loc'][-1])[:40]!r}."
        case "missing" | "too_short":
            return Sentence(f"{tool} needs ", argument, ".")
        case "string_too_short":
            return Sentence(f"{tool} needs ", argument, ", and it is empty.")
        case "string_too_long":
            return Sentence(f"{tool} takes at most {error['ctx']['max_length']:,} characters as ", argument, ".")
        case "too_long":
            return Sentence(f"{tool} takes at most {error['ctx']['max_length']:,} items as ", argument, ".")
        case "list_type":
            return Sentence(f"{tool} takes ", argument, " as a list, even of one item.")
        case "string_unicode":
            return Sentence("The ", argument, f" for {tool} is not UTF-8 text.")
        case "string_pattern_mismatch" if "\0" in error["input"]:
            return Sentence("The ", argument, f" for {tool} holds a NUL character.")
    given = error["input"]
    fact = Sentence(f"{tool} takes {expectation(error)} as ", argument)
    if not isinstance(given, str):
        return Sentence(fact, ".")
    near = nearest(given, choices_of(error))
    return Sentence(fact, f", not {shortened(given, 40)!r}", f"; did you mean `{near[0]}`?" if near else ".")
