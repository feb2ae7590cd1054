"""`worktree restore`: bring back a removed worktree."""

from covey.api.tool import Call, Plan
from covey.base.shielding import shielded
from covey.features.worktrees.removed import RemovedWorktrees
from covey.features.worktrees.restore import WorktreeRestorer
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.tools.worktree.base import OneWorktreeArgs, WorktreeResult, WorktreeTool


class RestoreWorktree(WorktreeTool[OneWorktreeArgs, WorktreeResult]):
    action = "restore"
    summary = "Bring back a removed worktree, with the work that was saved from it."
    positional = ("name",)
    examples = ("worktree restore cart",)

    removed: RemovedWorktrees
    restorer: WorktreeRestorer
    setups: SetupRunner

    async def plan(self, call: Call, args: OneWorktreeArgs) -> Plan[WorktreeResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        removed = await self.removed.named(workspace, args.name)

        async def act() -> WorktreeResult:
            restored = await shielded(self.restorer.restore(workspace, removed), "the worktree was restored")
            return WorktreeResult(**vars(await self.views.worktree(await self.setups.run(restored))))

        detail = f"Its work comes from {removed.saved}." if removed.saved else ""
        return Plan(
            f"restore the worktree {removed.worktree.name}", act, detail, risk=self.resolver.risk(call, workspace)
        )
