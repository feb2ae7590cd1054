"""Measure, cut and wrap text by the cells that it takes in a terminal.

The library is imported only when it is needed, which for plain ASCII that fits is never.
"""


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    import wcwidth

    return wcwidth.width(text)


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def cut(text: str, cells: int) -> str:
    """Shorten a text to fit, with an ellipsis. A path loses its start, and any other text its end."""
    if (whole := width(text)) <= cells:
        return text
    import wcwidth

    if text.startswith(("/", "~/")):
        return "…" + wcwidth.clip(text, whole - cells + 1, whole)
    return wcwidth.clip(text, 0, cells - 1) + "…"


def wrapped(text: str, cells: int | None, indent: str = "") -> list[str]:
    """Break a text into lines that fit, at its spaces. `indent` begins each line but the first."""
    if cells is None or width(text) <= cells:
        return [text]
    import wcwidth

    # An option such as --no-wait must stay in one piece.
    return wcwidth.wrap(text, max(cells, len(indent) + 2), subsequent_indent=indent, break_on_hyphens=False)
