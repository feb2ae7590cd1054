"""The stored events. Recording one waits for no disk, and a reader keeps nothing but its place."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from covey.base.errors import NotFoundError, StorageError
from covey.base.hints import advised, use
from covey.base.redact import redact_part
from covey.base.signals import Signal
from covey.base.text import valid
from covey.features.events.event import Event, nested
from covey.keeper.link import KeeperLink
from covey.store.database import Database

KEPT = 50_000
TRIM_EVERY = 500
MAX_TEXT = 500
_LAST_SHOWN = "last event shown"


@dataclass(slots=True)
class Recorded:
    """An event on its way to the disk."""

    event: Event
    readers: Sequence[str]
    subject: str | None
    is_last: bool
    time: float
    id: int = 0

    def fields(self) -> dict[str, Any]:
        """Return the fields of the event's view, with every text redacted and cut to its limit."""
        own = {name: _fit(value) if isinstance(value, str) else value for name, value in vars(self.event).items()}
        return nested({"id": self.id, "time": round(self.time, 3), "kind": self.event.kind} | own)


@dataclass(frozen=True, slots=True)
class Stored:
    """An event as it is read back."""

    id: int
    json: str
    readers: list[str]
    tool: str


def _fit(text: str) -> str:
    return valid(redact_part(text, 0, MAX_TEXT)) + ("…" if len(text) > MAX_TEXT else "")


class EventLog:
    """The latest events, under ids that have no gaps."""

    def __init__(self, database: Database, keeper: KeeperLink) -> None:
        self.grew: Signal[()] = Signal()
        self._database = database
        self._keeper = keeper
        self._unstored: deque[Recorded] = deque(maxlen=KEPT)
        self._is_due = False
        self.last: int = database.execute("SELECT coalesce(max(id), 0) FROM events")[0][0]
        """The id of the latest event that is stored."""
        if keeper.memory.get(_LAST_SHOWN, 0) > self.last:
            # The database has been replaced by an older copy. A reader is told of the gap, and no id comes twice.
            self.last = keeper.memory[_LAST_SHOWN]
            database.write_behind.add(lambda: database.execute("DELETE FROM events"))
        self._last_given = self.last
        self._synced = 0

    def record(
        self, event: Event, readers: Sequence[str] = (), subject: str | None = None, is_last: bool = False
    ) -> Recorded:
        """Add an event, which the owner and `readers` may see. In a transaction, it is stored as part of that.

        The latest event about a `subject` is among those that `standing` returns, until one `is_last`.
        """
        recorded = Recorded(event, readers, subject, is_last, time.time())
        if self._database.in_transaction:
            self._database.add_to_commit(self._with_commit, recorded)
        else:
            self._number([recorded])
            self._queue([recorded])
            self._store_soon()
        return recorded

    def _number(self, events: list[Recorded]) -> None:
        for number, one in enumerate(events, self._last_given + 1):
            one.id = number

    def _queue(self, events: list[Recorded]) -> None:
        self._unstored.extend(events)
        self._last_given = events[-1].id

    @contextmanager
    def _with_commit(self, events: list[Recorded]) -> Iterator[None]:
        """Write a transaction's events, so that no kill comes between a change and its event."""
        self._number(events)
        is_written = False
        # Neither a backlog from a full disk nor a damaged table may hold up the change itself.
        if len(self._unstored) < TRIM_EVERY:
            with suppress(StorageError):
                self._write([*self._unstored, *events])
                is_written = True
        yield
        self._queue(events)
        if is_written:
            self._note_stored()
        else:
            self._store_soon()

    def _store_soon(self) -> None:
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        self._is_due = False
        self._database.write_behind.add(self._store)

    def _store(self) -> None:
        if self._unstored:
            with self._database.batch():
                self._write(self._unstored)
            self._note_stored()

    def _write(self, events: Sequence[Recorded]) -> None:
        execute = self._database.execute
        for one in events:
            if one.subject:
                execute("UPDATE events SET subject = NULL WHERE subject = ?", one.subject)
            texts = json.dumps(one.fields(), ensure_ascii=False), json.dumps(one.readers)
            subject = None if one.is_last else one.subject
            execute("REPLACE INTO events VALUES (?, ?, ?, ?, ?)", one.id, *texts, one.event.tool, subject)
        if events[-1].id // TRIM_EVERY > self.last // TRIM_EVERY:
            execute("DELETE FROM events WHERE id <= ?", events[-1].id - KEPT)

    def _note_stored(self) -> None:
        self.last = self._unstored[-1].id
        self._unstored.clear()
        self.grew.emit()

    def standing(self, kind: type[Event]) -> list[tuple[dict[str, Any], list[str]]]:
        """Return the latest event about each subject that has not ended, if it is of a kind, with its readers."""
        query = "SELECT event, readers FROM events INDEXED BY events_by_subject WHERE subject IS NOT NULL"
        found = [(json.loads(event), json.loads(readers)) for event, readers in self._database.execute(query)]
        return sorted((one for one in found if one[0]["kind"] == kind.kind), key=lambda one: one[0]["id"])

    def before_oldest(self) -> int:
        """Return the id after which all is kept."""
        oldest: int = self._database.execute("SELECT coalesce(min(id), ?) FROM events", self.last + 1)[0][0]
        return oldest - 1

    def check_kept(self, after: int) -> None:
        """Raise unless all that follows an id is kept."""
        if after > self.last:
            raise NotFoundError(f"There is no event {after}; the latest on this machine is {self.last}.")
        if after < (start := self.before_oldest()):
            raise NotFoundError(
                advised(
                    f"The events from {after + 1} to {start} are no longer kept",
                    use("events", after=str(start)),
                    " goes on with the oldest that is",
                )
            )

    def read(self, after: int, most: int) -> list[Stored]:
        self.check_kept(after)
        query = "SELECT id, event, readers, tool FROM events WHERE id > ? ORDER BY id LIMIT ?"
        rows = self._database.execute(query, after, most)
        return [Stored(number, event, json.loads(readers), tool) for number, event, readers, tool in rows]

    async def synced(self, shown: int) -> None:
        """Wait until an id can be shown, which is when not even a power cut would let it be used again."""
        if shown > self._synced:
            self._database.write_behind.add(self._store)
            last = self.last
            await self._database.synced(with_batches=True)
            if last > self._synced:
                self._synced = last
                self._keeper.remember(_LAST_SHOWN, last)
