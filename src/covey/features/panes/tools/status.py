"""`status`: who the caller is to Covey, and where Covey runs."""

import os

from covey import __version__
from covey.access.identity.callers import CallerKind
from covey.access.identity.device_rights import DeviceRule
from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.purposes import Purpose
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.ids import PaneId, WorkspaceName
from covey.workspace.environment import PaneEnvironment
from covey.workspace.workspaces import Workspaces


class StatusResult(Result):
    """Who the caller is, and which host answered."""

    caller: CallerKind
    name: str
    pane: PaneId | None
    address: str | None
    """The address of the linked pane that a guest is in."""
    workspace: WorkspaceName | None
    host_pid: int
    mcp_url: str
    version: str

    def plain(self) -> str:
        where = f" (pane {self.pane}, workspace {self.workspace})" if self.pane else ""
        if self.address:
            where = f", a guest in pane {self.pane}"
            if self.address != self.name:
                where += f" ({self.address})"
        return f"You are {self.name}{where}.\nCovey {self.version} is process {self.host_pid}; MCP: {self.mcp_url}"


class ShowCallerStatus(Tool[Args, StatusResult]):
    name = "status"
    description = "Who you are to Covey, and where it runs."
    overview = "Show where Covey runs, and who you are to it."
    group = Group.READING
    for_devices = (DeviceRule((), looks=True),)
    examples = ("status",)
    known_as = ("whoami", "info")
    purpose = Purpose.SETTING_UP

    workspaces: Workspaces
    environment: PaneEnvironment

    async def plan(self, call: Call, args: Args) -> Plan[StatusResult]:
        pane = call.caller.pane
        result = StatusResult(
            caller=call.caller.kind,
            name=call.caller.name,
            pane=pane.id if pane else None,
            address=pane.record.address if pane else None,
            workspace=self.workspaces[pane.record.workspace].name if pane and pane.record.workspace else None,
            host_pid=os.getpid(),
            mcp_url=self.environment.mcp_url,
            version=__version__,
        )
        return Plan("see its status", giving(lambda: result))
