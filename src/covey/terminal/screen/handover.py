"""The output that readies a screen for a time without a program, and for the next program."""

from covey.terminal.screen.screen import Screen

_NO_MOUSE = b"\x18\x1b[?9;1000;1002;1003;1005;1006;1015;1016;2026l"
# A full reset would drop the history too. The modes for keys and pastes stay, since the person may be typing: without
# them Shift+Enter, and each line break in a paste, would be an Enter.
_FIRST_MODES = b"\x1b[?1;6;1004;2031;2048l\x1b[?7;25h\x1b[4l\x1b>\x1b[r\x1b[m\x1b[0 q\x1b]2;\a"


def keep_for_reading(screen: Screen) -> bytes:
    """Return what leaves the mouse to the viewer, and copies an alternate screen onto the primary one.

    There is nobody to draw it again, and only the primary screen loses nothing when it is made smaller.
    """
    if not screen.alternate:
        return _NO_MOUSE
    rows = screen.size[1]
    column, row = screen.cursor
    picture = "\x1b[m\r\n".join(screen.styled(number, 0) for number in range(rows)).encode()
    leave = b"\x1b[<99u\x1b[?1049l\x1b[r\x1b[m\x1b[=%du\r\x1b[J" % screen.kitty_flags
    return _NO_MOUSE + leave + picture + b"\x1b[m\x1b[%d;%dH" % (row + 1, column + 1)


def clear_for_next(screen: Screen, divider: str) -> bytes:
    """Return what moves a primary screen into the history, with a line under it, and resets its modes."""
    used = "\n".join(screen.rows()).rstrip().count("\n") + 1
    return _FIRST_MODES + b"\x1b[%dH\r\n%b%b\x1b[H" % (used, divider.encode(), b"\r\n" * screen.size[1])
