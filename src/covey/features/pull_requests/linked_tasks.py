"""The task that a pull request is for. A merge closes it, and nobody else takes it up meanwhile."""

from contextlib import suppress

from covey.access.identity.callers import pane_key
from covey.base.errors import NotFoundError
from covey.features.pull_requests.followed import FollowedPull, FollowedPulls
from covey.features.rooms.messages import Sender
from covey.features.rooms.tasks import Task, Tasks
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.worktrees import Worktree


def _as_holder(followed: FollowedPull) -> Sender:
    return Sender(f"pull request #{followed.pull.number}", f"pull request {followed.id}", "covey")


class LinkedTasks:
    """Finds, holds and closes pull requests' tasks."""

    def __init__(self, tasks: Tasks, followed: FollowedPulls, agents: WorktreeAgents) -> None:
        self._tasks = tasks
        self._followed = followed
        self._agents = agents
        tasks.abandoned.connect(self._keep_for_pull)

    def get(self, number: int | None) -> Task | None:
        with suppress(NotFoundError):
            return self._tasks.get(number, None) if number else None
        return None

    def guess(self, worktree: Worktree) -> Task | None:
        """Return the task that a pane in a worktree holds or has just finished, if no other pull request is for it."""
        holders = [pane_key(pane.id) for pane in self._agents.panes_in(worktree)]
        held = [task for holder in holders for task in self._tasks.held_by(holder)]
        # Of several, a merge would close the wrong one as often as not.
        task = self._tasks.latest_of(holders, worktree.created) if len(held) < 2 else None
        taken = {one.task for one in self._followed if one.pull.status != "closed"}
        return None if task and task.id in taken else task

    def link(self, followed: FollowedPull, number: int | None) -> None:
        task = self.get(number)
        if task and followed.task != task.id:
            self._release(followed)
            followed.task = task.id
            self._followed.save(followed)
            if not task.done and task.holder_key is None:
                self._tasks.give(task, _as_holder(followed))

    def settle(self, followed: FollowedPull) -> Task | None:
        """Close the task of a pull request that has been merged, and return it. One that was closed lets go of it."""
        task = self.get(followed.task)
        if task is None or task.done or followed.pull.status != "merged":
            self._release(followed)
            return None
        holder = _as_holder(followed)
        return self._tasks.finish(self._tasks.give(task, holder), holder, f"Merged: {followed.pull.url}")

    def _release(self, followed: FollowedPull) -> None:
        holder = _as_holder(followed)
        for task in self._tasks.held_by(holder.key):
            self._tasks.release(task, holder)

    def _keep_for_pull(self, task: Task) -> None:
        for followed in self._followed:
            if followed.task == task.id and not followed.is_settled:
                self._tasks.give(task, _as_holder(followed))
