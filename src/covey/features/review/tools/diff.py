"""`diff`: the changes in a working tree, now or as soon as they differ from those last seen, or those of one turn."""

import asyncio
import os
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group
from covey.api.answer import MAX_PLAIN
from covey.api.arguments import (
    DEFAULT_WAIT,
    MAX_WAIT,
    NOT_MCP,
    Args,
    FilePath,
    TurnRef,
    Word,
    WorkspaceRef,
    WorktreeRef,
    briefly,
    only_in_help,
)
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import LimitError, NotFoundError
from covey.base.hints import advised, option
from covey.base.ids import Sentence
from covey.base.paths import inside
from covey.features.review.comparer import Comparer, Comparison, DiffTarget
from covey.features.review.diff_views import DiffResult
from covey.features.review.notes import NoteStore
from covey.features.review.turn_changes import TurnChanges
from covey.features.worktrees.worktrees import Worktrees
from covey.git import diff, patch
from covey.git.diff import MAX_FILES, Compared, FileDiff
from covey.git.names import as_text, name_list
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshot, Snapshots
from covey.git.trust import RepositoryTrust
from covey.git.watching import TreeWatches

Revision = Annotated[
    str, Field(description="wait until the revision is no longer this", max_length=300, json_schema_extra=NOT_MCP)
]
Seconds = Annotated[float, Field(ge=0, le=MAX_WAIT, description="seconds, default 50", json_schema_extra=NOT_MCP)]


class DiffArgs(Args):
    worktree: (
        Annotated[WorktreeRef, briefly("its name or its agent's; default yours", "or its agent's pane")] | None
    ) = None
    turn: Annotated[TurnRef, only_in_help("only what this turn changed, as `turns` lists it")] | None = None
    against: (
        Annotated[
            Word,
            briefly(
                "base for all that would land, or a branch; default only what is uncommitted",
                "base: all that would land; default only uncommitted",
            ),
        ]
        | None
    ) = None
    file: Annotated[FilePath, only_in_help("only this file, even if it is large")] | None = None
    stat: Annotated[bool, only_in_help("only the files and their counts of lines")] = False
    patch: Annotated[bool, only_in_help("print a patch that `git apply` takes")] = False
    since: Revision | None = None
    timeout: Seconds = DEFAULT_WAIT
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.stat and self.patch:
            raise ValueError(Sentence("`diff` takes either ", option("stat"), " or ", option("patch"), "."))
        if self.turn and (self.against or self.since):
            raise ValueError(
                Sentence(
                    "A turn is compared with its own start, so `diff` takes ",
                    option("turn"),
                    " without ",
                    option("against"),
                    " or ",
                    option("since"),
                    ".",
                )
            )
        return self


class Diff(Tool[DiffArgs, DiffResult]):
    name = "diff"
    description = "Show a working tree's changes, or one turn's."
    group = Group.READING
    positional = ("worktree",)
    examples = ("diff cart --stat", "diff --turn 12")
    known_as = ("changes",)

    comparer: Comparer
    store: NoteStore
    worktrees: Worktrees
    trust: RepositoryTrust
    snapshots: Snapshots
    watches: TreeWatches
    turns: TurnChanges

    async def plan(self, call: Call, args: DiffArgs) -> Plan[DiffResult]:
        if (turn := args.turn) is not None:
            risk = replace(self.turns.risk(call, turn, args.worktree), reads=True)
            return Plan(f"see what turn {turn} changed", lambda: self._of_turn(call, args, turn), risk=risk)
        target = await self.comparer.target(call, args.workspace, args.worktree)
        only = target.relative_path(args.file) if args.file else None

        async def act() -> DiffResult:
            if args.since is None:
                comparison = await self.comparer.compare(target, args.against)
                problem = None
            else:
                comparison, problem = await self._wait_for_change(target, args, call.time_left(args))
            result = await self._of_working_tree(call, args, target, comparison, only)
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

    async def _of_working_tree(
        self, call: Call, args: DiffArgs, target: DiffTarget, comparison: Comparison, only: str | None
    ) -> DiffResult:
        snapshot = comparison.snapshot
        revision = self._revision(comparison)
        files = await off_loop(diff.changed_files, snapshot, comparison.old)
        notes = await self.comparer.notes(target, snapshot, files)
        if only and only != ".":
            files = within(files, only)
            if not files and not await off_loop(os.path.lexists, os.path.join(target.top, only)):
                raise NotFoundError(f"There is no file {only} in {target.top}.")
        text = await off_loop(complete, call, args, snapshot, comparison.old, files, only)
        return DiffResult(
            path=target.top,
            branch=as_text(snapshot.status.branch) if snapshot.status.branch else None,
            against=comparison.against,
            files=files[:MAX_FILES],
            more_files=max(0, len(files) - MAX_FILES),
            notes=notes if call.caller.acts_for_owner else [note.for_agents() for note in notes],
            revision=revision,
            left_out=[],
            cautions=[],
            commits_since=None if args.against or args.since else await off_loop(_base_left_behind, target, snapshot),
            patch=text,
            stat=args.stat,
        )

    async def _of_turn(self, call: Call, args: DiffArgs, turn: int) -> DiffResult:
        found = await self.turns.compare(turn)
        files = await off_loop(diff.changed_files, found.new, found.old) if found.new else []
        left_out = found.left_out
        only = None
        if args.file:
            folder = call.cwd if call.cwd and inside(call.cwd, found.top) else found.top
            only = os.path.relpath(os.path.join(folder, args.file), found.top)
        if only and only != ".":
            files = within(files, only)
            left_out = [name for name in left_out if inside(name, only)]
            if not files and not left_out:
                raise NotFoundError(Sentence("Turn ", turn, f" did not change {only}."))
        if args.patch and left_out:
            raise LimitError(
                f"A patch cannot hold {name_list(left_out)}, being too large or unreadable; "
                "`file` gives the patch of one folder or file."
            )
        text = "" if args.patch else None
        if found.new:
            text = await off_loop(complete, call, args, found.new, found.old, files, only)
        return DiffResult(
            path=as_text(found.top),
            branch=None,
            against="the start of the turn",
            files=files[:MAX_FILES],
            more_files=max(0, len(files) - MAX_FILES),
            notes=[],
            revision=found.new.commit if found.new else "",
            left_out=left_out,
            cautions=found.cautions,
            patch=text,
            stat=args.stat,
        )


def _base_left_behind(target: DiffTarget, snapshot: Snapshot) -> str | None:
    """Return the name of a worktree's base, if the worktree has commits that it lacks. It blocks."""
    worktree = target.worktree
    head = snapshot.status.head
    return worktree.base_name if worktree and head and worktree.fork(snapshot.git, head) != head else None


def within(files: list[FileDiff], only: str) -> list[FileDiff]:
    """Return the file of this name, or else those in the folder of this name."""
    within = [one for one in files if any(inside(as_text(name or ""), only) for name in (one.path, one.old_path))]
    return [one for one in within if as_text(one.path) == only] or within


def complete(
    call: Call, args: DiffArgs, new: Compared, old: str | None, files: list[FileDiff], only: str | None
) -> str | None:
    """Give files what the caller has asked for and may see, and return the patch if that is what it is. It blocks."""
    text = _patch(call, new, old, files, only) if args.patch else None
    shown = files[:MAX_FILES]
    if args.stat or args.patch:
        diff.fill_sizes(new, shown)
    else:
        diff.fill(new, old, shown, bool(only) and len(files) == 1)
    if not call.caller.is_owner:
        diff.mask(shown)
    return text


def _patch(call: Call, new: Compared, old: str | None, files: list[FileDiff], only: str | None) -> str:
    if not files:
        return ""
    paths = []
    if only and only != ".":
        # A rename can lead into the folder or out of it.
        names = [name for file in files for name in (file.path, file.old_path) if name]
        paths = [only, *(name for name in names if not inside(name, only))]
    if call.caller.is_owner:
        return patch.whole_patch(new, old, files, paths)
    text = patch.redacted_patch(new, old, files, paths)
    if len(text) > MAX_PLAIN:
        # A patch that was cut between two files would apply without a complaint.
        raise LimitError(
            advised(f"The patch has over {MAX_PLAIN:,} characters", option("file"), " gives that of one folder or file")
        )
    return text
