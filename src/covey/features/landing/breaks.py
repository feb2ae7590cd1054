"""Finding the worktrees that merge cleanly and yet fail the check together."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from covey.base.errors import CoveyError, NotApprovedError, NotFoundError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import Signal
from covey.features.landing.bisection import failing_sets
from covey.features.landing.check import Checks
from covey.features.landing.entry import FinishOptions
from covey.features.landing.merge_preview import preview_merge
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.worktrees.breaks import Break, BreakFinder, BreakReport
from covey.features.worktrees.commands import WorktreeCommand, WorktreeCommands
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import committing, interruptible, strategies
from covey.git.names import name_list
from covey.git.program import Git, off_loop
from covey.git.replayed import Replayed, ReplayedCommits
from covey.git.snapshots.snapshots import Snapshots

MAX_RUNS = 40
"""How often the check runs in one search. A result that is remembered does not count."""
_REMEMBERED = 200


@dataclass(frozen=True, eq=False)
class _Unfinished:
    """A worktree's work, as a commit that no ref leads to."""

    worktree: Worktree
    git: Git
    tip: str
    commit: str


class _OutOfRuns(Exception):
    """A search has run the check as often as it may."""


@dataclass
class _Search:
    """One search among the worktrees that share a base and a check."""

    checks: Checks
    replayed: Replayed
    check: WorktreeCommand
    results: dict[tuple[str, str], str | None]
    """The output of a check on a tree if it failed, and None if it passed."""
    runs: int = 0
    _merges: dict[tuple[str, str], str | None] = field(default_factory=dict)

    async def find(self, works: list[_Unfinished], report: BreakReport) -> None:
        """Add to a report. Worktrees that conflict are left to the radar, and are each checked with the others."""
        uncovered = [work for work in works if await self._merge([work])]
        works = list(uncovered)
        found: list[list[_Unfinished]] = []
        while uncovered:
            clean: list[_Unfinished] = []
            for work in dict.fromkeys([*uncovered, *works]):
                if await self._merge([*clean, work]):
                    clean.append(work)
            uncovered = [work for work in uncovered if work not in clean]
            async for failing in failing_sets(clean, self._passes, found):
                base = replace(failing[0], commit=failing[0].tip)
                if len(failing) == 1 and not await self._passes([base]):
                    name = base.worktree.base_name
                    report.unchecked.append(f"{name} fails the check by itself, so its worktrees cannot be judged.")
                    return
                trees = [work.worktree for work in failing]
                one = Break.of(trees, await self._failure(failing) or "")
                (report.breaks if len(failing) > 1 else report.failing).append(one)

    async def _merge(self, works: Sequence[_Unfinished]) -> str | None:
        """Return the base with the works merged in, or None if they conflict."""
        commit = works[0].tip
        for work in works:
            key = commit, work.commit
            if key not in self._merges:
                built = await off_loop(
                    strategies.build, work.git, "merge", *key, "Trial merge", replayed=self.replayed, signed=False
                )
                self._merges[key] = None if built.conflicts else built.commit or commit
            if (merged := self._merges[key]) is None:
                return None
            commit = merged
        return commit

    async def _passes(self, works: Sequence[_Unfinished]) -> bool:
        return await self._failure(works) is None

    async def _failure(self, works: Sequence[_Unfinished]) -> str | None:
        if (commit := await self._merge(works)) is None:
            return None
        last = works[-1]
        key = await off_loop(last.git.tree_of, commit), self.check.text
        if key not in self.results:
            if self.runs == MAX_RUNS:
                raise _OutOfRuns
            self.runs += 1
            run = self.checks.new_run(f"Checking {name_list([work.worktree.name for work in works])} together")
            ran = await self.checks.run(run, self.check, commit, last.worktree)
            self.results[key] = ran.output if ran else None
            if len(self.results) > _REMEMBERED:
                del self.results[next(iter(self.results))]
        return self.results[key]


@dataclass
class Breaks(BreakFinder):
    """Runs the check on trial merges of unfinished worktrees, and remembers what broke."""

    worktrees: Worktrees
    replayed: ReplayedCommits
    commands: WorktreeCommands
    checks: Checks
    snapshots: Snapshots
    folders: ScratchFolders
    changed: Signal[()] = field(default_factory=Signal[()])
    _known: list[Break] = field(default_factory=list)
    _troubles: dict[int, str] = field(default_factory=dict)
    _results: dict[tuple[str, str], str | None] = field(default_factory=dict)
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    _searching: tuple[asyncio.Task[None], set[str]] | None = None

    def __post_init__(self) -> None:
        self.worktrees.removed.connect(lambda worktree: self.forget(worktree.path))

    def known(self, among: list[Worktree]) -> list[Break]:
        paths = {worktree.path for worktree in among}
        return [one for one in self._known if paths.intersection(one.paths)]

    def trouble(self, workspace: int) -> str | None:
        return self._troubles.get(workspace)

    def note_trouble(self, workspace: int, trouble: str | None) -> None:
        self._troubles.pop(workspace, None)
        if trouble:
            self._troubles[workspace] = trouble
        self.changed.emit()

    def forget(self, path: str) -> None:
        """Drop the breaks of a worktree that has landed or gone, and end a check that it is part of."""
        if self._searching and path in self._searching[1]:
            self._searching[0].cancel()
        self._keep([one for one in self._known if path not in one.paths])

    def _keep(self, breaks: list[Break]) -> None:
        if breaks != self._known:
            self._known = breaks
            self.changed.emit()

    async def check_now(self, among: list[Worktree], afresh: bool = True) -> BreakReport:
        async with self._lock:
            if afresh:
                # The same tree may pass now, as when a dependency has been installed.
                self._results.clear()
            while True:
                present = [one for one in self.worktrees if any(one.id == other.id for other in among)]
                paths = {one.path for one in present}
                report = BreakReport()
                search = asyncio.create_task(self._search(present, report))
                self._searching = search, paths
                try:
                    await asyncio.wait([search])
                finally:
                    self._searching = None
                    search.cancel()
                if not search.cancelled():
                    break
            search.result()
            self._keep([one for one in self._known if not paths.issuperset(one.paths)] + report.breaks)
            return report

    async def _search(self, among: list[Worktree], report: BreakReport) -> None:
        groups = defaultdict[tuple[str, str, WorktreeCommand], list[_Unfinished]](list)
        for worktree in among:
            check = await self.check_of(worktree)
            try:
                if work := await self._unfinished(worktree):
                    groups[worktree.repository, work.tip, check].append(work)
            except CoveyError as error:
                report.unchecked.append(f"{worktree.name} was not checked: {error}")
        for (_, _, check), works in groups.items():
            try:
                await _Search(self.checks, self.replayed.all, check, self._results).find(works, report)
            except _OutOfRuns:
                report.unchecked.append(f"The search ended after {MAX_RUNS} runs of the check, so there may be more.")

    async def check_of(self, worktree: Worktree) -> WorktreeCommand:
        """Return a worktree's check. Raise if it has none, or after asking the owner if it is not allowed."""
        check = await self.commands.find(worktree, "check")
        if check is None:
            raise NotFoundError(
                advised("This workspace has no check to run", use("isolate", check="COMMAND"), " gives it one")
            )
        if not check.allowed:
            number = self.commands.ask(worktree, check).id
            raise NotApprovedError(Sentence("The repository's check waits for the owner, as approval ", number, "."))
        return check

    async def _unfinished(self, worktree: Worktree) -> _Unfinished | None:
        checkout = await self.worktrees.existing(worktree)
        replayed = self.replayed.all
        preview = await off_loop(
            preview_merge, worktree, checkout, self.snapshots, FinishOptions(), replayed, approved=True
        )
        if preview.brings_nothing:
            return None
        commit = preview.head
        if preview.uncommitted:
            async with self.folders.make(worktree.origin) as folder:
                staging = off_loop(committing.stage, checkout, commit, preview.uncommitted, preview.deleted, folder)
                git = await interruptible.completed(staging)
                commit = (await committing.commit_staged(git, commit, "Trial", (), folder, signed=False)).commit
        return _Unfinished(worktree, checkout.git, preview.tip, commit)
