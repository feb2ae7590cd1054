"""What a screen gives to a viewer that has no terminal emulator of its own."""

from typing import Literal, NamedTuple

from covey.terminal.screen.rows import Row

MouseUse = Literal["none", "buttons", "motion"]


class Picture(NamedTuple):
    """A screen at one moment."""

    cols: int
    rows: list[Row]
    cursor: tuple[int, int] | None
    """The cursor's column and row, or None if it is hidden."""
    cursor_style: int
    mouse: MouseUse
    """What the program wants to hear of the mouse."""
    alternate: bool


class History(NamedTuple):
    """A screen's history and its visible rows, oldest first."""

    rows: list[str]
    """Each row's text, with its styles as SGR sequences."""
    wrapped: list[int]
    """The rows whose line goes on in the next row."""
