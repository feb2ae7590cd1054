"""`message`."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from covey.access.identity.callers import OWNER, Caller
from covey.access.identity.device_rights import may_act
from covey.access.identity.remote_callers import RemoteGuest
from covey.access.policy.policy import Group
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import NOT_MCP, Address, Args, Id, PaneRef, RoomRef
from covey.api.owner_approval import Undecided
from covey.api.results import Result
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.base.ids import IdKind, PaneId, Sentence, SentenceField
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import ALL, Message, MessageHistory, checked_text, new_message
from covey.features.rooms.remote_mail import RemoteMail, RemoteReader
from covey.features.rooms.repeated_sends import RepeatedSends
from covey.features.rooms.rooms import Member, Room, Rooms
from covey.features.rooms.wake_limits import WakeLimits


class MessageArgs(Args):
    to: Annotated[PaneRef, Field(description="a handle, all or owner")]
    text: Annotated[str, Field(pattern=r"^[^\x00]*$")]
    wake: Annotated[bool, Field(description="set it to work if idle")] = False
    answers: Annotated[Id, Field(description="the id of the message that this replies to")] | None = None
    room: Annotated[RoomRef, Field(description="owner only: whose all is meant", json_schema_extra=NOT_MCP)] | None = (
        None
    )
    key: (
        Annotated[Address, Field(description="a send with this key is stored once", json_schema_extra=NOT_MCP)] | None
    ) = None


class Sent(Result):
    id: int
    to: list[str]
    note: SentenceField | None = None
    panes: list[PaneId] = Field(default_factory=list, exclude=True)

    def plain(self) -> str:
        return (
            f"Sent #{self.id} to {', '.join(self.to) or 'the room, where nobody else reads mail yet'}.{self.note or ''}"
        )


class _Route(NamedTuple):
    readers: list[str]
    rooms: set[int]
    """Those in whose history it stands."""
    member: Member | None = None
    """The one member that it is for."""
    remote: RemoteReader | None = None
    """Or the reader on another machine."""


@dataclass
class SendMessage(Tool[MessageArgs, Sent]):
    name = "message"
    description = "Leave a message for a peer, your room or the owner (the person). For an answer now, use `prompt`."
    group = Group.TALKING
    positional = ("to", "text")
    from_stdin = ("text",)
    # A wake is a call of `wake`, and so needs that tool's right too.
    for_devices = (may_act("rooms", "to", "text", "wake", "answers", "room", "key"),)

    rooms: Rooms
    history: MessageHistory
    mail: Mail
    membership: Membership
    repeated_sends: RepeatedSends
    wake_limits: WakeLimits
    resolver: WorkspaceResolver
    watchers: Watchers
    outbox: RemoteMail

    def addresses(self, arguments: Mapping[str, object]) -> Mapping[str, IdKind]:
        """Mail for another machine goes by the outbox. Only the owner's word in a room there is sent as a call."""
        if ":" not in str(arguments.get("room")):
            return {}
        if str(arguments.get("to")).lower() in (ALL, OWNER.key):
            return {"room": IdKind.ROOM}
        return super().addresses(arguments)

    async def plan(self, call: Call, args: MessageArgs) -> Plan[Sent]:
        text = checked_text(args.text)
        to = args.to.removeprefix("@")
        if args.answers:
            self.history.check_existed(args.answers)
        route = self._route(call, args, to)
        key = args.key or (secrets.token_hex(8) if call.python else None)

        def send(route: _Route) -> Sent:
            readers, rooms, member, remote = route
            message = new_message(self.membership.sender(call.caller), text)
            message.answers = args.answers
            if remote:
                message.addressee = f"{remote.machine}:{remote.address}"
                message.addressee_key = f"{remote.inbox} {remote.address}"
            elif to.lower() != ALL:
                message.addressee = self.rooms.handle(readers[0])
                message.addressee_key = readers[0]
            if key:
                call.on_loss(self.name, args.model_dump(exclude_defaults=True) | {"key": key, "text": text})
            self._store(call.caller, message, key, readers, rooms)
            if remote:
                refusal = self.outbox.ask_to_wake(call, remote, message.id) if args.wake else None
                return Sent(id=message.id, to=[message.addressee], note=refusal and f" Not woken: {refusal}")
            panes = [one.pane for reader in readers if (one := self.rooms.members.get(reader)) and one.pane]
            if member is None:
                # A shell cannot be woken, so a wake for all would stay held there for good.
                panes = list(filter(self.watchers.runs_agent, panes))
            # A guest that had gone would not have been found.
            away = member and member.pane and not self.membership.is_connected(member)
            note = " It is disconnected, and gets the message when it is back." if away else None
            return Sent(id=message.id, to=list(map(self.rooms.handle, readers)), note=note, panes=panes)

        target = self.resolver.panes.get(route.member.pane) if route.member else None
        now = giving(lambda: send(route))
        later = giving(lambda: send(self._route(call, args, to)))
        return Plan(f"send a message to {to}", now, text, target, act_later=later)

    def _store(self, caller: Caller, message: Message, key: str | None, readers: list[str], rooms: set[int]) -> None:
        message.once = f"{caller.key} {key}" if key else self.repeated_sends.key_for(message)
        if earlier := self.history.earlier_try(message):
            message.id = earlier.id
        else:
            if message.addressee_key is None and not caller.acts_for_owner:
                self.wake_limits.spend(caller.key, "messages to all")
            self.mail.send(message, readers, rooms)
        if not key:
            self.repeated_sends.answering(message.once)
        for reader in readers if caller.acts_for_owner else ():
            self.wake_limits.owner_spoke(reader)

    def _route(self, call: Call, args: MessageArgs, to: str) -> _Route:
        caller = call.caller
        membership = self.membership
        if args.room is not None and not caller.acts_for_owner:
            raise CoveyError("Only the owner can choose the room.")
        own = (
            None
            if caller.acts_for_owner or isinstance(caller, RemoteGuest)
            else membership.room_of(membership.of(caller, call.cwd))
        )
        if remote := self.outbox.locate(call, to):
            return _Route([remote.inbox], {(own or self._owners_room(call, args.room)).id}, remote=remote)
        if isinstance(caller, RemoteGuest) and to.lower() == ALL:
            raise CoveyError("A message from another machine is for one pane, or the owner.")
        if to.lower() in (ALL, OWNER.key):
            room = own or self._owners_room(call, args.room)
            if to.lower() == OWNER.key:
                return _Route([OWNER.key], {room.id})
            membership.check_leads(caller, "message all")
            return _Route(membership.readers_of_all(room, caller.key), {room.id})
        member = membership.find(to)
        if member.key == caller.key:
            raise CoveyError(f"{to} is you; `note` keeps something for later.")
        return _Route([member.key], {room.id for room in (own, membership.room_of(member)) if room}, member)

    def _owners_room(self, call: Call, name: str | None) -> Room:
        return self.rooms.main(self.resolver.workspace(call)) if name is None else self.rooms.named(name)

    async def follow(self, call: Call, args: MessageArgs, result: Sent, seconds: float) -> Sent:
        notes = [result.note or ""]
        if remote := self.outbox.locate(call, args.to.removeprefix("@")):
            notes.append(await self.outbox.receipt(remote, result.id, seconds))
        for pane in result.panes if args.wake else ():
            try:
                woken = await call.also("wake", {"pane": pane, "message": result.id, "timeout": 0})
            except CoveyError as error:
                notes.append(f" Not woken: {error}")
            else:
                if isinstance(woken, Undecided):
                    notes.append(
                        Sentence(" Waking pane ", pane, " waits for the owner, as approval ", woken.approval, ".")
                    )
        return result.model_copy(update={"note": Sentence(*notes) or None})
