"""Covey's own words for what a value should have been, in place of the validation library's."""

import re
from collections.abc import Mapping
from typing import Any

from covey.base.text import alternatives, counted

_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "set": "a list",
    "dict": "a table",
    "model": "a table",
    "dataclass": "a table",
}
_BOUNDS = {
    "greater_than_equal": "at least",
    "greater_than": "more than",
    "less_than_equal": "at most",
    "less_than": "less than",
}


def choices_of(error: Mapping[str, Any]) -> list[str]:
    """Return the words that a value had to be one of, if that is what was wrong with it."""
    is_choice = error["type"] in ("literal_error", "enum")
    return re.findall(r"'([^']+)'(?=,| or |$)", error["ctx"]["expected"].replace("''", "none")) if is_choice else []


def expectation(error: Mapping[str, Any]) -> str:
    """Return what a value that did not pass validation should be, such as "a whole number"."""
    kind: str = error["type"]
    context = error.get("ctx", {})
    if kind in _BOUNDS:
        (bound,) = context.values()
        return f"{_BOUNDS[kind]} {int(bound) if bound == int(bound) else bound:,}"
    if choices := choices_of(error):
        return alternatives(choices)
    if kind.endswith(("too_long", "too_short")):
        unit = "character" if kind.startswith("string") else "item"
        if "max_length" in context:
            return f"at most {counted(context['max_length'], unit)} long"
        return f"at least {counted(context['min_length'], unit)} long"
    if kind.startswith("pattern_"):
        return "a regular expression"
    if kind == "string_pattern_mismatch":
        return f"text that matches {context['pattern']}"
    return _KINDS.get(kind.partition("_")[0], "something else")


def problem(error: Mapping[str, Any]) -> str:
    """Return what is wrong with a value in a file, such as "it should be a whole number"."""
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    return f"it should be {expectation(error)}"
