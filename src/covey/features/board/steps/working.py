"""The steps in which the agent works: prompting it, and waiting for its turn to end."""

import asyncio
from dataclasses import dataclass

from covey.access.policy.policy import Group, Policy, Risk
from covey.features.board import prompts
from covey.features.board.agent_panes import Prompt
from covey.features.board.attachments import Attachments
from covey.features.board.attempt_machine import Event, Prompted, TurnBegan
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.workplaces import Workplaces
from covey.features.review.notes import NoteStore
from covey.features.rooms.tasks import Task, Tasks
from covey.workspace.panes import Panes


@dataclass
class WorkingSteps:
    """Starts and prompts each attempt's agent, with the rights of whoever asked for the run."""

    tasks: Tasks
    attempts: Attempts
    workplaces: Workplaces
    attachments: Attachments
    notes: NoteStore
    policy: Policy
    panes: Panes

    async def prompt(self, attempt: Attempt) -> Event:
        caller = attempt.options.asker.caller(self.panes)
        for tool in ["prompt"] if attempt.pane else ["prompt", "new", "worktree"]:
            self.policy.check(caller, "task", Group.HOST, Risk(amounts_to=tool))
        task = self.tasks.get(attempt.task, None)
        earlier = [one for one in map(self.tasks.find, task.after) if one]
        worktree = await self.workplaces.ensure(attempt, earlier)
        text = prompts.task_text(task, self.tasks.body_of(task))
        whole = prompts.task_prompt(task, text, earlier)
        prompt = Prompt(attempt.key, attempt.agent, attempt.pane, attempt.options.depth, whole, attempt.state.prompt)
        worker = self.workplaces.worker(attempt)
        attempt.pane, turn = await worker.prompt(attempt, worktree, prompt, await self._files(task, text))
        problem = attempt.state.problem
        if problem and problem.is_from_review and problem.prompt == prompt.text and attempt.review:
            # The attempt keeps their text.
            self.notes.remove([note for note in self.notes.of(worktree.path) if note.author == attempt.review.agent])
        return Prompted(turn)

    async def _files(self, task: Task, text: str) -> dict[str, bytes]:
        files = {name: await asyncio.to_thread(self.attachments.read, task.id, name) for name in task.attachments}
        return files | {prompts.LONG_TEXT: text.encode()} if prompts.is_too_long(text) else files

    async def await_turn(self, attempt: Attempt) -> Event:
        ended, seconds = await self.workplaces.worker(attempt).turn_end(attempt, attempt.state.turn or 0)
        attempt.seconds += seconds
        return ended

    async def await_other_prompt(self, attempt: Attempt) -> Event | None:
        if attempt.pane is None or attempt.state.turn is None:
            return None
        return TurnBegan(await self.workplaces.worker(attempt).next_turn(attempt, attempt.pane, attempt.state.turn))
