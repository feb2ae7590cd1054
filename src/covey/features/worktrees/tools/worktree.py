"""`worktree`."""

import asyncio
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import NOT_MCP, Args, Word, WorkspaceRef
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import CoveyError
from covey.base.shielding import shielded
from covey.base.text import counted
from covey.features.panes.tools.close import check_closable
from covey.features.worktrees import remove
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.create import RepositoryLocks
from covey.features.worktrees.remove import Consent
from covey.features.worktrees.tools.isolate import Isolator
from covey.features.worktrees.unsaved_work import Survey, size_of, survey
from covey.features.worktrees.views import LISTED_FILES, ConflictView, GitViews, WorktreeView
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.program import off_loop, shown
from covey.workspace.closing import Closer
from covey.workspace.pane import AnyPane
from covey.workspace.workspaces import Workspace, real_folder


class WorktreeArgs(Args):
    action: Literal["list", "new", "remove", "conflicts", "setup", "prune"] = "list"
    name: Word | None = None
    base: Annotated[Word, Field(description="for new; default HEAD")] | None = None
    ignored: Annotated[bool, Field(description="let remove delete ignored files")] = False
    force: Annotated[
        bool, Field(description="remove it with its uncommitted files, saved under a ref", json_schema_extra=NOT_MCP)
    ] = False
    close: Annotated[bool, Field(description="for remove: close the panes in it", json_schema_extra=NOT_MCP)] = False
    work: Annotated[
        bool, Field(description="for list: each one's size, and the work in it", json_schema_extra=NOT_MCP)
    ] = False
    named: list[Word] = Field(
        default_factory=list, description="for remove: only these ignored files may go", json_schema_extra=NOT_MCP
    )
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.action in ("remove", "setup") and not self.name:
            raise ValueError(f"`worktree {self.action}` needs name.")
        if self.action in ("list", "prune") and self.name:
            raise ValueError(f"`worktree {self.action}` takes no name.")
        for name, action in ("base", "new"), ("force", "remove"), ("close", "remove"), ("ignored", "remove"):
            if getattr(self, name) and self.action != action:
                raise ValueError(f"`worktree` takes {name} only with {action}.")
        return self


class Work(BaseModel):
    size: int
    uncommitted: list[str]
    """The first few hundred."""
    uncommitted_count: int
    unmerged: int
    ignored: list[str]
    unfinished: str | None
    """What git is in the middle of there."""
    problem: str | None = None
    """Why git could not say."""
    spare: bool
    """Nothing but ignored files would go with it, and no pane is open there."""


class ListedWorktree(WorktreeView):
    work: Work | None


class WorktreeList(Result):
    worktrees: list[ListedWorktree]

    def plain(self) -> str:
        rows = [["NAME", "BRANCH", "BASE", "PORT", "PANES", "STATE", "PATH"]]
        for one in self.worktrees:
            state = [*["gone"] * (not one.present), *[f"set-up {one.setup}"] * (one.setup not in ("none", "done"))]
            if work := one.work:
                counts = f"{work.uncommitted_count} uncommitted, {work.unmerged} unmerged"
                state += [f"{work.size / 1e6:,.1f} MB", work.problem or counts]
                state += [f"in a {work.unfinished}"] * bool(work.unfinished)
            cells = [one.name, one.branch or "", one.base, str(one.port), ", ".join(one.panes), ", ".join(state)]
            rows.append([*cells, one.path])
        return table(rows) if self.worktrees else "There are no worktrees; `worktree new` makes one."


class Made(WorktreeView, Result):
    def plain(self) -> str:
        said = f"The worktree {self.name} is at {self.path}, on the branch {self.branch}, with port {self.port}."
        return "\n".join(filter(None, (said, self.trouble, self.setup_output)))

    def source(self) -> str | None:
        return "its set-up command" if self.setup_output else None


class Removed(Done):
    name: str
    path: str
    kept_branch: str | None
    saved: list[str]
    """The refs under which its work was saved."""


class Conflicts(Result):
    conflicts: list[ConflictView]
    unseen: list[str]
    """Why a worktree could not be looked at."""

    def plain(self) -> str:
        lines = [*(one.line(LISTED_FILES) for one in self.conflicts), *self.unseen]
        return "\n".join(lines) or "No worktrees conflict."


@dataclass
class ManageWorktrees(Tool[WorktreeArgs, Result]):
    name = "worktree"
    description = "Git worktrees for parallel work. remove refuses uncommitted files; conflicts is a trial merge."
    group = Group.WORKSPACES
    positional = ("action", "name")

    resolver: WorkspaceResolver
    worktrees: Worktrees
    isolator: Isolator
    git_viewer: GitViews
    git_locks: RepositoryLocks
    radar: ConflictRadar
    closer: Closer

    async def plan(self, call: Call, args: WorktreeArgs) -> Plan[Result]:
        workspace = self.resolver.workspace(call, args.workspace)
        risk = self.resolver.risk(call, workspace)
        if args.action == "new":
            return await self._plan_new(call, args, workspace)
        chosen = [self.worktrees.named(workspace, args.name)] if args.name else self.worktrees.of(workspace)
        if args.action == "remove":
            return await self._plan_remove(call, args, chosen[0], risk)

        async def act() -> Result:
            if args.action == "conflicts":
                found = list(map(ConflictView.of, await self.radar.look_now(chosen)))
                unseen = (self.radar.unseen(one.path) for one in self.worktrees.of(workspace))
                return Conflicts(conflicts=found, unseen=list(filter(None, unseen)))
            if args.action == "setup":
                return self._made(await self.isolator.setups.run(chosen[0]))
            if args.action == "prune":
                gone = [await self._prune(one) for one in chosen if not one.present]
                return Done(done="\n".join(gone) or "Every worktree is still there.")
            return WorktreeList(worktrees=await asyncio.gather(*(self._listed(one, args.work) for one in chosen)))

        sentence = {
            "setup": f"run the set-up command again in {args.name}",
            "prune": "forget the worktrees whose folders are gone",
        }.get(args.action)
        return Plan(sentence or "look at the worktrees", act, risk=replace(risk, reads=not sentence))

    def _made(self, worktree: Worktree) -> Made:
        return Made(**vars(self.git_viewer.worktree(worktree)))

    async def _plan_new(self, call: Call, args: WorktreeArgs, workspace: Workspace) -> Plan[Result]:
        here = self.resolver.here(call)
        cwd = await asyncio.to_thread(real_folder, here if here and workspace.contains(here) else workspace.folder, "/")
        blueprint = await self.isolator.maker.plan(workspace, cwd, args.base, args.name)

        async def act() -> Result:
            return self._made(await self.isolator.make(blueprint))

        sentence = f"make a worktree{f' named {args.name}' if args.name else ''} from {args.base or 'HEAD'} of {cwd}"
        return Plan(sentence, act, risk=self.resolver.risk(call, workspace))

    async def _survey(self, worktree: Worktree) -> Survey:
        try:
            return await off_loop(survey, worktree, await self.worktrees.checkout(worktree))
        except OSError as error:
            raise CoveyError(f"{error.filename} cannot be read: {error.strerror}.") from None

    async def _listed(self, worktree: Worktree, with_work: bool) -> ListedWorktree:
        view = self.git_viewer.worktree(worktree)
        work = None
        if with_work:
            try:
                found = await self._survey(worktree)
                problem = None
            except CoveyError as error:
                found = Survey(True)
                problem = str(error)
            work = Work(
                size=await off_loop(size_of, worktree.path),
                uncommitted=list(map(shown, found.uncommitted[:LISTED_FILES])),
                uncommitted_count=len(found.uncommitted),
                unmerged=found.unmerged,
                ignored=list(map(shown, found.ignored)),
                unfinished=found.unfinished,
                problem=problem,
                spare=not (problem or found.unfinished or found.uncommitted or found.unmerged or view.panes),
            )
        return ListedWorktree(**vars(view), work=work)

    def _in_the_way(self, call: Call, worktree: Worktree, may_close: bool) -> list[AnyPane]:
        panes = self.git_viewer.occupants(worktree)
        for pane in panes:
            if pane.record.draft is not None:
                raise CoveyError(f"{pane.handle} has unsaved changes to a file in {worktree.name}; save or close it.")
            if pane.record.address:
                raise CoveyError(
                    f"The linked pane {pane.handle} is in {worktree.name}; close it, or leave that folder."
                )
            if not may_close:
                raise CoveyError(f"{pane.handle} is still open in {worktree.name}; close it first, or add --close.")
            check_closable(call, pane)
        return panes

    async def _plan_remove(self, call: Call, args: WorktreeArgs, worktree: Worktree, risk: Risk) -> Plan[Result]:
        found = await self._survey(worktree)
        named = set(args.named)
        consent = Consent(args.force, [name for name in found.ignored if args.ignored or shown(name) in named])
        remove.check_removable(worktree, found, consent)
        panes = self._in_the_way(call, worktree, args.close)

        async def act() -> Result:
            if any(pane not in panes for pane in self._in_the_way(call, worktree, args.close)):
                raise CoveyError(f"Another pane has opened in {worktree.name} meanwhile, so nothing was done.")
            if panes:
                await self.closer.close(panes)
            return await shielded(self._remove(worktree, consent))

        lists = {
            "Uncommitted, and saved under a ref": list(map(shown, found.uncommitted)),
            "Ignored, and deleted": list(map(shown, found.ignored)),
            "Panes that close": [pane.handle for pane in panes],
        }
        detail = "\n".join("\n  ".join([f"{title}:", *rows[:LISTED_FILES]]) for title, rows in lists.items() if rows)
        warning = f"It has {counted(len(found.uncommitted), 'uncommitted file')}." if found.uncommitted else None
        warning = f"It is in the middle of a {found.unfinished}." if found.unfinished else warning
        risk = replace(risk, warning=warning or ("It closes panes." if panes else None))
        return Plan(f"remove the worktree {worktree.name}", act, detail, risk=risk)

    async def _prune(self, worktree: Worktree) -> str:
        """What is left of its work is saved. One that git refuses does not stop the others."""
        try:
            if self.worktrees.now(worktree).present:
                return f"{worktree.name} is there again."
            return (await shielded(self._remove(worktree, Consent(True, ())), f"{worktree.name} was pruned")).done
        except CoveyError as error:
            return f"{worktree.name} is kept: {error}"

    async def _remove(self, worktree: Worktree, consent: Consent) -> Removed:
        async with self.git_locks[worktree.repository]:
            worktree = self.worktrees.now(worktree)
            await self.isolator.setups.stop(worktree)
            try:
                done = await off_loop(remove.remove, worktree, await self.worktrees.checkout(worktree), consent)
            except OSError as error:
                raise CoveyError(
                    f"Nothing was removed, as {error.filename} cannot be read: {error.strerror}."
                ) from None
            self.worktrees.forget(worktree)
        place = {"name": worktree.name, "path": worktree.path}
        return Removed(done=done.said, kept_branch=done.kept_branch, saved=done.saved, **place)
