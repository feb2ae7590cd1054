"""`worktree remove`: remove a worktree without losing its work."""

import asyncio
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from covey.api.arguments import NOT_MCP, Word, only_in_help
from covey.api.effects import Destroys
from covey.api.results import Done
from covey.api.tool import Call, Plan
from covey.base.errors import BusyError, ChangedError, CoveyError
from covey.base.hints import advised, option, use
from covey.base.ids import Sentence, joined
from covey.base.shielding import shielded
from covey.base.text import counted
from covey.features.panes.tools.close import check_closable
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.remove import Consent, Removal, WorktreeRemover, check_removable
from covey.features.worktrees.tools.worktree.base import WorktreesArgs, WorktreeTool
from covey.features.worktrees.unsaved_work import UnsavedWork
from covey.features.worktrees.views import LISTED_FILES
from covey.features.worktrees.worktrees import Worktree
from covey.git.names import as_text
from covey.workspace.closing import Closer
from covey.workspace.pane import AnyPane
from covey.workspace.workspaces import Workspace


class RemoveWorktreeArgs(WorktreesArgs):
    name: Word | None = None
    merged: Annotated[bool, only_in_help("remove all whose work has been merged")] = False
    ignored: Annotated[bool, only_in_help("let the files that git ignores go too")] = False
    force: bool = Field(
        False, description="remove it with its uncommitted files, which are saved", json_schema_extra=NOT_MCP
    )
    close: bool = Field(False, description="close the panes in it", json_schema_extra=NOT_MCP)
    named: list[Word] = Field(
        default_factory=list, description="only these ignored files may go", json_schema_extra=NOT_MCP
    )

    @model_validator(mode="after")
    def _name_or_merged(self) -> Self:
        if (self.name is not None) == self.merged:
            raise ValueError(Sentence("`worktree remove` needs either a name or ", option("merged"), "."))
        if self.merged and (self.force or self.named):
            raise ValueError(
                Sentence(
                    use("worktree remove", merged=True),
                    " takes neither ",
                    option("force"),
                    " nor ",
                    option("named"),
                    "; name one worktree for those.",
                )
            )
        return self


class OneRemoval(BaseModel):
    name: str
    path: str
    kept_branch: str | None
    saved: list[str]
    """The folder in which its work was saved, if it had any."""


class WorktreesRemoved(Done):
    """What was removed. Where that is exactly one worktree, the answer itself has that one's fields too."""

    removed: list[OneRemoval]
    kept: list[str]
    """The names of the merged worktrees that something stood in the way of."""
    name: str | None = None
    path: str | None = None
    kept_branch: str | None = None
    saved: list[str] = Field(default_factory=list)

    @classmethod
    def of(cls, removals: list[tuple[Worktree, Removal]], refusals: dict[str, str]) -> Self:
        removed = [
            OneRemoval(name=worktree.name, path=worktree.path, kept_branch=removal.kept_branch, saved=removal.saved)
            for worktree, removal in removals
        ]
        lines = [removal.sentence for _, removal in removals] + [
            Sentence(f"Kept {name}: ", why) for name, why in refusals.items()
        ]
        only = vars(removed[0]) if len(removed) == 1 else {}
        return cls(done=joined("\n", lines) or "No worktree is merged.", removed=removed, kept=list(refusals), **only)


@dataclass(frozen=True)
class _Checked:
    """A worktree that may be removed."""

    worktree: Worktree
    found: UnsavedWork
    consent: Consent
    panes: list[AnyPane]


class RemoveWorktree(WorktreeTool[RemoveWorktreeArgs, WorktreesRemoved], Destroys):
    action = "remove"
    summary = "Remove a worktree, or all that are merged. A branch is kept if it has unmerged commits."
    positional = ("name",)
    examples = ("worktree remove cart", "worktree remove --merged")
    known_as = ("clean",)

    remover: WorktreeRemover
    agents: WorktreeAgents
    closer: Closer

    async def plan(self, call: Call, args: RemoveWorktreeArgs) -> Plan[WorktreesRemoved]:
        workspace = self.resolver.workspace(call, args.workspace)
        if args.name is None:
            return await self._plan_merged(call, args, workspace)
        worktree = await self.worktrees.find(workspace, args.name)
        checked = self._check(call, args, worktree, await self.remover.unsaved_work(worktree))

        async def remove() -> WorktreesRemoved:
            return WorktreesRemoved.of([(worktree, await self.remover.remove(worktree, checked.consent))], {})

        async def act() -> WorktreesRemoved:
            await self._close_panes(call, args, checked)
            return await shielded(remove())

        risk = replace(self.resolver.risk(call, workspace), warning=_removal_warning(checked.found, checked.panes))
        return Plan(
            f"remove the worktree {worktree.name}", act, _removal_detail(checked.found, checked.panes), risk=risk
        )

    async def _plan_merged(self, call: Call, args: RemoveWorktreeArgs, workspace: Workspace) -> Plan[WorktreesRemoved]:
        await self.worktrees.follow(self.worktrees.of(workspace))
        refusals: dict[str, str] = {}

        async def check(worktree: Worktree) -> _Checked | None:
            try:
                found = await self.remover.unsaved_work(worktree)
                return self._check(call, args, worktree, found) if found.merged else None
            except CoveyError as error:
                refusals[worktree.name] = error.sentence
                return None

        chosen = list(filter(None, await asyncio.gather(*map(check, self.worktrees.of(workspace)))))

        async def act() -> WorktreesRemoved:
            removals = []
            for one in chosen:
                try:
                    await self._close_panes(call, args, one)
                    removing = self.remover.remove(one.worktree, replace(one.consent, only_if_merged=True))
                    removals.append((one.worktree, await shielded(removing, f"{one.worktree.name} was removed")))
                except CoveyError as error:
                    refusals[one.worktree.name] = error.sentence
            return WorktreesRemoved.of(removals, refusals)

        details = (f"{one.worktree.name}\n{_removal_detail(one.found, one.panes)}".strip() for one in chosen)
        warning = "It closes panes." if any(one.panes for one in chosen) else None
        risk = replace(self.resolver.risk(call, workspace), warning=warning, reads=not chosen)
        return Plan(f"remove {counted(len(chosen), 'merged worktree')}", act, "\n".join(details), risk=risk)

    def _check(self, call: Call, args: RemoveWorktreeArgs, worktree: Worktree, found: UnsavedWork) -> _Checked:
        named = set(args.named)
        consent = Consent(args.force, [name for name in found.ignored if args.ignored or as_text(name) in named])
        check_removable(worktree, found, consent)
        return _Checked(worktree, found, consent, self._panes_to_close(call, worktree, args.close))

    async def _close_panes(self, call: Call, args: RemoveWorktreeArgs, checked: _Checked) -> None:
        if any(pane not in checked.panes for pane in self._panes_to_close(call, checked.worktree, args.close)):
            raise ChangedError(f"Another pane has opened in {checked.worktree.name} meanwhile, so nothing was done.")
        if checked.panes:
            await self.closer.close(checked.panes)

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
                raise BusyError(
                    advised(
                        f"{pane.handle} is still open in {name}",
                        "close it first, or add ",
                        option("close"),
                        in_page="close it first",
                    )
                )
            check_closable(call, pane)
        return panes


def _removal_warning(found: UnsavedWork, panes: list[AnyPane]) -> str | None:
    if found.unfinished:
        return f"It is in the middle of a {found.unfinished}."
    if found.uncommitted:
        return f"It has {counted(len(found.uncommitted), 'uncommitted file')}."
    return "It closes panes." if panes else None


def _removal_detail(found: UnsavedWork, panes: list[AnyPane]) -> str:
    lists = {
        "Uncommitted, and saved": list(map(as_text, found.uncommitted)),
        "Ignored, and deleted": list(map(as_text, found.ignored)),
        "Panes that close": [pane.handle for pane in panes],
    }
    return "\n".join("\n  ".join([f"{title}:", *rows[:LISTED_FILES]]) for title, rows in lists.items() if rows)
