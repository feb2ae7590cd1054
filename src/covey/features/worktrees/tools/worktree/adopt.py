"""`worktree adopt`: take on a worktree that Covey did not make, or find one that was moved."""

import asyncio
from typing import Annotated

from pydantic import Field

from covey.api.arguments import NOT_MCP, FilePath, Word, only_in_help
from covey.api.tool import Call, Plan
from covey.base.shielding import shielded
from covey.features.worktrees.adopt import WorktreeAdopter
from covey.features.worktrees.tools.worktree.base import WorktreeResult, WorktreesArgs, WorktreeTool
from covey.git.program import off_loop
from covey.workspace.workspaces import real_folder


class AdoptWorktreeArgs(WorktreesArgs):
    path: Annotated[FilePath, only_in_help("the worktree's folder")]
    name: Word | None = None
    base: (
        Annotated[Word, Field(description="the branch that it lands on; default your own", json_schema_extra=NOT_MCP)]
        | None
    ) = None


class AdoptWorktree(WorktreeTool[AdoptWorktreeArgs, WorktreeResult]):
    action = "adopt"
    summary = "Take on a worktree that Covey did not make, or find one that was moved."
    positional = ("path", "name")
    examples = ("worktree adopt ../shop-hotfix",)

    adopter: WorktreeAdopter

    async def plan(self, call: Call, args: AdoptWorktreeArgs) -> Plan[WorktreeResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        folder = await asyncio.to_thread(real_folder, args.path, self.resolver.here(call) or workspace.folder)
        await self.worktrees.follow(seen_at=[folder])
        known = self.worktrees.holding(folder)
        is_known = known is not None and known.path == folder and await off_loop(known.is_present)
        worktree = known if known and is_known else await self.adopter.plan(workspace, folder, args.name, args.base)

        async def act() -> WorktreeResult:
            adopted = (
                worktree if is_known else await shielded(self.adopter.adopt(workspace, worktree), "it was adopted")
            )
            return WorktreeResult(**vars(await self.views.worktree(adopted)))

        sentence = f"adopt {worktree.path} as the worktree {worktree.name} of {workspace.name}"
        return Plan(sentence, act, risk=self.resolver.risk(call, workspace, worktree.path))
