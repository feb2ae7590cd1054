"""The record of what each turn did to its working tree."""

import json
import os
import sqlite3
from dataclasses import asdict, dataclass, field, replace
from typing import Self

from covey.base.signals import Signal
from covey.features.checkpoints.checkpointer import Checkpoint
from covey.store.database import Database


@dataclass(frozen=True)
class Changes:
    """What a turn changed. A list of names holds only the first of very many."""

    files: list[str] = field(default_factory=list)
    count: int = 0
    left_out: list[str] = field(default_factory=list)
    """The changed files that were too large or could not be read, and so are not in the archive."""
    head_moved: bool = False
    commits: tuple[str, str] | None = None
    """The archive's commits from before and after the turn, if it has an archive."""
    added: int = 0
    removed: int = 0
    worktree_made: int | None = None
    """What tells the turn's worktree from a later one in the same folder."""

    def kept_as(self, old: str, new: str, added: int, removed: int) -> Self:
        return replace(self, commits=(old, new), added=added, removed=removed)


@dataclass(frozen=True)
class Undone:
    """An undo, with what a redo needs: the archive's trees of the turn's files from just before and after it."""

    when: float
    old: str
    new: str


@dataclass(frozen=True)
class TurnRecord:
    """One turn's part in its working tree."""

    id: int
    pane: int
    handle: str
    workspace: int
    began: float
    ended: float | None = None
    top: str | None = None
    start: Checkpoint | None = None
    """The checkpoint from before the turn, until its changes have been worked out."""
    changes: Changes | None = None
    bytes: int = 0
    """The size of the turn's archive."""
    problem: str | None = None
    """Why the turn has no diff and cannot be undone."""
    cautions: tuple[str, ...] = ()
    """Why some of the changes may not be the turn's own."""
    undone: Undone | None = None

    def with_caution(self, caution: str) -> Self:
        return self if caution in self.cautions else replace(self, cautions=(*self.cautions, caution))


def _from_row(row: sqlite3.Row) -> TurnRecord:
    columns = dict(row)
    start, changes, undone = (json.loads(columns[name] or "null") for name in ("start", "changes", "undone"))
    columns["top"] = os.fsdecode(row["top"]) if row["top"] else None
    columns["start"] = Checkpoint(*start) if start else None
    columns["changes"] = Changes(**changes) if changes else None
    columns["cautions"] = tuple(json.loads(row["cautions"]))
    columns["undone"] = Undone(**undone) if undone else None
    return TurnRecord(**columns)


def _columns(record: TurnRecord) -> dict[str, object]:
    start = record.start
    return vars(record) | {
        "top": os.fsencode(record.top) if record.top else None,
        "start": json.dumps([start.store, start.commit, start.head, start.taken_ns]) if start else None,
        "changes": json.dumps(asdict(record.changes)) if record.changes else None,
        "cautions": json.dumps(record.cautions),
        "undone": json.dumps(asdict(record.undone)) if record.undone else None,
    }


class TurnRecords:
    """The stored records."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database

    def get(self, turn: int) -> TurnRecord | None:
        return next(iter(self._where("id = ?", turn)), None)

    def unfinished(self) -> list[TurnRecord]:
        """Return the records of the turns whose changes have yet to be worked out."""
        return self._where("ended IS NULL")

    def latest(self, pane: int) -> TurnRecord | None:
        return next(iter(self._where("pane = ? ORDER BY id DESC LIMIT 1", pane)), None)

    def latest_to_undo(self, pane: int) -> TurnRecord | None:
        """Return the record of a pane's latest turn that is not undone, and did change files or may have."""
        changed = "(changes IS NULL OR json_extract(changes, '$.count') > 0)"
        condition = f"pane = ? AND ended IS NOT NULL AND undone IS NULL AND {changed}"
        return next(iter(self._where(f"{condition} ORDER BY began DESC LIMIT 1", pane)), None)

    def latest_undone(self, pane: int) -> TurnRecord | None:
        condition = "pane = ? AND undone IS NOT NULL ORDER BY json_extract(undone, '$.when') DESC LIMIT 1"
        return next(iter(self._where(condition, pane)), None)

    def changing(self, top: str, since: float) -> list[int]:
        """Return the turns since a time that changed files in a working tree and are not undone, oldest first."""
        condition = "top = ? AND ended >= ? AND undone IS NULL AND json_extract(changes, '$.count') > 0"
        rows = self._database.execute(
            f"SELECT id FROM checkpoints WHERE {condition} ORDER BY id", os.fsencode(top), since
        )
        return [row[0] for row in rows]

    def others_during(self, record: TurnRecord, ended: float) -> list[str]:
        """Return the handles of the other agents that had a turn in the same working tree at the same time."""
        query = (
            "SELECT DISTINCT checkpoints.handle FROM checkpoints JOIN turns USING (id) "
            "WHERE top = ? AND checkpoints.pane != ? AND typed IS NOT NULL AND began < ? "
            "AND (checkpoints.ended > ? OR checkpoints.ended IS NULL) ORDER BY 1"
        )
        rows = self._database.execute(query, os.fsencode(record.top or ""), record.pane, ended, record.began)
        return [row[0] for row in rows]

    def archived(self) -> list[tuple[int, float, int]]:
        """Return the id, the time and the size of each turn that has an archive, newest first.

        An undone turn counts from its undo, since its archive is then the only copy of its work.
        """
        when = "coalesce(json_extract(undone, '$.when'), ended)"
        query = f"SELECT id, {when}, bytes FROM checkpoints WHERE bytes > 0 ORDER BY 2 DESC"
        return [(row[0], row[1], row[2]) for row in self._database.execute(query)]

    def save(self, record: TurnRecord) -> None:
        """Store a record now, or raise StorageError."""
        self._database.insert("checkpoints", **_columns(record))
        self.changed.emit()

    def save_when_possible(self, record: TurnRecord) -> None:
        self._database.write_behind.add(lambda: self.save(record))

    def move(self, old_top: str, new_top: str) -> None:
        """Note that a working tree has moved."""
        query = "UPDATE checkpoints SET top = ? WHERE top = ?"
        self._database.write_behind.add(
            lambda: self._database.execute(query, os.fsencode(new_top), os.fsencode(old_top))
        )

    def remove(self, turn: int) -> None:
        self._database.write_behind.add(lambda: self._database.execute("DELETE FROM checkpoints WHERE id = ?", turn))

    def remove_before(self, moment: float) -> None:
        self._database.execute("DELETE FROM checkpoints WHERE ended < ? AND bytes = 0", moment)

    def _where(self, condition: str, *values: object) -> list[TurnRecord]:
        return list(map(_from_row, self._database.execute(f"SELECT * FROM checkpoints WHERE {condition}", *values)))
