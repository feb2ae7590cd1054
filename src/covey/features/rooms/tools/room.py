"""`room`: what its subcommands share, and those that manage rooms and their members."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, ClassVar, TypeVar

from pydantic import Field

from covey.access.identity.device_rights import may_act, may_look
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import ONE_OR_MANY, Args, RoomRef, Word
from covey.api.results import Done, Result, table
from covey.api.tool import A, Call, Plan, R, Tool, giving
from covey.base.errors import AlreadyExistsError, WrongStateError
from covey.base.ids import IdKind
from covey.features.rooms import mail_format
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import MessageHistory
from covey.features.rooms.room_deletion import RoomDeleter
from covey.features.rooms.rooms import Member, Room, Rooms, checked_room_name
from covey.features.rooms.views import RoomView, RoomViews


class RoomArgs(Args):
    name: RoomRef


class RenameRoomArgs(RoomArgs):
    words: Annotated[list[Word], ONE_OR_MANY, Field(title="NEW-NAME", min_length=1, max_length=1)]


class MembersArgs(RoomArgs):
    words: Annotated[list[Annotated[Word, IdKind.PANE]], ONE_OR_MANY, Field(title="PANES", min_length=1)]


class CoordinatorArgs(RoomArgs):
    words: Annotated[
        list[Annotated[Word, IdKind.PANE]], ONE_OR_MANY, Field(title="PANE", max_length=1, default_factory=list)
    ]


class RoomList(Result):
    rooms: list[RoomView]

    def plain(self) -> str:
        def members(room: RoomView) -> str:
            names = [f"{one.handle} (coordinator)" if one.coordinator else one.handle for one in room.members]
            return ", ".join(names) or "no members"

        return table([[room.name, members(room)] for room in self.rooms], wrap=True) or "There are no rooms."


class RoomTool(Tool[A, R]):
    """What the subcommands of `room` share."""

    name = "room"
    description = "List, read, post to, export and manage rooms and their members."
    group = Group.HOST
    over_mcp = False

    rooms: Rooms
    history: MessageHistory
    membership: Membership


class ListRooms(RoomTool[Args, RoomList]):
    action = "list"
    summary = "List the rooms and their members."
    is_default = True
    for_devices = (may_look("rooms"),)
    for_scripts = True
    examples = ("room",)
    known_as = ("channels",)

    views: RoomViews

    async def plan(self, call: Call, args: Args) -> Plan[RoomList]:
        return Plan("list the rooms", giving(lambda: RoomList(rooms=self.views.all())), risk=Risk(reads=True))


ChangeArgs = TypeVar("ChangeArgs", bound=RoomArgs)


class ChangeRoom(RoomTool[ChangeArgs, Done]):
    """A subcommand that changes one room, and answers with a sentence."""

    positional: ClassVar[tuple[str, ...]] = ("name",)

    @abstractmethod
    def change(self, name: str, args: ChangeArgs) -> str:
        """Make the change, and say what was done."""

    async def plan(self, call: Call, args: ChangeArgs) -> Plan[Done]:
        name = checked_room_name(args.name)
        sentence = f"use `{self.title()}` on {name}"
        if words := getattr(args, "words", None):
            sentence += f": {', '.join(words)}"
        return Plan(sentence, giving(lambda: Done(done=self.change(name, args))))

    def member_of(self, room: Room, address: str) -> Member:
        member = self.membership.find(address)
        if member.room != room.id:
            raise WrongStateError(f"{self.rooms.handle(member.key)} is not in the room {room.name}.")
        return member


class NewRoom(ChangeRoom[RoomArgs]):
    action = "new"
    summary = "Make a room."
    for_devices = (may_act("manage-rooms", "name"),)
    examples = ("room new design",)

    def change(self, name: str, args: RoomArgs) -> str:
        if self.rooms.find(name):
            raise AlreadyExistsError(f"There is already a room named {name}.")
        return f"Made the room {self.rooms.open(name).name}."


class RenameRoom(ChangeRoom[RenameRoomArgs]):
    action = "rename"
    summary = "Give a room another name."
    positional = ("name", "words")
    for_devices = (may_act("manage-rooms", "name", "words"),)
    examples = ("room rename design planning",)

    def change(self, name: str, args: RenameRoomArgs) -> str:
        room = self.rooms.save(replace(self.rooms.named(name), name=checked_room_name(args.words[0])))
        return f"The room {name} is now {room.name}."


class ClearRoom(ChangeRoom[RoomArgs]):
    action = "clear"
    summary = "Delete all that has been said in a room."
    for_devices = (may_act("manage-rooms", "name"),)
    examples = ("room clear design",)

    def change(self, name: str, args: RoomArgs) -> str:
        self.history.clear(self.rooms.named(name).id)
        return f"Cleared the discussion of {name}."


class DeleteRoom(ChangeRoom[RoomArgs]):
    action = "delete"
    summary = "Delete a room with its discussion and its tasks."
    for_devices = (may_act("manage-rooms", "name"),)
    examples = ("room delete design",)

    deleter: RoomDeleter

    def change(self, name: str, args: RoomArgs) -> str:
        self.deleter.delete(self.rooms.named(name))
        return f"Deleted the room {name}."


class AddMembers(ChangeRoom[MembersArgs]):
    action = "add"
    summary = "Move panes or guests into a room."
    positional = ("name", "words")
    for_devices = (may_act("manage-rooms", "name", "words"),)
    examples = ("room add design builder tester",)

    def change(self, name: str, args: MembersArgs) -> str:
        room = self.rooms.named(name)
        members = [self.membership.find(address) for address in dict.fromkeys(args.words)]
        for member in members:
            self.membership.move(member, room, by_hand=True)
        return f"Put {', '.join(self.rooms.handle(member.key) for member in members)} in {name}."


class RemoveMembers(ChangeRoom[MembersArgs]):
    action = "remove"
    summary = "Take members out of a room."
    positional = ("name", "words")
    for_devices = (may_act("manage-rooms", "name", "words"),)
    examples = ("room remove design tester",)

    def change(self, name: str, args: MembersArgs) -> str:
        members = [self.member_of(self.rooms.named(name), address) for address in dict.fromkeys(args.words)]
        for member in members:
            self.membership.move(member, None)
        return f"Took {', '.join(self.rooms.handle(member.key) for member in members)} out of {name}."


class SetCoordinator(ChangeRoom[CoordinatorArgs]):
    action = "coordinator"
    summary = "Make a member the room's coordinator. With no member, the room has none."
    positional = ("name", "words")
    for_devices = (may_act("manage-rooms", "name", "words"),)
    examples = ("room coordinator design builder",)

    def change(self, name: str, args: CoordinatorArgs) -> str:
        room = self.rooms.named(name)
        self.membership.appoint(room, self.member_of(room, args.words[0]) if args.words else None)
        return mail_format.coordination(self.rooms.coordinator_handle(room))
