"""`restart`: replace the host while every pane keeps running."""

from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.lifecycle import HostLifecycle
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool, giving
from covey.store.settings_file import SettingsFile


class Restart(Tool[Args, Done]):
    name = "restart"
    description = "Replace the host, as after an upgrade. Every pane keeps running."
    group = Group.HOST
    over_mcp = False
    examples = ("restart",)
    known_as = ("reload", "upgrade", "update")

    lifecycle: HostLifecycle
    settings: SettingsFile

    async def plan(self, call: Call, args: Args) -> Plan[Done]:
        def act() -> Done:
            # A new host would refuse a broken file and leave the panes with none.
            self.settings.read()
            self.lifecycle.restart(call.python if call.caller.is_owner else None)
            return Done(done="Restarting the host; the panes keep running.")

        return Plan("restart the host, which reads config.toml again", giving(act))
