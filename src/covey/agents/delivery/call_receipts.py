"""Find out whether the answer to a call reached the model, since an open call does not prove that anyone waits on it.

An agent can end its turn and leave a call running. Some also hand control back to the model in the middle of a long
call, and the model may never ask for the rest. Whatever is told only once must then be told again another way.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from covey.agents import transcripts
from covey.agents.detect.state import BACKGROUND_JOB, SUBAGENT, Judgement
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.transcripts.entries import Fate
from covey.base.redact import redact_prose
from covey.base.retry import retry_on_fd_limit
from covey.base.signals import Signal, background, until
from covey.workspace.pane import Pane

# Enough of an answer to know it by.
_QUOTED_CHARACTERS = 1000


def has_stopped_listening(judgement: Judgement) -> bool:
    """Return whether an agent's turn is over, with nothing left running whose result it would be given."""
    return judgement.state == "idle" and judgement.reason not in (BACKGROUND_JOB, SUBAGENT)


@dataclass(frozen=True, eq=False)
class CallReceipt:
    """An answer that has been sent to an agent, and that is not yet known to have reached its model."""

    pane: Pane
    asked: float
    """A moment no later than the start of the call."""
    text: str
    """Words that the answer holds."""
    settle: Callable[[bool], None]
    """The function to call, once, with whether the model has the answer."""
    # The times in a transcript are cut to whole milliseconds.
    answered: float = field(default_factory=lambda: time.time() - 0.001)


@dataclass(eq=False)
class CallWait:
    """An agent's call that waits, for mail or for another agent."""

    pane: int
    abandoned: bool
    """The agent's turn has ended since, or the agent has begun another such call in its place."""

    @contextmanager
    def abandoned_when(self, turn_is_over: Callable[[], bool], changed: Signal[()]) -> Iterator[None]:
        """Mark the wait as abandoned for good if the agent's turn is over after any change."""

        def look() -> None:
            self.abandoned |= turn_is_over()

        with changed.listening(look):
            yield


class CallReceipts:
    """The answers and waits of agents' calls that are still in doubt."""

    def __init__(self, watchers: Watchers) -> None:
        self._watchers = watchers
        self._open: list[CallReceipt] = []
        self._waits: list[CallWait] = []

    def watcher_of(self, pane: Pane | None) -> Watcher | None:
        """Return the watcher of a pane that runs an agent. Any other caller reads what it asks for."""
        if pane is None or not self._watchers.runs_agent(pane.id):
            return None
        return self._watchers[pane]

    def is_between_turns(self, pane: Pane | None) -> bool:
        watcher = self.watcher_of(pane)
        return watcher is not None and watcher.judgement.state == "idle" and watcher.evidence.hook != "started"

    def is_unheard(self, pane: Pane | None) -> bool:
        """Return whether a call from this pane would now be answered to nobody."""
        watcher = self.watcher_of(pane)
        if watcher is None or not has_stopped_listening(watcher.judgement):
            return False
        return has_stopped_listening(watcher.judge_now()) and watcher.evidence.hook != "started"

    def leaves_calls(self, pane: Pane | None) -> bool:
        """Return whether this pane's agent can walk away from a call in the middle of a turn."""
        watcher = self.watcher_of(pane)
        return bool(watcher and watcher.agent and transcripts.leaves_calls(watcher.agent))

    @contextmanager
    def following(self, pane: Pane) -> Iterator[CallWait]:
        """Notice if the pane's agent abandons a wait for mail."""
        watcher = self._watchers[pane]
        in_turn = not self.is_unheard(pane)
        wait = CallWait(pane.id, abandoned=not in_turn)
        for earlier in self._waits:
            earlier.abandoned |= earlier.pane == pane.id and in_turn

        def turn_is_over() -> bool:
            return has_stopped_listening(watcher.judgement) or not watcher.runs_agent

        self._waits.append(wait)
        try:
            with wait.abandoned_when(turn_is_over, watcher.changed):
                yield wait
        finally:
            self._waits.remove(wait)

    def expect(self, receipt: CallReceipt) -> None:
        """Settle a receipt now if that is possible, and otherwise by the end of the agent's turn."""
        if self.is_unheard(receipt.pane):
            receipt.settle(False)
        elif self.leaves_calls(receipt.pane):
            self._open.append(receipt)
            background(self._settle_after_turn(receipt, self._watchers[receipt.pane]))
        else:
            receipt.settle(True)

    async def confirm(self, pane: Pane) -> None:
        """Settle the pane's receipts for answers that have reached its model by now."""
        await self._review(pane, {"collected": True})

    async def conclude(self, pane: Pane | None) -> None:
        """Settle all of the pane's receipts, because its agent has come back to ask for more."""
        await self._review(pane, {"collected": True, "awaited": True, "left": False})

    async def _settle_after_turn(self, receipt: CallReceipt, watcher: Watcher) -> None:
        def is_over() -> bool:
            return receipt not in self._open or not watcher.runs_agent or has_stopped_listening(watcher.judgement)

        await until(is_over, watcher.changed, receipt.pane.changed, timeout=None)
        await self._check(receipt, {"collected": True, "awaited": False, "left": False})

    async def _review(self, pane: Pane | None, outcomes: dict[Fate, bool]) -> None:
        for receipt in [receipt for receipt in self._open if receipt.pane is pane]:
            await self._check(receipt, outcomes)

    async def _check(self, receipt: CallReceipt, outcomes: dict[Fate, bool]) -> None:
        if receipt not in self._open:
            return
        fate = await retry_on_fd_limit(lambda: self._fate(receipt))
        if fate in outcomes and receipt in self._open:
            self._open.remove(receipt)
            receipt.settle(outcomes[fate])

    async def _fate(self, receipt: CallReceipt) -> Fate:
        pane = receipt.pane
        watcher = self.watcher_of(pane)
        if watcher is None or watcher.agent is None:
            return "left"
        pid = pane.terminal.foreground or pane.pid
        quote = redact_prose(receipt.text[:_QUOTED_CHARACTERS])
        return await asyncio.to_thread(
            transcripts.fate_of_answer,
            watcher.agent,
            pid,
            pane.record.conversation,
            receipt.asked,
            receipt.answered,
            quote,
        )
