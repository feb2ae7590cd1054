"""Messages, and the history of what has been said in each room."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from covey.agents.delivery.turns import COVEY_KEY
from covey.base.errors import AlreadyExistsError, NotFoundError, UsageError
from covey.base.signals import Signal
from covey.store.database import STRIDE, Database

MAX_TEXT = 64 << 10
ALL = "all"
OWNER_HANDLE = "owner"
Role = Literal["owner", "coordinator", "pane", "guest", "label", "covey"]
MessageKind = Literal["message", "prompt", "event", "turn", "outcome"]
"""A turn is what a seat said at a round table. An outcome is that of a call which its caller stopped waiting for."""


@dataclass(frozen=True)
class Sender:
    """The sender of a message, as the host stamps it. Only `role` says who it is: a name can be anything."""

    name: str
    key: str
    role: Role


COVEY = Sender("Covey", COVEY_KEY, "covey")


@dataclass
class Message:
    """One message as it is stored. It can stand in several rooms and inboxes."""

    kind: MessageKind
    sender: str
    sender_key: str
    role: Role
    text: str
    addressee: str = ALL
    addressee_key: str | None = None
    answers: int | None = None
    once: str | None = None
    """A key that no two messages share, by which a send that is tried again is known."""
    created: float = field(default_factory=time.time)
    id: int = 0

    def address_to(self, handle: str, key: str) -> None:
        self.addressee = handle
        self.addressee_key = key

    def is_open_to(self, reader: str) -> bool:
        """Whether a member may read the message. One with an addressee is between that and its sender."""
        return self.addressee_key in (None, reader) or self.sender_key == reader


def new_message(sender: Sender, text: str, kind: MessageKind = "message") -> Message:
    return Message(kind, sender.name, sender.key, sender.role, text)


def checked_text(text: str) -> str:
    if (size := len(text.encode())) > MAX_TEXT:
        raise UsageError(f"The message is {size:,} bytes, over the limit of {MAX_TEXT >> 10} KiB; put it in a file.")
    if not text.strip():
        raise UsageError("The message is empty.")
    return text


def clipped(text: str, length: int, beyond: int = 0) -> str:
    """Cut a text, and say how much is left out. `beyond` counts the characters that were cut off already."""
    more = max(0, len(text) - length) + beyond
    return f"{text[:length]}… [{more:,} more characters]" if more else text


class MessageHistory:
    """The stored messages, and the rooms that each stands in."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self._latest: dict[int, int] = {}
        self._earliest: dict[int, int] = {}

    def write(self, message: Message, rooms: Iterable[int]) -> Message:
        """Store a message as part of the caller's transaction. The caller calls `written` once that has ended."""
        message.id = self._database.insert("messages", **vars(message) | {"id": None})
        for room in rooms:
            self._database.execute("INSERT INTO posts VALUES (?, ?)", room, message.id)
        return message

    def written(self, message: Message, rooms: Iterable[int]) -> None:
        self._latest |= dict.fromkeys(rooms, message.id)
        self.changed.emit()

    def record(self, room: int, message: Message) -> Message:
        """Put a message in a room's history and in nobody's inbox."""
        with self._database.transaction():
            self.write(message, [room])
        self.written(message, [room])
        return message

    def event(self, room: int, sentence: str) -> None:
        self.record(room, new_message(COVEY, sentence, "event"))

    def get(self, number: int) -> Message:
        for row in self._database.execute("SELECT * FROM messages WHERE id = ?", number):
            return Message(**row)
        raise NotFoundError(f"There is no message {number}.")

    def check_existed(self, number: int) -> None:
        """Refuse an id that no message ever had. A message that has since been deleted can still be answered."""
        if not self._database.execute("SELECT 1 FROM sqlite_sequence WHERE name = 'messages' AND seq >= ?", number):
            raise NotFoundError(f"There is no message {number}.")

    def earlier_try(self, message: Message) -> Message | None:
        """Return the message that an earlier try at this very send stored."""
        earlier = self.sent_once(message.once or "")
        if earlier and earlier.text != message.text:
            raise AlreadyExistsError(f"Message {earlier.id} has that key and another text.")
        return earlier

    def sent_once(self, once: str) -> Message | None:
        rows = self._database.execute("SELECT * FROM messages WHERE once = ?", once)
        return Message(**rows[0]) if rows else None

    def latest(self, room: int) -> int:
        """Return the id of a room's newest message, or 0."""
        if room not in self._latest:
            self._latest[room] = (
                self._database.execute("SELECT max(message) FROM posts WHERE room = ?", room)[0][0] or 0
            )
        return self._latest[room]

    def earliest(self, room: int) -> int:
        """Return the id of a room's oldest message, or 0."""
        if self.latest(room) and room not in self._earliest:
            self._earliest[room] = self._database.execute("SELECT min(message) FROM posts WHERE room = ?", room)[0][0]
        return self._earliest.get(room, 0)

    def count_by_room(self, numbers: Iterable[int]) -> dict[int, int]:
        query = "SELECT room, count(*) FROM posts WHERE message IN (SELECT value FROM json_each(?)) GROUP BY room"
        return {row[0]: row[1] for row in self._database.execute(query, json.dumps(list(numbers)))}

    def page(self, room: int, count: int, after: int | None = None, before: int | None = None) -> list[Message]:
        """Return the messages that follow `after`, or else the last ones, oldest first."""
        rows = self._database.execute(
            "SELECT messages.* FROM posts JOIN messages ON id = message WHERE room = ? AND message > ? AND message < ? "
            f"ORDER BY message {'DESC' if after is None else 'ASC'} LIMIT ?",
            *(room, after or 0, before or 1 << 62, count),
        )
        return sorted((Message(**row) for row in rows), key=lambda message: message.id)

    def backwards(self, room: int, before: int | None = None, after: int | None = None) -> Iterator[Message]:
        """Yield a room's messages, newest first. Like `forwards`, this reads a little at a time, to suit `paced`."""
        while page := self.page(room, STRIDE, before=before):
            for message in reversed(page):
                if message.id <= (after or 0):
                    return
                yield message
            before = page[0].id

    def forwards(self, room: int, before: int | None = None, after: int | None = None) -> Iterator[Message]:
        while page := self.page(room, STRIDE, after or 0, before):
            yield from page
            after = page[-1].id

    def clear(self, room: int) -> None:
        """Delete a room's history. What somebody has yet to read stays in their inbox."""
        with self._database.transaction():
            self._database.execute(
                "DELETE FROM messages WHERE id IN (SELECT message FROM posts WHERE room = ?1) "
                "AND NOT EXISTS (SELECT 1 FROM posts WHERE message = id AND room != ?1) "
                "AND NOT EXISTS (SELECT 1 FROM unread WHERE message = id)",
                room,
            )
            self._database.execute("DELETE FROM posts WHERE room = ?", room)
        self._latest.pop(room, None)
        self._earliest.pop(room, None)
        self.changed.emit()
