"""`stop`: end every program and the host."""

from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.lifecycle import HostLifecycle
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool


class Stop(Tool[Args, Done]):
    name = "stop"
    description = "End every program and the host. The layout comes back at the next start."
    group = Group.HOST
    over_mcp = False
    examples = ("stop",)
    known_as = ("quit", "exit", "down", "shutdown", "kill-server")

    lifecycle: HostLifecycle

    async def plan(self, call: Call, args: Args) -> Plan[Done]:
        async def act() -> Done:
            await self.lifecycle.stop()
            return Done(done="Covey has stopped.")

        return Plan("end every pane's program and stop Covey", act)
