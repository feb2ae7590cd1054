"""Diffs of an agent's work, and review notes that go back to it."""

from covey.api.feature import Feature
from covey.features.review.comparer import Comparer
from covey.features.review.notes import NoteStore
from covey.features.review.tools.diff import Diff
from covey.features.review.tools.review import SUBCOMMANDS
from covey.features.worktrees.worktrees import Worktrees
from covey.store.database import Database


def _connect(worktrees: Worktrees, store: NoteStore, database: Database) -> None:
    remove_notes = database.write_behind.listener(lambda worktree: store.remove(store.of(worktree.path)))
    worktrees.removed.connect(remove_notes)


def _resume(store: NoteStore) -> None:
    store.settle()


FEATURE = Feature(services=[NoteStore, Comparer], tools=[Diff, *SUBCOMMANDS], connect=_connect, resume=_resume)
