"""What callers see of rooms, messages, tasks and round tables."""

import time
from dataclasses import dataclass, field
from typing import Self

from pydantic import BaseModel, Field

from covey.access.identity.callers import OWNER, in_pane
from covey.api.views import Arrival
from covey.base.redact import redact_prose
from covey.base.signals import Signal
from covey.features.rooms import mail_format
from covey.features.rooms.claims import Claims
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import Message, MessageHistory, MessageKind, Role
from covey.features.rooms.presence import Presence
from covey.features.rooms.rooms import Member, Room, Rooms
from covey.features.rooms.waking import Waker
from covey.features.round_tables.rules import Ending, Table
from covey.features.round_tables.tables import Tables
from covey.workspace.pane import Pane

ARRIVAL_LENGTH = 160


class MessageView(BaseModel):
    id: int
    kind: MessageKind
    sender: str = Field(serialization_alias="from")
    role: Role
    """Who the sender is. A name alone proves nothing."""
    to: str
    text: str
    answers: int | None
    time: float
    repeat: bool
    """It may have been handed over before."""

    @classmethod
    def of(cls, message: Message, repeat: bool = False) -> Self:
        same = {name: getattr(message, name) for name in ("id", "kind", "sender", "role", "text", "answers")}
        return cls(**same, to=message.addressee, time=message.created, repeat=repeat)


class MemberView(BaseModel):
    handle: str
    pane: int | None
    connected: bool
    coordinator: bool
    unread: int
    claims: list[str]


class RoomView(BaseModel):
    room: int
    name: str
    workspace: int | None
    """The one whose main room it is."""
    members: list[MemberView]
    earliest: int
    latest: int
    """The ids of its oldest and newest messages, or 0."""
    for_owner: int
    """How many of its messages to the owner are unread."""


class TableView(BaseModel):
    table: int
    room: str
    seats: list[int]
    speaker: int | None
    turns: int
    budget: int
    exchange: bool
    ended: Ending | None
    why: str


@dataclass
class RoomViews:
    rooms: Rooms
    history: MessageHistory
    mail: Mail
    presence: Presence
    claims: Claims
    waker: Waker
    tables: Tables
    revision: int = field(default_factory=lambda: time.time_ns() // 1000, init=False)
    """It changes with any task, note, claim or member."""
    _arrivals: dict[str, Message] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.changed: Signal[()] = Signal()
        self.mail.arrived.connect(self._arrivals.__setitem__)
        self.presence.left.connect(lambda member: self._arrivals.pop(member.key, None))

    def count_change(self) -> None:
        self.revision += 1

    def all(self) -> list[RoomView]:
        for_owner = self.history.count_by_room(self.mail.unread(OWNER.key))
        return [self._room(room, for_owner.get(room.id, 0)) for room in self.rooms]

    def _room(self, room: Room, for_owner: int) -> RoomView:
        members = (self._member(room, one) for one in self.rooms.within(room))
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
            connected=self.presence.is_connected(member),
            coordinator=room.coordinator == member.key,
            unread=len(self.mail.unread(member.key)),
            claims=self.claims.of(member.key),
        )

    def table(self, table: Table) -> TableView:
        room = self.rooms.get(table.room)
        return TableView(
            table=table.id,
            room=room.name if room else "",
            seats=[seat.pane for seat in table.seats],
            speaker=None if table.ended else table.speaker.pane,
            turns=table.taken,
            budget=table.budget,
            exchange=table.exchange,
            ended=table.ended,
            why=table.why,
        )

    def of_pane(self, pane: Pane, for_owner: bool) -> dict[str, object]:
        """A pane's part in all this, as fields of its view."""
        key = in_pane(pane).key
        member, last = self.rooms.members.get(key), self._arrivals.get(key) if for_owner else None
        room = self.rooms.get(member.room) if member else None
        return {
            "room": room.name if room else None,
            "unread": len(self.mail.unread(key)),
            "held": self.waker.held(pane),
            "arrival": last and _arrival(last),
        }


def _arrival(message: Message) -> Arrival:
    text = redact_prose(message.text[: 4 * ARRIVAL_LENGTH])[:ARRIVAL_LENGTH]
    sender = mail_format.who(message) if message.role == "label" else message.sender
    return Arrival(id=message.id, sender=sender, text=text, time=message.created)
