"""The typing queue: one prompt at a time for each pane, in order, and none twice."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from covey.agents.delivery.accounts import AccountLimits
from covey.agents.delivery.deliver import deliver, remember_leftover
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.holds import Hold, current_hold
from covey.agents.delivery.turns import BY_ITSELF, COVEY_KEY, EXPIRED, STRANDED, Turn, TurnOutcome, Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.launch import headless
from covey.base.errors import LimitError, NotFoundError, UnsupportedError, WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import Signal, background, until
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

MAX_QUEUED = 200
# How long a host that is leaving waits for the prompts that it has begun to type. It usually takes a few milliseconds.
FINISH_SECONDS = 5.0
# How long a prompt that has just been pasted gets to set its agent to work.
STARTING_SECONDS = 2.0
# How often a prompt that is being typed when its time runs out is looked at again.
OVERDUE_SECONDS = 1.0
# The loop's timers can end a little early.
_EARLY_SECONDS = 0.01


class TypingQueue:
    """Each pane's open turns, in order. The first is delivered by a task of its own, and the others wait.

    A turn is parked while a failure before it stands, or its account is at a limit. Nothing is typed for it then.
    """

    def __init__(
        self, turns: Turns, watchers: Watchers, failures: Failures, limits: AccountLimits, expiry: Callable[[], float]
    ) -> None:
        self.parked: Signal[Turn] = Signal()
        """A turn that was waiting in the ordinary way has been parked."""
        self.left_to_agent: dict[int, str] = {}
        """Why a pane's turns stay parked after its account's limit, which is that its agent will go on by itself."""
        self._failures = failures
        self._limits = limits
        self._excused: dict[int, float | None] = {}
        """When a pane's line last stopped having a good reason to wait. None means that it has one now."""
        self._carried: set[int] = set()
        """The panes whose waiting turns stay while their agent is replaced."""
        self._turns = turns
        self._watchers = watchers
        self._expiry = expiry
        self._queues: dict[int, list[Turn]] = {}
        self._deliveries: dict[int, asyncio.Task[None]] = {}
        self._expiries: dict[int, asyncio.TimerHandle] = {}
        self._panes: dict[int, Pane] = {}
        self._leaving = False
        watchers.changed.connect(self._cancel_for_ended_agents)
        watchers.changed.connect(self._note_excuses)
        limits.changed.connect(self.review)
        turns.any_added.connect(self._on_observed_start)
        turns.any_ended.connect(self._on_observed_end)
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
            failure = self._failures.standing.get(pane.id)
            if failure and not any(one.typed for one in self._turns.later_in(pane.id, failure.turn)):
                self._watchers[pane].turn_ended("failed")
        for turn in sorted((turn for turn in self._turns.open.values() if not turn.is_observed), key=self._rank):
            if its_pane := panes.get(turn.pane):
                self._enqueue(its_pane, turn, resumed=True)
            elif turn.typed is None:
                self._turns.end(turn, "cancelled", f"{turn.handle} was gone {STRANDED}")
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
        *,
        by_person: bool = False,
        retries: bool = False,
    ) -> Turn:
        """Queue a prompt, or return the open turn that it retries.

        `given` is when the agent got the prompt as an argument, in which case there is nothing to type.
        With `again` the request stands alone: it joins no open turn, and no later request joins it.
        A prompt that `retries` the pane's failed turn, or takes its place, goes before those that the failure held.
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
        is_ahead, settles = self._meets_failure(pane, turn, by_person, retries)
        is_ahead |= raw and self._limits.on(self._watchers[pane]) is not None
        hold = Hold(self._held_behind(pane)) if self.of(pane) else current_hold(self._watchers[pane])
        turn.reason = hold.reason
        turn.held_by_chat = hold.by_chat
        self._turns.add(turn)
        if is_ahead:
            self._failures.let_ahead(turn)
        elif self._held_by_failure(pane):
            self._failures.hold_too(turn)
        if settles:
            self._failures.settle(pane.id)
        # Its sender is about to be told why it waits.
        turn.is_parked = self._why_parked(pane, turn, self.why_limited(pane)) is not None
        self._enqueue(pane, turn)
        return turn

    def _meets_failure(self, pane: Pane, turn: Turn, by_person: bool, retries: bool) -> tuple[bool, bool]:
        """Return whether a new turn goes before the pane's waiting ones, and whether it ends the pane's failure."""
        failure = self._failures.standing.get(pane.id)
        if retries or failure is None or not (by_person or turn.sender_key == failure.sender_key):
            return retries, retries
        if self._repeats_failure(turn):
            return True, True
        if not turn.raw and self.why_limited(pane):
            # A prompt that cannot be typed yet is meant for after the work that the limit has cut short.
            return False, False
        # The held prompts count on the one that failed, and another prompt does not say that they may do without it.
        holds = self._held_by_failure(pane)
        return holds, not (holds or turn.raw)

    def _repeats_failure(self, turn: Turn) -> bool:
        with suppress(NotFoundError):
            failed = self._turns.get(self._failures.standing[turn.pane].turn)
            return bool(turn.text) and failed.text.strip() == turn.text.strip()
        return False

    def _held_by_failure(self, pane: Pane) -> bool:
        return any(map(self._failures.holds, self.of(pane)))

    def _on_observed_start(self, turn: Turn) -> None:
        if turn.is_observed and turn.sender != BY_ITSELF and turn.pane in self._failures.standing:
            pane = self._panes.get(turn.pane)
            if pane is None or self._repeats_failure(turn) or not self._held_by_failure(pane):
                self.settle_failure(turn.pane)

    def _on_observed_end(self, turn: Turn) -> None:
        if turn.is_observed and turn.status == "failed":
            self._note_failure(turn, turn.reason)
            self.review()

    def _note_failure(self, turn: Turn, reason: str | None) -> None:
        """Let a failure stand, if its agent is still there to be given the prompt again."""
        watcher = self._watchers.get(turn.pane)
        if watcher is None or not watcher.runs_agent or watcher.is_headless:
            return
        behind = [one for one in self.of(watcher.pane) if one.typed is None]
        # Mail stays when its notice is lost, so that failure alone needs nobody.
        if behind or turn.sender_key != COVEY_KEY:
            self._failures.add(turn, reason or "the agent gave no reason", behind)
        if turn.is_observed and watcher.judgement.state == "idle":
            watcher.turn_ended("failed")

    def settle_failure(self, pane: int) -> None:
        """End a pane's failure without sending anything, so that the prompts which it held go on."""
        self._failures.settle(pane)
        self.review()

    def review(self) -> None:
        """Park or start each pane's turns, after a change in what holds them."""
        for pane in list(self._panes.values()):
            self._start_first(pane)
        self._turns.changed.emit()

    def is_carrying(self, pane: int) -> bool:
        return pane in self._carried

    @contextmanager
    def carrying(self, pane: Pane, panes: Panes) -> Iterator[None]:
        """Keep a pane's waiting turns, untyped, while its agent is replaced. They then go to the new one."""
        self._carried.add(pane.id)
        self.review()
        try:
            yield
        finally:
            self._carried.discard(pane.id)
            if pane.id in self._panes and (fresh := panes.get(pane.id)):
                self._panes[pane.id] = fresh
                for turn in self.of(fresh):
                    self._turns.set_handle(turn, fresh.handle)
            self._cancel_for_ended_agents()
            self.review()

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

    def _rank(self, turn: Turn) -> tuple[bool, bool, bool, int]:
        """Return a turn's place in its pane's line."""
        is_ahead = turn.id in self._failures.ahead
        return turn.typed is None, not is_ahead, not (is_ahead and turn.raw), turn.id

    def why_limited(self, pane: Pane) -> str | None:
        """Return why a usage limit keeps all work from a pane, if one does."""
        limit = None if pane.closed else self._limits.on(self._watchers[pane])
        return limit.sentence() if limit else self.left_to_agent.get(pane.id)

    def _why_parked(self, pane: Pane, turn: Turn, limited: str | None) -> str | None:
        if turn.typed is not None:
            return None
        if pane.id in self._carried:
            return f"{pane.handle} is being handed to another agent"
        # A raw prompt is a command to the agent itself, such as the one for another model or login.
        if limited and not turn.raw:
            return limited
        return self._failures.standing[pane.id].why_held(pane.id) if self._failures.holds(turn) else None

    def _enqueue(self, pane: Pane, turn: Turn, resumed: bool = False) -> None:
        self._panes[pane.id] = pane
        line = self._queues.setdefault(pane.id, [])
        line.append(turn)
        line.sort(key=self._rank)
        limit = self._expiry()
        self._expiries[turn.id] = asyncio.get_running_loop().call_later(limit, self._expire, turn, limit)
        self._start_first(pane, resumed)
        if resumed and turn.typed is None:
            self._expire(turn, limit)

    def _start_first(self, pane: Pane, resumed: bool = False) -> None:
        limited = self.why_limited(pane)
        for place, turn in enumerate(list(self.of(pane))):
            why = self._why_parked(pane, turn, limited)
            is_news = why is not None and not turn.is_parked and pane.id not in self._carried
            turn.is_parked = why is not None
            if place or why:
                if turn.typed is None and (task := self._deliveries.pop(turn.id, None)):
                    task.cancel()
                self._turns.show(turn, "queued", why or self._held_behind(pane))
            elif turn.id not in self._deliveries and not self._leaving and not pane.closed:
                self._deliveries[turn.id] = background(self._deliver(self._watchers[pane], turn, resumed))
                if turn.typed is None:
                    self._turns.show(turn, "queued", *current_hold(self._watchers[pane], refresh=False))
            if is_news:
                self.parked.emit(turn)
        self._note_excuse(pane)

    def _note_excuses(self) -> None:
        for pane in self._panes.values():
            self._note_excuse(pane)

    def _note_excuse(self, pane: Pane) -> None:
        """Stop or start the time in which a pane's turns expire. It stands during a turn, and while they are parked."""
        if pane.closed or not (line := self.of(pane)):
            return
        if line[0].entered is not None or line[0].is_parked or self._watchers[pane].judgement.state == "working":
            self._excused[pane.id] = None
        elif self._excused.get(pane.id, 0) is None:
            self._excused[pane.id] = time.time()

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
        if turn.entered is not None:
            return
        self._note_excuse(self._panes[turn.pane])
        excused = self._excused.get(turn.pane, 0)
        left = limit if excused is None or turn.is_parked else max(turn.created, excused) + limit - time.time()
        if turn.typed is None and left <= _EARLY_SECONDS:
            held = Sentence(", while ", turn.reason) if turn.reason else ""
            self._finish(turn, TurnOutcome("cancelled", Sentence(f"{EXPIRED} {limit:g} s", held)))
            return
        # A paste may yet be lost, and then its turn is waiting again.
        delay = left if turn.typed is None else OVERDUE_SECONDS
        self._expiries[turn.id].cancel()
        self._expiries[turn.id] = asyncio.get_running_loop().call_later(delay, self._expire, turn, limit)

    def _cancel_for_ended_agents(self) -> None:
        staying = [pane for pane in self._panes.values() if pane.id not in self._carried]
        for pane in [pane for pane in staying if pane.ended or self._agent_left(pane)]:
            self.cancel_waiting(pane, f"the agent in {pane.handle} ended {STRANDED}")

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
        self._failures.turn_ended(turn)
        if outcome.status == "failed" and not pane.closed and not self.is_carrying(pane.id):
            self._note_failure(turn, outcome.reason)
        if turn.entered is not None:
            self._excused[pane.id] = None
        if queue:
            self._start_first(pane)
        else:
            del self._queues[pane.id], self._panes[pane.id]
            self._excused.pop(pane.id, None)
        self._turns.end(turn, outcome.status, outcome.reason, outcome.reply)
