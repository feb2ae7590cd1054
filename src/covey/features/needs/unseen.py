"""What has happened while the person was not looking: turns that failed or expired, and notices. It is stored."""

import time
from collections.abc import Callable

from covey.access.identity.callers import OWNER
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import COVEY_KEY, Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.api.topics import AnySignal
from covey.base.errors import NotFoundError
from covey.base.signals import Signal
from covey.base.text import shortened
from covey.features.needs.needs import NeedSource
from covey.features.needs.views import NeedKind, NeedView, detail_line
from covey.store.database import Database
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.tabs import Tabs

MAX_KEPT = 50
"""How many are kept of each kind, so that a flood of notices pushes out no failure."""
_FACT = "unseen needs"
_PROMPT_LENGTH = 80


class UnseenNeeds(NeedSource):
    """Keeps each until it has been seen or dealt with, also across a restart."""

    def __init__(
        self,
        database: Database,
        turns: Turns,
        panes: Panes,
        watchers: Watchers,
        failures: Failures,
        queue: TypingQueue,
        tabs: Tabs,
    ) -> None:
        self.expired: Signal[NeedView] = Signal()
        """A prompt has expired, which no change of state tells of."""
        self._changed: Signal[()] = Signal()
        self._database = database
        self._turns = turns
        self._panes = panes
        self._watchers = watchers
        self._failures = failures
        self._queue = queue
        self._tabs = tabs
        stored = database.fact(_FACT) or {"notices": 0, "needs": []}
        self._notices: int = stored["notices"]
        self._kept = [NeedView.model_validate(one) for one in stored["needs"]]
        self._cut_short: set[int] = set()
        """The open turns whose panes have been closed, so that their failure is no news."""
        panes.closed.connect(self._on_pane_closed)
        turns.any_added.connect(self._on_turn_added)
        turns.any_ended.connect(self._on_turn_ended)
        failures.settled.connect(lambda turn: self._drop(lambda one: one.turn == turn))

    def need_changes(self) -> list[AnySignal]:
        return [self._changed]

    def needs(self) -> list[NeedView]:
        return self._kept

    def dismiss_need(self, need: NeedView) -> None:
        self._drop(lambda one: one.id == need.id)
        if need.pane and self._stands(need):
            self._queue.settle_failure(need.pane)
        if need.kind == "failed" and (pane := self._panes.get(need.pane)):
            self._watchers[pane].seen()

    def keep_notice(self, sender: str, text: str, pane: int | None = None) -> None:
        """Keep a notice, in place of an earlier one that says the same."""
        detail = detail_line(text)
        self._drop(lambda one: (one.kind, one.title, one.detail) == ("notice", sender, detail))
        self._notices += 1
        self._keep(f"notice-{self._notices}", "notice", sender, detail, pane)

    def turn_collected(self, reader: str, turn: Turn) -> None:
        """Take word that a caller has been told how a turn ended. That settles a failure which cannot be retried."""
        if reader in (OWNER.key, turn.sender_key):
            is_told = ("failed", "expired") if reader == OWNER.key else ("failed",)
            self._drop(lambda one: one.turn == turn.id and one.kind in is_told and not self._stands(one))

    def _stands(self, need: NeedView) -> bool:
        failure = self._failures.standing.get(need.pane or 0)
        return failure is not None and failure.turn == need.turn

    def _on_pane_closed(self, pane: Pane) -> None:
        self._cut_short |= {turn.id for turn in self._turns.open.values() if turn.pane == pane.id}

    def _on_turn_ended(self, turn: Turn) -> None:
        was_closed = turn.id in self._cut_short
        self._cut_short.discard(turn.id)
        failure = self._failures.standing.get(turn.pane)
        holds_prompts = failure is not None and failure.turn == turn.id and bool(failure.held)
        # The board has needs of its own, and mail stays when its notice is lost.
        if (turn.id in self._turns.continued_by_covey or turn.sender_key == COVEY_KEY) and not holds_prompts:
            return
        has_failed = turn.status == "failed" and not was_closed
        # A pane keeps its place through a reboot or a switch. One that is closed has lost it by now.
        is_lost = turn.was_stranded and self._tabs.holding(turn.pane) is not None
        if has_failed or turn.has_expired or is_lost:
            kind: NeedKind = "failed" if has_failed else "expired"
            prompt = f" “{shortened(detail_line(turn.text), _PROMPT_LENGTH)}”" if turn.text else ""
            outcome = "failed" if has_failed else "was never typed"
            detail = detail_line(f"The prompt{prompt} {outcome}: {turn.reason or 'the agent gave no reason'}")
            self._keep(f"turn-{turn.id}", kind, turn.handle, detail, turn.pane, turn.id)

    def _on_turn_added(self, turn: Turn) -> None:
        """Drop what a new turn deals with: the same prompt again, or the person's own in a pane that had failed."""
        is_the_persons = turn.is_observed or turn.sender_key == OWNER.key

        def is_dealt_with(need: NeedView) -> bool:
            if need.turn is None or need.pane != turn.pane or self._stands(need):
                return False
            return (need.kind == "failed" and is_the_persons) or self._prompt_of(need.turn) == turn.text

        self._drop(is_dealt_with)

    def _prompt_of(self, turn: int) -> str | None:
        try:
            return self._turns.get(turn).text
        except NotFoundError:
            return None

    def _keep(
        self, name: str, kind: NeedKind, title: str, detail: str, pane: int | None, turn: int | None = None
    ) -> None:
        its_pane = self._panes.get(pane)
        need = NeedView(
            id=name,
            kind=kind,
            title=title,
            detail=detail,
            since=time.time(),
            pane=pane,
            turn=turn,
            workspace=its_pane.record.workspace if its_pane else None,
            can_dismiss=True,
        )
        same_kind = [*(one for one in self._kept if one.kind == kind and one.id != name), need]
        same_kind = [*filter(self._stands, same_kind[:-MAX_KEPT]), *same_kind[-MAX_KEPT:]]
        self._replace([one for one in self._kept if one.kind != kind] + same_kind)
        if kind == "expired":
            self.expired.emit(need)

    def _drop(self, is_over: Callable[[NeedView], bool]) -> None:
        kept = [one for one in self._kept if not is_over(one)]
        if len(kept) < len(self._kept):
            self._replace(kept)

    def _replace(self, kept: list[NeedView]) -> None:
        self._kept = kept
        self._database.write_behind.add(self._store)
        self._changed.emit()

    def _store(self) -> None:
        self._database.set_fact(_FACT, {"notices": self._notices, "needs": [one.model_dump() for one in self._kept]})
