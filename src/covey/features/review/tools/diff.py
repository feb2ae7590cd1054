"""`diff`: the changes in a working tree, now or as soon as they differ from those last seen."""

import asyncio
import os
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group
from covey.api.arguments import DEFAULT_WAIT, Args, FilePath, Timeout, Word, WorkspaceRef
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotFoundError
from covey.base.paths import inside
from covey.base.text import counted, printable
from covey.features.review.comparer import Comparer, Comparison, DiffTarget, WorktreeName
from covey.features.review.notes import NoteStore, ReviewNote
from covey.features.worktrees.worktrees import Worktrees
from covey.git import diff
from covey.git.diff import MAX_FILES, FileDiff
from covey.git.names import as_text
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshots
from covey.git.trust import RepositoryTrust
from covey.git.watching import TreeWatches


class DiffArgs(Args):
    worktree: WorktreeName | None = None
    against: Annotated[Word, Field(description="base, or a branch; default only what is uncommitted")] | None = None
    file: Annotated[FilePath, Field(description="this folder alone, or this file even if it is large")] | None = None
    since: Annotated[str, Field(description="wait until the revision is no longer this", max_length=300)] | None = None
    timeout: Timeout = DEFAULT_WAIT
    workspace: WorkspaceRef | None = None


class DiffResult(Result):
    path: str
    branch: str | None
    against: str
    files: list[FileDiff]
    more_files: int
    notes: list[ReviewNote]
    revision: str
    problem: str | None = None
    """Why waiting for a change would be in vain."""

    def plain(self) -> str:
        lines = []
        for file in self.files:
            name = f"{file.old_path} -> {file.path}" if file.old_path else file.path
            size = f"{file.omitted}, {file.size:,} bytes" if file.omitted else f"+{file.added} -{file.removed}"
            lines.append(f"=== {name} ({file.change}, {size})")
            for hunk in file.hunks:
                lines += [f"@@ -{hunk.old} +{hunk.new} @@ {hunk.heading}".rstrip(), *hunk.lines]
        if any(file.omitted == "large" for file in self.files):
            lines.append("`diff --file PATH` shows a large file.")
        if self.more_files:
            lines.append(f"And {counted(self.more_files, 'more file')}.")
        text = printable("\n".join(line.removesuffix("\r") for line in lines))
        return text or f"Nothing differs from {self.against}."

    def source(self) -> str | None:
        return f"the files in {self.path}" if self.files else None


class Diff(Tool[DiffArgs, DiffResult]):
    name = "diff"
    description = "Show the changes in a worktree or the workspace's folder, untracked files included."
    group = Group.READING
    positional = ("worktree",)
    over_mcp = False

    comparer: Comparer
    store: NoteStore
    worktrees: Worktrees
    trust: RepositoryTrust
    snapshots: Snapshots
    watches: TreeWatches

    async def plan(self, call: Call, args: DiffArgs) -> Plan[DiffResult]:
        target = await self.comparer.target(call, args.workspace, args.worktree)
        only = target.relative_path(args.file) if args.file else None

        async def act() -> DiffResult:
            if args.since is None:
                comparison = await self.comparer.compare(target, args.against)
                problem = None
            else:
                comparison, problem = await self._wait_for_change(target, args, call.time_left(args))
            result = await self._result(target, comparison, only)
            if not call.caller.is_owner:
                await off_loop(diff.mask, result.files)
            return result.model_copy(update={"problem": problem})

        return Plan(f"see the changes in {target.top}", act, risk=replace(target.risk, reads=True))

    def _revision(self, comparison: Comparison) -> str:
        snapshot = comparison.snapshot
        staging = hash((snapshot.status.branch, *((entry.path, entry.code) for entry in snapshot.status.entries)))
        return f"{snapshot.commit} {comparison.old} {staging} {self.store.revision}"

    async def _wait_for_change(
        self, target: DiffTarget, args: DiffArgs, seconds: float
    ) -> tuple[Comparison, str | None]:
        woken = asyncio.Event()
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        with (
            self.watches.holding(await self.comparer.checkout(target)) as watch,
            watch.changed.listening(lambda files: woken.set()),
            self.store.changed.listening(woken.set),
            self.worktrees.changed.listening(woken.set),
            self.trust.changed.listening(woken.set),
            self.snapshots.replaced.listening(woken.set),
        ):
            while True:
                woken.clear()
                comparison = await self.comparer.compare(target, args.against)
                if watch.problem or self._revision(comparison) != args.since:
                    return comparison, watch.problem
                try:
                    await asyncio.wait_for(woken.wait(), deadline - loop.time())
                except TimeoutError:
                    return comparison, None

    async def _result(self, target: DiffTarget, comparison: Comparison, only: str | None) -> DiffResult:
        snapshot = comparison.snapshot
        revision = self._revision(comparison)
        files = await off_loop(diff.changed_files, snapshot, comparison.old)
        notes = await self.comparer.notes(target, snapshot, files)
        if only and only != ".":
            within = [
                one for one in files if any(inside(as_text(name or ""), only) for name in (one.path, one.old_path))
            ]
            files = [one for one in within if as_text(one.path) == only] or within
            if not files and not await off_loop(os.path.lexists, os.path.join(target.top, only)):
                raise NotFoundError(f"There is no file {only} in {target.top}.")
        await off_loop(diff.fill, snapshot, comparison.old, files[:MAX_FILES], bool(only) and len(files) == 1)
        return DiffResult(
            path=target.top,
            branch=as_text(snapshot.status.branch) if snapshot.status.branch else None,
            against=comparison.against,
            files=files[:MAX_FILES],
            more_files=max(0, len(files) - MAX_FILES),
            notes=notes,
            revision=revision,
        )
