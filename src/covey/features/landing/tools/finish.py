"""`finish`: put worktrees in the landing queue, and list, follow or cancel what is there."""

from covey.access.policy.policy import Group
from covey.api.effects import Destroys
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool
from covey.features.landing.tools.finish_args import FinishArgs
from covey.features.landing.tools.landing_plans import LandingPlans
from covey.features.landing.tools.queue_plans import QueuePlans
from covey.features.landing.views import FinishAnswer


class Finish(Tool[FinishArgs, FinishAnswer], Destroys):
    name = "finish"
    description = "Commit worktrees, check them and land them on their base. It never pushes."
    group = Group.HOST
    positional = ("name",)
    from_stdin = ("message",)
    examples = ("finish cart --check 'make test' --remove", "finish cart search --squash", "finish cart --dry-run")
    known_as = ("merge", "land", "commit", "rebase", "ship")

    resolver: WorkspaceResolver
    landing: LandingPlans
    queue: QueuePlans

    async def plan(self, call: Call, args: FinishArgs) -> Plan[FinishAnswer]:
        workspace = self.resolver.workspace(call, args.workspace)
        if args.show_list:
            return self.queue.listing(call, workspace, args.name)
        if args.cancel:
            return self.queue.cancelling(call, workspace, args.name)
        if args.follow:
            return self.queue.following(call, workspace, args)
        if args.log:
            return self.queue.log(call, workspace, args.name[0])
        return await self.landing.plan(call, workspace, args)
