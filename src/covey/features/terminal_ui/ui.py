"""What actions and panels work with: the topics, the tools, the person's place, and the stack of panels."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from covey.api.dispatch import Dispatch
from covey.api.tool import Call
from covey.api.views import PaneView, TabView, WorkspaceView
from covey.base.errors import CoveyError, NotFoundError
from covey.base.signals import Signal, Throttle, background
from covey.features.layout.topics import WORKSPACES
from covey.features.terminal_ui.drawing.geometry import Arrangement
from covey.features.terminal_ui.memory import Memory
from covey.features.terminal_ui.topic_reader import TopicReader
from covey.terminal.screen.input_events import Paste

if TYPE_CHECKING:
    from covey.features.terminal_ui.input.keymap import Keymap
    from covey.features.terminal_ui.panels.panel import Panel

NEWS_SECONDS = 6.0
PROBLEM_SECONDS = 15.0
# A key takes a message away sooner, but not before there has been time to read it.
READING_SECONDS = 3.0


@dataclass(frozen=True)
class Message:
    """A passing message for the status line."""

    text: str
    is_problem: bool = False
    since: float = field(default_factory=lambda: time.monotonic())


class Ui:
    """One session's state, apart from how it is drawn and how its keys are read."""

    keymap: "Keymap"

    def __init__(self, topics: TopicReader, dispatch: Dispatch, call: Call, memory: Memory) -> None:
        self.topics = topics
        self.memory = memory
        self.place = memory.place
        self.changed: Signal[()] = Signal()
        """Something that is drawn has changed."""
        self.copied: Signal[str] = Signal()
        self.seen_awaited: Signal[Callable[[], None]] = Signal()
        self.navigated: Signal[()] = Signal()
        self.pasted: Signal[Paste] = Signal()
        self.layout_wanted: Signal[()] = Signal()
        self.repaint_wanted: Signal[()] = Signal()
        self.detached = asyncio.Event()
        self.panels: list[Panel] = []
        """The open panels. The last is shown, and has the keyboard."""
        self.message: Message | None = None
        self.is_attentive = True
        """Whether the person is at this terminal, as far as that can be told."""
        self.is_too_small = False
        self.shows_hints = False
        self.shows_sidebar = False
        self.arrangement = Arrangement()
        """Where the panes of the current tab were last drawn."""
        self.last_copied = ""
        self.last_need: str | None = None
        self._dispatch = dispatch
        self._call = call
        self._clear_message = Throttle(self.clear_message)

    def run(self, action: str) -> Awaitable[object] | None:
        """Run an action in place of any open panel."""
        self.close_all()
        self.clear_message()
        return self.keymap.actions[action].run(self)

    def lay_out_now(self) -> None:
        """Bring `arrangement` up to date, for a key that comes before the next frame."""
        self.layout_wanted.emit()

    # Where the person is

    def in_view(self) -> tuple[WorkspaceView | None, TabView | None]:
        return self.place.settle(self.topics[WORKSPACES])

    def workspace(self) -> WorkspaceView:
        if workspace := self.in_view()[0]:
            return workspace
        raise NotFoundError("No workspace is open; open one from the palette.")

    def tab(self) -> TabView:
        if tab := self.in_view()[1]:
            return tab
        raise NotFoundError("There is no tab here yet.")

    def pane(self) -> PaneView:
        self.in_view()
        if pane := self.topics.pane(self.place.keyboard):
            return pane
        raise NotFoundError("There is no pane here yet.")

    def go_to(self, workspace: int | None = None, tab: int | None = None) -> None:
        self.close_all()
        self.navigated.emit()
        self.place.choose(workspace, tab)
        self.in_view()

    def go_to_pane(self, number: int) -> None:
        """Give a pane the keyboard. One that no open workspace shows is brought into view."""
        self.close_all()
        self.navigated.emit()
        self.place.choose_pane(number)
        pane = self.topics.pane(number)
        workspace = self.topics.workspace(pane.workspace) if pane else None
        if pane and (pane.tab is None or workspace is None or workspace.closed):
            self.start(self.call("focus", pane=str(number)))
        self.in_view()

    # Tools

    async def call(self, tool: str, /, **arguments: object) -> dict[str, Any]:
        """Call a tool as the page would, and return the fields of its answer. Arguments that are None are left out."""
        given = {name: value for name, value in arguments.items() if value is not None}
        return (await self._dispatch.call(self._call, tool, given)).fields()

    def start(self, work: Awaitable[object]) -> asyncio.Task[None]:
        """Do some work in the background. Its failure is shown, and a detach does not cancel it."""

        async def run() -> None:
            try:
                await work
            except CoveyError as error:
                self.complain(str(error))
            self.changed.emit()

        return background(run())

    # Panels

    @property
    def panel(self) -> "Panel | None":
        return self.panels[-1] if self.panels else None

    def open(self, panel: "Panel") -> None:
        self.panels.append(panel)
        self.changed.emit()

    def close(self, panel: "Panel") -> None:
        if panel in self.panels:
            self.panels.remove(panel)
            panel.closed()
            if self.panel:
                self.panel.uncovered()
        self.changed.emit()

    def remember_panels(self) -> None:
        """Note in the memory what has the keyboard."""
        self.memory.panel = self.panels[0].action if self.panels else None
        self.memory.panel_reopens = len(self.panels) == 1 and self.panels[0].keeps_its_state

    def close_all(self) -> None:
        while self.panels:
            self.panels.pop().closed()
        self.changed.emit()

    # The person's terminal

    def tell(self, text: str) -> None:
        self._show(Message(text), NEWS_SECONDS)

    def complain(self, text: str) -> None:
        self._show(Message(text, is_problem=True), PROBLEM_SECONDS)

    def _show(self, message: Message, seconds: float) -> None:
        self.message = message
        self._clear_message.cancel()
        self._clear_message.ask(seconds)
        self.changed.emit()

    def clear_read_message(self) -> None:
        if self.message and time.monotonic() > self.message.since + READING_SECONDS:
            self.clear_message()

    def clear_message(self) -> None:
        self._clear_message.cancel()
        if self.message:
            self.message = None
            self.changed.emit()

    def copy(self, text: str) -> None:
        self.last_copied = text
        self.copied.emit(text)

    def when_seen(self, then: Callable[[], None]) -> None:
        """Call a function once the terminal has drawn the present state, and all keys from before that have come."""
        self.seen_awaited.emit(then)
