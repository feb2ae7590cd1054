"""Which of one repository's worktrees would conflict, with each other or with their base. All here blocks."""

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
from covey.git.snapshots.snapshots import Snapshot, Snapshots
from covey.git.trust import UntrustedError


@dataclass(frozen=True)
class Conflict:
    worktrees: tuple[str, str]
    """Their names. The second may be the first one's base."""
    paths: tuple[str, ...]
    """The folders of those that have one."""
    files: tuple[str, ...]
    undecided: bool
    """Their lines clash, but they have a merge driver, which only `finish` runs. A pair may have one of each kind."""


@dataclass(frozen=True)
class _MergeSide:
    name: str
    path: str | None
    commit: str
    fork: str | None = None
    """Where its own changes begin. A base has no such point."""


@dataclass(frozen=True)
class _PairConflicts:
    conflicts: tuple[str, ...]
    undecided: tuple[str, ...]


def _find_conflicts(drivers: Collection[str], git: Git, one: _MergeSide, other: _MergeSide) -> _PairConflicts:
    trial = merge_without(drivers, git, one.commit, other.commit)
    inherited = set[str]()
    if (trial.conflicts or trial.undecided) and one.fork and other.fork and one.fork != other.fork:
        # A clash with what the other merely inherited is a clash with the base, and is reported as that.
        both = git.differing(one.fork, one.commit) & git.differing(other.fork, other.commit)
        inherited = git.differing(one.fork, other.fork) - both
    kinds = trial.conflicts, trial.undecided
    return _PairConflicts(*(tuple(as_text(name) for name in names if name not in inherited) for names in kinds))


class RepositoryConflicts:
    """It looks again only at the working trees that have changed, and merges again only the pairs that have."""

    def __init__(self, snapshots: Snapshots) -> None:
        self.unseen: dict[str, str] = {}
        """Why it could not look at a worktree, by path."""
        self._snapshots = snapshots
        self._taken: dict[str, tuple[Head | None, Snapshot]] = {}
        self._forks: dict[tuple[str, str | None, str | None], str] = {}
        self._merged: dict[tuple[_MergeSide, _MergeSide], _PairConflicts] = {}
        self._drivers = frozenset[str]()

    def find(
        self, members: list[Worktree], checkouts: Mapping[str, Checkout], dirty: Collection[str]
    ) -> list[Conflict]:
        """`checkouts` has the members' and their origins', by path."""
        # First, so that after a failure no snapshot that is out of date is kept.
        taken, self._taken = self._taken, {}
        if not (members := [one for one in members if one.present]):
            return []
        try:
            self._snapshots.check(checkouts[members[0].path])
        except UntrustedError as error:
            self.unseen = {one.path: _cannot_see(one, error) for one in members}
            return []
        plain = checkouts[members[0].path].git
        store = self._snapshots.store(members[0].repository)
        at = heads(plain)
        tips = dict(line.split(" ") for line in plain.text("for-each-ref", _FORMAT, *_bases(members)).splitlines())

        def look(path: str, leave_out: Collection[str] = ()) -> Snapshot:
            if path not in self._taken:
                head, snapshot = taken.get(path, (None, None))
                if snapshot is None or path in dirty or head != at.get(path) or snapshot.store is not store:
                    snapshot = self._snapshots.take(checkouts[path], leave_out, store)
                self._taken[path] = at.get(path), snapshot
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
                forks[key] = self._forks.get(key) or one.fork(git, snapshot.status.head)
                if snapshot.commit == forks[key]:
                    continue
                gits[party := _MergeSide(one.name, one.path, snapshot.commit, forks[key])] = git
                if one.origin in checkouts and one.origin in at and at[one.origin].branch == one.base:
                    name = one.base_name if one.base else "HEAD"
                    pairs.append((party, _MergeSide(name, one.origin, look(one.origin).commit)))
                elif one.base in tips and all(one.base != f"refs/heads/{other.branch}" for other in members):
                    pairs.append((party, _MergeSide(one.base_name, None, tips[one.base])))
            except CoveyError as error:
                unseen[one.path] = _cannot_see(one, error)
        pairs = [*itertools.combinations(gits, 2), *pairs]
        drivers = merge_drivers(plain) if pairs else frozenset()
        known = self._merged if drivers == self._drivers else {}
        merged = {pair: known.get(pair) or _find_conflicts(drivers, gits[pair[0]], *pair) for pair in pairs}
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


_FORMAT = "--format=%(refname) %(objectname)"


def _cannot_see(worktree: Worktree, error: CoveyError) -> str:
    return f"The radar cannot see {worktree.name}: {error}"


def _bases(members: list[Worktree]) -> set[str]:
    """Never none, which would list every ref."""
    return {one.base or "refs/covey/none" for one in members}
