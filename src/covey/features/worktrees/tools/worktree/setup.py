"""`worktree setup`: run the set-up command again."""

from dataclasses import replace

from covey.api.tool import Call, Plan
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.tools.worktree.base import OneWorktreeArgs, WorktreeResult, WorktreeTool


class SetUpWorktree(WorktreeTool[OneWorktreeArgs, WorktreeResult]):
    action = "setup"
    summary = "Run the set-up command in a worktree again."
    positional = ("name",)
    examples = ("worktree setup cart",)

    setups: SetupRunner

    async def plan(self, call: Call, args: OneWorktreeArgs) -> Plan[WorktreeResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        worktree = await self.worktrees.find(workspace, args.name)

        async def act() -> WorktreeResult:
            if worktree.is_foreign:
                self.worktrees.update(worktree, is_foreign=False)
            set_up = await self.setups.run(self.worktrees.current(worktree))
            return WorktreeResult(**vars(await self.views.worktree(set_up)))

        warning = "Its code is from someone else's fork, and would run as you." if worktree.is_foreign else None
        risk = replace(self.resolver.risk(call, workspace), warning=warning)
        return Plan(f"run the set-up command again in {worktree.name}", act, risk=risk)
