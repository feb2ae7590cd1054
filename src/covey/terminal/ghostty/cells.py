"""A row's cells as plain data, and the sequences for their styles."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from covey.terminal.ghostty.calls import check, ffi, lib, new, sizeof

Rgb = tuple[int, int, int]
Color = int | Rgb | None  # a palette index, a direct colour, or the default

_GRAPHEME = lib.GHOSTTY_CELL_CONTENT_CODEPOINT_GRAPHEME
_PALETTE_BACKGROUND = lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE
_RGB_BACKGROUND = lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB
_WIDE: int = lib.GHOSTTY_CELL_WIDE_WIDE
SPACER_HEAD: int = lib.GHOSTTY_CELL_WIDE_SPACER_HEAD
SPACER_TAIL: int = lib.GHOSTTY_CELL_WIDE_SPACER_TAIL
_FLAGS = {
    "bold": 1,
    "faint": 2,
    "italic": 3,
    "blink": 5,
    "inverse": 7,
    "invisible": 8,
    "strikethrough": 9,
    "overline": 53,
}


class Style(NamedTuple):
    """A cell's colours and attributes."""

    foreground: Color = None
    background: Color = None
    underline_color: Color = None
    underline: int = 0
    bold: bool = False
    faint: bool = False
    italic: bool = False
    blink: bool = False
    inverse: bool = False
    invisible: bool = False
    strikethrough: bool = False
    overline: bool = False


PLAIN = Style()


class Cell(NamedTuple):
    """A cell that holds text or, with none, only a background. A wide character is one cell of width 2."""

    column: int
    width: int
    text: str
    style: Style
    link: bytes


def read_row(ref: Any, cols: int) -> list[Cell]:
    """Return a row's cells. `ref` is any cell of the row, and is moved along it."""
    out = new("GhosttyCell*")
    read = lib.ghostty_grid_ref_cell
    styles = {0: PLAIN}
    cells = []
    for column in range(cols):
        ref.x = column
        read(ref, out)
        if not (raw := out[0]):
            continue
        # The bit layout is the one that ghostty_type_json() publishes. A call per field costs five times as much.
        kind = raw & 3
        content = raw >> 2 & 0xFFFFFF
        style_id = raw >> 26 & 0xFFFF
        wide = raw >> 42 & 3
        if kind == _PALETTE_BACKGROUND:
            cells.append(Cell(column, 1, "", Style(background=content & 0xFF), b""))
        elif kind == _RGB_BACKGROUND:
            color = (content & 0xFF, content >> 8 & 0xFF, content >> 16)
            cells.append(Cell(column, 1, "", Style(background=color), b""))
        elif content:
            if style_id not in styles:
                styles[style_id] = _style(ref)
            text = _grapheme(ref) if kind == _GRAPHEME else chr(content)
            link = _link(ref) if raw >> 45 & 1 else b""
            cells.append(Cell(column, 2 if wide == _WIDE else 1, text, styles[style_id], link))
    return cells


def rgb_of(color: Any) -> Rgb:
    return color.r, color.g, color.b


def _color(color: Any) -> Color:
    if color.tag == lib.GHOSTTY_STYLE_COLOR_PALETTE:
        return int(color.value.palette)
    return rgb_of(color.value.rgb) if color.tag == lib.GHOSTTY_STYLE_COLOR_RGB else None


def _style(ref: Any) -> Style:
    style = new("GhosttyStyle*", (sizeof("GhosttyStyle*"),))
    check(lib.ghostty_grid_ref_style(ref, style), "read a style")
    return style_of(style)


def style_of(style: Any) -> Style:
    colors = _color(style.fg_color), _color(style.bg_color), _color(style.underline_color)
    return Style(*colors, *(getattr(style, name) for name in Style._fields[len(colors) :]))


def width_kind(ref: Any) -> int:
    cell = new("GhosttyCell*")
    kind = new("int*")
    lib.ghostty_grid_ref_cell(ref, cell)
    lib.ghostty_cell_get(cell[0], lib.GHOSTTY_CELL_DATA_WIDE, kind)
    return int(kind[0])


def _read_array(function: Callable[..., int], ref: Any, ctype: str) -> Any:
    length = new("size_t*")
    function(ref, ffi.NULL, 0, length)
    array = new(ctype, length[0])
    check(function(ref, array, len(array), length), "read a cell")
    return array


def _grapheme(ref: Any) -> str:
    return "".join(map(chr, _read_array(lib.ghostty_grid_ref_graphemes, ref, "uint32_t[]")))


def _link(ref: Any) -> bytes:
    return bytes(_read_array(lib.ghostty_grid_ref_hyperlink_uri, ref, "uint8_t[]"))


@lru_cache(maxsize=1024)
def sgr(style: Style) -> str:
    """Return the sequence that sets a style, whichever was set before."""
    codes = ["0", *(str(code) for name, code in _FLAGS.items() if getattr(style, name))]
    if style.underline:
        codes.append("4" if style.underline == 1 else f"4:{style.underline}")
    for base, color in ((30, style.foreground), (40, style.background), (50, style.underline_color)):
        if color is not None:
            codes.append(_color_code(base, color))
    return f"\x1b[{';'.join(codes)}m"


def _color_code(base: int, color: int | Rgb) -> str:
    if isinstance(color, tuple):
        return f"{base + 8};2;{color[0]};{color[1]};{color[2]}"
    if color < 16 and base < 50:
        # A terminal may brighten these for bold text, as it would have if the program had written to it.
        return str(base + color if color < 8 else base + 52 + color)
    return f"{base + 8};5;{color}"
