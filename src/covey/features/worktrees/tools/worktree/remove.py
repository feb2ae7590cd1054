"""`worktree remove`: remove a worktree without losing its work."""

from dataclasses import replace

from pydantic import Field

from covey.api.arguments import NOT_MCP, Word
from covey.api.results import Done
from covey.api.tool import Call, Plan
from covey.base.errors import BusyError, ChangedError
from covey.base.shielding import shielded
from covey.base.text import counted
from covey.features.panes.tools.close import check_closable
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.remove import Consent, WorktreeRemover, check_removable
from covey.features.worktrees.tools.worktree.base import OneWorktreeArgs, WorktreeTool
from covey.features.worktrees.unsaved_work import UnsavedWork
from covey.features.worktrees.views import LISTED_FILES
from covey.features.worktrees.worktrees import Worktree
from covey.git.names import as_text
from covey.workspace.closing import Closer
from covey.workspace.pane import AnyPane


class RemoveWorktreeArgs(OneWorktreeArgs):
    ignored: bool = Field(False, description="delete ignored files too")
    force: bool = Field(
        False, description="remove it with its uncommitted files, saved under a ref", json_schema_extra=NOT_MCP
    )
    close: bool = Field(False, description="close the panes in it", json_schema_extra=NOT_MCP)
    named: list[Word] = Field(
        default_factory=list, description="only these ignored files may go", json_schema_extra=NOT_MCP
    )


class RemovedWorktree(Done):
    name: str
    path: str
    kept_branch: str | None
    saved: list[str]
    """The refs under which its work was saved."""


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
