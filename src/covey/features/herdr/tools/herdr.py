"""`herdr`."""

import shlex
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word, WorkspaceRef
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.features.herdr.session import HerdrAgent
from covey.features.herdr.sessions import HerdrSessions, attach_command
from covey.features.panes.revealer import PaneRevealer
from covey.features.panes.starter import PaneStarter, record_for
from covey.workspace.tabs import Place


class HerdrArgs(Args):
    action: Literal["list", "open"] = "list"
    agent: Annotated[Word, Field(description="for open: an id or a name from the list")] | None = None
    workspace: WorkspaceRef | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.action == "open" and not self.agent:
            raise ValueError("`herdr open` needs agent.")
        return self


class HerdrAgents(Result):
    agents: list[HerdrAgent]

    def plain(self) -> str:
        rows = [[one.id, one.name, one.state, one.workspace, one.cwd or ""] for one in self.agents]
        return table([["ID", "NAME", "STATE", "WORKSPACE", "FOLDER"], *rows]) if rows else "No agent runs in herdr."

    def source(self) -> str:
        return "herdr"


class Attached(Done):
    pane: int


@dataclass
class Herdr(Tool[HerdrArgs, Result]):
    name = "herdr"
    description = "List the agents that run in herdr, or open herdr's own view of one in a pane."
    group = Group.HOST
    positional = ("action", "agent")
    over_mcp = False

    herdr: HerdrSessions
    resolver: WorkspaceResolver
    starter: PaneStarter
    revealer: PaneRevealer

    async def plan(self, call: Call, args: HerdrArgs) -> Plan[Result]:
        if args.action == "list":
            listing = giving(lambda: HerdrAgents(agents=self.herdr.agents()))
            return Plan("list herdr's agents", listing, risk=Risk(reads=True, elsewhere=True))
        (session, agent) = self.herdr.find(args.agent or "")
        resolver = self.resolver
        workspace = resolver.workspace(call, args.workspace)
        target = f"herdr {agent.terminal}"
        argv = attach_command(session, agent, await resolver.workspaces.environment(workspace))
        record = replace(record_for(call.caller, workspace.id, workspace.folder), target=target, closes=True)
        launch = await self.starter.prepare(call.caller, record, argv)

        async def act() -> Result:
            async with session.opening:
                shown = (one for one in resolver.panes if one.record.target == target and one.record.closes)
                pane = next(shown, None) or (await self.starter.start(call.caller, launch, Place()))[0]
            self.revealer.reveal(pane, call.caller.is_owner)
            return Attached(done=f"Pane {pane.id} shows {agent.name}, via herdr.", pane=pane.id)

        return Plan(f"open herdr's agent {agent.name} in a pane", act, shlex.join(argv[4:]))
