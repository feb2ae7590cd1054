"""Comings and goings: panes and guests join and leave rooms, and agents connect and disconnect."""

import re
import time
from collections import Counter
from functools import partial

from covey.access.identity.callers import OWNER, Caller, Guest, in_pane, pane_key
from covey.agents.detect.watchers import Watchers
from covey.base import processes
from covey.base.errors import CoveyError, StorageError
from covey.base.signals import Signal
from covey.features.rooms import mail_format
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import COVEY, MAX_TEXT, MessageHistory, Sender, clipped, new_message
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


class Membership:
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
        """It left its room, or its agent exited, so it holds nothing any more."""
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
        """Nothing announces that a guest has gone, so this comes before whatever depends on who is there."""
        for guest in [one for one in self._rooms.members.values() if one.guest and not _guest_is_there(one)]:
            self._depart(guest, guest.guest or "", "left")
            self._forget(guest)

    def drop_pane(self, number: int) -> None:
        """Until a pane has closed for good, it keeps its room and its inbox."""

        def drop() -> None:
            if member := self._rooms.members.get(pane_key(number)):
                self._forget(member)

        self._write_behind.add(drop)

    def _forget(self, member: Member) -> None:
        self._mail.discard(member.key, list(self._mail.unread(member.key)))
        self.left.emit(member)
        self._rooms.forget(member)

    def last_active(self, key: str) -> float:
        """An agent is active for as long as it works, whether or not it calls."""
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
            member.active = time.time() if running else member.active
            if pane.closed or running == watcher.runs_agent:
                return
            running, member.talks = not running, True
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
        """A note from Covey to one member or the owner. It wakes nobody."""
        if key == OWNER.key or ((member := self._rooms.members.get(key)) and self._rooms.is_present(member)):
            message = new_message(sender, sentence)
            message.addressee = self._rooms.handle(key)
            message.addressee_key = key
            self._mail.send(message, [key], [])

    def record_prompt(self, caller: Caller, pane: Pane, text: str) -> None:
        member = self._rooms.members[in_pane(pane).key]
        if member.room:
            message = new_message(self.sender(caller), clipped(text, MAX_TEXT // 4), "prompt")
            message.addressee = pane.handle
            message.addressee_key = member.key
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
        if (room := self._rooms.get(member.room)) and room.coordinator == member.key:
            self.appoint(room, None)

    def appoint(self, room: Room, member: Member | None) -> None:
        if room.coordinator != (member.key if member else None):
            before = room.coordinator
            room.coordinator = member.key if member else None
            try:
                self._rooms.save(room)
            except StorageError:
                room.coordinator = before
                raise
            if member:
                member.talks = True
                self._rooms.save_member(member)
            sentence = mail_format.coordination(self._rooms.handle(member.key) if member else None)
            self._mail.send(new_message(COVEY, sentence), self.readers_of_all(room), [room.id])

    def readers_of_all(self, room: Room, but: str | None = None) -> list[str]:
        """Who gets a message to all."""
        members = (one for one in self._rooms.members_of(room) if one.talks or one.by_hand)
        return [one.key for one in members if one.key != but and (one.pane or self.is_connected(one))]

    def of(self, caller: Caller, cwd: str | None = None) -> Member:
        """The member that a pane or a guest is. A guest becomes one with its first call."""
        member = self._rooms.members.get(caller.key)
        automatic = self._settings.current.rooms.join == "automatic"
        if member is None:
            self.drop_gone_guests()
            stem = caller.name if caller.name.startswith("guest:") else "guest:anonymous"
            taken = {one.guest for one in self._rooms.members.values()}
            member = Member(caller.key, None, next(name for name in numbered(stem) if name not in taken), talks=True)
            self.move(member, self._rooms.main(self._workspaces.around(cwd)) if automatic else None)
        elif automatic and isinstance(caller, Guest) and member.pane and not (member.room or member.by_hand):
            # Linking alone puts no pane in a room, where mail would have it typed into.
            self.move(member, self._rooms.main(self._workspaces.around(cwd)))
        talked, member.talks, member.active = member.talks, True, time.time()
        return member if talked else self._rooms.save_member(member)

    def room_of(self, member: Member) -> Room:
        if room := self._rooms.get(member.room):
            return room
        raise CoveyError(f"{self._rooms.handle(member.key)} is in no room; the owner can add it with `room add`.")

    def find(self, address: str) -> Member:
        address = address.removeprefix("@")
        guests = (one for one in self._rooms.members.values() if one.guest and one.guest.lower() == address.lower())
        if (guest := next(guests, None)) and not _guest_is_there(guest):
            raise CoveyError(f"{guest.guest} has gone.")
        return guest or self._rooms.members[in_pane(self._panes.find(address)).key]

    def sender(self, caller: Caller) -> Sender:
        if caller.acts_for_owner:
            return Sender("owner", caller.key, "owner")
        name = self._rooms.handle(caller.key) if caller.key in self._rooms.members else caller.name
        if self._coordinator_of(caller) == caller.key:
            return Sender(name, caller.key, "coordinator")
        return Sender(name, caller.key, "guest" if isinstance(caller, Guest) else "pane")

    def _coordinator_of(self, caller: Caller) -> str | None:
        member = self._rooms.members.get(caller.key)
        room = self._rooms.get(member.room) if member else None
        return room.coordinator if room else None

    def check_leads(self, caller: Caller, doing: str) -> None:
        """Where there is a coordinator, some things are for it and the owner alone."""
        if (coordinator := self._coordinator_of(caller)) and coordinator != caller.key:
            handle = self._rooms.handle(coordinator)
            raise CoveyError(f"Only the coordinator, {handle}, and the owner may {doing}; send {handle} a message.")
