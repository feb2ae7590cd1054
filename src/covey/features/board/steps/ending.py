"""The last step of an attempt, and the reading of what it has cost."""

from contextlib import suppress
from dataclasses import dataclass

from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError
from covey.features.board.agent_panes import AgentPanes
from covey.features.board.attempt_machine import CleanedUp, Event
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.clearing import Cleared, WorktreeClearer
from covey.features.board.remote.client import FarWorker
from covey.features.board.steps.checking import CheckingStep
from covey.features.board.steps.landing import LandingStep
from covey.features.board.steps.pull_request import PullRequestSteps
from covey.features.board.usage import UsageReader
from covey.features.board.workplaces import Workplaces
from covey.features.notifications.alerts import Alerts
from covey.features.worktrees.worktrees import Worktree
from covey.workspace.panes import Panes

SENDER = "Board"
"""The heading of notices to the person."""


@dataclass
class EndingStep:
    """Keeps what is worth keeping of an attempt, and clears the rest away."""

    attempts: Attempts
    workplaces: Workplaces
    agent_panes: AgentPanes
    clearer: WorktreeClearer
    checking: CheckingStep
    landing: LandingStep
    pull_requests: PullRequestSteps
    usage: UsageReader
    far: FarWorker
    panes: Panes
    watchers: Watchers
    alerts: Alerts

    async def measure(self, attempt: Attempt) -> None:
        """Bring the figures of an attempt that has come to rest up to date, and the work of one that is stuck."""
        if attempt.far and attempt.stage == "stuck" and attempt.state.turn:
            with suppress(CoveyError):
                await self.far.bring_work(attempt, self.workplaces.worktree(attempt))
        await self.read_usage(attempt)
        attempt.is_measured = True
        self.attempts.save(attempt)

    async def read_usage(self, attempt: Attempt) -> None:
        """Read what an attempt's agent and its reviewers have used so far."""
        if attempt.far is None and (pane := self.panes.get(attempt.pane)):
            await self.watchers[pane].transcript_lag.wait()
        if worktree := self.workplaces.find(attempt):
            # After a handoff the attempt no longer names the agent that began it.
            earlier = [agent.id for agent in self.usage.catalog] if attempt.options.handoff else []
            agents = {attempt.agent, *attempt.options.reviewers, *earlier}
            with suppress(CoveyError, OSError):
                attempt.usage = await self.usage.in_worktree(worktree, agents)

    async def end(self, attempt: Attempt) -> Event:
        ending = attempt.state.ending
        if ending != "landed":
            await self.landing.withdraw(attempt)
            if attempt.far is None:
                self.agent_panes.withdraw(attempt.state.turn)
        if ending == "cancelled" and (still_open := self.pull_requests.unlink(attempt)):
            self._note(attempt, Cleared(still_open, needs_person=True))
        worktree = self.workplaces.find(attempt)
        if ending == "released":
            await self.measure(attempt)
        elif worktree:
            self._note(attempt, await self._clear(attempt, worktree, ending == "landed"))
        if attempt.far:
            try:
                self._note(attempt, await self.far.end(attempt))
            except CoveyError as error:
                self._note(attempt, Cleared(f"Its worktree on {attempt.far.machine_name} is kept: {error}", True))
        return CleanedUp()

    async def _clear(self, attempt: Attempt, worktree: Worktree, has_landed: bool) -> Cleared:
        kept = await self.clearer.close_panes(worktree, has_landed, None if attempt.far else attempt.pane)
        await self.measure(attempt)
        if not has_landed:
            with suppress(CoveyError):
                await self.checking.keep_diff(attempt, worktree, await self.checking.snapshot(worktree))
        return kept or await self.clearer.remove(worktree, has_landed)

    def _note(self, attempt: Attempt, cleared: Cleared | None) -> None:
        if cleared:
            attempt.record(cleared.sentence)
            attempt.cleared = f"{attempt.cleared} {cleared.sentence}".lstrip()
            if cleared.needs_person:
                self.alerts.tell_owner(SENDER, f"Task {attempt.task}: {cleared.sentence}")
