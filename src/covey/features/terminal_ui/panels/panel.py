"""What every panel is: something that lies over the panes, and has the keyboard until it closes."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Collection, Sequence
from dataclasses import dataclass, field

from covey.api.topics import AnyTopic
from covey.features.terminal_ui.drawing.canvas import Reaction
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import Row

Work = Awaitable[object] | None
"""What a key sets going. Later keys wait for it for a moment, and its failure is shown."""
CANCEL_KEYS = ("Esc", "Ctrl+C")
YES_KEY = "Ctrl+Y"
"""The key that decides, lands, deletes or spends. Ordinary typing never has it."""


@dataclass
class Sheet:
    """What a panel shows. Positions count from the first row under its title."""

    title: str
    rows: list[Row]
    hints: Sequence[tuple[str, str]]
    """Keys with what they do, the most useful first. The last is always shown."""
    note: str = ""
    """A few words for the right end of the title."""
    cursor: tuple[int, int] | None = None
    clicks: list[tuple[Rect, Reaction]] = field(default_factory=list)


class Panel(ABC):
    """A panel. It is drawn again after each key, and after any topic has changed."""

    fills = False
    """Whether it takes the whole terminal. Otherwise it takes as many of the last rows as it draws."""
    pane: int | None = None
    """The pane whose place it takes instead, if any."""
    is_steady = False
    """Whether no message may lie over it."""
    gives_way = False
    """Whether typing closes it and goes to the pane."""
    action = ""
    """The action that opens it again after a restart of the host."""
    keeps_its_state = False
    """Whether it is then as it was, so that typing can go on."""

    def __init__(self, ui: Ui) -> None:
        self.ui = ui

    @abstractmethod
    def draw(self, width: int, height: int) -> Sheet:
        """Return what to show in at most so many columns and rows."""

    @abstractmethod
    def press(self, key: str) -> Work:
        """Take a key, named as in `input/key_names.py`."""

    def paste(self, text: str) -> Work:
        return None

    def scroll(self, rows: int) -> Work:
        """Take a turn of the wheel, which is negative for up."""
        return self.press("Up" if rows < 0 else "Down")

    def topics_changed(self, topics: Collection[AnyTopic]) -> None:
        """Hear of a change. This runs inside whatever made it, so it should only note the change or start a task."""
        return

    def uncovered(self) -> None:
        """Hear that a panel over this one has closed."""
        return

    def closed(self) -> None:
        return

    def close(self) -> None:
        self.ui.close(self)


def moved(position: int, key: str, count: int, page: int) -> int | None:
    """Return where a key takes a position among so many, or None if it is no key for moving."""
    steps = {"Up": -1, "Ctrl+P": -1, "Down": 1, "Ctrl+N": 1, "PgUp": -page, "PgDn": page, "Home": -count, "End": count}
    return max(0, min(position + steps[key], count - 1)) if key in steps else None


def scrolled_to(top: int, position: int, height: int, count: int) -> int:
    """Return the first row to show, as near to `top` as keeps a position in view."""
    return max(0, min(max(top, position - height + 1), position, count - height))
