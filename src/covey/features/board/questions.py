"""Telling whether an agent's final answer ends by asking something."""

import re

from covey.base.text import one_line

_LOOKED_AT = 4000
_LIST_ITEM = re.compile(r"\s+|(?:[-*•+]|\(?\w{1,2}[.)])\s")
_QUESTION = re.compile(r"[?？؟][\s*_\"'”’)]*(?:\([^()]*\)\.?)?$")


def closing_question(answer: str) -> str | None:
    """Return the question that an answer ends with, as one line. A list of choices may follow that."""
    for line in reversed(answer[-_LOOKED_AT:].splitlines()):
        if _QUESTION.search(line.rstrip()):
            return one_line(line, 400)
        if line.strip() and not _LIST_ITEM.match(line):
            return None
    return None
