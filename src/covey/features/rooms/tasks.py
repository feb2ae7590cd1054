"""A room's tasks. Each change is made between two turns of the loop, so of racing claimers exactly one wins."""

import json
import sqlite3
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from covey.base.errors import CoveyError
from covey.base.signals import Signal
from covey.features.rooms.messages import Sender
from covey.store.database import STRIDE, Database

MAX_OPEN = 5000
TaskStatus = Literal["open", "waiting", "claimed", "done"]
_SELECT = """
    SELECT id, room, title, after, CASE after WHEN '[]' THEN after ELSE (
        SELECT json_group_array(first.id) FROM json_each(task.after) JOIN tasks first ON first.id = value
        WHERE first.done IS NULL
    ) END AS waits_for, added_by, holder, holder_key, result, done FROM tasks task"""


class Task(NamedTuple):
    id: int
    room: int
    title: str
    after: list[int]
    waits_for: list[int]
    """Those of `after` that are not done."""
    added_by: str
    holder: str | None
    holder_key: str | None
    result: str | None
    done: float | None

    @property
    def status(self) -> TaskStatus:
        return "done" if self.done else "claimed" if self.holder_key else "waiting" if self.waits_for else "open"


def _ids(text: str) -> list[int]:
    # Most tasks follow none, and parsing would be most of what a long board costs.
    return [] if text == "[]" else list(json.loads(text))


def _task(row: sqlite3.Row) -> Task:
    number, room, title, after, waits_for, *rest = row
    return Task(number, room, title, _ids(after), _ids(waits_for), *rest)


class Tasks:
    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database

    def _select(self, condition: str, *values: object) -> list[Task]:
        return list(map(_task, self._database.execute(f"{_SELECT} WHERE {condition}", *values)))

    def unfinished(self, room: int, after: int) -> Iterator[Task]:
        """Oldest first, from the one that follows an id. It reads a little at a time, and so suits `paced`."""
        while page := self._select("room = ? AND done IS NULL AND id > ? ORDER BY id LIMIT ?", room, after, STRIDE):
            yield from page
            after = page[-1].id

    def count_unfinished(self, room: int, after: int = 0) -> int:
        query = "SELECT count(*) FROM tasks WHERE room = ? AND done IS NULL AND id > ?"
        return int(self._database.execute(query, room, after)[0][0])

    def finished(self, room: int, most: int) -> list[Task]:
        """Latest first."""
        return self._select("room = ? AND done IS NOT NULL ORDER BY done DESC LIMIT ?", room, most)

    def open(self, room: int, most: int) -> list[Task]:
        """Those that can be claimed now, oldest first."""
        condition = "room = ? AND done IS NULL AND holder_key IS NULL AND waits_for = '[]' ORDER BY id LIMIT ?"
        return self._select(condition, room, most)

    def held_by(self, holder: str) -> list[Task]:
        return self._select("holder_key = ? AND done IS NULL ORDER BY id", holder)

    def get(self, number: int, room: int | None) -> Task:
        for task in self._select("id = ? AND coalesce(?, room) = room", number, room):
            return task
        raise CoveyError(f"There is no task {number}{' in this room' * (room is not None)}; `task list` lists them.")

    def add(self, room: int, title: str, after: list[int], by: Sender) -> Task:
        """A task can only follow older ones, so there is never a cycle."""
        after = [self.get(number, room).id for number in dict.fromkeys(after)]
        if self.count_unfinished(room) >= MAX_OPEN:
            raise CoveyError(f"The room has {MAX_OPEN:,} tasks that are not done, which is the limit.")
        number = self._database.insert("tasks", room=room, title=title, after=json.dumps(after), added_by=by.name)
        self.changed.emit()
        return self.get(number, room)

    def next_open(self, room: int) -> Task:
        for task in self.open(room, 1):
            return task
        raise CoveyError("No task is open.")

    def claim(self, task: Task, by: Sender) -> Task:
        _check_not_done(task)
        if task.holder_key not in (None, by.key):
            raise CoveyError(f"{task.holder} holds task {task.id}.")
        if task.waits_for:
            raise CoveyError(f"Task {task.id} waits for {', '.join(map(str, task.waits_for))} to be done.")
        return self._set(task, holder=by.name, holder_key=by.key)

    def release(self, task: Task, by: Sender) -> Task:
        _check_holds(task, by)
        return self._set(task, holder=None, holder_key=None)

    def finish(self, task: Task, by: Sender, result: str | None) -> Task:
        _check_holds(task, by)
        return self._set(task, holder=task.holder or by.name, result=result, done=time.time())

    def remove(self, task: Task) -> None:
        self._change("DELETE FROM tasks WHERE id = ?", task.id)

    def free(self, holder: str) -> list[Task]:
        """Put back all that a member holds."""
        return [self._set(task, holder=None, holder_key=None) for task in self.held_by(holder)]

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
        raise CoveyError(f"Task {task.id} is already done, by {task.holder}.")


def _check_holds(task: Task, by: Sender) -> None:
    _check_not_done(task)
    if by.role != "owner" and task.holder_key != by.key:
        raise CoveyError(f"{task.holder} holds task {task.id}." if task.holder else f"Claim task {task.id} first.")
