"""Inboxes. A message is on disk before its sender is told, and stays there until its reader has it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal
from weakref import WeakValueDictionary

from covey.access.identity.remote_callers import machine_of
from covey.base.errors import LimitError
from covey.base.signals import Signal, until
from covey.features.rooms.messages import COVEY, Message, MessageHistory
from covey.features.rooms.rooms import Rooms
from covey.store.database import Database

MAX_UNREAD = 1000
# One hand-over fits a model's context with room to spare, unless it is a single message.
BATCH_CHARACTERS = 32_000
_HEADER = 100
# By then a transport that gets no word back from its client has written the answer.
PRESUMED_SECONDS = 0.1
WakeState = Literal["no", "wanted", "done"]
"""Whether a message is to wake its reader, and whether it has."""


@dataclass
class Unread:
    """One message in one inbox."""

    sender_key: str
    wake: WakeState = "no"
    handed: bool = False
    """Whether the message may have reached its reader already."""
    pointed_out: bool = False
    """Whether the reader has been told that the message is too long for a hook."""


class HandOver:
    """Messages on their way to a reader. They are presumed to arrive, unless the transport will report on that."""

    def __init__(self, letters: list[tuple[Message, bool]], more: int, settle: Callable[[bool], None]) -> None:
        self.letters = letters
        """The messages, each with whether it is a repeat."""
        self.more = more
        self._settle: Callable[[bool], None] | None = settle
        self._reports_due = 1
        self._transport_reported = False
        self._presume: asyncio.TimerHandle | None = asyncio.get_running_loop().call_later(
            PRESUMED_SECONDS, self.settle, True
        )

    def await_word(self) -> None:
        """Stop presuming that the messages arrive, because the transport will call `settle`."""
        if self._presume:
            self._presume.cancel()
        self._presume = None

    def require_confirmation(self) -> Callable[[bool], None]:
        """Make the arrival depend on one more report besides the transport's. Return the function that gives it."""
        self._reports_due += 1
        return self._take_report

    def presume_arrived(self) -> None:
        """Count the messages as arrived without waiting, because their reader is back for more."""
        if self._presume:
            self.settle(True)

    def settle(self, arrived: bool) -> None:
        """Take the transport's report on whether the messages arrived. Only its first report counts."""
        self.await_word()
        if not self._transport_reported:
            self._transport_reported = True
            self._take_report(arrived)

    def _take_report(self, arrived: bool) -> None:
        self._reports_due -= 1
        if self._settle and not (arrived and self._reports_due):
            settle, self._settle = self._settle, None
            settle(arrived)


class Mail:
    """Every reader's inbox, by the reader's key."""

    def __init__(self, database: Database, history: MessageHistory, rooms: Rooms) -> None:
        self.changed: Signal[()] = Signal()
        self.inbox_changed: Signal[str] = Signal()
        """The inbox of the reader with this key has changed."""
        self.arrived: Signal[str, Message] = Signal()
        self.sent: Signal[Message, list[str]] = Signal()
        """A message is being stored for the readers with these keys, in a transaction that is still open."""
        self._database = database
        self._history = history
        self._rooms = rooms
        self._boxes: defaultdict[str, dict[int, Unread]] = defaultdict(dict)
        self._signals: WeakValueDictionary[str, Signal[()]] = WeakValueDictionary()
        self._on_the_way: dict[str, HandOver] = {}
        query = "SELECT unread.*, sender_key FROM unread JOIN messages ON id = message ORDER BY message"
        for message, reader, wake, handed, sender_key in database.execute(query):
            self._boxes[reader][message] = Unread(sender_key, wake, bool(handed))

    def unread(self, reader: str) -> dict[int, Unread]:
        """Return a reader's unread messages by id, oldest first."""
        return self._boxes.get(reader, {})

    def waiting(self, reader: str) -> dict[int, Unread]:
        """Return a reader's unread messages, without those that are on their way to it."""
        going = self._on_the_way.get(reader)
        gone = {message.id for message, _ in going.letters} if going else ()
        return {number: one for number, one in self.unread(reader).items() if number not in gone}

    def send(self, message: Message, readers: Collection[str], rooms: Collection[int]) -> Message:
        """Store a message in the rooms' history, and in the inboxes of all the readers or of none."""
        for reader in readers:
            # Outcomes and Covey's own notes each follow from something that their reader did, and must not be lost.
            if len(self.unread(reader)) >= MAX_UNREAD and message.role != COVEY.role and message.kind != "outcome":
                if machine_of(reader):
                    link = f"the link to {message.addressee.partition(':')[0]}"
                    raise LimitError(f"{MAX_UNREAD:,} messages wait for {link}, which is the limit; nothing was sent.")
                who = self._rooms.handle(reader)
                raise LimitError(f"The inbox of {who} is full, with {MAX_UNREAD:,} unread; nothing was sent.")
        with self._database.transaction():
            self._history.write(message, rooms)
            for reader in readers:
                self._database.execute("INSERT INTO unread VALUES (?, ?, 'no', 0)", message.id, reader)
            self.sent.emit(message, list(readers))
        for reader in readers:
            self._boxes[reader][message.id] = Unread(message.sender_key)
            self.arrived.emit(reader, message)
            self._announce(reader)
        self._history.written(message, rooms)
        return message

    def mark(self, reader: str, numbers: Iterable[int], wake: WakeState) -> None:
        box = self.unread(reader)
        numbers = [number for number in numbers if number in box]
        self._for_each(numbers, "UPDATE unread SET wake = ?3 WHERE message = ?1 AND reader = ?2", reader, wake)
        for number in numbers:
            box[number].wake = wake
        self._announce(reader)

    async def await_mail(self, reader: str, seconds: float) -> None:
        """Wait until there is mail to `take`. Waiting takes none, so a caller that has gone consumes none."""

        def ready() -> bool:
            return self._is_free(reader) and bool(self.unread(reader))

        signal = self._signals.setdefault(reader, Signal())
        # An earlier hand-over that is not settled yet is about to be, and must not hide what is behind it.
        await until(lambda: self._is_free(reader), signal, timeout=max(seconds, 1.0))
        await until(ready, signal, timeout=seconds)

    async def await_arrival(self, reader: str, seconds: float) -> bool:
        """Wait for a message that is not in the inbox yet. False means that the time ran out."""
        newest = max(self.unread(reader), default=0)
        signal = self._signals.setdefault(reader, Signal())
        return await until(lambda: max(self.unread(reader), default=0) > newest, signal, timeout=seconds)

    def _is_free(self, reader: str) -> bool:
        if going := self._on_the_way.get(reader):
            going.presume_arrived()
        return reader not in self._on_the_way

    def take(self, reader: str, characters: int = BATCH_CHARACTERS, at_least_one: bool = True) -> HandOver | None:
        """Hand over the oldest messages that fit. There is one hand-over at a time, which keeps the order."""
        if not self._is_free(reader):
            return None
        box = self.unread(reader)
        letters = list[tuple[Message, bool]]()
        for number, unread in box.items():
            message = self._history.get(number)
            characters -= len(message.text) + 2 * message.text.count("\n") + _HEADER
            if characters < 0 and (letters or not at_least_one):
                break
            letters.append((message, unread.handed))
        if not letters:
            return None
        numbers = [message.id for message, _ in letters]
        self._for_each(numbers, "UPDATE unread SET handed = 1 WHERE message = ? AND reader = ?", reader)
        for number in numbers:
            box[number].handed = True

        def settle(arrived: bool) -> None:
            del self._on_the_way[reader]
            self.discard(reader, numbers if arrived else [])

        going = self._on_the_way[reader] = HandOver(letters, len(box) - len(letters), settle)
        self.inbox_changed.emit(reader)
        return going

    def discard(self, reader: str, numbers: Iterable[int]) -> None:
        """Remove messages from an inbox. One that is in no room and no other inbox is deleted."""
        numbers = [number for number in numbers if self.unread(reader).pop(number, None)]
        if not self.unread(reader):
            self._boxes.pop(reader, None)

        def store() -> None:
            with self._database.batch():
                for number in numbers:
                    self._database.execute("DELETE FROM unread WHERE message = ? AND reader = ?", number, reader)
                    self._database.execute(
                        "DELETE FROM messages WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM posts WHERE message = ?1) "
                        "AND NOT EXISTS (SELECT 1 FROM unread WHERE message = ?1)",
                        number,
                    )

        if numbers:
            self._database.write_behind.add(store)
        self._announce(reader)

    def _for_each(self, numbers: list[int], statement: str, *values: object) -> None:
        with self._database.batch():
            for number in numbers:
                self._database.execute(statement, number, *values)

    def _announce(self, reader: str) -> None:
        if signal := self._signals.get(reader):
            signal.emit()
        self.inbox_changed.emit(reader)
        self.changed.emit()
