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


class IsolateArgs(Args):
    state: Literal["on", "off"] | None = None
    setup: Annotated[Word, Field(description="run this in each new worktree; empty for the repository's")] | None = None
    check: Annotated[Word, Field(description="run this before `finish`; empty for the repository's")] | None = None
    workspace: WorkspaceRef | None = None


class IsolateResult(Done):
    workspace: WorkspaceId
    isolates: bool
    setup: str | None
    check: str | None


class Isolate(Tool[IsolateArgs, IsolateResult]):
    name = "isolate"
    description = "Show or set whether each agent that starts in a workspace gets its own git worktree."
    group = Group.HOST
    positional = ("state",)
    over_mcp = False

    resolver: WorkspaceResolver
    worktrees: Worktrees
    creator: WorktreeCreator

    async def plan(self, call: Call, args: IsolateArgs) -> Plan[IsolateResult]:
        workspace = self.resolver.workspace(call, args.workspace)
        commands = {kind: text for kind, text in (("setup", args.setup), ("check", args.check)) if text is not None}
        changes: dict[str, object] = {f"{kind}_command": text.strip() or None for kind, text in commands.items()}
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
            lines += [f"{label}: {text}" for label, text in (("Set-up", setup), ("Check", check)) if text]
            done = "\n".join(lines)
            return IsolateResult(
                done=done, workspace=workspace.id, isolates=settings.isolates, setup=setup, check=check
            )

        if not changes:
            return Plan(f"see how {workspace.name} isolates agents", giving(act), risk=Risk(reads=True))
        sentence = f"turn isolation {args.state}" if args.state else "set the commands for worktrees"
        detail = "\n".join(f"{kind}: {text}" for kind, text in commands.items())
        warning = "Covey will run this as you, without asking again." if any(commands.values()) else None
        return Plan(f"{sentence} in {workspace.name}", giving(act), detail, risk=Risk(warning))
