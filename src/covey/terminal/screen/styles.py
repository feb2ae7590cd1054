"""Read a screen's text by its style, as for telling a hint from what was typed."""

import re
from typing import Literal

from covey.terminal.screen.screen import Screen

StyleName = Literal["coloured", "italic"]

_SEQUENCE = re.compile(r"\x1b\[[\d;:]*m")
_SIGNS: dict[StyleName, str] = {"coloured": "\x1b[38;", "italic": "\x1b[3m"}
_HINT = re.compile(r"\x1b\[(?:2|38;5;8)m")
# Some input boxes put a zero-width space after their cursor.
_BLANK = re.compile(r"[\s\u200b\ufeff]*")


def _runs(screen: Screen, row: int, start: int) -> list[str]:
    # The engine starts each run of one style with a reset, then writes one sequence per attribute.
    return screen.styled(row, start).split("\x1b[0m")


def text_without(style: StyleName, screen: Screen, row: int, start: int) -> str:
    """Return a visible row's text from column `start` on, leaving out whatever has this style."""
    return "".join(_SEQUENCE.sub("", run) for run in _runs(screen, row, start) if _SIGNS[style] not in run)


def has_solid_text(screen: Screen, row: int, start: int) -> bool:
    """Whether a visible row has text from column `start` on, other than the faint or grey text of a hint."""
    return not all(_HINT.search(run) or _BLANK.fullmatch(_SEQUENCE.sub("", run)) for run in _runs(screen, row, start))
