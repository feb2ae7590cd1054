"""`worktree new`: make a worktree without a pane."""

import asyncio
from typing import Annotated

from pydantic import Field

from covey.api.arguments import Word
from covey.api.tool import Call, Plan
from covey.features.worktrees.create import WorktreeCreator
from covey.features.worktrees.isolator import Isolator
from covey.features.worktrees.tools.worktree.base import WorktreeResult, WorktreesArgs, WorktreeTool
from covey.workspace.workspaces import real_folder


class NewWorktreeArgs(WorktreesArgs):
    name: Word | None = None
    base: Annotated[Word, Field(description="default HEAD")] | None = None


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
