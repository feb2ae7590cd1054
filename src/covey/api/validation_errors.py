"""The one sentence for a call that names no tool, or whose arguments do not fit it."""

import difflib
from collections.abc import Iterable

from pydantic_core import ErrorDetails

from covey.api.command import Command
from covey.api.schema import input_schema
from covey.api.tool import AnyTool
from covey.base.errors import UsageError
from covey.base.text import alternatives


def unknown_tool(name: str, names: Iterable[str]) -> UsageError:
    near = difflib.get_close_matches(name[:40], list(names), 1)
    return UsageError(
        f"There is no tool {name[:40]!r}; {f'did you mean `{near[0]}`?' if near else 'see `covey help`.'}"
    )


def complaint(command: Command, chosen: type[AnyTool], errors: list[ErrorDetails], for_mcp: bool) -> str:
    """Return the sentence for arguments that did not pass validation."""
    # An argument that is missing has most often been given under a wrong name.
    error = next((one for one in errors if one["type"] == "extra_forbidden"), errors[0])
    name = str(error["loc"][0])[:40] if error["loc"] else ""
    tool = chosen.title()
    match error["type"]:
        case "missing":
            title = chosen.args.by_name()[name].title
            return f"`{tool}` needs {name}, the {title.lower()}." if title else f"`{tool}` needs {name}."
        case "extra_forbidden" if len(error["loc"]) > 1:
            return f"The {name} for `{tool}` have no field {str(error['loc'][-1])[:40]!r}."
        case "extra_forbidden" if takers := command.takers(name):
            actions = alternatives([str(other.action) for other in takers])
            return f"`{tool}` does not take {name}, which is for {actions}."
        case "extra_forbidden":
            takes = input_schema(chosen.args, for_mcp)["properties"]
            return f"`{tool}` has no argument {name!r}; it takes {', '.join(takes) or 'none'}."
        case "string_too_long":
            return f"`{tool}` takes at most {error['ctx']['max_length']:,} characters as {name}."
        case "too_long":
            return f"`{tool}` takes at most {error['ctx']['max_length']:,} items as {name}."
        case "too_short":
            return f"`{tool}` needs {name}."
        case "list_type":
            return f"`{tool}` takes {name} as a list, even of one item."
        case "string_unicode":
            return f"The {name} for `{tool}` is not UTF-8 text."
        case "string_pattern_mismatch":
            return f"The {name} for `{tool}` holds a NUL character."
        case "value_error":
            return str(error["ctx"]["error"])
    return f"Bad {name or 'arguments'} for `{tool}`: {error['msg'][0].lower()}{error['msg'][1:]}."
