"""`isolate`: whether agents get worktrees of their own, and which commands run in those."""

from typing import Annotated, Literal

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word, WorkspaceRef
from covey.api.results import Done
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.ids import WorkspaceId
from covey.features.worktrees.create import WorktreeCreator
from covey.features.worktrees.worktrees import Worktrees
from covey.git.strategies import Strategy


class IsolateArgs(Args):
    state: Literal["on", "off"] | None = None
    setup: Annotated[Word, Field(description="run this in each new worktree; empty for the repository's")] | None = None
    check: Annotated[Word, Field(description="run this before `finish`; empty for the repository's")] | None = None
    strategy: (
        Annotated[Literal[Strategy, ""], Field(description="how work lands; empty for the repository's")] | None
    ) = None
    check_together: (
        Annotated[bool, Field(description="check the worktrees' trial merge whenever an agent comes to rest")] | None
    ) = None
    workspace: WorkspaceRef | None = None


class IsolateResult(Done):
    workspace: WorkspaceId
    isolates: bool
    setup: str | None
    check: str | None
    strategy: Strategy | None
    check_together: bool


class Isolate(Tool[IsolateArgs, IsolateResult]):
    name = "isolate"
    description = "Show or set whether each agent that starts in a workspace gets its own git worktree."
    group = Group.HOST
    positional = ("state",)
    over_mcp = False
    examples = ("isolate on --setup 'npm ci' --check 'npm test'",)

    resolver: WorkspaceResolver
    worktrees: Worktrees
    creator: WorktreeCreator

    async def plan(self, call: Call, args: IsolateArgs) -> Plan[IsolateResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        commands = {kind: text for kind, text in (("setup", args.setup), ("check", args.check)) if text is not None}
        changes: dict[str, object] = {f"{kind}_command": text.strip() or None for kind, text in commands.items()}
        if args.strategy is not None:
            changes["strategy"] = args.strategy or None
        if args.check_together is not None:
            changes["checks_together"] = args.check_together
        if args.state:
            changes["isolates"] = args.state == "on"
        if args.state == "on":
            await self.creator.plan(workspace, workspace.folder, None)

        def act() -> IsolateResult:
            if changes:
                self.worktrees.change_settings(workspace.id, **changes)
            settings = self.worktrees.settings(workspace.id)
            setup = settings.setup_command
            check = settings.check_command
            how = "each get their own worktree" if settings.isolates else "share its folder"
            lines = [f"Agents that start in {workspace.name} {how}."]
            labelled = {"Set-up": setup, "Check": check, "Strategy": settings.strategy}
            lines += [f"{label}: {text}" for label, text in labelled.items() if text]
            if settings.checks_together:
                lines.append("Its worktrees are checked together whenever an agent comes to rest.")
            return IsolateResult(
                done="\n".join(lines),
                workspace=workspace.id,
                isolates=settings.isolates,
                setup=setup,
                check=check,
                strategy=settings.strategy,
                check_together=settings.checks_together,
            )

        if not changes:
            return Plan(f"see how {workspace.name} isolates agents", giving(act), risk=Risk(reads=True))
        sentence = f"turn isolation {args.state}" if args.state else "change the settings for worktrees"
        given = args.model_dump(exclude={"state", "workspace"}, exclude_none=True)
        detail = "\n".join(f"{name}: {value}" for name, value in given.items())
        runs = any(commands.values()) or args.check_together
        warning = "Covey will run this as you, without asking again." if runs else None
        return Plan(f"{sentence} in {workspace.name}", giving(act), detail, risk=Risk(warning))
