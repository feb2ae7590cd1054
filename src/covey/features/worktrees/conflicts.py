"""Which of one repository's worktrees would conflict, with each other or with their base. Its I/O blocks."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from covey.base.errors import CoveyError
from covey.features.worktrees.git_exclude import hide_again
from covey.features.worktrees.worktrees import Worktree
from covey.git.checkout import Checkout, Head, heads
from covey.git.drivers import merge_drivers, merge_without
from covey.git.names import as_text
from covey.git.program import Git
from covey.git.replayed import Replayed, knowing_replayed, landed_commits
from covey.git.snapshots.snapshots import Snapshot, Snapshots
from covey.git.touched_paths import TouchedPaths
from covey.git.trust import UntrustedError


@dataclass(frozen=True)
class Conflict:
    """The files in which two working trees would conflict."""

    worktrees: tuple[str, str]
    """The names of the two. The second may be the first one's base."""
    paths: tuple[str, ...]
    """The folders of the two. A base may have none."""
    files: tuple[str, ...]
    undecided: bool
    """Whether the files have a merge driver, which only `finish` runs. A pair may have a conflict of each kind."""


@dataclass(frozen=True)
class _MergeSide:
    """One side of a trial merge: a worktree's snapshot, or a base."""

    name: str
    path: str | None
    commit: str
    fork: str | None = None
    """The commit where a worktree's own changes begin. A base has none."""


@dataclass(frozen=True)
class _PairConflicts:
    """The files that one trial merge left in conflict, and those that it left for a merge driver."""

    conflicts: tuple[str, ...]
    undecided: tuple[str, ...]


def _find_conflicts(
    drivers: Collection[str], git: Git, one: _MergeSide, other: _MergeSide, replayed: Replayed
) -> _PairConflicts:
    ours = knowing_replayed(git, one.commit, other.commit, replayed)
    trial = merge_without(drivers, git, ours, knowing_replayed(git, other.commit, one.commit, replayed))
    inherited = set[str]()
    if (trial.conflicts or trial.undecided) and one.fork and other.fork and one.fork != other.fork:
        # A clash with what the other merely inherited is a clash with the base, and is reported as that.
        both = git.differing(one.fork, one.commit) & git.differing(other.fork, other.commit)
        inherited = git.differing(one.fork, other.fork) - both
    return _PairConflicts(
        conflicts=tuple(as_text(name) for name in trial.conflicts if name not in inherited),
        undecided=tuple(as_text(name) for name in trial.undecided if name not in inherited),
    )


class RepositoryConflicts:
    """Finds one repository's conflicts. It repeats only the snapshots and merges whose inputs have changed."""

    def __init__(self, snapshots: Snapshots) -> None:
        self.unseen: dict[str, str] = {}
        """The reason why each worktree that could not be checked was not, by path."""
        self._snapshots = snapshots
        self._taken: dict[str, tuple[Head | None, Snapshot]] = {}
        self._forks: dict[tuple[str, str | None, str | None], str] = {}
        self._merged: dict[tuple[_MergeSide, _MergeSide], _PairConflicts] = {}
        self._changes: dict[_MergeSide, TouchedPaths] = {}
        self._drivers = frozenset[str]()
        self._replayed: Replayed = {}

    def find(
        self, members: list[Worktree], checkouts: Mapping[str, Checkout], dirty: Collection[str], replayed: Replayed
    ) -> list[Conflict]:
        """Return the conflicts of `members`. `checkouts` has their checkouts and their origins', by path."""
        if replayed is not self._replayed:
            self._replayed = replayed
            self._forks = {}
            self._merged = {}
        # First, so that after a failure no snapshot that is out of date is kept.
        taken = self._taken
        self._taken = {}
        members = [one for one in members if one.is_present()]
        if not members:
            return []
        try:
            self._snapshots.check(checkouts[members[0].path])
        except UntrustedError as error:
            self.unseen = {one.path: _cannot_see(one, error) for one in members}
            return []
        plain = checkouts[members[0].path].git
        store = self._snapshots.store(members[0].repository)
        head_of = heads(plain)
        tips = _base_tips(plain, members)

        def look(path: str, leave_out: Collection[str] = ()) -> Snapshot:
            if path not in self._taken:
                head, snapshot = taken.get(path, (None, None))
                if snapshot is None or path in dirty or head != head_of.get(path) or snapshot.store is not store:
                    snapshot = self._snapshots.take(checkouts[path], leave_out, store)
                self._taken[path] = head_of.get(path), snapshot
            return self._taken[path][1]

        gits = {}
        pairs = []
        forks = {}
        unseen = {}
        for one in members:
            hide_again(plain.at(one.origin), one.path)
            try:
                snapshot = look(one.path, one.included)
                git = snapshot.git
                key = (one.path, snapshot.status.head, tips.get(one.base or ""))
                forks[key] = self._forks.get(key) or _fork(one, git, *key[1:], replayed)
                if snapshot.commit == forks[key]:
                    continue
                side = _MergeSide(one.name, one.path, snapshot.commit, forks[key])
                gits[side] = git
                if one.origin in checkouts and one.origin in head_of and head_of[one.origin].branch == one.base:
                    name = one.base_name if one.base else "HEAD"
                    pairs.append((side, _MergeSide(name, one.origin, look(one.origin).commit)))
                elif one.base in tips and all(one.base != f"refs/heads/{other.branch}" for other in members):
                    pairs.append((side, _MergeSide(one.base_name, None, tips[one.base])))
            except CoveyError as error:
                unseen[one.path] = _cannot_see(one, error)
        pairs = [*self._pairs_that_overlap(gits), *pairs]
        drivers = merge_drivers(plain) if pairs else frozenset()
        known = self._merged if drivers == self._drivers else {}
        merged = {pair: known.get(pair) or _find_conflicts(drivers, gits[pair[0]], *pair, replayed) for pair in pairs}
        self._forks = forks
        self._drivers = drivers
        self._merged = merged
        self.unseen = unseen
        return [
            Conflict((one.name, other.name), tuple(filter(None, (one.path, other.path))), files, undecided)
            for (one, other), verdict in merged.items()
            for files, undecided in ((verdict.conflicts, False), (verdict.undecided, True))
            if files
        ]

    def _pairs_that_overlap(self, gits: Mapping[_MergeSide, Git]) -> list[tuple[_MergeSide, _MergeSide]]:
        """Return the worktrees that need a trial merge with each other. All pairs would be 190 among 20."""
        known = self._changes
        changes = self._changes = {
            side: known.get(side) or TouchedPaths.between(git, side.fork, side.commit)
            for side, git in gits.items()
            if side.fork and len(gits) > 1
        }
        return [(one, other) for one, other in itertools.combinations(changes, 2) if changes[one].meet(changes[other])]


def _fork(worktree: Worktree, git: Git, head: str | None, tip: str | None, replayed: Replayed) -> str:
    """Return the commit after which a worktree's changes are not on its base."""
    landed = landed_commits(git, tip, head, replayed) if tip and head else []
    return landed[0] if landed else worktree.fork(git, head)


def _cannot_see(worktree: Worktree, error: CoveyError) -> str:
    return f"The radar cannot see {worktree.name}: {error}"


def _base_tips(git: Git, members: list[Worktree]) -> dict[str, str]:
    """Return the commit of each worktree's base, by its whole ref."""
    # With no pattern at all, git would list every ref.
    bases = {one.base or "refs/covey/none" for one in members}
    lines = git.text("for-each-ref", "--format=%(refname) %(objectname)", *bases).splitlines()
    return dict(line.split(" ") for line in lines)
