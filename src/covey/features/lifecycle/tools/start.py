"""`start`: open the current folder as a workspace. The command has started the host by then."""

import asyncio
import os
from typing import Annotated

from pydantic import Field

from covey.access.identity.callers import Guest
from covey.access.identity.identifier import Identifier
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args
from covey.api.page_commands import PageCommands
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotAllowedError, NotFoundError
from covey.base.hints import advised, option
from covey.base.ids import WorkspaceName
from covey.base.shielding import shielded
from covey.features.panes.starter import PaneStarter
from covey.workspace.closing import Closer
from covey.workspace.workspaces import Workspaces, real_folder

_AS_OWNER = "It could then approve its own requests, change the policy and read every pane."


class StartArgs(Args):
    as_owner: Annotated[bool, Field(description="the agent that runs this is the owner until `stop`")] = False


class StartResult(Result):
    """The workspace that was opened, and the host that has it."""

    workspace: WorkspaceName
    folder: str
    host_pid: int

    def plain(self) -> str:
        return f"Covey is running, with {self.folder} open as the workspace {self.workspace}."


class Start(Tool[StartArgs, StartResult]):
    name = "start"
    description = "Start the host if needed and open this folder as a workspace, without a browser."
    group = Group.HOST
    over_mcp = False
    local_only = True
    examples = ("start",)
    known_as = ("up", "serve", "daemon")

    workspaces: Workspaces
    closer: Closer
    starter: PaneStarter
    pages: PageCommands
    identifier: Identifier

    async def plan(self, call: Call, args: StartArgs) -> Plan[StartResult]:
        if not call.cwd:
            raise NotFoundError("There is no current folder to open.")
        folder = await asyncio.to_thread(real_folder, call.cwd, "/")
        caller = call.caller
        promotes = args.as_owner and not caller.is_owner
        origin = caller.origin if isinstance(caller, Guest) else None
        starts_covey = isinstance(caller, Guest) and caller.started_covey
        if promotes and origin is None:
            raise NotAllowedError(
                advised("Only an agent outside every pane can become the owner", "leave out ", option("as_owner"))
            )

        async def act() -> StartResult:
            if promotes:
                self.identifier.make_owner(origin)
            workspace = self.workspaces.open(folder, call.env)
            # Only now, so that this folder's panes come back with this command's environment.
            await shielded(self.closer.wake_dormant(self.starter.relaunch), "the workspace was opened")
            self.pages.show(workspace.id, None)
            return StartResult(workspace=workspace.name, folder=folder, host_pid=os.getpid())

        sentence = f"open {folder} as a workspace, whose new panes get its environment"
        if promotes:
            sentence += ", and to be the owner until Covey stops"
        return Plan(sentence, act, risk=Risk(_AS_OWNER if promotes else None, starts_covey=starts_covey))
