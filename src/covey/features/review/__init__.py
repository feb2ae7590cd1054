"""Diffs of an agent's work, and review notes that go back to it."""

from covey.api.feature import Feature
from covey.features.review.comparer import Comparer
from covey.features.review.notes import NoteStore
from covey.features.review.tools.diff import Diff
from covey.features.review.tools.review import SUBCOMMANDS
from covey.features.worktrees.worktrees import Worktrees
from covey.store.database import Database


def _connect(worktrees: Worktrees, review: NoteStore, database: Database) -> None:
    remove_notes = database.write_behind.listener(lambda worktree: review.remove(review.of(worktree.path)))
    worktrees.removed.connect(remove_notes)


def _resume(review: NoteStore) -> None:
    review.settle()


FEATURE = Feature(services=[NoteStore, Comparer], tools=[Diff, *SUBCOMMANDS], connect=_connect, resume=_resume)
