"""Membership of rooms: panes and guests join and leave, and their agents connect and disconnect."""

import re
import time
from collections import Counter
from functools import partial

from covey.access.identity.callers import OWNER, Caller, Guest, in_pane, pane_key
from covey.agents.detect.watchers import Watchers
from covey.api.tool import Call
from covey.base import processes
from covey.base.errors import NotFoundError, StorageError, WrongStateError
from covey.base.hints import advised, for_others, use
from covey.base.signals import Signal
from covey.features.rooms import mail_format
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import COVEY, MAX_TEXT, OWNER_HANDLE, MessageHistory, Sender, clipped, new_message
from covey.features.rooms.rooms import Member, Room, Rooms
from covey.store.database import Database
from covey.store.settings_file import SettingsFile
from covey.workspace.names import numbered
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces

# For a guest whose process is not known, and which says nothing when it goes.
GUEST_SECONDS = 3600
_PROCESS = re.compile(r"guest (\d+)@(\d+)")


def _guest_is_there(guest: Member) -> bool:
    if (found := _PROCESS.match(guest.key)) is None:
        return guest.active > time.time() - GUEST_SECONDS
    return processes.still_runs(int(found[1]), int(found[2]))


def in_no_room(handle: str) -> WrongStateError:
    return WrongStateError(
        advised(f"{handle} is in no room", for_others("the owner can "), "add it with ", use("room add"))
    )


class Membership:
    """Keeps the members up to date with the panes and guests, and tells their rooms who comes and goes."""

    def __init__(
        self,
        rooms: Rooms,
        history: MessageHistory,
        mail: Mail,
        panes: Panes,
        watchers: Watchers,
        workspaces: Workspaces,
        settings: SettingsFile,
        database: Database,
    ) -> None:
        self.left: Signal[Member] = Signal()
        """A member left its room, or its agent exited, so it holds nothing any more."""
        self._rooms = rooms
        self._history = history
        self._mail = mail
        self._panes = panes
        self._watchers = watchers
        self._workspaces = workspaces
        self._settings = settings
        self._write_behind = database.write_behind
        panes.opened.connect(self._opened)
        panes.forgotten.connect(self._closed)
        workspaces.changed.connect(self._write_behind.listener(self._match_workspaces))

    def take_over(self, may_return: set[int]) -> None:
        """Drop the members that will not be back. What they had not read stays in their rooms' history."""
        self._match_workspaces()
        for member in list(self._rooms.members.values()):
            member.active = time.time()
            if not (self._rooms.is_present(member) or member.pane in may_return):
                self._forget(member)

    def drop_gone_guests(self) -> None:
        """Drop the guests that have gone. Nothing announces that, so call this before what depends on who is there."""
        for guest in [one for one in self._rooms.members.values() if one.guest and not _guest_is_there(one)]:
            self._depart(guest, guest.guest or "", "left")
            self._forget(guest)

    def drop_pane(self, number: int) -> None:
        """Drop the member of a pane that has closed for good. Until then it keeps its room and its inbox."""

        def drop() -> None:
            if member := self._rooms.members.get(pane_key(number)):
                self._forget(member)

        self._write_behind.add(drop)

    def _forget(self, member: Member) -> None:
        self._mail.discard(member.key, list(self._mail.unread(member.key)))
        self.left.emit(member)
        self._rooms.forget(member)

    def last_active(self, key: str) -> float:
        """Return when a member was last active. An agent is active for as long as it works, even with no calls."""
        if (member := self._rooms.members.get(key)) is None:
            return 0
        pane = self._panes.get(member.pane)
        if pane and self._watchers[pane].agent and self._watchers[pane].judgement.state == "working":
            member.active = time.time()
        return member.active

    def _match_workspaces(self) -> None:
        known = {self._rooms.main(workspace).workspace for workspace in self._workspaces}
        for room in self._rooms:
            if room.workspace not in (None, *known):
                room.workspace = None
                self._rooms.save(room)

    def is_connected(self, member: Member) -> bool:
        if member.pane is None:
            return _guest_is_there(member)
        pane = self._panes.get(member.pane)
        return bool(pane and not pane.ended and (self._watchers[pane].agent or not pane.record.typed))

    def _opened(self, pane: Pane) -> None:
        key = in_pane(pane).key
        watcher = self._watchers[pane]
        known = key in self._rooms.members
        member = self._rooms.members.get(key) or Member(key, pane.id, talks=watcher.agent is not None)
        if not known:
            self._rooms.members[key] = member
            self._write_behind.add(lambda: None if pane.closed else self._admit(pane, member))
        running = watcher.runs_agent

        def changed() -> None:
            nonlocal running
            if running:
                member.active = time.time()
            if pane.closed or running == watcher.runs_agent:
                return
            running = not running
            member.talks = True
            self._write_behind.add(lambda: None if pane.closed else self._rooms.save_member(member))
            self._event(member, "connected" if running else "disconnected: its agent exited")
            if not running:
                self.left.emit(member)

        def check_exit() -> None:
            if pane.exit_code is not None:
                self.left.emit(member)

        watcher.changed.connect(changed)
        pane.changed.connect(check_exit)
        check_exit()

    def _admit(self, pane: Pane, member: Member) -> None:
        """Store a new pane's member, in the room that it joins by itself, if any."""
        if self._settings.current.rooms.join == "automatic" and not pane.record.address:
            starter = self._rooms.members.get(pane_key(pane.record.starter_pane or 0))
            main = self._rooms.main(self._workspaces[pane.record.workspace])
            self.move(member, self._rooms.get(starter.room) if starter else main)
        else:
            self._rooms.save_member(member)

    def _closed(self, number: int, handle: str) -> None:
        if member := self._rooms.members.get(pane_key(number)):
            self._depart(member, handle, "left: its pane was closed")

    def _depart(self, member: Member, handle: str, how: str) -> None:
        self._event(member, how, handle)
        self._write_behind.add(partial(self._resign, member))
        self.left.emit(member)
        for sender, count in Counter(one.sender_key for one in self._mail.unread(member.key).values()).items():
            self._write_behind.add(
                partial(self.tell, sender, f"{handle} has gone, with {count} of your messages unread.")
            )

    def _event(self, member: Member, what: str, handle: str | None = None) -> None:
        # Shells come and go all day.
        if member.room and (member.talks or member.by_hand):
            self._write_behind.add(
                partial(self._history.event, member.room, f"{handle or self._rooms.handle(member.key)} {what}.")
            )

    def tell(self, key: str, sentence: str, sender: Sender = COVEY) -> None:
        """Mail a note from Covey to one member or the owner. It wakes nobody."""
        member = self._rooms.members.get(key)
        if key == OWNER.key or (member and self._rooms.is_present(member)):
            message = new_message(sender, sentence)
            message.address_to(self._rooms.handle(key), key)
            self._mail.send(message, [key], [])

    def record_prompt(self, caller: Caller, pane: Pane, text: str) -> None:
        member = self._rooms.members[in_pane(pane).key]
        if member.room:
            message = new_message(self.sender(caller), clipped(text, MAX_TEXT // 4), "prompt")
            message.address_to(pane.handle, member.key)
            self._history.record(member.room, message)

    def move(self, member: Member, room: Room | None, by_hand: bool = False) -> None:
        moves = member.room != (room.id if room else None)
        if moves and member.room:
            self._event(member, f"left, for the room {room.name}" if room else "left")
            self._resign(member)
            self.left.emit(member)
        member.room = room.id if room else None
        member.by_hand = by_hand
        self._rooms.save_member(member)
        if moves:
            self._event(member, "joined")

    def _resign(self, member: Member) -> None:
        room = self._rooms.get(member.room)
        if room and room.coordinator == member.key:
            self.appoint(room, None)

    def appoint(self, room: Room, member: Member | None) -> None:
        """Give a room its coordinator, or none, and tell its members."""
        before = room.coordinator
        room.coordinator = member.key if member else None
        if room.coordinator == before:
            return
        try:
            self._rooms.save(room)
        except StorageError:
            room.coordinator = before
            raise
        if member:
            member.talks = True
            self._rooms.save_member(member)
        sentence = mail_format.coordination(self._rooms.coordinator_handle(room))
        self._mail.send(new_message(COVEY, sentence), self.readers_of_all(room), [room.id])

    def readers_of_all(self, room: Room, but: str | None = None) -> list[str]:
        """Return the keys of the members that get a message to all."""
        members = (one for one in self._rooms.members_of(room) if one.talks or one.by_hand)
        return [one.key for one in members if one.key != but and (one.pane or self.is_connected(one))]

    def enrol(self, call: Call) -> None:
        """Count a call as its member's activity. A guest becomes a member with the first that is carried out."""
        if call.caller.acts_for_owner:
            return
        room = self._room_to_join(call)
        member = self._rooms.members.get(call.caller.key)
        if member is None:
            self.drop_gone_guests()
            member = Member(call.caller.key, None, self._free_guest_name(call.caller), talks=True)
            self.move(member, room)
        elif room:
            self.move(member, room)
        member.active = time.time()
        if not member.talks:
            member.talks = True
            self._rooms.save_member(member)

    def room_for(self, call: Call) -> Room:
        """Return the room that a pane or guest is in, or that `enrol` would put it in. This changes nothing."""
        if room := self._room_to_join(call) or self._rooms.room_of(call.caller.key):
            return room
        is_member = call.caller.key in self._rooms.members
        raise in_no_room(self._rooms.handle(call.caller.key) if is_member else self._free_guest_name(call.caller))

    def _room_to_join(self, call: Call) -> Room | None:
        """Return the room that a guest joins by calling, unless it has been placed already."""
        if self._settings.current.rooms.join != "automatic" or not isinstance(call.caller, Guest):
            return None
        member = self._rooms.members.get(call.caller.key)
        # Linking alone puts no pane in a room, where mail would have it typed into. Its first call does.
        if member is None or (member.pane and not member.room and not member.by_hand):
            return self._rooms.main(self._workspaces.around(call.cwd))
        return None

    def _free_guest_name(self, caller: Caller) -> str:
        stem = caller.name if caller.name.startswith("guest:") else "guest:anonymous"
        taken = {one.guest for one in self._rooms.members.values()}
        return next(name for name in numbered(stem) if name not in taken)

    def find(self, address: str) -> Member:
        """Return the member that a guest's handle or a pane's address names."""
        address = address.removeprefix("@")
        for member in self._rooms.members.values():
            if member.guest and member.guest.lower() == address.lower():
                if not _guest_is_there(member):
                    raise NotFoundError(f"{member.guest} has gone.")
                return member
        return self._rooms.members[in_pane(self._panes.find(address)).key]

    def sender(self, caller: Caller) -> Sender:
        """Return the name and role that a caller's messages are stamped with."""
        if caller.acts_for_owner:
            return Sender(OWNER_HANDLE, caller.key, "owner")
        name = self._rooms.handle(caller.key) if caller.key in self._rooms.members else caller.name
        room = self._rooms.room_of(caller.key)
        if room and room.coordinator == caller.key:
            return Sender(name, caller.key, "coordinator")
        return Sender(name, caller.key, "guest" if isinstance(caller, Guest) else "pane")
