"""Rooms, and who is in which."""

import re
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from covey.access.identity.callers import OWNER, Caller
from covey.base.errors import AlreadyExistsError, LimitError, NotAllowedError, NotFoundError, UsageError
from covey.base.hints import advised, use
from covey.base.signals import Signal
from covey.features.rooms.messages import OWNER_HANDLE
from covey.store.database import Database
from covey.workspace.names import numbered
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspace

MAX_ROOMS = 1000
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")


def checked_room_name(name: str) -> str:
    name = name.lower()
    if not _NAME.fullmatch(name):
        raise UsageError("A room's name has 1 to 64 letters a-z, digits and dashes, and does not begin with a dash.")
    return name


@dataclass
class Room:
    """A group of members, with a discussion and tasks of its own."""

    id: int
    name: str
    workspace: int | None = None
    """The workspace whose main room this is."""
    coordinator: str | None = None
    """The coordinator's key."""


@dataclass
class Member:
    """A pane or a guest. It has an inbox whether or not it is in a room."""

    key: str
    """The caller key that identifies this member's calls."""
    pane: int | None
    guest: str | None = None
    """A guest's handle."""
    room: int | None = None
    by_hand: bool = False
    """Whether the owner put the member in its room."""
    talks: bool = False
    """Whether the member has been an agent or has used its mail, and so gets messages to all."""
    introduced: str | None = None
    """The conversation, handle and room that its last introduction was for."""
    active: float = field(default_factory=time.time)
    id: int | None = None


class Rooms:
    """The stored rooms and members. `Membership` moves the members between them."""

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
        raise NotFoundError(advised(f"There is no room {name!r}", use("room list"), " lists them"))

    def free_name(self, words: str) -> str:
        stem = re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-")[:56] or "main"
        taken = {room.name for room in self}
        return next(name for name in numbered(stem) if name not in taken)

    def main(self, workspace: Workspace) -> Room:
        """Return a workspace's main room."""
        found = next((room for room in self if room.workspace == workspace.id), None)
        return found or self.save(Room(0, self.free_name(workspace.name), workspace.id))

    def open(self, name: str) -> Room:
        """Return the room of a name, which is made if need be."""
        name = checked_room_name(name)
        if room := self.find(name):
            return room
        if len(self._rooms) >= MAX_ROOMS:
            raise LimitError(f"There are {MAX_ROOMS:,} rooms, which is the limit; delete some first.")
        return self.save(Room(0, name))

    def save(self, room: Room) -> Room:
        other = self.find(room.name)
        if other and other.id != room.id:
            raise AlreadyExistsError(f"There is already a room named {room.name}.")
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
        """Whether a member is there. A pane that has closed is not, though it may yet be brought back."""
        return member.pane is None or member.pane in self._panes.by_id or member.pane in self._panes.dormant

    def members_of(self, room: Room) -> list[Member]:
        return [member for member in self.members.values() if member.room == room.id and self.is_present(member)]

    def room_of(self, key: str) -> Room | None:
        """Return the room of the member with a key."""
        member = self.members.get(key)
        return self.get(member.room) if member else None

    def handle(self, key: str) -> str:
        """Return the name that a caller key is shown by."""
        if key == OWNER.key:
            return OWNER_HANDLE
        if (member := self.members.get(key)) is None:
            return key
        pane = self._panes.by_id.get(member.pane or 0)
        return pane.handle if pane else member.guest or key

    def coordinator_handle(self, room: Room) -> str | None:
        return self.handle(room.coordinator) if room.coordinator else None

    def check_leads(self, caller: Caller, room: Room | None, doing: str) -> None:
        """Refuse anyone but the owner and the room's coordinator, if it has one."""
        if room and room.coordinator not in (None, caller.key) and not caller.acts_for_owner:
            handle = self.coordinator_handle(room)
            raise NotAllowedError(
                f"Only the coordinator, {handle}, and the owner may {doing}; send {handle} a message."
            )
