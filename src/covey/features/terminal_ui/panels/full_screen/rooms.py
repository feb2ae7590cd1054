"""Which room a panel shows."""

from collections.abc import Callable
from functools import partial

from covey.base.errors import NotFoundError
from covey.features.rooms.topics import ROOMS
from covey.features.rooms.views import RoomView
from covey.features.terminal_ui.panels.full_screen.overlays import Menu
from covey.features.terminal_ui.panels.picker import Choice
from covey.features.terminal_ui.ui import Ui


def room_named(ui: Ui, name: str | None) -> RoomView | None:
    return next((room for room in ui.topics[ROOMS] if room.name == name), None)


def shown_room(ui: Ui, panel: str, wanted: str | None = None) -> str:
    """Return the wanted room and remember it, or else the one that the panel last showed here, or the workspace's."""
    workspace = ui.in_view()[0]
    number = workspace.workspace if workspace else 0
    key = f"{panel} room {number}"
    if wanted:
        ui.memory.keep_draft(key, {"room": wanted})
    own = (room for room in ui.topics[ROOMS] if room.workspace == number)
    if room := room_named(ui, ui.memory.drafts.get(key, {}).get("room")) or next(own, None):
        return room.name
    raise NotFoundError("There is no room here; open a workspace from the palette.")


def choose_room(ui: Ui, describe: Callable[[RoomView], str], show: Callable[[str], None]) -> None:
    rooms = sorted(ui.topics[ROOMS], key=lambda room: (room.workspace != ui.place.workspace, -room.latest))
    ui.open(Menu(ui, "Rooms", [Choice(room.name, partial(show, room.name), describe(room)) for room in rooms]))
