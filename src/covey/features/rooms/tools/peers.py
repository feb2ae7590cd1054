"""`peers`: the others in the caller's room."""

from dataclasses import field
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group
from covey.api.arguments import Args, only_in_help
from covey.api.results import Result, table
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.ids import PaneHandle, RoomName
from covey.features.rooms import mail_format
from covey.features.rooms.membership import Membership
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.roster import Peer, Roster


class PeersArgs(Args):
    changes: Annotated[bool, only_in_help("only since your last call")] = False


class PeersResult(Result):
    you: PaneHandle
    room: RoomName
    coordinator: PaneHandle | None
    peers: list[Peer]
    left: list[PaneHandle]
    changes: bool = Field(exclude=True)

    def plain(self) -> str:
        heading = ["HANDLE", "AGENT", "STATE", "ROLE", "UNREAD FROM YOU", "CLAIMS"]
        lines = [table([heading, *map(Peer.row, self.peers)], cut=("ROLE",), wrap=True)] if self.peers else []
        lines += [f"Left: {', '.join(self.left)}."] if self.left else []
        if self.changes:
            return "\n".join(lines) or "Nothing has changed."
        where = f"You are {self.you}, in the room {self.room}. {mail_format.coordination(self.coordinator)}"
        return "\n".join([where, *(lines or ["Nobody else is here."])])


class Peers(Tool[PeersArgs, PeersResult]):
    name = "peers"
    description = "Who is in your room: state, role, claims, unread mail."
    overview = "List who is in your room, with their state, role, claims and unread mail."
    group = Group.TALKING
    changes_nothing = True
    examples = ("peers",)
    known_as = ("who", "members")

    rooms: Rooms
    membership: Membership
    roster: Roster
    _last: dict[str, dict[str, Peer]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.rooms.forgotten.connect(lambda key: self._last.pop(key, None))

    async def plan(self, call: Call, args: PeersArgs) -> Plan[PeersResult]:
        caller = call.caller

        def act() -> PeersResult:
            self.membership.enrol(call)
            room = self.roster.room(call)
            now = {peer.handle: peer for peer in self.roster.peers(caller, room)}
            last = self._last.get(caller.key, {}) if args.changes else {}
            self._last[caller.key] = now
            return PeersResult(
                you=self.rooms.handle(caller.key),
                room=room.name,
                coordinator=self.rooms.coordinator_handle(room),
                peers=[peer for peer in now.values() if peer != last.get(peer.handle)],
                left=[handle for handle in last if handle not in now],
                changes=args.changes,
            )

        return Plan("see who is in its room", giving(act))
