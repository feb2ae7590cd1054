"""Gathering what is known of a worktree's work, for the description of its pull request."""

from contextlib import suppress
from dataclasses import dataclass

from covey.agents.delivery.turns import COVEY_KEY, Turn, Turns
from covey.base.errors import NotFoundError
from covey.features.checkpoints.recorder import Recorder
from covey.features.checkpoints.records import TurnRecords
from covey.features.pull_requests.opening.description import Work
from covey.features.rooms.tasks import Task
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.worktrees import Worktree

LISTED_ANSWERS = 5


@dataclass
class Describer:
    """Finds the turns that did a worktree's work."""

    turns: Turns
    records: TurnRecords
    recorder: Recorder
    agents: WorktreeAgents

    async def work_in(
        self, worktree: Worktree, since: float, task: Task | None, subjects: list[str], home: str | None
    ) -> Work:
        """Return the work that has been done since a time, which is that of an earlier pull request's end."""
        await self.recorder.settled()
        answers = [turn.reply for turn in self._turns(worktree, since) if turn.reply and turn.status == "answered"]
        if len(answers) > LISTED_ANSWERS:
            # The first says what the work is, and later ones only how it was mended.
            del answers[1 : 1 - LISTED_ANSWERS]
        folders = {worktree.path: ".", worktree.origin: "."}
        if home and home.rstrip("/"):
            folders = {home.rstrip("/"): "~"} | folders
        return Work(
            name=worktree.name,
            first_prompt=worktree.title if since <= worktree.created else None,
            task=task.title if task else None,
            issue=task.url if task else None,
            answers=answers,
            subjects=subjects,
            folders=folders,
        )

    def _turns(self, worktree: Worktree, since: float) -> list[Turn]:
        """Return the turns that changed files. Where checkpoints do not say, that is each pane's last."""
        numbers = self.records.changing(worktree.path, since)
        if not numbers:
            latest = (self.turns.newest_first(pane.id, since, False)[:1] for pane in self.agents.panes_in(worktree))
            numbers = [number for found in latest for number, _ in found if self.records.get(number) is None]
        turns = []
        for number in numbers:
            with suppress(NotFoundError):
                turns.append(self.turns.get(number))
        return [turn for turn in turns if turn.sender_key != COVEY_KEY]
