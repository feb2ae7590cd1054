"""A room's tasks. Each change is made between two turns of the loop, so of racing claimers exactly one wins."""

import json
import sqlite3
import time
from collections.abc import Collection, Iterator
from typing import Any, Literal, NamedTuple

from covey.base.errors import BusyError, LimitError, NotAllowedError, NotFoundError, UsageError, WrongStateError
from covey.base.hints import advised, use
from covey.base.signals import Signal
from covey.features.rooms.messages import MessageHistory, Sender
from covey.store.database import STRIDE, Database

MAX_OPEN = 5000
TaskStatus = Literal["open", "waiting", "claimed", "done"]
_SELECT = """
    SELECT id, room, title, after, CASE after WHEN '[]' THEN after ELSE (
        SELECT json_group_array(first.id) FROM json_each(task.after) JOIN tasks first ON first.id = value
        WHERE first.done IS NULL
    ) END AS waits_for, attachments, added_by, holder, holder_key, result, done, url, agent, position, run
    FROM tasks task"""
_UNCLAIMED = "room = ? AND done IS NULL AND holder_key IS NULL AND unmet = 0"
_FOLLOWS = """
    WITH RECURSIVE earlier (id) AS (
        SELECT value FROM json_each(?)
        UNION SELECT value FROM earlier JOIN tasks USING (id), json_each(tasks.after)
    ) SELECT 1 FROM earlier WHERE id = ?"""


class Task(NamedTuple):
    """One task of a room."""

    id: int
    room: int
    title: str
    after: list[int]
    """The ids of the tasks that must be done first."""
    waits_for: list[int]
    """The ids in `after` whose tasks are not done."""
    attachments: list[str]
    """The names of the attached files."""
    added_by: str
    """Whoever wrote the task, or else the agent that last changed its text."""
    holder: str | None
    holder_key: str | None
    result: str | None
    done: float | None
    """The time at which the task was finished."""
    url: str | None
    """The address of the issue that the task was made from."""
    agent: str | None
    """The agent that the task prefers."""
    position: int
    run: int | None
    """The run of the board that the task belongs to."""

    @property
    def status(self) -> TaskStatus:
        if self.done:
            return "done"
        if self.holder_key:
            return "claimed"
        return "waiting" if self.waits_for else "open"


def _items(text: str) -> list[Any]:
    # Most lists are empty, and parsing would be most of what a long board costs.
    return [] if text == "[]" else list(json.loads(text))


def _task(row: sqlite3.Row) -> Task:
    number, room, title, after, waits_for, attachments, *rest = row
    return Task(number, room, title, _items(after), _items(waits_for), _items(attachments), *rest)


class Tasks:
    """The tasks of every room, and the rules for claiming and finishing them."""

    def __init__(self, database: Database, history: MessageHistory) -> None:
        self.changed: Signal[()] = Signal()
        self.adding: Signal[Task] = Signal()
        """Like the next two, this signal comes inside the change's transaction."""
        self.handing_on: Signal[Task] = Signal()
        """The signal that a task gets another holder, loses its holder, or is done."""
        self.removing: Signal[Task] = Signal()
        """The signal that one task is being deleted, which clearing a room does not give."""
        self.removed: Signal[list[int]] = Signal()
        """The signal that the tasks with these ids have been deleted."""
        self.finished_one: Signal[Task] = Signal()
        self.abandoned: Signal[Task] = Signal()
        """The signal that a task's holder has gone. It is open again, unless a listener has another hold it."""
        self._database = database
        self._history = history

    def _select(self, condition: str, *values: object) -> list[Task]:
        return list(map(_task, self._database.execute(f"{_SELECT} WHERE {condition}", *values)))

    def unfinished(self, room: int, after: int) -> Iterator[Task]:
        """Yield the tasks after a position that are not done, in order, reading a little at a time to suit `paced`."""
        condition = "room = ? AND done IS NULL AND position > ? ORDER BY position LIMIT ?"
        while page := self._select(condition, room, after, STRIDE):
            yield from page
            after = page[-1].position

    def position_of(self, number: int) -> int:
        """Return a task's position. One that has been removed is taken to have kept the place that it began with."""
        return next(
            (row[0] for row in self._database.execute("SELECT position FROM tasks WHERE id = ?", number)), number
        )

    def count_unfinished(self, room: int, after: int = 0) -> int:
        query = "SELECT count(*) FROM tasks WHERE room = ? AND done IS NULL AND position > ?"
        return int(self._database.execute(query, room, after)[0][0])

    def finished(self, room: int, most: int) -> list[Task]:
        """Return the tasks that are done, latest first."""
        return self._select("room = ? AND done IS NOT NULL ORDER BY done DESC LIMIT ?", room, most)

    def open(self, room: int, most: int, run: int | None = None) -> list[Task]:
        """Return the first tasks that can be taken up now: those of one run of the board, or else those of none."""
        return self._select(f"{_UNCLAIMED} AND run IS ? ORDER BY position LIMIT ?", room, run, most)

    def in_runs(self, room: int) -> list[Task]:
        return self._select("room = ? AND run IS NOT NULL ORDER BY position", room)

    def followers(self, task: Task) -> list[Task]:
        """Return the tasks that wait for one."""
        condition = "done IS NULL AND id IN (SELECT follower FROM task_followers WHERE first = ?)"
        return [] if task.done else self._select(condition, task.id)

    def has_unbegun(self, room: int, run: int) -> bool:
        """Whether a run has tasks that nobody has taken up."""
        query = "SELECT 1 FROM tasks WHERE room = ? AND done IS NULL AND holder_key IS NULL AND run = ? LIMIT 1"
        return bool(self._database.execute(query, room, run))

    def put_in_run(self, numbers: Collection[int], run: int | None) -> None:
        self._change(
            "UPDATE tasks SET run = ? WHERE id IN (SELECT value FROM json_each(?))", run, json.dumps([*numbers])
        )

    def held_by(self, holder: str) -> list[Task]:
        return self._select("holder_key = ? AND done IS NULL ORDER BY id", holder)

    def latest_of(self, holders: list[str], done_since: float) -> Task | None:
        """Return the newest task that one of some holders has, or else the last that one has finished since a time."""
        condition = "holder_key IN (SELECT value FROM json_each(?)) AND coalesce(done >= ?, 1)"
        order = "ORDER BY done IS NOT NULL, done DESC, id DESC LIMIT 1"
        return next(iter(self._select(f"{condition} {order}", json.dumps(holders), done_since)), None)

    def from_issue(self, room: int, url: str) -> Task | None:
        return next(iter(self._select("url = ? AND room = ?", url, room)), None)

    def from_list_item(self, room: int, item: str) -> Task | None:
        return next(iter(self._select("list_item = ? AND room = ?", item, room)), None)

    def find(self, number: int) -> Task | None:
        return next(iter(self._select("id = ?", number)), None)

    def body_of(self, task: Task) -> str | None:
        """Return a task's long text. Lists leave that out, so it is not read with the rest."""
        return next((row[0] for row in self._database.execute("SELECT body FROM tasks WHERE id = ?", task.id)), None)

    def get(self, number: int, room: int | None) -> Task:
        """Return a task of a room, or of any room if that is None."""
        for task in self._select("id = ? AND coalesce(?, room) = room", number, room):
            return task
        where = "" if room is None else " in this room"
        raise NotFoundError(advised(f"There is no task {number}{where}", use("task list"), " lists them"))

    def check_room_for(self, room: int, count: int) -> None:
        if self.count_unfinished(room) + count > MAX_OPEN:
            raise LimitError(f"A room has at most {MAX_OPEN:,} tasks that are not done, which is the limit.")

    def add(self, room: int, title: str, after: list[int], by: Sender, **columns: str | int | None) -> Task:
        """Add a task at the end of the order. The caller has used `check_room_for`."""
        with self._database.atomic():
            number = self._database.insert(
                "tasks",
                room=room,
                title=title,
                after=self._as_after(room, after),
                added_by=by.name,
                position=self._next_position(room),
                **columns,
            )
            task = self.get(number, room)
            self.adding.emit(task)
        self.changed.emit()
        return task

    def _as_after(self, room: int, numbers: list[int]) -> str:
        return json.dumps([self.get(number, room).id for number in dict.fromkeys(numbers)])

    def _next_position(self, room: int) -> int:
        """Return a position after all others. Until tasks are moved, that is the next id."""
        query = (
            "SELECT 1 + max(coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'tasks'), 0), "
            "coalesce((SELECT max(position) FROM tasks WHERE room = ? AND done IS NULL), 0))"
        )
        return int(self._database.execute(query, room)[0][0])

    def edit(self, task: Task, after: list[int] | None = None, **columns: str | None) -> Task:
        """Change some of a task's fields. It cannot come to follow itself, through however many others."""
        check_not_done(task)
        if after is not None:
            columns["after"] = self._as_after(task.room, after)
            if self._database.execute(_FOLLOWS, columns["after"], task.id):
                raise UsageError(f"Task {task.id} would then wait for itself; leave out the task that follows it.")
        return self._set(task, **columns) if columns else task

    def set_attachments(self, task: Task, names: list[str]) -> Task:
        return self._set(task, attachments=json.dumps(names))

    def move(self, task: Task, before: Task | None) -> Task:
        """Put a task just before another, or else last."""
        check_not_done(task)
        if before is None:
            return self._set(task, position=self._next_position(task.room))
        check_not_done(before)
        self._change(
            "UPDATE tasks SET position = iif(id = ?1, ?2, position + 1) "
            "WHERE room = ?3 AND done IS NULL AND (position >= ?2 OR id = ?1)",
            *(task.id, before.position, task.room),
        )
        return self.get(task.id, None)

    def claim(self, task: Task, by: Sender) -> Task:
        check_not_done(task)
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
        self.finished_one.emit(task)
        return task

    def remove(self, task: Task) -> None:
        with self._database.atomic():
            self._database.execute("DELETE FROM tasks WHERE id = ?", task.id)
            self.removing.emit(task)
        self.changed.emit()
        self.removed.emit([task.id])

    def release_all(self, holder: str) -> None:
        """Open again every task of a holder that has gone."""
        for task in self.held_by(holder):
            self.abandoned.emit(task)
        for task in self.held_by(holder):
            self._set(task, holder=None, holder_key=None)
            self._history.event(task.room, f"Task {task.id} is open again: its holder has gone.")

    def clear(self, room: int) -> None:
        numbers = [row[0] for row in self._database.execute("SELECT id FROM tasks WHERE room = ?", room)]
        self._change("DELETE FROM tasks WHERE room = ?", room)
        self.removed.emit(numbers)

    def _set(self, task: Task, **columns: object) -> Task:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        with self._database.atomic():
            self._database.execute(f"UPDATE tasks SET {assignments} WHERE id = ?", *columns.values(), task.id)
            changed = self.get(task.id, None)
            if (changed.holder_key, changed.done) != (task.holder_key, task.done):
                self.handing_on.emit(changed)
        self.changed.emit()
        return changed

    def _change(self, statement: str, *values: object) -> None:
        self._database.execute(statement, *values)
        self.changed.emit()


def check_not_done(task: Task) -> None:
    if task.done:
        raise WrongStateError(f"Task {task.id} is already done, by {task.holder}.")


def _check_holds(task: Task, by: Sender) -> None:
    check_not_done(task)
    if by.role != "owner" and task.holder_key != by.key:
        raise NotAllowedError(f"{task.holder} holds task {task.id}." if task.holder else f"Claim task {task.id} first.")
