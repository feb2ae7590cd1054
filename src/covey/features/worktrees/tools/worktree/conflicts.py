"""`worktree conflicts`: which worktrees would conflict, and which fail the check together."""

from dataclasses import replace
from typing import Annotated

from covey.api.arguments import Word, only_in_help
from covey.api.results import Result
from covey.api.tool import Call, Plan
from covey.features.worktrees.breaks import Break, BreakFinder, BreakReport
from covey.features.worktrees.conflict_radar import ConflictRadar
from covey.features.worktrees.tools.worktree.base import WorktreesArgs, WorktreeTool
from covey.features.worktrees.views import LISTED_FILES, ConflictView

_OUTPUT_LINES = 15


class ConflictsArgs(WorktreesArgs):
    name: Word | None = None
    check: Annotated[bool, only_in_help("also run the check on their merge")] = False


class ConflictList(Result):
    conflicts: list[ConflictView]
    unseen: list[str]
    """The reasons why some worktrees could not be looked at."""

    checked: bool
    """Whether the check ran. If not, `breaks` is what it last found."""
    breaks: list[Break]
    failing: list[Break]
    """The worktrees that fail the check by themselves."""

    def plain(self) -> str:
        lines = [one.line(LISTED_FILES) for one in self.conflicts]
        for one in *self.breaks, *self.failing:
            what = (
                "merge cleanly, and fail the check together" if len(one.worktrees) > 1 else "fails the check by itself"
            )
            lines.append(f"{one.names()} {what}{':' if one.output else '.'}")
            lines += [f"  {line}" for line in one.output.splitlines()[-_OUTPUT_LINES:]]
        nothing = "No worktrees conflict, and none break together." if self.checked else "No worktrees conflict."
        return "\n".join([*lines, *self.unseen]) or nothing

    def source(self) -> str | None:
        return "the check command" if self.breaks or self.failing else None


class ListConflicts(WorktreeTool[ConflictsArgs, ConflictList]):
    action = "conflicts"
    summary = "Show which worktrees would conflict, with each other or with their base."
    positional = ("name",)
    examples = ("worktree conflicts --check",)

    radar: ConflictRadar
    finder: BreakFinder

    async def plan(self, call: Call, args: ConflictsArgs) -> Plan[ConflictList]:
        workspace = self.resolver.workspace(call, args.workspace)
        chosen = [await self.worktrees.find(workspace, args.name)] if args.name else self.worktrees.of(workspace)

        async def act() -> ConflictList:
            found = list(map(ConflictView.of, await self.radar.look_now(chosen)))
            unseen = (self.radar.unseen(one.path) for one in self.worktrees.of(workspace))
            report = BreakReport(self.finder.known(chosen))
            if args.check:
                report = await self.finder.check_now(self.worktrees.of(workspace))
            paths = {one.path for one in chosen}
            return ConflictList(
                conflicts=found,
                unseen=[*filter(None, unseen), *report.unchecked],
                checked=args.check,
                breaks=[one for one in report.breaks if paths.intersection(one.paths)],
                failing=[one for one in report.failing if paths.intersection(one.paths)],
            )

        risk = self.resolver.risk(call, workspace)
        if args.check:
            # The check runs the agents' code as the owner, so a rule that allows `worktree` does not cover it.
            warning = "The check runs the code in those worktrees as you."
            sentence = f"run the check on trial merges of the worktrees of {workspace.name}"
            return Plan(sentence, act, risk=replace(risk, warning=warning), stoppable=True)
        return Plan("look at the worktrees", act, risk=replace(risk, reads=True))
