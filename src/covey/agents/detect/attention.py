"""How long each pane has been in its state, what it last answered, and the moments that the person should hear of."""

import time
from dataclasses import dataclass, field
from typing import Literal

from covey.agents.delivery.turns import Turn
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.hooks.events import Ended, Event
from covey.agents.markdown_summary import summary_line
from covey.agents.status import State
from covey.base.signals import Signal
from covey.base.text import valid
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

AttentionMoment = Literal["finished", "needs_input", "stopped"]
# The person is still watching a turn that ends this soon.
SHORT_TURN = 5.0
ANSWER_LENGTH = 300
# The hook with a quick turn's answer can come this long before the first frame that shows the agent working.
LATE_FRAME_SECONDS = 1.0
_BUSY = ("working", "blocked")


def attention_moment(
    before: State, after: State, reason: str | None, unseen: bool, busy_for: float, code: int | None
) -> AttentionMoment | None:
    """Return what an agent's change of state means to the person, if anything."""
    if after == "blocked":
        return "needs_input"
    if after == "exited":
        return "stopped" if code or before in _BUSY else None
    if after == "idle" and before in _BUSY:
        if reason == "error":
            return "stopped"
        if unseen and busy_for >= SHORT_TURN:
            return "finished"
    return None


@dataclass
class PaneHistory:
    """What a pane has lately done, as far as the person is told of it."""

    state: State
    since: float
    busy_since: float = field(default_factory=time.time)
    answer: str | None = None
    """The start of the latest turn's answer, as one line of plain words. None while that turn has given none."""
    whole_answer: str | None = None
    """The last answer that the agent gave, in whichever turn."""
    answered: float = 0
    rested: float = 0
    """When the agent last came to rest after being busy."""
    moment: AttentionMoment | None = None
    """What the person has been told of the present state."""


def _note_answer(history: PaneHistory, text: str) -> None:
    history.answered = time.time()
    history.whole_answer = valid(text)
    history.answer = summary_line(history.whole_answer[: 4 * ANSWER_LENGTH])


class Attention:
    """The history of each pane, and a signal for the moments that the person should hear of."""

    def __init__(self, panes: Panes, watchers: Watchers) -> None:
        self.happened: Signal[Pane, AttentionMoment | None] = Signal()
        """A pane's state changed. None means that whatever was said of it before no longer holds."""
        self._watchers = watchers
        self._all: dict[int, PaneHistory] = {}
        panes.opened.connect(self._add)
        panes.closed.connect(self._remove)

    def __getitem__(self, pane: Pane) -> PaneHistory:
        return self._all[pane.id]

    def answer_of(self, pane: int) -> str | None:
        history = self._all.get(pane)
        return history.answer if history else None

    def turn_ended(self, turn: Turn) -> None:
        """Take the outcome of a prompt, which for an agent without hooks is the only word of its answer."""
        history = self._all.get(turn.pane)
        if history is None or turn.typed is None:
            return
        heard_already = history.answered >= turn.typed
        if turn.reply and not (heard_already and (history.whole_answer or "").rstrip() == turn.reply):
            _note_answer(history, turn.reply)
        elif not turn.reply and not heard_already:
            history.answer = None
        if history.state in _BUSY and history.rested > turn.typed and not heard_already:
            # The person has begun another turn since.
            history.answer = None

    def _add(self, pane: Pane) -> None:
        watcher = self._watchers[pane]
        history = self._all[pane.id] = PaneHistory(watcher.judgement.state, pane.active)

        def heard(event: Event) -> None:
            if isinstance(event, Ended) and event.how == "answered":
                _note_answer(history, event.text)
            else:
                history.answer = None

        watcher.heard.connect(heard)
        watcher.changed.connect(lambda: self._on_judgement(watcher, history))

    def _remove(self, pane: Pane) -> None:
        del self._all[pane.id]
        self.happened.emit(pane, None)

    def _on_judgement(self, watcher: Watcher, history: PaneHistory) -> None:
        judgement = watcher.judgement
        pane = watcher.pane
        before = history.state
        now = time.time()
        if pane.closed:
            return
        if judgement.state == before:
            self._correct_moment(watcher, history)
            return
        history.state = judgement.state
        history.since = now
        if judgement.state in _BUSY and before not in _BUSY:
            history.busy_since = now
        late_frame = watcher.hooks_work and now < history.answered + LATE_FRAME_SECONDS
        if judgement.state in _BUSY and not late_frame:
            history.answer = None
        elif judgement.state == "idle" and before in _BUSY:
            history.rested = now
        found = attention_moment(
            before, judgement.state, judgement.reason, watcher.unseen, now - history.busy_since, pane.exit_code
        )
        self._announce(pane, history, found if watcher.agent or found == "needs_input" else None)

    def _correct_moment(self, watcher: Watcher, history: PaneHistory) -> None:
        """Correct what the person was told. How a turn ended may become known only after its agent has come to rest."""
        if history.state != "idle":
            return
        if history.moment == "finished" and watcher.unanswered_end == "interrupted":
            self._announce(watcher.pane, history, None)
        elif history.moment != "stopped" and watcher.unanswered_end == "failed" and watcher.judgement.reason == "error":
            self._announce(watcher.pane, history, "stopped")

    def _announce(self, pane: Pane, history: PaneHistory, found: AttentionMoment | None) -> None:
        history.moment = found
        self.happened.emit(pane, found)
