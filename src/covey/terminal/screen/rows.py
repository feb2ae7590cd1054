"""Rows of styled text that can be drawn anywhere on someone else's terminal."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from covey.terminal.ghostty.calls import lib

RESET = "\x1b[0m"
END_LINK = "\x1b]8;;\x1b\\"
_VISIBLE = r"[^\x00-\x1f\x7f-\x9f]"
_PIECES = re.compile(
    rf"""(?P<style> \x1b\[ [0-9;:]{{0,200}} m )
       | (?P<link> \x1b\]8;; {_VISIBLE}{{0,2048}} \x1b\\ )
       | \x1b\[(?P<width>[12])X \x1b7 (?P<cluster> {_VISIBLE}{{1,64}} ) \x1b8 \x1b\[[12]C
       | (?P<character> {_VISIBLE} )""",
    re.VERBOSE,
)


class Row(NamedTuple):
    """One row of text, which has no sequences but styles, links and those of `pinned`. It ends in the plain style."""

    text: str
    width: int
    """How many columns the text takes."""


BLANK = Row("", 0)


class Glyph(NamedTuple):
    """One character of a row with any marks on it, and the sequences that give it its style and its link."""

    text: str
    width: int
    style: str = ""
    link: str = ""


def pinned(cluster: str, width: int) -> str:
    """Return what draws a character of several code points, and then moves on by `width` columns.

    Terminals disagree about such widths, and one that went too far would draw over the next pane.
    """
    return f"\x1b[{width}X\x1b7{cluster}\x1b8\x1b[{width}C"


def glyphs_of(text: str) -> list[Glyph]:
    """Take a row's text apart. Control characters that no row may have are dropped."""
    glyphs: list[Glyph] = []
    style = ""
    link = ""
    for piece in _PIECES.finditer(text):
        kind = piece.lastgroup
        if kind == "style":
            style = "" if piece[0] == RESET else piece[0] if piece[0].startswith("\x1b[0;") else style + piece[0]
        elif kind == "link":
            link = "" if piece[0] == END_LINK else piece[0]
        elif kind == "cluster":
            glyphs.append(Glyph(piece["cluster"], int(piece["width"]), style, link))
        elif width := lib.ghostty_unicode_codepoint_width(ord(piece[0])):
            glyphs.append(Glyph(piece[0], width, style, link))
        elif glyphs:
            glyphs[-1] = glyphs[-1]._replace(text=glyphs[-1].text + piece[0])
    return glyphs


def row_of(glyphs: Iterable[Glyph], most: int) -> Row:
    """Put together as many glyphs as fit in `most` columns."""
    out = []
    style = ""
    link = ""
    width = 0
    for glyph in glyphs:
        if width + glyph.width > most:
            break
        if glyph.style != style:
            if style and not glyph.style.startswith("\x1b[0;"):
                out.append(RESET)
            style = glyph.style
            out.append(style)
        if glyph.link != link:
            link = glyph.link
            out.append(link or END_LINK)
        out.append(glyph.text if len(glyph.text) == 1 else pinned(glyph.text, glyph.width))
        width += glyph.width
    return Row("".join(out) + (END_LINK if link else "") + (RESET if style else ""), width)


def clipped(text: str, most: int) -> Row:
    """Return a row of at most so many columns, from text that need not be trusted."""
    if text.isascii() and text.isprintable():
        return Row(text[:most], min(len(text), most))
    return row_of(glyphs_of(text), most)
