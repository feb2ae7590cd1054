"""Delete a room, and all that belongs to it."""

from dataclasses import dataclass

from covey.base.errors import WrongStateError
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import MessageHistory
from covey.features.rooms.rooms import Room, Rooms
from covey.features.rooms.tasks import Tasks
from covey.workspace.workspaces import Workspaces


@dataclass
class RoomDeleter:
    """Deletes rooms with their discussions and tasks. The members stay, in no room."""

    rooms: Rooms
    membership: Membership
    tasks: Tasks
    history: MessageHistory
    workspaces: Workspaces

    def delete(self, room: Room) -> None:
        if room.workspace is not None:
            workspace = self.workspaces[room.workspace]
            raise WrongStateError(f"{room.name} is the main room of {workspace.name}; clear it instead.")
        self.rooms.deleting.emit(room)
        for member in [one for one in self.rooms.members.values() if one.room == room.id]:
            self.membership.move(member, None)
        self.tasks.clear(room.id)
        self.history.clear(room.id)
        self.rooms.remove(room)
