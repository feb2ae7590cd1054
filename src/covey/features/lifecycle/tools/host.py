"""The owner's commands for the host itself: `start`, `url`, `stop` and `restart`."""

import asyncio
import os
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from covey.access.identity.callers import Guest
from covey.access.identity.identifier import Identifier
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args
from covey.api.lifecycle import HostLifecycle
from covey.api.page_commands import PageCommands
from covey.api.results import Done, Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.base.shielding import shielded
from covey.features.panes.starter import PaneStarter
from covey.store.credentials import Credentials
from covey.store.settings_file import SettingsFile
from covey.workspace.closing import Closer
from covey.workspace.workspaces import Workspaces, real_folder

_AS_OWNER = "It could then approve its own requests, change the policy and read every pane."


class StartArgs(Args):
    as_owner: Annotated[bool, Field(description="the agent that runs this is the owner until `stop`")] = False


class StartResult(Result):
    workspace: str
    folder: str
    host_pid: int

    def plain(self) -> str:
        return f"Covey is running, with {self.folder} open as the workspace {self.workspace}."


@dataclass
class Start(Tool[StartArgs, StartResult]):
    name = "start"
    description = "Start the host if needed and open this folder as a workspace, without a browser."
    group = Group.HOST
    over_mcp = False
    local_only = True

    workspaces: Workspaces
    closer: Closer
    starter: PaneStarter
    stage: PageCommands
    identifier: Identifier

    async def plan(self, call: Call, args: StartArgs) -> Plan[StartResult]:
        if not call.cwd:
            raise CoveyError("There is no current folder to open.")
        folder = await asyncio.to_thread(real_folder, call.cwd, "/")
        caller = call.caller
        promotes = args.as_owner and not caller.is_owner
        origin = caller.origin if isinstance(caller, Guest) else None
        starts_covey = isinstance(caller, Guest) and caller.started_covey
        if promotes and origin is None:
            raise CoveyError("Only an agent outside every pane can become the owner; leave out --as-owner.")

        async def act() -> StartResult:
            if promotes:
                self.identifier.make_owner(origin)
            workspace = self.workspaces.open(folder, call.env)
            # Only now, so that this folder's panes come back with this command's environment.
            await shielded(self.closer.wake_dormant(self.starter.relaunch), "the workspace was opened")
            self.stage.show(workspace.id, None)
            return StartResult(workspace=workspace.name, folder=folder, host_pid=os.getpid())

        sentence = f"open {folder} as a workspace, whose new panes get its environment"
        if promotes:
            sentence += ", and to be the owner until Covey stops"
        return Plan(sentence, act, risk=Risk(_AS_OWNER if promotes else None, starts_covey=starts_covey))


class SignInLink(Result):
    url: str

    def plain(self) -> str:
        return self.url


@dataclass
class Url(Tool[Args, SignInLink]):
    name = "url"
    description = "Print a link that signs one browser in. It works once, for 15 minutes."
    group = Group.OWNER
    over_mcp = False

    credentials: Credentials
    lifecycle: HostLifecycle

    async def plan(self, call: Call, args: Args) -> Plan[SignInLink]:
        def link() -> SignInLink:
            return SignInLink(url=f"{self.lifecycle.url}/#code={self.credentials.issue('sign-in')}")

        return Plan("make a sign-in link", giving(link))


@dataclass
class Stop(Tool[Args, Done]):
    name = "stop"
    description = "End every program and the host. The layout comes back at the next start."
    group = Group.HOST
    over_mcp = False

    lifecycle: HostLifecycle

    async def plan(self, call: Call, args: Args) -> Plan[Done]:
        async def act() -> Done:
            await self.lifecycle.stop()
            return Done(done="Covey has stopped.")

        return Plan("end every pane's program and stop Covey", act)


@dataclass
class Restart(Tool[Args, Done]):
    name = "restart"
    description = "Replace the host, as after an upgrade. Every pane keeps running."
    group = Group.HOST
    over_mcp = False

    lifecycle: HostLifecycle
    settings: SettingsFile

    async def plan(self, call: Call, args: Args) -> Plan[Done]:
        def act() -> Done:
            # A new host would refuse a broken file and leave the panes with none.
            self.settings.read()
            self.lifecycle.restart(call.python if call.caller.is_owner else None)
            return Done(done="Restarting the host; the panes keep running.")

        return Plan("restart the host, which reads config.toml again", giving(act))
