"""The stored entries of the landing queues. Each worktree has its latest one."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, fields
from functools import partial

from covey.base.signals import Signal
from covey.features.landing.entry import Asker, Entry, FinishOptions, Outcome, Stage, Work
from covey.features.worktrees.commands import WorktreeCommand
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.committing import WorkCommit
from covey.store.database import Database

KEPT_AFTER_REMOVAL = 100
"""How many entries are kept although their worktrees have been removed, for callers who have yet to ask."""


def _encoded(entry: Entry) -> str:
    stored = {field.name: getattr(entry, field.name) for field in fields(entry) if field.name not in ("id", "progress")}
    return json.dumps(stored, default=asdict)


def _decoded(number: int, text: str) -> Entry:
    stored = json.loads(text)
    options = stored["options"]
    check = options["check"] and WorktreeCommand(**options["check"])
    stored["options"] = FinishOptions(**options | {"check": check, "allowed": tuple(options["allowed"])})
    stored["asker"] = Asker(**stored["asker"])
    if work := stored["work"]:
        stored["work"] = Work(**work | {"commits": WorkCommit(**work["commits"])})
    if outcome := stored["outcome"]:
        stored["outcome"] = Outcome(**outcome)
    return Entry(id=number, **stored)


class Entries:
    """Keeps the entries, in memory and on disk. A dry run's entry is in neither."""

    def __init__(self, database: Database, worktrees: Worktrees) -> None:
        self.changed: Signal[()] = Signal()
        self.storing: Signal[Entry] = Signal()
        """An entry's beginning or end is being stored, in a transaction that is still open."""
        self.ended: Signal[Entry] = Signal()
        self._database = database
        self._worktrees = worktrees
        stored = (_decoded(row["id"], row["entry"]) for row in database.load("landing_entries"))
        self._latest = {entry.worktree: entry for entry in stored}
        worktrees.removed.connect(database.write_behind.listener(self._forget_removed))
        worktrees.changed.connect(self._follow_worktrees)

    def __iter__(self) -> Iterator[Entry]:
        return iter(list(self._latest.values()))

    def outstanding(self) -> list[Entry]:
        """Return the entries that are in a queue or need the person, oldest first."""
        return sorted((one for one in self if one.needs_person or not one.ended), key=lambda one: one.id)

    def of(self, worktree: int) -> Entry | None:
        return self._latest.get(worktree)

    def add(self, entry: Entry) -> None:
        """Store an entry in place of its worktree's last one, which must have ended."""
        if entry.options.dry_run:
            return
        with self._database.transaction():
            number = self._database.insert("landing_entries", entry=_encoded(entry))
            if last := self.of(entry.worktree):
                self._delete(last)
            self.storing.emit(entry)
        entry.id = number
        self._latest[entry.worktree] = entry
        self.changed.emit()

    def save(self, entry: Entry) -> None:
        """Store what has become of an entry, now or when the disk has room."""
        self._database.write_behind.add(partial(self._update, entry))
        self.changed.emit()

    async def save_durably(self, entries: list[Entry]) -> None:
        """Return only once some entries would outlast a power cut as they are now."""
        with self._database.transaction():
            for entry in entries:
                self._update(entry)
        await self._database.synced()

    def show(self, entry: Entry, stage: Stage, sentence: str, is_behind_others: bool = False) -> None:
        """Say what an entry is doing, or what it waits for."""
        entry.progress.is_behind_others = is_behind_others
        if (entry.progress.stage, entry.progress.sentence) != (stage, sentence):
            entry.progress.stage = stage
            entry.progress.sentence = sentence
            self.changed.emit()

    def end(self, entry: Entry, outcome: Outcome) -> None:
        entry.outcome = outcome
        entry.ended = time.time()
        entry.is_told = entry.progress.followers > 0
        entry.work = None
        entry.copied = []
        entry.progress.approval = None
        self._database.write_behind.add(partial(self._store_end, entry))
        self.changed.emit()
        self.ended.emit(entry)

    def _store_end(self, entry: Entry) -> None:
        if entry.id:
            with self._database.atomic():
                self._update(entry)
                self.storing.emit(entry)

    def mark_told(self, entry: Entry) -> None:
        if entry.ended and not entry.is_told:
            entry.is_told = True
            self.save(entry)

    def _update(self, entry: Entry) -> None:
        if entry.id:
            self._database.execute("UPDATE landing_entries SET entry = ? WHERE id = ?", _encoded(entry), entry.id)

    def _delete(self, entry: Entry) -> None:
        self._database.execute("DELETE FROM landing_entries WHERE id = ?", entry.id)
        del self._latest[entry.worktree]

    def _follow_worktrees(self) -> None:
        for worktree in self._worktrees:
            if (entry := self.of(worktree.id)) and entry.follow(worktree):
                self.save(entry)

    def _forget_removed(self, worktree: Worktree) -> None:
        if entry := self.of(worktree.id):
            self.mark_told(entry)
        present = {one.id for one in self._worktrees}
        for old in [one for one in self if one.ended and one.worktree not in present][:-KEPT_AFTER_REMOVAL]:
            self._delete(old)
