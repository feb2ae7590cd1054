"""`worktree new`: make a worktree without a pane."""

import asyncio
from typing import Annotated

from covey.api.arguments import Word, only_in_help
from covey.api.tool import Call, Plan
from covey.features.worktrees.create import WorktreeCreator
from covey.features.worktrees.isolator import Isolator
from covey.features.worktrees.tools.worktree.base import WorktreeResult, WorktreesArgs, WorktreeTool
from covey.workspace.workspaces import real_folder


class NewWorktreeArgs(WorktreesArgs):
    name: Annotated[Word, only_in_help("default one that is made up, or the branch's")] | None = None
    base: Annotated[Word, only_in_help("the branch to start from and land on; default the current one")] | None = None
    branch: Annotated[Word, only_in_help("work on this existing branch, in place of a new one")] | None = None


class CreateWorktree(WorktreeTool[NewWorktreeArgs, WorktreeResult]):
    action = "new"
    summary = "Make a worktree on a new or an existing branch, and run the set-up command in it."
    positional = ("name",)
    examples = ("worktree new cart --base main",)

    creator: WorktreeCreator
    isolator: Isolator

    async def plan(self, call: Call, args: NewWorktreeArgs) -> Plan[WorktreeResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        cwd = await asyncio.to_thread(real_folder, self.resolver.folder_in(call, workspace), "/")
        # The name may belong to one that has just been removed without Covey.
        await self.worktrees.follow([one for one in self.worktrees if args.name and one.answers_to(args.name)])
        spec = await self.creator.plan(workspace, cwd, args.base, args.name, branch=args.branch)

        async def act() -> WorktreeResult:
            made = await self.isolator.make(spec)
            return WorktreeResult(**vars(await self.views.worktree(made)))

        named = f" named {args.name}" if args.name else ""
        where = f"on the branch {spec.branch.name}" if spec.branch else f"from {args.base or 'HEAD'}"
        sentence = f"make a worktree{named} {where} of {cwd}"
        return Plan(sentence, act, risk=self.resolver.risk(call, workspace))
