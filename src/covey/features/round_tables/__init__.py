"""Round tables: agents that take turns to speak in a room."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.notifications.alerts import AlertItem, Alerts
from covey.features.rooms.rooms import Rooms
from covey.features.round_tables import topics
from covey.features.round_tables.local_speakers import LocalSpeakers
from covey.features.round_tables.rules import Table
from covey.features.round_tables.tables import Tables, outcome
from covey.features.round_tables.tools.passing import Pass
from covey.features.round_tables.tools.table import RoundTable


def _connect(tables: Tables, rooms: Rooms, alerts: Alerts) -> None:
    def ended(table: Table) -> None:
        name = "The exchange" if table.exchange else "The round table"
        if table.ended != "stopped":
            alerts.news("table", AlertItem("finished", name, None, outcome(table)))

    tables.ended.connect(ended)
    rooms.deleting.connect(tables.stop_in)


def _resume(tables: Tables) -> None:
    tables.take_over()


FEATURE = Feature(
    purpose=Purpose.COOPERATING,
    services=[LocalSpeakers, Tables],
    tools=[Pass, RoundTable],
    connect=_connect,
    resume=_resume,
    topics=[topics.TABLES],
)
