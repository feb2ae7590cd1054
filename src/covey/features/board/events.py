"""The events of the board's attempts."""

from covey.features.board.attempt_machine import Ending, Stage
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.views import BoardViews
from covey.features.events.log import EventLog
from covey.features.rooms.events import RoomEvents, TaskEvent, in_room


class TaskStage(TaskEvent):
    """An attempt at a task has come to another stage, or is over. Its pane is its agent's, if that is here."""

    kind = "task.stage"

    stage: Stage | None
    ending: Ending | None
    worktree: str
    agent: str
    text: str


def _subject(task: int, worktree: str) -> str:
    return f"task {task} in {worktree}"


class BoardEvents:
    """Records each change of stage, for the members of the task's room."""

    def __init__(self, log: EventLog, attempts: Attempts, views: BoardViews, rooms: RoomEvents) -> None:
        self._log = log
        self._views = views
        self._rooms = rooms
        latest = (event["details"] for event, _ in log.standing(TaskStage))
        self._stages = {_subject(one["task"], one["worktree"]): one["stage"] for one in latest}
        for attempt in attempts:
            self._on_moved(attempt)
        attempts.began.connect(self._on_moved)
        attempts.moved.connect(self._on_moved)

    def _on_moved(self, attempt: Attempt) -> None:
        subject = _subject(attempt.task, attempt.name)
        before = self._stages.pop(subject, None)
        if attempt.stage:
            self._stages[subject] = attempt.stage
        if attempt.stage != before:
            event = TaskStage(
                pane=None if attempt.far else attempt.pane,
                task=attempt.task,
                title=attempt.title,
                room=self._rooms.room_name(attempt.room),
                stage=attempt.stage,
                ending=None if attempt.stage else attempt.state.ending,
                worktree=attempt.name,
                agent=attempt.agent,
                text=self._views.sentence(attempt),
            )
            self._log.record(event, [in_room(attempt.room)], subject, is_last=attempt.stage is None)
