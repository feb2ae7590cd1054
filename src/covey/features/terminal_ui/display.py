"""When the UI is drawn: an echo at once, and all else no more often than it can be seen."""

import time
from collections.abc import Callable

from covey import wire
from covey.api.connection import Connection
from covey.base.signals import Signal, Throttle
from covey.features.settings.topics import SETTINGS
from covey.features.terminal_ui.drawing.compose import compose
from covey.features.terminal_ui.drawing.painter import Painter
from covey.features.terminal_ui.outer_terminal import OuterTerminal, mouse_modes
from covey.features.terminal_ui.shown_panes import ShownPanes
from covey.features.terminal_ui.terminal_link import TerminalLink
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.picture import MouseUse

FRAME_SECONDS = 1 / 60
# After a costly frame the rest is this many times as long, which keeps one terminal to a fifth of the host's time.
REST_FACTOR = 4
# Output that the person has not asked for, such as a log, rests longer: up to a fifteenth of a second.
UNASKED_REST_FACTOR = 60
UNASKED_FRAME_SECONDS = 1 / 15
# For so long after a key or a turn of the wheel, output counts as asked for.
ASKED_SECONDS = 1.0
# Changes of state come in bursts, and none has to be seen sooner.
STATE_SECONDS = 0.04
# A program may answer one key in a few writes.
ECHOES = 3
# A terminal that has stalled is owed at most so many titles, notifications and copies.
MOST_UNSAID = 8


class Display:
    """Keeps one terminal showing the UI."""

    def __init__(self, ui: Ui, panes: ShownPanes, connection: Connection, outer: OuterTerminal) -> None:
        self.link = TerminalLink(connection, outer, self._ask_if_owed)
        self.painter = Painter(panes.picture)
        self.composed: Signal[()] = Signal()
        """A new frame has been laid out, and is about to be sent."""
        self._ui = ui
        self._panes = panes
        self._size = (80, 24)
        self._needs_layout = True
        self._changed_panes: set[int] = set()
        self._waiting_to_be_seen: list[Callable[[], None]] = []
        self._extra: list[str] = []
        self._echoes = 0
        self._mouse: MouseUse | None = None
        self._memory = b""
        self._last_frame = 0.0
        self._last_cost = 0.0
        self._asked_until = 0.0
        self._closed = False
        self._frame = Throttle(self.draw)
        self._state = Throttle(self.redraw)
        ui.changed.connect(self.redraw)
        ui.layout_wanted.connect(lambda: compose(ui, *self._size))
        ui.repaint_wanted.connect(self.repaint)
        ui.seen_awaited.connect(self._await_seen)

    def resize(self, size: tuple[int, int]) -> None:
        self._size = size
        self.repaint()

    def repaint(self) -> None:
        self.painter.forget()
        self.redraw()

    def redraw(self) -> None:
        if not self._needs_layout:
            # A frame that is already due may be due later than this one.
            self._frame.cancel()
        self._needs_layout = True
        self._ask()

    def state_changed(self) -> None:
        self._state.ask(STATE_SECONDS)

    def say(self, sequences: str) -> None:
        """Send something that is not drawing, such as the bell, with the next frame."""
        self._extra = [*(one for one in self._extra[-MOST_UNSAID:] if one != sequences), sequences]
        self._ask()

    def expect_echo(self) -> None:
        self._echoes = ECHOES
        self._asked_until = time.monotonic() + ASKED_SECONDS

    def pane_changed(self, pane: int) -> None:
        is_echo = self._echoes and pane == self._ui.place.keyboard and not self._needs_layout
        if is_echo and self.link.has_room():
            self._echoes -= 1
            self.link.draw(self.painter.paint_panes([pane]) + self._mouse_change())
        else:
            self._changed_panes.add(pane)
            self._ask()

    def _await_seen(self, then: Callable[[], None]) -> None:
        self._waiting_to_be_seen.append(then)
        self.redraw()

    def _ask_if_owed(self) -> None:
        if self._needs_layout or self._changed_panes or self._extra:
            self._ask()

    def _ask(self) -> None:
        now = time.monotonic()
        rest = max(FRAME_SECONDS, REST_FACTOR * self._last_cost)
        if not self._needs_layout and now > self._asked_until:
            rest = max(rest, min(UNASKED_REST_FACTOR * self._last_cost, UNASKED_FRAME_SECONDS))
        self._frame.ask(max(0.0, self._last_frame + rest - now))

    def draw(self) -> None:
        self._frame.cancel()
        if self._closed or not self.link.has_room():
            return
        began = time.thread_time()
        changed, self._changed_panes = self._changed_panes, set()
        drawing = self._lay_out() if self._needs_layout else self.painter.paint_panes(changed)
        extra, self._extra = self._extra, []
        self.link.draw(drawing + self._mouse_change() + "".join(extra))
        while self._waiting_to_be_seen and not self._needs_layout:
            self.link.draw("", self._waiting_to_be_seen.pop(0))
        self._last_frame = time.monotonic()
        self._last_cost = time.thread_time() - began

    def _lay_out(self) -> str:
        self._needs_layout = False
        canvas, terminals = compose(self._ui, *self._size)
        self._panes.show(terminals, in_view=list(canvas.terminals))
        drawing = self.painter.paint(canvas, {pane: area.height for pane, area in terminals.items()})
        self.composed.emit()
        self._ui.remember_panels()
        if (memory := self._ui.memory.packed()) != self._memory:
            self._memory = memory
            self.link.send(wire.MEMORY, memory)
        return drawing

    def _mouse_change(self) -> str:
        """Return what makes the terminal report as much of the mouse as the UI and the current program need."""
        picture = self.painter.pictures.get(self.painter.canvas.cursor_pane or 0)
        wanted: MouseUse = picture.mouse if picture else "none"
        if wanted == "none" and self._ui.topics[SETTINGS].ui.mouse:
            wanted = "buttons"
        before, self._mouse = self._mouse, wanted
        return "" if wanted == before else mouse_modes(wanted)

    def close(self) -> None:
        """Draw nothing more."""
        self._closed = True
        self._echoes = 0
        self._frame.cancel()
        self._state.cancel()
