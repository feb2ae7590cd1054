"""The driver of the attempts: it carries out each step, and gives its event to the state machine."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from covey.agents import debug_log
from covey.api.lifecycle import HostLifecycle
from covey.base.errors import CoveyError, StorageError
from covey.base.retry import RETRY_SECONDS
from covey.base.signals import background
from covey.features.board.attempt_machine import OPEN_TO_TURNS, CleanedUp, Event, Failed, Step, advance
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.steps.checking import CheckingStep
from covey.features.board.steps.ending import EndingStep
from covey.features.board.steps.landing import LandingStep
from covey.features.board.steps.pull_request import PullRequestSteps
from covey.features.board.steps.reviewing import ReviewingStep
from covey.features.board.steps.working import WorkingSteps
from covey.features.board.wording import describe
from covey.git import interruptible
from covey.store.database import Database

Work = Callable[[Attempt], Awaitable[Event | None]]
log = logging.getLogger(__name__)


class Runner:
    """Runs the present step of each attempt. A state is on the disk before anything is done for it."""

    def __init__(
        self,
        attempts: Attempts,
        database: Database,
        lifecycle: HostLifecycle,
        working: WorkingSteps,
        checking: CheckingStep,
        reviewing: ReviewingStep,
        landing: LandingStep,
        pull_requests: PullRequestSteps,
        ending: EndingStep,
    ) -> None:
        self._attempts = attempts
        self._database = database
        self._lifecycle = lifecycle
        self._listen: Work = working.await_other_prompt
        self._steps: dict[Step, Work] = {
            "prompting": working.prompt,
            "working": working.await_turn,
            "checking": checking.check,
            "review": reviewing.review,
            "ready": ending.measure,
            "stuck": ending.measure,
            "landing": landing.land,
            "pull request": pull_requests.await_merge,
            "ending": ending.end,
        }
        self._running: dict[Attempt, list[asyncio.Task[None]]] = {}

    def start(self, attempt: Attempt) -> None:
        """Begin an attempt's present step, once whatever its last one was doing has stopped."""
        earlier = [task for task in self._running.pop(attempt, []) if task is not asyncio.current_task()]
        for task in earlier:
            task.cancel()
        step = attempt.state.step
        if step in self._steps:
            works = [self._listen] if step in OPEN_TO_TURNS else []
            works.append(self._steps[step])
            self._running[attempt] = [background(self._run(attempt, work, earlier)) for work in works]

    def apply(self, attempt: Attempt, event: Event) -> None:
        """Give an attempt an event. While Covey stops, its panes end for no reason of their own, so that counts not."""
        before = attempt.state
        after = advance(before, event, attempt.options)
        if after is before or self._lifecycle.is_stopping:
            return
        subject = f"attempt {attempt.id}"
        debug_log.transition(
            attempt.pane or 0, subject, before.step, after.step, type(event).__name__, after.cause or ""
        )
        was = attempt.stage, describe(attempt)
        attempt.state = after
        if was != (attempt.stage, describe(attempt)) and after.step != "ended":
            attempt.since = time.time()
            attempt.is_told = False
            attempt.record(describe(attempt))
        attempt.is_measured = False
        self._attempts.note(attempt, None)
        if after.step == "ended":
            self._attempts.end(attempt)
        else:
            self._attempts.save(attempt)
        self.start(attempt)
        self._attempts.moved.emit(attempt)

    async def _run(self, attempt: Attempt, work: Work, earlier: list[asyncio.Task[None]]) -> None:
        serial = attempt.state.serial
        if earlier:
            await interruptible.completed(asyncio.wait(earlier))
        try:
            await self._until_stored()
            event = await work(attempt)
        except CoveyError as error:
            event = self._after_error(attempt, str(error))
        except Exception as error:
            log.exception("A step of the attempt at task %d failed", attempt.task)
            event = self._after_error(
                attempt, f"The board failed inside the host ({type(error).__name__}); see host.log."
            )
        if event and attempt.state.serial == serial:
            self.apply(attempt, event)

    async def _until_stored(self) -> None:
        while True:
            try:
                return await self._database.synced()
            except StorageError:
                await asyncio.sleep(RETRY_SECONDS)

    def _after_error(self, attempt: Attempt, sentence: str) -> Event | None:
        if attempt.state.step == "ending":
            attempt.record(sentence)
            return CleanedUp()
        # Those two only listen and measure, and the attempt waits for the person already.
        return None if attempt.state.step in ("ready", "stuck") else Failed(sentence)
