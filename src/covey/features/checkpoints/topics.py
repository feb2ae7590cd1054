"""What the page is told of turns."""

from covey.agents.delivery.turns import Turns
from covey.api.topics import AnySignal, StaleTopic
from covey.features.checkpoints.records import TurnRecords


def _changes(turns: Turns, records: TurnRecords) -> list[AnySignal]:
    return [turns.changed, records.changed]


TURNS = StaleTopic("turns", _changes, crosses_link=True)
