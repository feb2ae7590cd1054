"""`worktree list`: the worktrees of a workspace, and the work in each."""

import asyncio
from dataclasses import replace

from pydantic import BaseModel, Field

from covey.api.arguments import NOT_MCP
from covey.api.results import Result, table
from covey.api.tool import Call, Plan
from covey.base.errors import CoveyError
from covey.base.files import folder_bytes
from covey.base.hints import use
from covey.base.ids import Sentence
from covey.base.text import dated
from covey.features.worktrees.adopt import WorktreeAdopter
from covey.features.worktrees.remove import WorktreeRemover
from covey.features.worktrees.removed import RemovedWorktree, RemovedWorktrees
from covey.features.worktrees.saved_work import is_saved
from covey.features.worktrees.tools.worktree.base import WorktreesArgs, WorktreeTool
from covey.features.worktrees.unsaved_work import UnsavedWork
from covey.features.worktrees.views import LISTED_FILES, WorktreeView
from covey.features.worktrees.worktrees import Worktree
from covey.git.names import as_text
from covey.git.program import off_loop


class ListWorktreesArgs(WorktreesArgs):
    work: bool = Field(False, description="each one's size, and the work in it", json_schema_extra=NOT_MCP)
    removed: bool = Field(False, description="those that can be restored too", json_schema_extra=NOT_MCP)


class WorkView(BaseModel):
    """What would be lost with a worktree."""

    size: int
    uncommitted: list[str]
    """The first few hundred uncommitted files."""
    uncommitted_count: int
    unmerged: int
    merged: bool
    """Whether it has commits of its own, and its base has all their changes."""
    ignored: list[str]
    unfinished: str | None
    """The operation that git is in the middle of there."""
    problem: str | None = None
    """Why git could not say."""
    spare: bool
    """Whether nothing but ignored files would go with the worktree, and no pane is open there."""


class ListedWorktree(WorktreeView):
    work: WorkView | None

    def state(self) -> str:
        """Return the text of the STATE column."""
        notes = [] if self.present else ["gone"]
        if self.setup not in ("none", "done"):
            notes.append(f"set-up {self.setup}")
        if work := self.work:
            notes.append(f"{work.size / 1e6:,.1f} MB")
            commits = "merged" if work.merged else f"{work.unmerged} unmerged"
            notes.append(work.problem or f"{work.uncommitted_count} uncommitted, {commits}")
            if work.unfinished:
                notes.append(f"in a {work.unfinished}")
        return ", ".join(notes)


class RemovedView(BaseModel):
    """A worktree that can be restored."""

    name: str
    title: str | None
    path: str
    branch: str
    removed: float
    saved: str | None
    """The folder in which its work was saved."""


class WorktreeList(Result):
    worktrees: list[ListedWorktree]
    others: list[str]
    """The paths of the repository's worktrees that Covey did not make."""
    removed: list[RemovedView] | None = None

    def plain(self) -> str:
        parts = [self._present()]
        if self.others:
            parts.append(
                "\n  ".join([f"Covey did not make these; {use('worktree adopt', 'PATH')} takes one on:", *self.others])
            )
        if self.removed:
            rows = [[one.name, one.branch, dated(one.removed), one.saved or ""] for one in self.removed]
            parts.append(table([["REMOVED", "BRANCH", "WHEN", "SAVED WORK"], *rows], cut=("WHEN",)))
        elif self.removed is not None:
            parts.append("None has been removed.")
        return "\n\n".join(parts)

    def _present(self) -> str:
        rows = [["NAME", "BRANCH", "BASE", "PORT", "PANES", "STATE", "PATH"]]
        for one in self.worktrees:
            panes = ", ".join(one.panes)
            rows.append([one.name, one.branch or "", one.base, str(one.port), panes, one.state(), one.path])
        if not self.worktrees:
            return Sentence("There are no worktrees; ", use("worktree new"), " makes one.")
        return table(rows, cut=("PATH", "PORT", "STATE"))


class ListWorktrees(WorktreeTool[ListWorktreesArgs, WorktreeList]):
    action = "list"
    summary = "List the worktrees of a workspace."
    is_default = True
    examples = ("worktree --work",)
    known_as = ("branch", "branches")

    remover: WorktreeRemover
    adopter: WorktreeAdopter
    removed: RemovedWorktrees

    async def plan(self, call: Call, args: ListWorktreesArgs) -> Plan[WorktreeList]:
        workspace = self.resolver.workspace(call, args.workspace)

        async def listed(worktree: Worktree) -> ListedWorktree:
            view = await self.views.worktree(worktree)
            work = await self._work(worktree, has_panes=bool(view.panes)) if args.work else None
            return ListedWorktree(**vars(view), work=work)

        async def act() -> WorktreeList:
            await self.worktrees.follow()
            return WorktreeList(
                worktrees=await asyncio.gather(*map(listed, self.worktrees.of(workspace))),
                others=list(map(as_text, await self.adopter.adoptable(workspace))),
                removed=await off_loop(_removed_views, await self.removed.of(workspace)) if args.removed else None,
            )

        return Plan("look at the worktrees", act, risk=replace(self.resolver.risk(call, workspace), reads=True))

    async def _work(self, worktree: Worktree, has_panes: bool) -> WorkView:
        problem = None
        try:
            found = await self.remover.unsaved_work(worktree)
        except CoveyError as error:
            found = UnsavedWork(present=True)
            problem = str(error)
        return WorkView(
            size=await off_loop(folder_bytes, worktree.path),
            uncommitted=list(map(as_text, found.uncommitted[:LISTED_FILES])),
            uncommitted_count=len(found.uncommitted),
            unmerged=found.unmerged,
            merged=found.merged,
            ignored=list(map(as_text, found.ignored)),
            unfinished=found.unfinished,
            problem=problem,
            spare=not (problem or found.unfinished or found.uncommitted or found.unmerged or has_panes),
        )


def _removed_views(removed: list[RemovedWorktree]) -> list[RemovedView]:
    """Return the views of removed worktrees. It blocks, since the person may have deleted what was saved."""
    return [
        RemovedView(
            name=one.worktree.name,
            title=one.worktree.title,
            path=one.worktree.path,
            branch=one.worktree.branch,
            removed=one.removed,
            saved=one.saved if one.saved and is_saved(one.saved) else None,
        )
        for one in removed
    ]
