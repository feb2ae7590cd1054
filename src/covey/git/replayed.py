"""Commits that reached a base as copies, by a squash or a rebase. Git itself keeps no record of that."""

from collections.abc import Mapping

from covey.base.signals import Signal
from covey.git.committing import stand_in
from covey.git.program import Git
from covey.store.database import Database

KEPT_COMMITS = 20_000
Replayed = Mapping[str, str]
"""For each commit that was squashed or rebased, a commit of the base that has its changes."""


class ReplayedCommits:
    """The commits that Covey has lately squashed or rebased, in any repository."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self.all: Replayed = {row["work"]: row["landed"] for row in database.load("replayed_commits")}
        """The mapping is replaced and never changed, so a thread can read it."""

    def note(self, commits: list[str], landed: str) -> None:
        def store() -> None:
            with self._database.transaction():
                for commit in commits:
                    newest = self._database.insert("replayed_commits", work=commit, landed=landed)
                self._database.execute("DELETE FROM replayed_commits WHERE id <= ?", newest - KEPT_COMMITS)

        if commits:
            self.all = dict([*self.all.items(), *((commit, landed) for commit in commits)][-KEPT_COMMITS:])
            self._database.write_behind.add(store)
            self.changed.emit()


def landed_commits(git: Git, tip: str, head: str, replayed: Replayed) -> list[str]:
    """Return the newest commits of `head` that `tip` has only as copies. It blocks."""
    if not replayed:
        return []
    known = [commit for commit in git.text("rev-list", head, f"^{tip}", "--").split() if commit in replayed]
    on_tip = {copy for copy in {replayed[commit] for commit in known} if git.is_ancestor(copy, tip)}
    landed = [commit for commit in known if replayed[commit] in on_tip]
    return git.text("merge-base", "--independent", *landed).split() if len(landed) > 1 else landed


def knowing_replayed(git: Git, tip: str, head: str, replayed: Replayed) -> str:
    """Return what to merge `head` with in place of `tip`, so that what has landed is not brought again. It blocks."""
    landed = landed_commits(git, tip, head, replayed)
    return stand_in(git, tip, [tip, *landed]) if landed else tip
