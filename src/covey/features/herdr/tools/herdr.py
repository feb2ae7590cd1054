"""`herdr`: list the agents that run in herdr, or open one in a pane."""

import asyncio
import shlex
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word, WorkspaceRef
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, Call, Plan, R, Tool, giving
from covey.base.ids import PaneId, Sentence
from covey.features.herdr.session import HerdrAgent
from covey.features.herdr.sessions import HerdrSessions, attach_command
from covey.features.panes.revealer import PaneRevealer
from covey.features.panes.starter import PaneStarter, record_for
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place
from covey.workspace.workspaces import Workspaces

# The pane closes when herdr detaches. If herdr refuses, its reason stays until it has been read.
_KEEP_ON_FAILURE = ("/bin/sh", "-c", '"$@" || { printf "Press Enter to close this pane."; read _; }', "sh")


class OpenHerdrArgs(Args):
    agent: Annotated[Word, Field(min_length=1, description="an id or a name from the list")]
    workspace: WorkspaceRef | None = None


class HerdrAgents(Result):
    agents: list[HerdrAgent]

    def plain(self) -> str:
        rows = [[one.id, one.name, one.state, one.workspace, one.cwd or ""] for one in self.agents]
        return (
            table([["ID", "NAME", "STATE", "WORKSPACE", "FOLDER"], *rows], cut=("FOLDER",))
            if rows
            else "No agent runs in herdr."
        )

    def source(self) -> str:
        return "herdr"


class HerdrPane(Done):
    """The pane that shows an agent of herdr's."""

    pane: PaneId


class HerdrTool(Tool[A, R]):
    """What the subcommands of `herdr` share."""

    name = "herdr"
    description = "List the agents that run in herdr, or open herdr's own view of one in a pane."
    group = Group.HOST
    over_mcp = False

    sessions: HerdrSessions


class ListHerdrAgents(HerdrTool[Args, HerdrAgents]):
    action = "list"
    summary = "List the agents that run in herdr."
    is_default = True
    examples = ("herdr",)

    async def plan(self, call: Call, args: Args) -> Plan[HerdrAgents]:
        act = giving(lambda: HerdrAgents(agents=self.sessions.agents()))
        return Plan("list herdr's agents", act, risk=Risk(reads=True, elsewhere=True))


class OpenHerdrAgent(HerdrTool[OpenHerdrArgs, HerdrPane]):
    action = "open"
    summary = "Open herdr's own view of an agent in a pane, or go to the pane that has it."
    positional = ("agent",)
    examples = ("herdr open reviewer",)

    resolver: WorkspaceResolver
    workspaces: Workspaces
    panes: Panes
    starter: PaneStarter
    revealer: PaneRevealer

    async def plan(self, call: Call, args: OpenHerdrArgs) -> Plan[HerdrPane]:
        session, agent = self.sessions.find(args.agent)
        workspace = self.resolver.workspace(call, args.workspace)
        target = f"herdr {agent.terminal}"
        attach = await asyncio.to_thread(attach_command, session, agent, await self.workspaces.environment(workspace))
        record = replace(record_for(call.caller, workspace.id, workspace.folder), target=target, closes=True)
        launch = await self.starter.prepare(call.caller, record, [*_KEEP_ON_FAILURE, *attach])

        async def act() -> HerdrPane:
            async with session.opening:
                pane = next((one for one in self.panes if one.record.target == target and one.record.closes), None)
                if pane is None:
                    pane, *_ = await self.starter.start(call.caller, launch, Place())
            self.revealer.reveal(pane, call.caller.is_owner)
            return HerdrPane(done=Sentence("Pane ", pane.id, f" shows {agent.name}, via herdr."), pane=pane.id)

        return Plan(f"open herdr's agent {agent.name} in a pane", act, shlex.join(attach))
