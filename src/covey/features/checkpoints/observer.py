"""Noticing the turns that Covey did not send, such as those that the person types, and following them to their end."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack

from covey.agents.delivery.turn_tracker import TurnTracker
from covey.agents.delivery.turns import BY_ITSELF, OBSERVED_KEY, Turn, TurnOutcome, Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.hooks.events import Ended, Event, Started
from covey.base.errors import StorageError
from covey.base.signals import background, until
from covey.base.text import valid
from covey.features.checkpoints.recorder import PATIENCE_SECONDS, UNHELD_SECONDS, Recorder
from covey.features.checkpoints.unhooked import from_transcript, outcome_by_state, rests_unseen, until_rest
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

MAX_PROMPT = 100_000
# An agent may record a prompt this long before its hook tells of it.
HOOK_LAG_SECONDS = 1.0
IN_THE_PANE = "typed in the pane"
log = logging.getLogger(__name__)


class _PaneObserver:
    """Notices one pane's turns: by its agent's hooks, or for want of those by its state."""

    def __init__(self, watcher: Watcher, turns: Turns, recorder: Recorder) -> None:
        self._watcher = watcher
        self._turns = turns
        self._recorder = recorder
        self._by_state: tuple[Turn, asyncio.Task[None]] | None = None
        """The open turn of whose start no hook has told, and the task that follows it."""
        self._ending: Ended | None = None
        self._run = watcher.running_agent.group
        self._touches: int | None = watcher.pane.touches
        """The pane's count of keys as its agent started up. None once that has had a turn."""
        watcher.heard.connect(self._on_hook)
        watcher.changed.connect(self.look)

    def resume(self, turn: Turn | None) -> None:
        """Take up the turn that an earlier host followed, or one that began while there was no host."""
        agent = self._watcher.agent
        if turn and turn.text and agent and agent.transcript:
            self._track(turn, None)
        elif turn:
            self._follow_state(turn)
        elif self._watcher.judgement.state == "idle":
            self._touches = None
        elif self._is_busy() and not self._typed_turns() and (turn := self._begin("", IN_THE_PANE, 0)):
            self._follow_state(turn)

    def look(self) -> None:
        """Begin a turn if an agent without hooks is at work. It also looks busy while it starts, when nobody typed."""
        watcher = self._watcher
        touches = watcher.pane.touches
        if watcher.running_agent.group != self._run:
            self._run = watcher.running_agent.group
            self._touches = touches
        if watcher.hooks_work or not watcher.runs_agent:
            return
        if self._typed_turns():
            self._touches = None
        elif self._is_busy():
            if self._touches != touches and (turn := self._begin("", IN_THE_PANE, UNHELD_SECONDS)):
                self._follow_state(turn)
        elif watcher.judgement.state != "idle" and self._touches is not None:
            # Keys for a dialog at the start, such as the one about trust, are no prompt.
            self._touches = touches

    def _is_busy(self) -> bool:
        judgement = self._watcher.judgement
        asks = judgement.state == "blocked" and judgement.reason == "permission"
        return self._watcher.runs_agent and (judgement.state == "working" or asks)

    def _typed_turns(self) -> list[Turn]:
        pane = self._watcher.pane.id
        return [turn for turn in self._turns.open.values() if turn.pane == pane and turn.typed is not None]

    def _on_hook(self, event: Event) -> None:
        if isinstance(event, Ended):
            self._ending = event
            return
        if any(self._continues(turn, event) for turn in self._typed_turns()):
            return
        prompt = valid(event.prompt[:MAX_PROMPT])
        if self._by_state:
            turn, task = self._by_state
            self._by_state = None
            task.cancel()
            if self._ending is None and not turn.text:
                # The screen showed the agent at work just before its hook came.
                self._turns.set_text(turn, prompt)
                self._track(turn, event)
                return
            background(self._end(turn, outcome_by_state(self._watcher, self._ending)))
        if new := self._begin(prompt, BY_ITSELF if event.automatic else IN_THE_PANE, PATIENCE_SECONDS):
            self._track(new, event)

    def _continues(self, turn: Turn, event: Started) -> bool:
        """Whether a start belongs to an open turn: it is its receipt, words added to it, or its follow-up."""
        progress = self._turns.progress.get(turn.id)
        if progress is None:
            return False
        return not progress.hear(event).overtaken and (progress.received or not turn.is_observed)

    def _begin(self, prompt: str, sender: str, seconds: float) -> Turn | None:
        pane = self._watcher.pane
        began = time.time() - HOOK_LAG_SECONDS
        turn = Turn(0, pane.id, pane.handle, sender, OBSERVED_KEY, prompt, False, "submitted", began, joinable=False)
        turn.typed = turn.entered = began
        try:
            self._turns.add(turn)
        except StorageError as error:
            log.warning("A turn of %s is not recorded. %s", pane.handle, error)
            return None
        self._touches = None
        self._recorder.begin(turn, pane.record, seconds)
        return turn

    def _track(self, turn: Turn, start: Started | None) -> None:
        """Follow a turn as one of Covey's own is. The tracker listens at once, since the end can be the next hook."""
        self._ending = None
        tracker = TurnTracker(self._watcher, turn, self._turns)
        listening = ExitStack()
        listening.enter_context(tracker.listening())
        if start:
            tracker.already_begun(start)

        def ends_unseen() -> bool:
            return self._ending is not None and rests_unseen(self._watcher)

        async def outcome() -> TurnOutcome:
            with listening:
                # An agent can look idle while it waits for its hook, and that is not the end of its turn.
                await self._recorder.before_hook_reply(self._watcher.pane)
                async with asyncio.TaskGroup() as tasks:
                    tracked = tasks.create_task(tracker.outcome(missed=start is None))
                    # The turn machine is for agents that Covey can type to, and waits until those are idle.
                    unseen = tasks.create_task(until(ends_unseen, self._watcher.changed, timeout=None))
                    await asyncio.wait([tracked, unseen], return_when=asyncio.FIRST_COMPLETED)
                    tracked.cancel()
                    unseen.cancel()
            return outcome_by_state(self._watcher, self._ending) if tracked.cancelled() else tracked.result()

        background(self._follow(turn, outcome))

    def _follow_state(self, turn: Turn) -> None:
        self._ending = None

        async def outcome() -> TurnOutcome:
            await until_rest(self._watcher, self._turns, lambda: any(one is not turn for one in self._typed_turns()))
            self._by_state = None
            by_state = outcome_by_state(self._watcher, self._ending)
            self._recorder.end(turn)
            prompt, ending = await from_transcript(self._watcher, turn)
            if prompt and not turn.text:
                self._turns.set_text(turn, valid(prompt[:MAX_PROMPT]))
            return outcome_by_state(self._watcher, ending) if ending else by_state

        self._by_state = turn, background(self._follow(turn, outcome))

    async def _follow(self, turn: Turn, outcome: Callable[[], Awaitable[TurnOutcome]]) -> None:
        try:
            await self._end(turn, await outcome())
        except Exception as error:
            await self._end(turn, TurnOutcome("unconfirmed", f"Covey could not follow the turn: {error}"))
            raise

    async def _end(self, turn: Turn, outcome: TurnOutcome) -> None:
        await self._recorder.before_outcome(turn)
        self._turns.end(turn, outcome.status, outcome.reason, outcome.reply)
        self.look()


class TurnObserver:
    """An observer for each pane. A turn that it notices is stored like any other, and belongs to no typing queue."""

    def __init__(self, panes: Panes, watchers: Watchers, turns: Turns, recorder: Recorder) -> None:
        self._watchers = watchers
        self._turns = turns
        self._recorder = recorder
        self._all: dict[int, _PaneObserver] = {}
        panes.opened.connect(self._add)
        panes.closed.connect(lambda pane: self._all.pop(pane.id))
        turns.ended.connect(self._look_after)

    def resume(self) -> None:
        latest = {turn.pane: turn for turn in self._turns.open.values() if turn.is_observed}
        for turn in [turn for turn in self._turns.open.values() if turn.is_observed]:
            if turn.pane not in self._all or turn is not latest[turn.pane]:
                self._recorder.end(turn)
                self._turns.end(turn, "unconfirmed", "Covey was not running when it ended")
        for pane, observer in self._all.items():
            observer.resume(latest.get(pane))

    def _look_after(self, turn: Turn) -> None:
        """Look for a turn that the person began while the outcome of Covey's was being worked out."""
        if observer := self._all.get(turn.pane):
            observer.look()

    def _add(self, pane: Pane) -> None:
        self._all[pane.id] = _PaneObserver(self._watchers[pane], self._turns, self._recorder)
