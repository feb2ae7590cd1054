"""Diffs of an agent's work, and review notes from the person or another agent that go back to it."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.review.agent_reviews import AgentReviews
from covey.features.review.comparer import Comparer
from covey.features.review.notes import NoteStore
from covey.features.review.tools.ask import AskForReview
from covey.features.review.tools.diff import Diff
from covey.features.review.tools.review import SUBCOMMANDS
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.store.database import Database


def _connect(worktrees: Worktrees, store: NoteStore, reviews: AgentReviews, database: Database) -> None:
    remove_notes = database.write_behind.listener(lambda worktree: store.remove(store.of(worktree.path)))
    worktrees.removed.connect(remove_notes)

    def take_along(before: Worktree, after: Worktree) -> None:
        store.move(before.path, after.path)
        reviews.move(before.path, after.path)

    worktrees.moved.connect(database.write_behind.listener(take_along))


def _resume(store: NoteStore, reviews: AgentReviews) -> None:
    store.settle()
    reviews.resume()


FEATURE = Feature(
    purpose=Purpose.LANDING,
    services=[NoteStore, Comparer, AgentReviews],
    tools=[Diff, *SUBCOMMANDS, AskForReview],
    connect=_connect,
    resume=_resume,
)
