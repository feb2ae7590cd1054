"""`usage`: report tokens and costs."""

from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, WorkspaceRef
from covey.api.linked_machines import LinkedMachines
from covey.api.tool import Call, Plan, Tool
from covey.base.durations import moment_in
from covey.base.waits import Awaited, awaiting
from covey.features.usage.reports import Question, Reports
from covey.features.usage.views import By, UsageReport
from covey.workspace.workspaces import Workspaces

Since = Annotated[str, Field(description="such as 2h, 7d, today or 2027-01-31", min_length=1, max_length=40)]


class UsageArgs(Args):
    since: Since | None = None
    by: Annotated[By, Field(description="default day")] = "day"
    workspace: Annotated[WorkspaceRef, Field(description="only this one; an agent's default is its own")] | None = None
    daily: Annotated[bool, Field(description="with --json, give each row's days too")] = False


class ShowUsage(Tool[UsageArgs, UsageReport]):
    name = "usage"
    description = (
        "Report the tokens that agents have used, their cost at list prices, and how much of each limit is used."
    )
    group = Group.READING
    over_mcp = False
    examples = ("usage --since 7d", "usage --since today --by task")
    known_as = ("cost", "costs", "tokens", "spend", "ccusage")

    reports: Reports
    workspaces: Workspaces
    linked: LinkedMachines

    async def plan(self, call: Call, args: UsageArgs) -> Plan[UsageReport]:
        is_owner = call.caller.acts_for_owner
        workspace = self.workspaces.named(args.workspace) if args.workspace else None
        if workspace is None and not is_owner and call.workspace is not None:
            workspace = self.workspaces[call.workspace]
        question = Question(args.by, moment_in(args.since) if args.since else None, workspace, args.daily)

        async def act() -> UsageReport:
            # Anyone else could have any folder searched, by naming it in a variable.
            environments = [call.env] if call.caller.is_owner and call.env and not call.relayed else []
            with awaiting(lambda: Awaited("Reading the agents' transcripts")):
                report = await self.reports.report(question, environments)
            if is_owner and not call.relayed and workspace is None:
                report.machines = self.linked.names()
            return report

        # The whole report names folders that are in no workspace.
        elsewhere = not is_owner if workspace is None else call.leaves(workspace.id)
        sentence = f"see what agents have used in {workspace.name if workspace else 'every folder of this machine'}"
        return Plan(sentence, act, risk=Risk(elsewhere=elsewhere))
