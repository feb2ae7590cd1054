"""What the page is sent of the rooms."""

from covey.agents.detect.watchers import Watchers
from covey.api.topics import AnySignal, Crossing, Source, StaleTopic, Topic, joined
from covey.features.rooms.claims import Claims
from covey.features.rooms.messages import MessageHistory
from covey.features.rooms.notes import Notes
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.views import RoomView, RoomViews
from covey.workspace.panes import Panes


def _rooms(
    views: RoomViews, history: MessageHistory, claims: Claims, panes: Panes, watchers: Watchers
) -> Source[list[RoomView]]:
    """The rooms of this machine and the linked ones, with their members."""
    # A member's handle is its pane's, and it is connected while its agent runs.
    return Source(views.all, [views.changed, history.changed, claims.changed, panes.changed, watchers.changed])


def _board_changes(tasks: Tasks, notes: Notes, claims: Claims, rooms: Rooms) -> list[AnySignal]:
    return [tasks.changed, notes.changed, claims.changed, rooms.changed]


ROOMS = Topic[list[RoomView]]("rooms", _rooms, device=("rooms",), crossing=Crossing([], joined))
BOARD = StaleTopic("board", _board_changes, device=("rooms",), crosses_link=True)
