"""The typing queue: one prompt at a time for each pane, in order, and none twice."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from covey.agents.delivery.deliver import deliver, remember_leftover
from covey.agents.delivery.holds import Hold, current_hold
from covey.agents.delivery.turns import EXPIRED, Turn, TurnOutcome, Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.launch import headless
from covey.base.errors import LimitError, UnsupportedError, WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import background, until
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

MAX_QUEUED = 200
# How long a host that is leaving waits for the prompts that it has begun to type. It usually takes a few milliseconds.
FINISH_SECONDS = 5.0
# How long a prompt that has just been pasted gets to set its agent to work.
STARTING_SECONDS = 2.0
# How often a prompt that is being typed when its time runs out is looked at again.
OVERDUE_SECONDS = 1.0


class TypingQueue:
    """Each pane's open turns, in order. The first is delivered by a task of its own, and the others wait."""

    def __init__(self, turns: Turns, watchers: Watchers, expiry: Callable[[], float]) -> None:
        self._turns = turns
        self._watchers = watchers
        self._expiry = expiry
        self._queues: dict[int, list[Turn]] = {}
        self._deliveries: dict[int, asyncio.Task[None]] = {}
        self._expiries: dict[int, asyncio.TimerHandle] = {}
        self._panes: dict[int, Pane] = {}
        self._leaving = False
        watchers.changed.connect(self._cancel_for_ended_agents)
        turns.continuation_changed.connect(self._pass_on_continuation)

    def _pass_on_continuation(self, turn: Turn) -> None:
        # The watcher keeps it until the agent is idle, which can be after the turn has ended.
        if watcher := self._watchers.get(turn.pane):
            watcher.is_continued_by_covey = turn.id in self._turns.continued_by_covey

    def take_over(self, panes: Panes) -> None:
        """Carry on with the turns that an earlier host left open."""
        headless.discard_all_but([pane.record.answer_file for pane in panes if pane.record.answer_file])
        for pane in list(panes):
            remember_leftover(self._watchers[pane], self._turns)
        for turn in [turn for turn in self._turns.open.values() if not turn.is_observed]:
            if its_pane := panes.get(turn.pane):
                self._enqueue(its_pane, turn, resumed=True)
            elif turn.typed is None:
                self._turns.end(turn, "cancelled", f"{turn.handle} was gone before the prompt was typed")
            else:
                self._turns.end(turn, "failed", f"{turn.handle} was gone before it answered")
        self._cancel_for_ended_agents()

    async def finish_typing(self, panes: Iterable[Pane]) -> None:
        """Begin no more prompts, and wait until none is between its paste and its Enter. The host is about to exit."""
        self._leaving = True
        for number, task in self._deliveries.items():
            if self._turns.get(number).typed is None:
                task.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(FINISH_SECONDS):
                signals = (self._turns.changed, self._watchers.changed)
                await until(lambda: not any(map(self._is_typing, self._panes.values())), *signals, timeout=None)
                # Whatever else pastes and then presses Enter holds the pane's keyboard meanwhile.
                for pane in list(panes):
                    async with pane.keyboard():
                        pass

    def _is_typing(self, pane: Pane) -> bool:
        """Return whether a pane's first turn has been pasted, and has not yet left the input box."""
        turn = self.of(pane)[0]
        if turn.typed is None or turn.status != "queued" or pane.ended:
            return False
        return turn.entered is None or self._watchers[pane].judgement.box == "draft"

    async def until_started(self, pane: Pane) -> None:
        """Wait for a prompt that is being typed to set its agent to work, since only then can it be interrupted."""
        watcher = self._watchers[pane]

        def is_starting() -> bool:
            typed = any(turn.typed is not None for turn in self.of(pane))
            return typed and watcher.refresh().state not in ("working", "blocked")

        await until(lambda: not is_starting(), watcher.changed, self._turns.changed, timeout=STARTING_SECONDS)

    def of(self, pane: Pane) -> list[Turn]:
        """Return a pane's open turns, oldest first."""
        return self._queues.get(pane.id, [])

    def retried_turn(self, pane: Pane, sender_key: str, text: str) -> Turn | None:
        """Return the open turn whose request this sender would be retrying by sending this text."""
        joinable = (turn for turn in self.of(pane) if turn.joinable)
        return next((turn for turn in joinable if turn.sender_key == sender_key and turn.text == text), None)

    def add(
        self,
        pane: Pane,
        sender: str,
        sender_key: str,
        text: str,
        raw: bool,
        given: float | None = None,
        again: bool = False,
    ) -> Turn:
        """Queue a prompt, or return the open turn that it retries.

        `given` is when the agent got the prompt as an argument, in which case there is nothing to type.
        With `again` the request stands alone: it joins no open turn, and no later request joins it.
        """
        retried = None if again else self.retried_turn(pane, sender_key, text)
        if retried:
            return retried
        if given is None:
            pane.check_running()
            if pane.record.answer_file:
                raise UnsupportedError(
                    advised(f"{pane.handle} runs one task and takes no prompts", use("new"), " starts another")
                )
        if len(self.of(pane)) >= MAX_QUEUED:
            raise LimitError(f"{pane.handle} already has {MAX_QUEUED} prompts waiting, which is the limit.")
        turn = Turn(0, pane.id, pane.handle, sender, sender_key, text, raw, "queued", time.time(), joinable=not again)
        turn.typed = turn.entered = given
        hold = Hold(self._held_behind(pane)) if self.of(pane) else current_hold(self._watchers[pane])
        turn.reason = hold.reason
        turn.held_by_chat = hold.by_chat
        self._enqueue(pane, self._turns.add(turn))
        return turn

    def cancel(self, turn: Turn, reason: str) -> None:
        if turn.ended is not None:
            raise WrongStateError(Sentence("Turn ", turn.id, f" has already ended ({turn.status})."))
        if turn.typed is not None:
            typed = Sentence("Turn ", turn.id, " has been typed already")
            raise WrongStateError(advised(typed, use("key", turn.pane, "Escape"), " interrupts the agent"))
        self._finish(turn, TurnOutcome("cancelled", reason))

    def cancel_waiting(self, pane: Pane, reason: str) -> int:
        """Cancel all of a pane's turns that have not been typed, and return how many those were."""
        waiting = [turn for turn in self.of(pane) if turn.typed is None]
        # From the back, so that none is started in place of the one before it.
        for turn in reversed(waiting):
            self._finish(turn, TurnOutcome("cancelled", reason))
        return len(waiting)

    def _held_behind(self, pane: Pane) -> str:
        return Sentence(f"{pane.handle} has turn ", self.of(pane)[0].id, " to finish first")

    def _enqueue(self, pane: Pane, turn: Turn, resumed: bool = False) -> None:
        self._panes[pane.id] = pane
        self._queues.setdefault(pane.id, []).append(turn)
        limit = self._expiry()
        left = turn.created + limit - time.time()
        self._expiries[turn.id] = asyncio.get_running_loop().call_later(left, self._expire, turn, limit)
        if resumed and turn.typed is None and left <= 0:
            self._expire(turn, limit)
        else:
            self._start_first(pane, resumed)

    def _start_first(self, pane: Pane, resumed: bool = False) -> None:
        first, *others = self.of(pane)
        if first.id not in self._deliveries and not self._leaving:
            self._deliveries[first.id] = background(self._deliver(self._watchers[pane], first, resumed))
        for turn in others:
            self._turns.show(turn, "queued", self._held_behind(pane))

    async def _deliver(self, watcher: Watcher, turn: Turn, resumed: bool) -> None:
        try:
            outcome = await deliver(watcher, turn, self._turns, resumed)
            await self._turns.gate.before_outcome(turn)
            self._finish(turn, outcome)
        except Exception as error:
            self._finish(turn, TurnOutcome("failed", f"Covey could not carry the prompt through: {error}"))
            raise
        if file := watcher.pane.record.answer_file:
            headless.discard(file)

    def _expire(self, turn: Turn, limit: float) -> None:
        if turn.typed is None:
            held = Sentence(", while ", turn.reason) if turn.reason else ""
            self._finish(turn, TurnOutcome("cancelled", Sentence(f"{EXPIRED} {limit:g} s", held)))
        elif turn.entered is None:
            # Its paste may yet be lost, and then it is waiting again.
            self._expiries[turn.id] = asyncio.get_running_loop().call_later(OVERDUE_SECONDS, self._expire, turn, limit)

    def _cancel_for_ended_agents(self) -> None:
        for pane in [pane for pane in self._panes.values() if pane.ended or self._agent_left(pane)]:
            self.cancel_waiting(pane, f"the agent in {pane.handle} ended before the prompt was typed")

    def _agent_left(self, pane: Pane) -> bool:
        return self._watchers[pane].agent is None and not pane.record.typed_runs

    def _finish(self, turn: Turn, outcome: TurnOutcome) -> None:
        if turn.ended is not None:
            return
        pane = self._panes[turn.pane]
        queue = self._queues[turn.pane]
        queue.remove(turn)
        self._expiries.pop(turn.id).cancel()
        if (task := self._deliveries.pop(turn.id, None)) and task is not asyncio.current_task():
            task.cancel()
        if queue:
            self._start_first(pane)
        else:
            del self._queues[pane.id], self._panes[pane.id]
        self._turns.end(turn, outcome.status, outcome.reason, outcome.reply)
