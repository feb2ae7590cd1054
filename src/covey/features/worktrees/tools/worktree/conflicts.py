"""`worktree conflicts`: which worktrees would conflict."""

from dataclasses import replace

from covey.api.arguments import Word
from covey.api.results import Result
from covey.api.tool import Call, Plan
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.tools.worktree.base import WorktreesArgs, WorktreeTool
from covey.features.worktrees.views import LISTED_FILES, ConflictView


class ConflictsArgs(WorktreesArgs):
    name: Word | None = None


class ConflictList(Result):
    conflicts: list[ConflictView]
    unseen: list[str]
    """The reasons why some worktrees could not be looked at."""

    def plain(self) -> str:
        lines = [*(one.line(LISTED_FILES) for one in self.conflicts), *self.unseen]
        return "\n".join(lines) or "No worktrees conflict."


class ListConflicts(WorktreeTool[ConflictsArgs, ConflictList]):
    action = "conflicts"
    summary = "Show which worktrees would conflict, with each other or with their base."
    positional = ("name",)

    radar: ConflictRadar

    async def plan(self, call: Call, args: ConflictsArgs) -> Plan[ConflictList]:
        workspace = self.resolver.workspace(call, args.workspace)
        chosen = [self.worktrees.named(workspace, args.name)] if args.name else self.worktrees.of(workspace)

        async def act() -> ConflictList:
            found = list(map(ConflictView.of, await self.radar.look_now(chosen)))
            unseen = (self.radar.unseen(one.path) for one in self.worktrees.of(workspace))
            return ConflictList(conflicts=found, unseen=list(filter(None, unseen)))

        return Plan("look at the worktrees", act, risk=replace(self.resolver.risk(call, workspace), reads=True))
