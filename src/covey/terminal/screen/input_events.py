"""What a person does at a terminal, as plain data. `input_encoding` turns it into the bytes for one program."""

from dataclasses import dataclass
from typing import Literal

from covey.terminal.screen.keys import Key

MouseButton = Literal["left", "middle", "right", "wheel_up", "wheel_down", "wheel_left", "wheel_right"]


@dataclass(frozen=True)
class Typed:
    """Printable characters that were typed one after another."""

    text: str


@dataclass(frozen=True)
class Paste:
    """Text that was pasted."""

    pasted: str


@dataclass(frozen=True)
class Mouse:
    """A press, a release or a movement of the mouse, at a column and a row that count from zero."""

    action: Literal["press", "release", "motion"]
    button: MouseButton | None
    x: int
    y: int
    ctrl: bool = False
    alt: bool = False
    shift: bool = False


@dataclass(frozen=True)
class Focus:
    """A terminal has gained or lost the keyboard."""

    focused: bool


InputEvent = Key | Typed | Paste | Mouse | Focus
