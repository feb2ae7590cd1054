"""`mode`: whether a workspace's agents ask for approval."""

from dataclasses import replace
from typing import Literal

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, WorkspaceRef
from covey.api.results import Done
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.ids import WorkspaceId
from covey.workspace.workspaces import Workspaces


class ModeArgs(Args):
    mode: Literal["ask", "skip"] | None = None
    workspace: WorkspaceRef | None = None


class ModeResult(Done):
    """A workspace's mode."""

    workspace: WorkspaceId
    mode: Literal["ask", "skip"]


class Mode(Tool[ModeArgs, ModeResult]):
    name = "mode"
    description = "Show or set whether the agents that start in a workspace ask for approval, or skip it."
    group = Group.HOST
    positional = ("mode",)
    over_mcp = False
    examples = ("mode skip",)
    known_as = ("yolo", "permissions")

    resolver: WorkspaceResolver
    workspaces: Workspaces

    async def plan(self, call: Call, args: ModeArgs) -> Plan[ModeResult]:
        chosen = self.resolver.workspace(call, args.workspace)

        def act() -> ModeResult:
            if args.mode:
                self.workspaces.save(replace(self.workspaces[chosen.id], skips_approvals=args.mode == "skip"))
            skips = self.workspaces[chosen.id].skips_approvals
            done = f"Agents that start in {chosen.name} {'skip approvals' if skips else 'ask for approval'}."
            return ModeResult(done=done, workspace=chosen.id, mode="skip" if skips else "ask")

        if args.mode is None:
            return Plan(f"see the mode of {chosen.name}", giving(act), risk=Risk(reads=True))
        warning = "They will run commands and edit files without asking." if args.mode == "skip" else None
        how = "skip approvals" if warning else "ask for approval"
        return Plan(f"make the agents that start in {chosen.name} {how}", giving(act), risk=Risk(warning=warning))
