"""Follow a prompt from Enter to its receipt and its end: the driver of `turn_machine`."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from covey.agents import debug_log
from covey.agents.delivery import turn_machine
from covey.agents.delivery.holds import Hold
from covey.agents.delivery.progress import Progress
from covey.agents.delivery.snapshot import take_snapshot
from covey.agents.delivery.turn_machine import (
    CheckTranscript,
    Entered,
    HookHeard,
    Judged,
    Looked,
    Reported,
    TranscriptRead,
    TurnEvent,
    TurnState,
    Typed,
)
from covey.agents.delivery.turns import Turn, TurnOutcome, Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.events import Started
from covey.agents.transcripts import find_prompt
from covey.base.retry import retry_on_fd_limit
from covey.base.signals import Signal, until
from covey.terminal.screen.program_status import ROOT, StatusReport

# How long it can take, once an agent is at rest, to learn from its transcript how its turn ended.
OUTCOME_SECONDS = 2.5


class TurnTracker:
    """One turn's run of the turn machine. The paste machine's driver tells it how far the typing has come."""

    def __init__(self, watcher: Watcher, turn: Turn, turns: Turns) -> None:
        self.turn = turn
        self._watcher = watcher
        self._turns = turns
        self._state = TurnState(Progress.replay(turn.text), turn.raw, turn.was_given_at_launch)
        self._news: Signal[()] = Signal()
        self._read: CheckTranscript | None = None

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Pass on all that the agent does. This has to begin before the prompt is typed."""
        watcher = self._watcher

        def tell(event: TurnEvent) -> None:
            self._step(event)
            self._news.emit()

        def reported(report: StatusReport) -> None:
            if report.id == ROOT:
                tell(Reported(report))

        def judged() -> None:
            tell(Judged(watcher.judgement.state, watcher.evidence.reports.get(ROOT)))

        with (
            watcher.heard.listening(lambda event: tell(HookHeard(event))),
            watcher.changed.listening(judged),
            watcher.pane.terminal.reported.listening(reported),
        ):
            self._turns.progress[self.turn.id] = self._state.progress
            try:
                yield
            finally:
                del self._turns.progress[self.turn.id]

    def already_begun(self, start: Started) -> None:
        """Take up a turn that nobody has to type, from the hook that told of its start."""
        self._step(Entered())
        self._step(HookHeard(replace(start, automatic=False)))

    def show_hold(self, hold: Hold) -> None:
        self._turns.show(self.turn, "queued", hold.reason, hold.by_chat)

    async def store_typed(self) -> None:
        def is_unobserved() -> bool:
            return not any(one.is_observed and one.pane == self.turn.pane for one in self._turns.open.values())

        # The turn that the person typed may prove to have failed, and then this one is held.
        await until(is_unobserved, self._turns.changed, timeout=OUTCOME_SECONDS)
        await self._turns.gate.before_typing(self._watcher.pane, self.turn)
        await self._turns.mark_typed(self.turn)

    def store_untyped(self) -> None:
        self._turns.mark_untyped(self.turn)

    def before_enter(self) -> None:
        self._turns.mark_entered(self.turn)
        self._watcher.stop_requested = False
        self._step(Entered())

    async def is_on_record(self) -> bool:
        """Return whether a hook or the transcript says that the agent has had the prompt."""
        return self._state.progress.received or await retry_on_fd_limit(self._find_in_transcript) is not None

    async def outcome(self, missed: bool) -> TurnOutcome:
        """Follow a typed turn to its end. With `missed`, it began while no host was listening."""
        watcher = self._watcher
        self._step(Typed(take_snapshot(watcher), missed))
        while self._state.outcome is None:
            if read := self._read:
                self._read = None
                await asyncio.sleep(read.after)
                found = await retry_on_fd_limit(self._find_in_transcript)
                self._step(TranscriptRead(take_snapshot(watcher), found))
            else:
                deadline = self._state.deadline
                timeout = None if deadline is None else deadline - time.monotonic()
                await until(lambda: self._step(Looked(take_snapshot(watcher))), self._news, timeout=timeout)
        return self._state.outcome

    def _step(self, event: TurnEvent) -> bool:
        """Give the machine an event, and carry out its effects. Return whether it has moved."""
        before = self._state
        after, effects = turn_machine.step(before, event)
        self._state = after
        self._turns.progress[self.turn.id] = after.progress
        has_moved = after.phase != before.phase or after.progress != before.progress
        if has_moved and debug_log.is_on():
            self._log(before, after, event)
        for effect in effects:
            if isinstance(effect, CheckTranscript):
                self._read = effect
            else:
                self._turns.show(self.turn, effect.status, effect.reason)
        return has_moved

    def _log(self, before: TurnState, after: TurnState, event: TurnEvent) -> None:
        evidence = [after.progress.describe()]
        if isinstance(event, TranscriptRead):
            evidence.append(f"transcript: {event.found.describe() if event.found else 'no such prompt'}")
        if isinstance(event, Typed | Looked | TranscriptRead):
            evidence.append(event.pane.describe())
        phase: str = after.phase
        if after.outcome:
            phase = after.outcome.status
            evidence.insert(0, after.because)
        cause = "deadline" if isinstance(event, Looked) and before.is_due(event.pane) else type(event).__name__
        debug_log.transition(self.turn.pane, f"turn {self.turn.id}", before.phase, phase, cause, "; ".join(evidence))

    async def _find_in_transcript(self) -> Progress | None:
        """Return what the agent's own record says of this prompt, if it is there."""
        watcher = self._watcher
        agent = watcher.agent
        pane = watcher.pane
        turn = self.turn
        if agent is None or turn.typed is None:
            return None
        pid = pane.terminal.foreground or pane.pid
        found = await asyncio.to_thread(find_prompt.in_own, agent, pid, pane.record.conversation, turn.text, turn.typed)
        if found and pane.record.conversation:
            return found
        search = turn_machine.folder_search(self._state, take_snapshot(watcher), found is not None)
        if search is None:
            return found
        elsewhere = await asyncio.to_thread(find_prompt.in_folder, agent, pid, turn.text, turn.typed, search == "any")
        if elsewhere:
            conversation, found = elsewhere
            watcher.running_agent.set_conversation(conversation)
        return found
