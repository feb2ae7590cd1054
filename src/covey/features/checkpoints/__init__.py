"""Checkpoints of the files before and after each turn of an agent, and undoing a turn."""

from covey.agents.delivery.turns import Turns
from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.checkpoints import topics
from covey.features.checkpoints.archive import Archives
from covey.features.checkpoints.followed_trees import FollowedTrees
from covey.features.checkpoints.lookup import TurnLookup
from covey.features.checkpoints.observer import TurnObserver
from covey.features.checkpoints.recorder import Recorder
from covey.features.checkpoints.records import TurnRecords
from covey.features.checkpoints.retention import Retention
from covey.features.checkpoints.stores import Stores
from covey.features.checkpoints.tools.turns import ListTurns
from covey.features.checkpoints.tools.undo import Undo
from covey.features.checkpoints.undoer import Undoer
from covey.features.worktrees.worktrees import Worktrees


def _connect(turns: Turns, recorder: Recorder, worktrees: Worktrees) -> None:
    turns.gate = recorder
    worktrees.moved.connect(lambda before, after: recorder.follow_move(before.path, after.path))


def _resume(undoer: Undoer, recorder: Recorder, observer: TurnObserver, retention: Retention) -> None:
    # First, so that no checkpoint sees half an undo.
    undoer.resume()
    recorder.resume()
    observer.resume()
    retention.resume()


FEATURE = Feature(
    purpose=Purpose.LANDING,
    services=[TurnRecords, Stores, Archives, FollowedTrees, Retention, Recorder, TurnObserver, TurnLookup, Undoer],
    tools=[ListTurns, Undo],
    topics=[topics.TURNS],
    connect=_connect,
    resume=_resume,
)
