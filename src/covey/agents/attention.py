"""How long each pane has been in its state, what it last answered, and the moments that the person should hear of."""

import time
from dataclasses import dataclass, field
from typing import Literal

from covey.agents.events import Ended, Event
from covey.agents.gist import gist
from covey.agents.watcher import Watcher
from covey.agents.watchers import Watchers
from covey.agents.words import State
from covey.signals import Signal
from covey.text import valid
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

Moment = Literal["finished", "needs_input", "stopped"]
# The person is still watching a turn that ends this soon.
SHORT_TURN = 5.0
ANSWER_LENGTH = 300
_BUSY = ("working", "blocked")


def moment(
    before: State, after: State, reason: str | None, unseen: bool, busy_for: float, code: int | None
) -> Moment | None:
    """What an agent's change of state means to the person, if anything."""
    if after == "blocked":
        return "needs_input"
    if after == "exited":
        return "stopped" if code or before in _BUSY else None
    if after == "idle" and before in _BUSY:
        return "stopped" if reason == "error" else "finished" if unseen and busy_for >= SHORT_TURN else None
    return None


@dataclass
class History:
    state: State
    since: float
    busy_since: float = field(default_factory=time.time)
    answer: str | None = None
    """The start of the last one, as one line of plain words."""
    whole_answer: str | None = None
    answered: float = 0


class Attention:
    def __init__(self, panes: Panes, watchers: Watchers) -> None:
        self.happened: Signal[Pane, Moment | None] = Signal()
        """A pane's state changed. None means that whatever was said of it before no longer holds."""
        self._watchers = watchers
        self._all: dict[int, History] = {}
        panes.opened.connect(self._add)
        panes.closed.connect(self._remove)

    def __getitem__(self, pane: Pane) -> History:
        return self._all[pane.id]

    def answered(self, pane: int, text: str) -> None:
        if history := self._all.get(pane):
            history.answered = time.time()
            history.whole_answer = valid(text)
            history.answer = gist(history.whole_answer[: 4 * ANSWER_LENGTH])

    def _add(self, pane: Pane) -> None:
        watcher = self._watchers[pane]
        history = self._all[pane.id] = History(watcher.verdict.state, pane.active)

        def heard(event: Event) -> None:
            if isinstance(event, Ended) and event.how == "answered":
                self.answered(pane.id, event.text)

        watcher.heard.connect(heard)
        watcher.changed.connect(lambda: self._judged(watcher, history))

    def _remove(self, pane: Pane) -> None:
        del self._all[pane.id]
        self.happened.emit(pane, None)

    def _judged(self, watcher: Watcher, history: History) -> None:
        verdict, pane, before, now = watcher.verdict, watcher.pane, history.state, time.time()
        if verdict.state == before or pane.closed:
            return
        history.state, history.since = verdict.state, now
        if verdict.state in _BUSY and before not in _BUSY:
            history.busy_since = now
        found = moment(before, verdict.state, verdict.reason, watcher.unseen, now - history.busy_since, pane.exit_code)
        self.happened.emit(pane, found if watcher.agent or found == "needs_input" else None)
