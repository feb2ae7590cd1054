"""A caller's room, and the others in it."""

from dataclasses import dataclass

from pydantic import BaseModel

from covey.access.identity.callers import Caller
from covey.agents.detect.state import Judgement
from covey.agents.detect.watchers import Watchers
from covey.agents.status import State
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call
from covey.base.ids import PaneHandle, PaneId
from covey.base.text import first_few
from covey.features.rooms.claims import Claims
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.rooms import Member, Room, Rooms
from covey.workspace.panes import Panes


class Peer(BaseModel):
    """Another member of the caller's room."""

    handle: PaneHandle
    pane: PaneId | None
    agent: str | None
    state: State | None
    reason: str | None
    connected: bool
    roles: list[str]
    unread: int
    """How many of the caller's messages it has not read."""
    claims: list[str]

    def row(self) -> list[str]:
        state = f"{self.state} ({self.reason})" if self.reason else self.state or "-"
        kind = self.agent or ("shell" if self.pane else "guest")
        return [
            self.handle,
            kind,
            state if self.connected else "disconnected",
            ", ".join(self.roles),
            str(self.unread),
            first_few(self.claims, 3),
        ]


@dataclass
class Roster:
    """Finds the room that a call means, and describes the others in it."""

    rooms: Rooms
    mail: Mail
    membership: Membership
    claims: Claims
    watchers: Watchers
    panes: Panes
    resolver: WorkspaceResolver

    def room(self, call: Call, name: str | None = None) -> Room:
        """Return the caller's room. Only the owner can name one."""
        return self.owners_room(call, name) if call.caller.acts_for_owner else self.membership.room_for(call)

    def owners_room(self, call: Call, name: str | None) -> Room:
        """Return the room of a name, or else the main room of the call's workspace."""
        return self.rooms.main(self.resolver.workspace(call)) if name is None else self.rooms.named(name)

    def others(self, caller: Caller, room: Room) -> list[Member]:
        members = (one for one in self.rooms.members_of(room) if one.pane or self.membership.is_connected(one))
        return [member for member in members if member.key != caller.key]

    def peers(self, caller: Caller, room: Room) -> list[Peer]:
        return [self._peer(caller, room, member) for member in self.others(caller, room)]

    def judgement(self, member: Member) -> Judgement | None:
        pane = self.panes.get(member.pane)
        return self.watchers[pane].refresh() if pane else None

    def _peer(self, caller: Caller, room: Room, member: Member) -> Peer:
        pane = self.panes.get(member.pane)
        own = caller.pane
        judgement = self.judgement(member)
        agent = self.watchers[pane].agent if pane else None
        roles = {
            "coordinator": room.coordinator == member.key,
            "your starter": own and pane and own.record.starter_pane == pane.id,
            "your helper": own and pane and pane.record.agent and pane.record.starter_pane == own.id,
        }
        return Peer(
            handle=self.rooms.handle(member.key),
            pane=member.pane,
            agent=agent.id if agent else None,
            state=judgement.state if judgement else None,
            reason=judgement.reason if judgement else None,
            # `others` has left out the guests that have gone.
            connected=member.pane is None or self.membership.is_connected(member),
            roles=[role for role, holds in roles.items() if holds],
            unread=sum(one.sender_key == caller.key for one in self.mail.unread(member.key).values()),
            claims=self.claims.of(member.key),
        )
