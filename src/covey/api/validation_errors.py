"""The one sentence for a call that names no tool, or whose arguments do not fit it."""

import difflib
from collections.abc import Iterable

from pydantic_core import ErrorDetails

from covey.base.errors import UsageError


def unknown_tool(name: str, names: Iterable[str]) -> UsageError:
    near = difflib.get_close_matches(name[:40], list(names), 1)
    return UsageError(
        f"There is no tool {name[:40]!r}; {f'did you mean `{near[0]}`?' if near else 'see `covey help`.'}"
    )


def complaint(tool: str, errors: list[ErrorDetails], takes: Iterable[str]) -> str:
    # An argument that is missing has most often been given under a wrong name.
    error = next((one for one in errors if one["type"] == "extra_forbidden"), errors[0])
    name = str(error["loc"][0])[:40] if error["loc"] else ""
    match error["type"]:
        case "missing":
            return f"`{tool}` needs {name}."
        case "extra_forbidden" if len(error["loc"]) > 1:
            return f"The {name} for `{tool}` have no field {str(error['loc'][-1])[:40]!r}."
        case "extra_forbidden":
            return f"`{tool}` has no argument {name!r}; it takes {', '.join(takes) or 'none'}."
        case "string_too_long":
            return f"`{tool}` takes at most {error['ctx']['max_length']:,} characters as {name}."
        case "too_long":
            return f"`{tool}` takes at most {error['ctx']['max_length']:,} items as {name}."
        case "list_type":
            return f"`{tool}` takes {name} as a list, even of one item."
        case "string_unicode":
            return f"The {name} for `{tool}` is not UTF-8 text."
        case "string_pattern_mismatch":
            return f"The {name} for `{tool}` holds a NUL character."
        case "value_error":
            return str(error["ctx"]["error"])
    return f"Bad {name or 'arguments'} for `{tool}`: {error['msg'][0].lower()}{error['msg'][1:]}."
