"""`message`: send mail to a member, a room or the owner."""

import secrets
from collections.abc import Mapping
from typing import Annotated, NamedTuple

from pydantic import Field

from covey.access.identity.callers import OWNER
from covey.access.identity.device_rights import may_act
from covey.access.identity.remote_callers import RemoteGuest
from covey.access.policy.policy import Group
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import NOT_MCP, Address, Args, Id, PaneRef, RoomRef, briefly, only_in_help
from covey.api.effects import OnlyAdds
from covey.api.owner_approval import Undecided
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError, NotAllowedError
from covey.base.hints import advised, use
from covey.base.ids import IdKind, PaneId, Sentence, SentenceField
from covey.features.rooms.membership import Membership, in_no_room
from covey.features.rooms.messages import ALL, OWNER_HANDLE, MessageHistory, checked_text, new_message
from covey.features.rooms.remote_mail import RemoteMail, RemoteReader
from covey.features.rooms.rooms import Member, Rooms
from covey.features.rooms.roster import Roster
from covey.features.rooms.sending import MessageSender
from covey.features.rooms.tools.wake import Wake
from covey.workspace.panes import Panes


class MessageArgs(Args):
    to: Annotated[PaneRef, Field(description="a handle, all or owner")]
    text: Annotated[str, Field(pattern=r"^[^\x00]*$")]
    wake: Annotated[bool, only_in_help("set it to work if idle")] = False
    answers: Annotated[Id, briefly("the id of the message that this replies to", "a message's id")] | None = None
    room: Annotated[RoomRef, Field(description="owner only: whose all is meant", json_schema_extra=NOT_MCP)] | None = (
        None
    )
    key: (
        Annotated[Address, Field(description="a send with this key is stored once", json_schema_extra=NOT_MCP)] | None
    ) = None

    @property
    def address(self) -> str:
        return self.to.removeprefix("@")


class Sent(Result):
    id: int
    to: list[str]
    note: SentenceField | None = None
    panes: list[PaneId] = Field(default_factory=list, exclude=True)

    def plain(self) -> str:
        return (
            f"Sent #{self.id} to {', '.join(self.to) or 'the room, where nobody else reads mail yet'}.{self.note or ''}"
        )


class _Recipients(NamedTuple):
    """The inboxes and rooms that one message goes to."""

    readers: list[str]
    rooms: set[int]
    """The rooms in whose history the message stands."""
    member: Member | None = None
    """The one member that the message is for, if it is on this machine."""
    remote: RemoteReader | None = None


class SendMessage(Tool[MessageArgs, Sent], OnlyAdds):
    name = "message"
    description = "Leave mail. For an answer now, use `prompt`."
    overview = "Leave a message for an agent, your room or the owner. For an answer now, use `prompt`."
    group = Group.TALKING
    positional = ("to", "text")
    from_stdin = ("text",)
    # A wake is a call of `wake`, and so needs that tool's right too.
    for_devices = (may_act("rooms", "to", "text", "wake", "answers", "room", "key"),)
    examples = ("message builder 'The schema has changed' --wake",)
    known_as = ("msg", "dm", "broadcast")

    rooms: Rooms
    history: MessageHistory
    membership: Membership
    message_sender: MessageSender
    roster: Roster
    panes: Panes
    watchers: Watchers
    outbox: RemoteMail

    def addresses(self, arguments: Mapping[str, object]) -> Mapping[str, IdKind]:
        """Route only the owner's word in another machine's room. All other mail for there goes by the outbox."""
        if ":" not in str(arguments.get("room")):
            return {}
        if str(arguments.get("to")).lower() in (ALL, OWNER_HANDLE):
            return {"room": IdKind.ROOM}
        return super().addresses(arguments)

    async def plan(self, call: Call, args: MessageArgs) -> Plan[Sent]:
        checked_text(args.text)
        if args.answers:
            self.history.check_existed(args.answers)
        recipients = self._recipients(call, args)
        target = self.panes.get(recipients.member.pane) if recipients.member else None
        now = giving(lambda: self._send(call, args, recipients))
        later = giving(lambda: self._send(call, args, self._recipients(call, args)))
        return Plan(f"send a message to {args.address}", now, args.text, target, act_later=later)

    def _recipients(self, call: Call, args: MessageArgs) -> _Recipients:
        caller = call.caller
        to = args.address
        if args.room is not None and not caller.acts_for_owner:
            raise NotAllowedError("Only the owner can choose the room.")
        is_remote = isinstance(caller, RemoteGuest)
        own_room = None if caller.acts_for_owner or is_remote else self.membership.room_for(call)
        if remote := self.outbox.locate(call, to):
            room = own_room or self.roster.owners_room(call, args.room)
            return _Recipients([remote.inbox], {room.id}, remote=remote)
        if is_remote and to.lower() == ALL:
            raise NotAllowedError("A message from another machine is for one pane, or the owner.")
        if to.lower() in (ALL, OWNER_HANDLE):
            room = own_room or self.roster.owners_room(call, args.room)
            if to.lower() == OWNER_HANDLE:
                return _Recipients([OWNER.key], {room.id})
            self.rooms.check_leads(caller, room, "message all")
            return _Recipients(self.membership.readers_of_all(room, caller.key), {room.id})
        member = self.membership.find(to)
        if member.key == caller.key:
            raise NotAllowedError(advised(f"{to} is you", use("note"), " keeps something for later"))
        if member.room is None:
            raise in_no_room(self.rooms.handle(member.key))
        return _Recipients([member.key], {member.room, own_room.id} if own_room else {member.room}, member)

    def _send(self, call: Call, args: MessageArgs, recipients: _Recipients) -> Sent:
        caller = call.caller
        readers, rooms, member, remote = recipients
        if not isinstance(caller, RemoteGuest):
            self.membership.enrol(call)
        message = new_message(self.membership.sender(caller), args.text)
        message.answers = args.answers
        if remote:
            message.address_to(f"{remote.machine}:{remote.address}", f"{remote.inbox} {remote.address}")
        elif args.address.lower() != ALL:
            message.address_to(self.rooms.handle(readers[0]), readers[0])
        # A command tries again by itself if it loses the host, so it can be given a key for that.
        if args.key or call.python:
            key = args.key or secrets.token_hex(8)
            message.once = f"{caller.key} {key}"
            call.on_loss(self.name, args.model_dump(exclude_defaults=True) | {"key": key})
        limited = message.addressee_key is None and not caller.acts_for_owner
        number = self.message_sender.send(message, readers, rooms, limited)
        if remote:
            refusal = self.outbox.ask_to_wake(call, remote, number) if args.wake else None
            return Sent(id=number, to=[message.addressee], note=refusal and f" Not woken: {refusal}")
        members = filter(None, map(self.rooms.members.get, readers))
        panes = [one.pane for one in members if one.pane]
        if member is None:
            # A shell cannot be woken, so a wake for all would stay held there for good.
            panes = list(filter(self.watchers.runs_agent, panes))
        # A guest that had gone would not have been found.
        away = member and member.pane and not self.membership.is_connected(member)
        note = " It is disconnected, and gets the message when it is back." if away else None
        return Sent(id=number, to=list(map(self.rooms.handle, readers)), note=note, panes=panes)

    async def follow(self, call: Call, args: MessageArgs, result: Sent, seconds: float) -> Sent:
        notes = [result.note or ""]
        if remote := self.outbox.locate(call, args.address):
            notes.append(await self.outbox.receipt(remote, result.id, seconds))
        if args.wake:
            notes += [await _wake(call, pane, result.id) for pane in result.panes]
        return result.model_copy(update={"note": Sentence(*notes) or None})


async def _wake(call: Call, pane: int, message: int) -> str:
    """Wake a reader under the rule of `wake`, and return what the sender has to be told of that."""
    try:
        woken = await call.also(Wake.name, {"pane": pane, "message": message, "timeout": 0})
    except CoveyError as error:
        return Sentence(" Not woken: ", error.sentence)
    if isinstance(woken, Undecided):
        return Sentence(" Waking pane ", pane, " waits for the owner, as approval ", woken.approval, ".")
    return ""
