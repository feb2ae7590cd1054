"""A screen's text without the frames and blank rows that lay it out for people."""

import re

_BOX_DRAWING = "\u2500-\u257f"
# Agents also draw an input box's edges with half and eighth blocks. Full and shaded ones make progress bars.
_EDGE_BLOCKS = "▀▁▄▔"
_ONLY_FRAME = re.compile(rf"[\s{_BOX_DRAWING}{_EDGE_BLOCKS}]*")
_SIDES = "│┃║"
_LONG_RULE = re.compile(r"([─━═╌┄])\1{3,}")


def without_frames(text: str) -> str:
    return "\n".join(_within_frame(row) for row in text.split("\n") if not _ONLY_FRAME.fullmatch(row))


def _within_frame(row: str) -> str:
    """Return a row without a box's two sides, and with any rule cut short. A tree has one side, and keeps it."""
    bare = row.strip()
    if bare[0] in _SIDES and bare[-1] in _SIDES:
        row = bare[1:-1].removeprefix(" ").rstrip()
    return _LONG_RULE.sub(r"\1\1", row)
