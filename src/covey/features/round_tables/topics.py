"""What the page is sent of the round tables."""

from covey.api.topics import Source, Topic
from covey.features.rooms.rooms import Rooms
from covey.features.round_tables.tables import Tables
from covey.features.round_tables.views import TableView, table_view


def _tables(tables: Tables, rooms: Rooms) -> Source[list[TableView]]:
    """The round tables that are running."""
    return Source(lambda: [table_view(one, rooms) for one in tables.running.values()], [tables.changed, rooms.changed])


TABLES = Topic("tables", _tables, device=("rooms",))
