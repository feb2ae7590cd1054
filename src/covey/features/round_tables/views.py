"""What callers see of round tables."""

from pydantic import BaseModel

from covey.base.ids import PaneId, RoomName
from covey.features.rooms.rooms import Rooms
from covey.features.round_tables.rules import Ending, Table


class TableView(BaseModel):
    """A round table, running or ended."""

    table: int
    room: RoomName
    seats: list[PaneId]
    speaker: PaneId | None
    turns: int
    budget: int
    exchange: bool
    ended: Ending | None
    why: str


def table_view(table: Table, rooms: Rooms) -> TableView:
    room = rooms.get(table.room)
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
