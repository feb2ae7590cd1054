"""QR codes, as plain data and for a terminal."""

from itertools import zip_longest

_MARGIN = 4
_HALVES = {("0", "0"): " ", ("1", "0"): "▀", ("0", "1"): "▄", ("1", "1"): "█"}
# From the fixed part of the palette, since a camera needs dark on light whatever the terminal's theme.
_BLACK_ON_WHITE = "\x1b[38;5;16;48;5;231m"
_PLAIN = "\x1b[0m"


def rows(text: str) -> list[str]:
    """Return a text's QR code with its margin, as rows of 1 for dark and 0 for light."""
    import segno  # Here, so that the host does not take longer to start.

    return ["".join(map(str, row)) for row in segno.make_qr(text).matrix_iter(border=_MARGIN)]


def for_terminal(code: list[str]) -> str:
    """Draw a code with two rows to a line, which makes the modules square."""
    pairs = zip_longest(code[::2], code[1::2], fillvalue="0" * len(code))
    lines = ("".join(_HALVES[cell] for cell in zip(upper, lower, strict=True)) for upper, lower in pairs)
    return "\n".join(f"{_BLACK_ON_WHITE}{line}{_PLAIN}" for line in lines)
