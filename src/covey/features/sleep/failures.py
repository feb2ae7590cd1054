"""The cards for agents that did not wake. Each has what was typed for its agent, and stays until it is dismissed."""

from contextlib import suppress
from dataclasses import replace
from typing import TypedDict

from covey.access.approvals.cards import DISMISS, Card
from covey.access.approvals.queue import Approval, Approvals
from covey.access.identity.callers import Guest
from covey.base.errors import LimitError, StorageError
from covey.store.database import Database

SPEAKER = Guest("covey sleep", "Covey")
MAX_KEPT_TEXT = 300_000
_FACT = "failed wakes"


class _Failure(TypedDict):
    sentence: str
    text: str


class FailedWakes:
    """At most one card for each pane, by its id. A later failure adds its text."""

    def __init__(self, database: Database, approvals: Approvals) -> None:
        self._database = database
        self._approvals = approvals
        self._failures: dict[str, _Failure] = database.fact(_FACT) or {}
        self._cards: dict[str, Approval] = {}

    def resume(self) -> None:
        for pane in self._failures:
            self._show(pane)

    def tell(self, pane: int, sentence: str, text: str) -> None:
        key = str(pane)
        earlier = self._failures[key]["text"] if key in self._failures else ""
        self._failures[key] = _Failure(sentence=sentence, text=(earlier + text)[-MAX_KEPT_TEXT:])
        self._database.write_behind.add(self._store)
        self._withdraw(key, "the agent failed to wake again")
        self._show(key)

    def woke(self, pane: int) -> None:
        """Take down a pane's card, unless it has text that the person may still want."""
        key = str(pane)
        if key in self._failures and not self._failures[key]["text"]:
            self._withdraw(key, "the agent has woken")
            self._forget(key)

    def _withdraw(self, pane: str, reason: str) -> None:
        if card := self._cards.pop(pane, None):
            self._approvals.withdraw(card, reason)

    def _show(self, pane: str) -> None:
        failure = self._failures[pane]
        sentence = failure["sentence"] + (" What was typed for it is kept here." if failure["text"] else "")
        dismiss = replace(DISMISS, then=lambda: self._forget(pane))
        card = Card(SPEAKER, "sleep", sentence, failure["text"], kind="notice", choices=(dismiss,), single=pane)
        # The next host shows it then.
        with suppress(StorageError, LimitError):
            self._cards[pane] = self._approvals.ask(card, lasting=True)

    def _forget(self, pane: str) -> None:
        self._cards.pop(pane, None)
        self._failures.pop(pane, None)
        self._database.write_behind.add(self._store)

    def _store(self) -> None:
        self._database.set_fact(_FACT, self._failures)
