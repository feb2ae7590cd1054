"""`worktree setup`: run the set-up command again."""

from covey.api.tool import Call, Plan
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.tools.worktree.base import OneWorktreeArgs, WorktreeResult, WorktreeTool


class SetUpWorktree(WorktreeTool[OneWorktreeArgs, WorktreeResult]):
    action = "setup"
    summary = "Run the set-up command in a worktree again."
    positional = ("name",)

    setups: SetupRunner

    async def plan(self, call: Call, args: OneWorktreeArgs) -> Plan[WorktreeResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        worktree = await self.worktrees.find(workspace, args.name)

        async def act() -> WorktreeResult:
            set_up = await self.setups.run(worktree)
            return WorktreeResult(**vars(await self.views.worktree(set_up)))

        return Plan(f"run the set-up command again in {worktree.name}", act, risk=self.resolver.risk(call, workspace))
