"""Rows of the UI's own text. Whatever is given stays text, and is cut to fit."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import wcwidth

from covey.terminal.screen.rows import BLANK, RESET, Row, pinned

# Only the sixteen colours are used, so that the person's own theme applies.
PLAIN = ""
BOLD = "1"
DIM = "2"
ACCENT = "36"
STRONG_ACCENT = "1;36"
GOOD = "32"
WARNING = "33"
BAD = "31"
INVERSE = "7"

Span = tuple[str, str]
"""Some text, and the parameters of its style."""
Part = str | Span
_UNUSUAL = re.compile(r"[^ -~]")
# Emoji and some scripts need the two joiners.
_JOINERS = "\u200c\u200d"


def _revealed(character: re.Match[str]) -> str:
    found = character[0]
    if found in "\t\n":
        return " "
    is_hidden = unicodedata.category(found) in ("Cc", "Cf", "Cs", "Zl", "Zp") and found not in _JOINERS
    return f"⟨U+{ord(found):04X}⟩" if is_hidden else found


def visible(text: str) -> str:
    """Return text as one line, with its control and invisible characters shown by their numbers."""
    return _UNUSUAL.sub(_revealed, text)


def width_of(text: str) -> int:
    return int(wcwidth.width(visible(text)))


@lru_cache(maxsize=2048)
def _fitted(text: str, room: int) -> tuple[str, int]:
    """Return what draws as much of a visible text as fits, and its width."""
    if text.isascii():
        return text[:room], min(len(text), room)
    out = []
    used = 0
    for cluster in wcwidth.iter_graphemes(text):
        width = min(wcwidth.width(cluster), 2)
        if used + width > room:
            break
        if width:
            out.append(cluster if len(cluster) == 1 else pinned(cluster, width))
        used += width
    return "".join(out), used


def _spans(parts: Iterable[Part]) -> list[Span]:
    return [(part, PLAIN) if isinstance(part, str) else part for part in parts]


def line(parts: Sequence[Part], width: int, style: str = PLAIN) -> Row:
    """Return a row that ends in an ellipsis if it is too long. A style for the whole row also fills its width."""
    # Text far beyond the width is not even looked at.
    spans = [(visible(text[: 8 * width + 8]), own) for text, own in _spans(parts) if text]
    is_cut = sum(_fitted(text, width + 2)[1] for text, _ in spans) > width
    room = width - 1 if is_cut else width
    out = []
    used = 0
    for text, own in spans:
        drawn, taken = _fitted(text, max(0, room - used))
        used += taken
        is_last = is_cut and taken < _fitted(text, width + 2)[1]
        if is_last and width > 0:
            drawn += "…"
            used += 1
        out.append(f"\x1b[{';'.join(filter(None, ['0', style, own]))}m{drawn}")
        if is_last:
            break
    if style:
        out.append(f"\x1b[0;{style}m{' ' * (width - used)}")
        used = max(width, used)
    return Row("".join(out) + RESET, used) if out else BLANK


def width_of_parts(parts: Sequence[Part]) -> int:
    return sum(width_of(text) for text, _ in _spans(parts))


def spread(left: Sequence[Part], right: Sequence[Part], width: int, style: str = PLAIN, fill: Part = " ") -> Row:
    """Return a row with text at both ends. The left is cut first, and the right gets at most two thirds."""
    spare = width - width_of_parts(left)
    end = line(right, max(0, min(width_of_parts(right), max(spare - 1, width * 2 // 3))), style)
    start = line(left, min(width_of_parts(left), width - end.width), style)
    character, own = _spans([fill])[0]
    gap = width - start.width - end.width
    return Row(start.text + line([(character * gap, own)], gap, style).text + end.text, width)


def joined(rows: Sequence[Row], widths: Sequence[int]) -> Row:
    """Return rows side by side, each padded to its width."""
    return Row(
        "".join(row.text + " " * (width - row.width) for row, width in zip(rows, widths, strict=True)), sum(widths)
    )


def wrapped_lines(text: str, width: int) -> list[str]:
    """Break text into lines that fit, between words where that can be done. No character is dropped."""
    lines: list[str] = []
    for paragraph in text.replace("\r\n", "\n").split("\n"):
        shown = visible(paragraph.expandtabs(4))
        if shown.isascii() and len(shown) <= width:
            lines.append(shown)
        else:
            lines += wcwidth.wrap(shown, max(width, 2), drop_whitespace=False, break_on_hyphens=False) or [""]
    return lines


def paragraphs(text: str, width: int, style: str = PLAIN, indent: str = " ") -> list[Row]:
    return [line([indent, (one, style)], width) for one in wrapped_lines(text, width - len(indent))]
