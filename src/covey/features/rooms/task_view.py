"""A task as callers are shown it."""

from typing import Self

from covey.api.redaction_kinds import Prose
from covey.features.rooms.listing import abridged
from covey.features.rooms.tasks import Task, TaskStatus


class TaskView(Prose):
    task: int
    title: str
    status: TaskStatus
    holder: str | None
    after: list[int]
    waits_for: list[int]
    added_by: str
    result: str | None
    url: str | None
    """The address of the issue that the task was made from."""
    body: str | None
    """The task's long text. Lists leave it out."""
    agent: str | None
    """The agent that the task prefers."""
    attachments: list[str]

    @classmethod
    def of(cls, task: Task, body: str | None = None, **more: object) -> Self:
        return cls(
            task=task.id,
            title=task.title,
            status=task.status,
            holder=task.holder,
            after=task.after,
            waits_for=task.waits_for,
            added_by=task.added_by,
            result=task.result,
            url=task.url,
            body=body,
            agent=task.agent,
            attachments=task.attachments,
            **more,
        )

    def _heading(self) -> str:
        holder = f" by {self.holder}" if self.holder else ""
        waits = f" for {', '.join(map(str, self.waits_for))}" if self.status == "waiting" else ""
        return f"{self.task} [{self.status}{holder}{waits}]"

    def line(self) -> str:
        result = f" => {abridged(self.result)}" if self.result else ""
        return f"{self._heading()} {abridged(self.title)}{result}"

    def plain(self) -> str:
        result = self.result and f"Result: {self.result}"
        agent = self.agent and f"It prefers {self.agent}."
        attached = self.attachments and f"Attached: {', '.join(self.attachments)}"
        lines = [f"Task {self._heading()} {self.title}", self.url, self.body, agent, attached or None, result]
        return "\n".join(filter(None, lines))

    def source(self) -> str | None:
        if self.url:
            return "an issue on a forge"
        return None if self.added_by == "owner" and not self.result else "the task board"
