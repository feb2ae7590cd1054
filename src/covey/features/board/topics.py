"""What the page is sent of the boards."""

from covey.api.topics import AnySignal, Crossing, Source, StaleTopic, Topic, joined
from covey.features.board.attempts import Attempts
from covey.features.board.races import RaceRecords
from covey.features.board.runs import Runs
from covey.features.board.views import BoardView, BoardViews
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.tasks import Tasks


def _boards(
    views: BoardViews, attempts: Attempts, runs: Runs, races: RaceRecords, rooms: Rooms, tasks: Tasks
) -> Source[list[BoardView]]:
    """What is under way on each board. The tasks themselves are many, so a page asks for those."""
    return Source(views.boards, [attempts.changed, runs.changed, races.changed, rooms.changed, tasks.changed])


def _task_changes(tasks: Tasks, runs: Runs) -> list[AnySignal]:
    return [tasks.changed, runs.changed]


BOARDS = Topic[list[BoardView]]("boards", _boards, device=("board",), crossing=Crossing([], joined, shortens=True))
TASKS = StaleTopic("tasks", _task_changes, device=("board",), crosses_link=True)
