"""Rooms, and who is in which."""

import re
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from covey.access.identity.callers import OWNER
from covey.base.errors import CoveyError, UsageError
from covey.base.signals import Signal
from covey.store.database import Database
from covey.workspace.names import numbered
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspace

MAX_ROOMS = 1000
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")


def checked_room_name(name: str) -> str:
    if not _NAME.fullmatch(name := name.lower()):
        raise UsageError("A room's name has 1 to 64 letters a-z, digits and dashes, and does not begin with a dash.")
    return name


@dataclass
class Room:
    id: int
    name: str
    workspace: int | None = None
    """The one whose main room it is."""
    coordinator: str | None = None


@dataclass
class Member:
    """A pane or a guest. It has an inbox whether or not it is in a room."""

    key: str
    """That of its calls."""
    pane: int | None
    guest: str | None = None
    """A guest's handle."""
    room: int | None = None
    by_hand: bool = False
    """The owner put it there."""
    talks: bool = False
    """It has been an agent or has used its mail, so a message to all is for it too."""
    introduced: str | None = None
    """What stood when it was last told where it is."""
    active: float = field(default_factory=time.time)
    id: int | None = None


class Rooms:
    def __init__(self, database: Database, panes: Panes) -> None:
        self.changed: Signal[()] = Signal()
        self.deleting: Signal[Room] = Signal()
        """A room is about to be deleted."""
        self.forgotten: Signal[str] = Signal()
        """The member with this key will not be back."""
        self._database = database
        self._panes = panes
        self._rooms = {row["id"]: Room(**row) for row in database.load("rooms")}
        self.members = {row["key"]: Member(**row) for row in database.load("members", by_hand=bool, talks=bool)}

    def __iter__(self) -> Iterator[Room]:
        return iter(list(self._rooms.values()))

    def get(self, number: int | None) -> Room | None:
        return self._rooms.get(number or 0)

    def find(self, name: str) -> Room | None:
        return next((room for room in self if room.name == name.lower()), None)

    def named(self, name: str) -> Room:
        if room := self.find(checked_room_name(name)):
            return room
        raise CoveyError(f"There is no room {name!r}; `room list` lists them.")

    def free_name(self, words: str) -> str:
        stem = re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-")[:56] or "main"
        taken = {room.name for room in self}
        return next(name for name in numbered(stem) if name not in taken)

    def main(self, workspace: Workspace) -> Room:
        found = next((room for room in self if room.workspace == workspace.id), None)
        return found or self.save(Room(0, self.free_name(workspace.name), workspace.id))

    def open(self, name: str) -> Room:
        """The room of that name, made if need be."""
        if room := self.find(name := checked_room_name(name)):
            return room
        if len(self._rooms) >= MAX_ROOMS:
            raise CoveyError(f"There are {MAX_ROOMS:,} rooms, which is the limit; delete some first.")
        return self.save(Room(0, name))

    def save(self, room: Room) -> Room:
        if (other := self.find(room.name)) and other.id != room.id:
            raise CoveyError(f"There is already a room named {room.name}.")
        room.id = self._database.insert("rooms", **asdict(room) | {"id": room.id or None})
        self._rooms[room.id] = room
        self.changed.emit()
        return room

    def remove(self, room: Room) -> None:
        self._database.execute("DELETE FROM rooms WHERE id = ?", room.id)
        del self._rooms[room.id]
        self.changed.emit()

    def save_member(self, member: Member) -> Member:
        member.id = self._database.insert("members", **asdict(member))
        self.members[member.key] = member
        self.changed.emit()
        return member

    def forget(self, member: Member) -> None:
        self._database.execute("DELETE FROM members WHERE key = ?", member.key)
        del self.members[member.key]
        self.forgotten.emit(member.key)
        self.changed.emit()

    def is_present(self, member: Member) -> bool:
        """False for a pane that has closed, and may yet be brought back."""
        return member.pane is None or member.pane in self._panes.by_id or member.pane in self._panes.dormant

    def members_of(self, room: Room) -> list[Member]:
        return [member for member in self.members.values() if member.room == room.id and self.is_present(member)]

    def handle(self, key: str) -> str:
        if key == OWNER.key:
            return "owner"
        member = self.members.get(key)
        pane = self._panes.by_id.get(member.pane or 0) if member else None
        return pane.handle if pane else (member and member.guest) or key
