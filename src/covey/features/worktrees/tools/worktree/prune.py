"""`worktree prune`: forget the worktrees whose folders are gone."""

from covey.api.results import Done
from covey.api.tool import Call, Plan
from covey.base.errors import CoveyError
from covey.base.shielding import shielded
from covey.features.worktrees.remove import Consent, WorktreeRemover
from covey.features.worktrees.tools.worktree.base import WorktreesArgs, WorktreeTool
from covey.features.worktrees.worktrees import Worktree
from covey.git.program import off_loop


class PruneWorktrees(WorktreeTool[WorktreesArgs, Done]):
    action = "prune"
    summary = "Forget the worktrees whose folders are gone, and save what is left of their work."
    examples = ("worktree prune",)

    remover: WorktreeRemover

    async def plan(self, call: Call, args: WorktreesArgs) -> Plan[Done]:
        workspace = self.resolver.workspace(call, args.workspace)

        async def act() -> Done:
            before = self.worktrees.of(workspace)
            await self.worktrees.follow(before)
            left = {one.id: one for one in self.worktrees.of(workspace)}
            reports: list[str | None] = [
                f"{one.name} was removed outside Covey." for one in before if one.id not in left
            ]
            reports += [await self._prune(one) for one in left.values()]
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
