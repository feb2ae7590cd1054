"""The one line, and the bell, by which an attached terminal says that something else needs the person."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from covey.api.page_commands import PageCommand, PageCommands, ShowNotice
from covey.api.topics import AnyTopic
from covey.base.signals import Throttle
from covey.features.needs.topics import NEEDS
from covey.features.needs.views import NeedView
from covey.features.notifications.alerts import MERGE_SECONDS
from covey.features.terminal_ui.drawing.text import INVERSE, spread
from covey.features.terminal_ui.topic_reader import TopicReader

# A key takes the line away, but not before there has been time to read it.
READING_SECONDS = 5.0
_ON_THE_SCREEN = ("blocked", "done", "failed")


class AttachNotice:
    """Follows the needs for one attached pane. `changed` is told whether to ring."""

    def __init__(self, topics: TopicReader, commands: PageCommands, pane: int, changed: Callable[[bool], None]) -> None:
        self.text = ""
        self._topics = topics
        self._commands = commands
        self._pane = pane
        self._changed = changed
        self._known: set[str] = set()
        self._shown: str | None = None
        self._since = 0.0
        self._soon = Throttle(self._look)

    @contextmanager
    def following(self) -> Iterator[None]:
        self._look(is_news=False)
        try:
            with self._topics.following(self._topics_changed), self._commands.sent.listening(self._command):
                yield
        finally:
            self._soon.cancel()

    def _topics_changed(self, topics: Collection[AnyTopic]) -> None:
        if NEEDS in topics:
            self._soon.ask(MERGE_SECONDS)

    def _command(self, command: PageCommand) -> None:
        if isinstance(command, ShowNotice) and command.sender:
            self._show(f"{command.sender}: {command.text}", None, rings=True)

    def _is_elsewhere(self, need: NeedView) -> bool:
        return need.pane != self._pane or need.kind not in _ON_THE_SCREEN

    def _look(self, is_news: bool = True) -> None:
        needs = self._topics[NEEDS]
        new = [need for need in needs if need.id not in self._known]
        self._known = {need.id for need in needs}
        if need := next(filter(self._is_elsewhere, new), None):
            others = sum(map(self._is_elsewhere, needs)) - 1
            self._show(f"{need.sentence()}{f' (+{others})' if others else ''}", need.id, is_news)
        elif self._shown and self._shown not in self._known:
            self._show("", None, rings=bool(new))
        elif new and is_news:
            self._changed(True)

    def _show(self, text: str, need: str | None, rings: bool) -> None:
        self.text = text
        self._shown = need
        self._since = time.monotonic()
        self._changed(rings)

    def note_key(self) -> None:
        if self.text and time.monotonic() > self._since + READING_SECONDS:
            self._show("", None, rings=False)

    def drawing(self, size: tuple[int, int], cursor_row: int) -> bytes:
        """Return what draws the line over a screen, away from its cursor, and leaves that screen's state as it is."""
        if not self.text:
            return b""
        row = spread([f" Covey: {self.text}"], [" see `covey ui` "], size[0], INVERSE)
        return f"\x1b7\x1b[?6l\x1b(B\x1b[{1 if cursor_row else size[1]}H{row.text}\x1b8".encode()
