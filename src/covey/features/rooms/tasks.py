"""A room's tasks. Each change is made between two turns of the loop, so of racing claimers exactly one wins."""

import json
import sqlite3
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from covey.base.errors import BusyError, LimitError, NotAllowedError, NotFoundError, WrongStateError
from covey.base.signals import Signal
from covey.features.rooms.messages import MessageHistory, Sender
from covey.store.database import STRIDE, Database

MAX_OPEN = 5000
TaskStatus = Literal["open", "waiting", "claimed", "done"]
_SELECT = """
    SELECT id, room, title, after, CASE after WHEN '[]' THEN after ELSE (
        SELECT json_group_array(first.id) FROM json_each(task.after) JOIN tasks first ON first.id = value
        WHERE first.done IS NULL
    ) END AS waits_for, added_by, holder, holder_key, result, done, url FROM tasks task"""


class Task(NamedTuple):
    """One task of a room."""

    id: int
    room: int
    title: str
    after: list[int]
    """The ids of the tasks that must be done first."""
    waits_for: list[int]
    """The ids in `after` whose tasks are not done."""
    added_by: str
    holder: str | None
    holder_key: str | None
    result: str | None
    done: float | None
    """The time at which the task was finished."""
    url: str | None
    """The address of the issue that the task was made from."""

    @property
    def status(self) -> TaskStatus:
        if self.done:
            return "done"
        if self.holder_key:
            return "claimed"
        return "waiting" if self.waits_for else "open"


def _ids(text: str) -> list[int]:
    # Most tasks follow none, and parsing would be most of what a long board costs.
    return [] if text == "[]" else list(json.loads(text))


def _task(row: sqlite3.Row) -> Task:
    number, room, title, after, waits_for, *rest = row
    return Task(number, room, title, _ids(after), _ids(waits_for), *rest)


class Tasks:
    """The tasks of every room, and the rules for claiming and finishing them."""

    def __init__(self, database: Database, history: MessageHistory) -> None:
        self.changed: Signal[()] = Signal()
        self.abandoned: Signal[Task] = Signal()
        """The signal that a task's holder has gone. It is open again, unless a listener has another hold it."""
        self._database = database
        self._history = history

    def _select(self, condition: str, *values: object) -> list[Task]:
        return list(map(_task, self._database.execute(f"{_SELECT} WHERE {condition}", *values)))

    def unfinished(self, room: int, after: int) -> Iterator[Task]:
        """Yield the tasks after an id that are not done, oldest first, reading a little at a time to suit `paced`."""
        while page := self._select("room = ? AND done IS NULL AND id > ? ORDER BY id LIMIT ?", room, after, STRIDE):
            yield from page
            after = page[-1].id

    def count_unfinished(self, room: int, after: int = 0) -> int:
        query = "SELECT count(*) FROM tasks WHERE room = ? AND done IS NULL AND id > ?"
        return int(self._database.execute(query, room, after)[0][0])

    def finished(self, room: int, most: int) -> list[Task]:
        """Return the tasks that are done, latest first."""
        return self._select("room = ? AND done IS NOT NULL ORDER BY done DESC LIMIT ?", room, most)

    def open(self, room: int, most: int) -> list[Task]:
        """Return the tasks that can be claimed now, oldest first."""
        condition = "room = ? AND done IS NULL AND holder_key IS NULL AND waits_for = '[]' ORDER BY id LIMIT ?"
        return self._select(condition, room, most)

    def held_by(self, holder: str) -> list[Task]:
        return self._select("holder_key = ? AND done IS NULL ORDER BY id", holder)

    def latest_of(self, holders: list[str], done_since: float) -> Task | None:
        """Return the newest task that one of some holders has, or else the last that one has finished since a time."""
        condition = "holder_key IN (SELECT value FROM json_each(?)) AND coalesce(done >= ?, 1)"
        order = "ORDER BY done IS NOT NULL, done DESC, id DESC LIMIT 1"
        return next(iter(self._select(f"{condition} {order}", json.dumps(holders), done_since)), None)

    def from_issue(self, room: int, url: str) -> Task | None:
        return next(iter(self._select("url = ? AND room = ?", url, room)), None)

    def body_of(self, task: Task) -> str | None:
        """Return a task's long text. Lists leave that out, so it is not read with the rest."""
        return next((row[0] for row in self._database.execute("SELECT body FROM tasks WHERE id = ?", task.id)), None)

    def get(self, number: int, room: int | None) -> Task:
        """Return a task of a room, or of any room if that is None."""
        for task in self._select("id = ? AND coalesce(?, room) = room", number, room):
            return task
        where = "" if room is None else " in this room"
        raise NotFoundError(f"There is no task {number}{where}; `task list` lists them.")

    def add(
        self, room: int, title: str, after: list[int], by: Sender, body: str | None = None, url: str | None = None
    ) -> Task:
        """Add a task. It can only follow older ones, so there is never a cycle."""
        after = [self.get(number, room).id for number in dict.fromkeys(after)]
        if self.count_unfinished(room) >= MAX_OPEN:
            raise LimitError(f"The room has {MAX_OPEN:,} tasks that are not done, which is the limit.")
        number = self._database.insert(
            "tasks", room=room, title=title, after=json.dumps(after), added_by=by.name, body=body, url=url
        )
        self.changed.emit()
        return self.get(number, room)

    def next_open(self, room: int) -> Task:
        for task in self.open(room, 1):
            return task
        raise NotFoundError("No task is open.")

    def claim(self, task: Task, by: Sender) -> Task:
        _check_not_done(task)
        if task.holder_key not in (None, by.key):
            raise BusyError(f"{task.holder} holds task {task.id}.")
        if task.waits_for:
            raise WrongStateError(f"Task {task.id} waits for {', '.join(map(str, task.waits_for))} to be done.")
        return self.give(task, by)

    def give(self, task: Task, to: Sender) -> Task:
        """Change a task's holder, whoever has it."""
        return self._set(task, holder=to.name, holder_key=to.key)

    def release(self, task: Task, by: Sender) -> Task:
        _check_holds(task, by)
        return self._set(task, holder=None, holder_key=None)

    def finish(self, task: Task, by: Sender, result: str | None) -> Task:
        _check_holds(task, by)
        task = self._set(task, holder=task.holder or by.name, result=result, done=time.time())
        self._history.event(task.room, f"{by.name} finished task {task.id}.")
        return task

    def remove(self, task: Task) -> None:
        self._change("DELETE FROM tasks WHERE id = ?", task.id)

    def release_all(self, holder: str) -> None:
        """Open again every task of a holder that has gone."""
        for task in self.held_by(holder):
            self.abandoned.emit(task)
        for task in self.held_by(holder):
            self._set(task, holder=None, holder_key=None)
            self._history.event(task.room, f"Task {task.id} is open again: its holder has gone.")

    def clear(self, room: int) -> None:
        self._change("DELETE FROM tasks WHERE room = ?", room)

    def _set(self, task: Task, **columns: object) -> Task:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._change(f"UPDATE tasks SET {assignments} WHERE id = ?", *columns.values(), task.id)
        return self.get(task.id, None)

    def _change(self, statement: str, *values: object) -> None:
        self._database.execute(statement, *values)
        self.changed.emit()


def _check_not_done(task: Task) -> None:
    if task.done:
        raise WrongStateError(f"Task {task.id} is already done, by {task.holder}.")


def _check_holds(task: Task, by: Sender) -> None:
    _check_not_done(task)
    if by.role != "owner" and task.holder_key != by.key:
        raise NotAllowedError(f"{task.holder} holds task {task.id}." if task.holder else f"Claim task {task.id} first.")
