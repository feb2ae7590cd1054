"""`worktree`: list, make, set up and remove worktrees, and show their conflicts."""

import asyncio
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field

from covey.access.policy.policy import Group
from covey.api.arguments import NOT_MCP, Args, Word, WorkspaceRef
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool
from covey.base.errors import BusyError, ChangedError, CoveyError
from covey.base.shielding import shielded
from covey.base.text import counted
from covey.features.panes.tools.close import check_closable
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.create import WorktreeCreator
from covey.features.worktrees.isolator import Isolator
from covey.features.worktrees.remove import Consent, WorktreeRemover, check_removable
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.unsaved_work import UnsavedWork, size_of
from covey.features.worktrees.views import LISTED_FILES, ConflictView, GitViews, WorktreeView
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.names import as_text
from covey.git.program import off_loop
from covey.workspace.closing import Closer
from covey.workspace.pane import AnyPane
from covey.workspace.workspaces import real_folder


class WorktreesArgs(Args):
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None


class ListWorktreesArgs(WorktreesArgs):
    work: bool = Field(False, description="each one's size, and the work in it", json_schema_extra=NOT_MCP)


class NewWorktreeArgs(WorktreesArgs):
    name: Word | None = None
    base: Annotated[Word, Field(description="default HEAD")] | None = None


class ConflictsArgs(WorktreesArgs):
    name: Word | None = None


class OneWorktreeArgs(WorktreesArgs):
    name: Word


class RemoveWorktreeArgs(OneWorktreeArgs):
    ignored: bool = Field(False, description="delete ignored files too")
    force: bool = Field(
        False, description="remove it with its uncommitted files, saved under a ref", json_schema_extra=NOT_MCP
    )
    close: bool = Field(False, description="close the panes in it", json_schema_extra=NOT_MCP)
    named: list[Word] = Field(
        default_factory=list, description="only these ignored files may go", json_schema_extra=NOT_MCP
    )


class WorkView(BaseModel):
    """What would be lost with a worktree."""

    size: int
    uncommitted: list[str]
    """The first few hundred uncommitted files."""
    uncommitted_count: int
    unmerged: int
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
            notes.append(work.problem or f"{work.uncommitted_count} uncommitted, {work.unmerged} unmerged")
            if work.unfinished:
                notes.append(f"in a {work.unfinished}")
        return ", ".join(notes)


class WorktreeList(Result):
    worktrees: list[ListedWorktree]

    def plain(self) -> str:
        rows = [["NAME", "BRANCH", "BASE", "PORT", "PANES", "STATE", "PATH"]]
        for one in self.worktrees:
            panes = ", ".join(one.panes)
            rows.append([one.name, one.branch or "", one.base, str(one.port), panes, one.state(), one.path])
        return table(rows) if self.worktrees else "There are no worktrees; `worktree new` makes one."


class WorktreeResult(WorktreeView, Result):
    """A worktree that has just been made or set up."""

    def plain(self) -> str:
        said = f"The worktree {self.name} is at {self.path}, on the branch {self.branch}, with port {self.port}."
        return "\n".join(filter(None, (said, self.trouble, self.setup_output)))

    def source(self) -> str | None:
        return "its set-up command" if self.setup_output else None


class RemovedWorktree(Done):
    name: str
    path: str
    kept_branch: str | None
    saved: list[str]
    """The refs under which its work was saved."""


class ConflictList(Result):
    conflicts: list[ConflictView]
    unseen: list[str]
    """The reasons why some worktrees could not be looked at."""

    def plain(self) -> str:
        lines = [*(one.line(LISTED_FILES) for one in self.conflicts), *self.unseen]
        return "\n".join(lines) or "No worktrees conflict."


class WorktreeTool(Tool[A, R]):
    """What the subcommands of `worktree` share."""

    name = "worktree"
    description = "Git worktrees for parallel work. remove refuses uncommitted files; conflicts is a trial merge."
    group = Group.WORKSPACES

    resolver: WorkspaceResolver
    worktrees: Worktrees
    views: GitViews


class ListWorktrees(WorktreeTool[ListWorktreesArgs, WorktreeList]):
    action = "list"
    summary = "List the worktrees that Covey made in a workspace."
    is_default = True

    remover: WorktreeRemover

    async def plan(self, call: Call, args: ListWorktreesArgs) -> Plan[WorktreeList]:
        workspace = self.resolver.workspace(call, args.workspace)

        async def listed(worktree: Worktree) -> ListedWorktree:
            view = await self.views.worktree(worktree)
            work = await self._work(worktree, has_panes=bool(view.panes)) if args.work else None
            return ListedWorktree(**vars(view), work=work)

        async def act() -> WorktreeList:
            return WorktreeList(worktrees=await asyncio.gather(*map(listed, self.worktrees.of(workspace))))

        return Plan("look at the worktrees", act, risk=replace(self.resolver.risk(call, workspace), reads=True))

    async def _work(self, worktree: Worktree, has_panes: bool) -> WorkView:
        problem = None
        try:
            found = await self.remover.unsaved_work(worktree)
        except CoveyError as error:
            found = UnsavedWork(present=True)
            problem = str(error)
        return WorkView(
            size=await off_loop(size_of, worktree.path),
            uncommitted=list(map(as_text, found.uncommitted[:LISTED_FILES])),
            uncommitted_count=len(found.uncommitted),
            unmerged=found.unmerged,
            ignored=list(map(as_text, found.ignored)),
            unfinished=found.unfinished,
            problem=problem,
            spare=not (problem or found.unfinished or found.uncommitted or found.unmerged or has_panes),
        )


class CreateWorktree(WorktreeTool[NewWorktreeArgs, WorktreeResult]):
    action = "new"
    summary = "Make a worktree on a branch of its own, and run the set-up command in it."
    positional = ("name",)

    creator: WorktreeCreator
    isolator: Isolator

    async def plan(self, call: Call, args: NewWorktreeArgs) -> Plan[WorktreeResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        here = self.resolver.here(call)
        cwd = await asyncio.to_thread(real_folder, here if here and workspace.contains(here) else workspace.folder, "/")
        spec = await self.creator.plan(workspace, cwd, args.base, args.name)

        async def act() -> WorktreeResult:
            made = await self.isolator.make(spec)
            return WorktreeResult(**vars(await self.views.worktree(made)))

        named = f" named {args.name}" if args.name else ""
        sentence = f"make a worktree{named} from {args.base or 'HEAD'} of {cwd}"
        return Plan(sentence, act, risk=self.resolver.risk(call, workspace))


class RemoveWorktree(WorktreeTool[RemoveWorktreeArgs, RemovedWorktree]):
    action = "remove"
    summary = "Remove a worktree. Its branch is kept if that has unmerged commits."
    positional = ("name",)

    remover: WorktreeRemover
    agents: WorktreeAgents
    closer: Closer

    async def plan(self, call: Call, args: RemoveWorktreeArgs) -> Plan[RemovedWorktree]:
        workspace = self.resolver.workspace(call, args.workspace)
        worktree = self.worktrees.named(workspace, args.name)
        found = await self.remover.unsaved_work(worktree)
        named = set(args.named)
        consent = Consent(args.force, [name for name in found.ignored if args.ignored or as_text(name) in named])
        check_removable(worktree, found, consent)
        panes = self._panes_to_close(call, worktree, args.close)

        async def act() -> RemovedWorktree:
            if any(pane not in panes for pane in self._panes_to_close(call, worktree, args.close)):
                raise ChangedError(f"Another pane has opened in {worktree.name} meanwhile, so nothing was done.")
            if panes:
                await self.closer.close(panes)
            return await shielded(self._remove(worktree, consent))

        risk = replace(self.resolver.risk(call, workspace), warning=_removal_warning(found, panes))
        return Plan(f"remove the worktree {worktree.name}", act, _removal_detail(found, panes), risk=risk)

    def _panes_to_close(self, call: Call, worktree: Worktree, may_close: bool) -> list[AnyPane]:
        """Return the panes that are open in a worktree. Raise if any of them cannot be closed."""
        name = worktree.name
        panes = self.agents.panes_in(worktree)
        for pane in panes:
            if pane.record.draft is not None:
                raise BusyError(f"{pane.handle} has unsaved changes to a file in {name}; save or close it.")
            if pane.record.address:
                raise BusyError(f"The linked pane {pane.handle} is in {name}; close it, or leave that folder.")
            if not may_close:
                raise BusyError(f"{pane.handle} is still open in {name}; close it first, or add --close.")
            check_closable(call, pane)
        return panes

    async def _remove(self, worktree: Worktree, consent: Consent) -> RemovedWorktree:
        removal = await self.remover.remove(worktree, consent)
        return RemovedWorktree(
            done=removal.sentence,
            name=worktree.name,
            path=worktree.path,
            kept_branch=removal.kept_branch,
            saved=removal.saved,
        )


def _removal_warning(found: UnsavedWork, panes: list[AnyPane]) -> str | None:
    if found.unfinished:
        return f"It is in the middle of a {found.unfinished}."
    if found.uncommitted:
        return f"It has {counted(len(found.uncommitted), 'uncommitted file')}."
    return "It closes panes." if panes else None


def _removal_detail(found: UnsavedWork, panes: list[AnyPane]) -> str:
    lists = {
        "Uncommitted, and saved under a ref": list(map(as_text, found.uncommitted)),
        "Ignored, and deleted": list(map(as_text, found.ignored)),
        "Panes that close": [pane.handle for pane in panes],
    }
    return "\n".join("\n  ".join([f"{title}:", *rows[:LISTED_FILES]]) for title, rows in lists.items() if rows)


class ListConflicts(WorktreeTool[ConflictsArgs, ConflictList]):
    action = "conflicts"
    summary = "Show which worktrees would conflict, with each other or with their base."
    positional = ("name",)

    radar: ConflictRadar

    async def plan(self, call: Call, args: ConflictsArgs) -> Plan[ConflictList]:
        workspace = self.resolver.workspace(call, args.workspace)
        chosen = [self.worktrees.named(workspace, args.name)] if args.name else self.worktrees.of(workspace)

        async def act() -> ConflictList:
            found = list(map(ConflictView.of, await self.radar.look_now(chosen)))
            unseen = (self.radar.unseen(one.path) for one in self.worktrees.of(workspace))
            return ConflictList(conflicts=found, unseen=list(filter(None, unseen)))

        return Plan("look at the worktrees", act, risk=replace(self.resolver.risk(call, workspace), reads=True))


class SetUpWorktree(WorktreeTool[OneWorktreeArgs, WorktreeResult]):
    action = "setup"
    summary = "Run the set-up command in a worktree again."
    positional = ("name",)

    setups: SetupRunner

    async def plan(self, call: Call, args: OneWorktreeArgs) -> Plan[WorktreeResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        worktree = self.worktrees.named(workspace, args.name)

        async def act() -> WorktreeResult:
            set_up = await self.setups.run(worktree)
            return WorktreeResult(**vars(await self.views.worktree(set_up)))

        return Plan(f"run the set-up command again in {args.name}", act, risk=self.resolver.risk(call, workspace))


class PruneWorktrees(WorktreeTool[WorktreesArgs, Done]):
    action = "prune"
    summary = "Forget the worktrees whose folders are gone, and save what is left of their work."

    remover: WorktreeRemover

    async def plan(self, call: Call, args: WorktreesArgs) -> Plan[Done]:
        workspace = self.resolver.workspace(call, args.workspace)

        async def act() -> Done:
            reports = [await self._prune(one) for one in self.worktrees.of(workspace)]
            return Done(done="\n".join(filter(None, reports)) or "Every worktree is still there.")

        return Plan("forget the worktrees whose folders are gone", act, risk=self.resolver.risk(call, workspace))

    async def _prune(self, worktree: Worktree) -> str | None:
        """Remove a worktree if its folder is gone, and say how that went. A refusal does not stop the others."""
        if await off_loop(worktree.is_present):
            return None
        try:
            removing = self.remover.remove(worktree, Consent(force=True, ignored=()))
            return (await shielded(removing, f"{worktree.name} was pruned")).sentence
        except CoveyError as error:
            return f"{worktree.name} is kept: {error}"


SUBCOMMANDS: list[type[AnyTool]] = [
    ListWorktrees,
    CreateWorktree,
    RemoveWorktree,
    ListConflicts,
    SetUpWorktree,
    PruneWorktrees,
]
