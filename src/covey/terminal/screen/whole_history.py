"""Read all of a terminal's rows at once, for scrolling back."""

import re

from covey.terminal.ghostty.engine import Engine
from covey.terminal.screen.picture import History
from covey.terminal.screen.rows import RESET

_STYLE = re.compile(r"\x1b\[[\d;:]*m")


def whole_history(engine: Engine) -> History:
    count = engine.visible.stop
    rows = engine.styled(range(count), unwrap=False).decode(errors="replace").split("\r\n")
    # The engine writes a style only where it changes, and each row must stand alone.
    style = ""
    for index, row in enumerate(rows):
        if style or "\x1b" in row:
            rows[index] = style + row
            style = "".join(_STYLE.findall(rows[index].rpartition(RESET)[2]))
    # A row that wraps is full, with at least one character for every two columns.
    shortest = (engine.size[0] - 1) // 2
    wrapped = [index for index, row in enumerate(rows) if len(row) >= shortest and engine.wraps(index)]
    return History(rows + [""] * (count - len(rows)), wrapped)
