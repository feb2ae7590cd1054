"""Telling whether an agent's answer asks something. A wrong yes costs a click, and a wrong no lands half a task."""

import re

from covey.base.text import one_line

MARKER = "QUESTION:"
_LOOKED_AT = 4000
_LENGTH = 400
_MARKED = re.compile(rf"^\W*{MARKER}[*_ ]*(.*\S)", re.MULTILINE)
_QUOTED = re.compile(r"```.*?```|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|(?<!\w)'[^'\n]*'(?!\w)", re.DOTALL)
_LIST_ITEM = re.compile(r"\s|(?:[-*•+]|\(?\w{1,2}[.)])\s")
_ASKS = re.compile(r"[？؟]|\?[*_)]*(?:\s|$)")
# An agent may add a line such as "I will wait for your answer."
_CLOSING_PARAGRAPHS = 2


def closing_question(answer: str) -> str | None:
    """Return the question that an answer has marked, or that its last paragraphs hold, as one line."""
    end = answer[-_LOOKED_AT:].replace("\r\n", "\n")
    if marked := _MARKED.search(end):
        return one_line(marked[1], _LENGTH)
    unquoted = _QUOTED.sub(lambda found: re.sub(r"[?？؟]", " ", found[0]), end)
    paragraphs = 0
    is_in_prose = False
    for line, bare in zip(reversed(end.split("\n")), reversed(unquoted.split("\n")), strict=True):
        is_prose = bool(line.strip()) and not _LIST_ITEM.match(line)
        paragraphs += is_prose and not is_in_prose
        is_in_prose = is_prose
        if paragraphs > _CLOSING_PARAGRAPHS:
            break
        if _ASKS.search(bare):
            return one_line(line, _LENGTH)
    return None
