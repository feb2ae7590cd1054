"""What callers see of rooms and messages."""

from dataclasses import dataclass, field
from typing import Self

from pydantic import BaseModel, Field

from covey.access.identity.callers import OWNER, in_pane
from covey.agents.delivery.turns import Turn
from covey.api.views import Arrival
from covey.base.ids import PaneHandle, PaneId, RoomId, RoomName, WorkspaceId
from covey.base.redact import redact_prose
from covey.base.signals import Signal
from covey.features.panes.views import MailFields, PaneMail
from covey.features.rooms import mail_format
from covey.features.rooms.claims import Claims
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import COVEY, Message, MessageHistory, MessageKind, Role
from covey.features.rooms.rooms import Member, Room, Rooms
from covey.features.rooms.waking import NOTICE, Waker
from covey.workspace.pane import Pane

ARRIVAL_LENGTH = 160


class MessageView(BaseModel):
    id: int
    kind: MessageKind
    sender: str = Field(serialization_alias="from")
    role: Role
    """The kind of sender. A name alone proves nothing."""
    to: str
    text: str
    answers: int | None
    time: float
    repeat: bool
    """Whether the message may have been handed over before."""

    @classmethod
    def of(cls, message: Message, repeat: bool = False) -> Self:
        same = {name: getattr(message, name) for name in ("id", "kind", "sender", "role", "text", "answers")}
        return cls(**same, to=message.addressee, time=message.created, repeat=repeat)


class MemberView(BaseModel):
    handle: PaneHandle
    pane: PaneId | None
    connected: bool
    coordinator: bool
    unread: int
    claims: list[str]


class RoomView(BaseModel):
    room: RoomId
    name: RoomName
    workspace: WorkspaceId | None
    """The workspace whose main room this is."""
    members: list[MemberView]
    earliest: int
    latest: int
    """The ids of its oldest and newest messages, or 0."""
    for_owner: int
    """How many of its messages to the owner are unread."""


@dataclass
class RoomViews(PaneMail):
    """Builds the views of rooms, and the rooms' part in the views of panes."""

    rooms: Rooms
    history: MessageHistory
    mail: Mail
    membership: Membership
    claims: Claims
    waker: Waker
    _arrivals: dict[str, Message] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.changed: Signal[()] = Signal()
        for shown in self.rooms, self.mail, self.waker:
            shown.changed.connect(self.changed.emit)
        self.mail.arrived.connect(self._arrivals.__setitem__)
        self.membership.left.connect(lambda member: self._arrivals.pop(member.key, None))

    def all(self) -> list[RoomView]:
        for_owner = self.history.count_by_room(self.mail.unread(OWNER.key))
        return [self._room(room, for_owner.get(room.id, 0)) for room in self.rooms]

    def _room(self, room: Room, for_owner: int) -> RoomView:
        members = (self._member(room, one) for one in self.rooms.members_of(room))
        return RoomView(
            room=room.id,
            name=room.name,
            workspace=room.workspace,
            members=[one for one in members if one.pane or one.connected or one.claims],
            earliest=self.history.earliest(room.id),
            latest=self.history.latest(room.id),
            for_owner=for_owner,
        )

    def _member(self, room: Room, member: Member) -> MemberView:
        return MemberView(
            handle=self.rooms.handle(member.key),
            pane=member.pane,
            connected=self.membership.is_connected(member),
            coordinator=room.coordinator == member.key,
            unread=len(self.mail.unread(member.key)),
            claims=self.claims.of(member.key),
        )

    def announces_mail(self, turn: Turn) -> bool:
        return (turn.sender_key, turn.text) == (COVEY.key, NOTICE)

    def of_pane(self, pane: Pane, for_owner: bool) -> MailFields:
        key = in_pane(pane).key
        last = self._arrivals.get(key) if for_owner else None
        room = self.rooms.room_of(key)
        return {
            "room": room.name if room else None,
            "unread": len(self.mail.unread(key)),
            "held": self.waker.held(pane),
            "arrival": _arrival(last) if last else None,
        }


def _arrival(message: Message) -> Arrival:
    text = redact_prose(message.text[: 4 * ARRIVAL_LENGTH])[:ARRIVAL_LENGTH]
    sender = mail_format.who(message) if message.role == "label" else message.sender
    return Arrival(id=message.id, sender=sender, text=text, time=message.created)
