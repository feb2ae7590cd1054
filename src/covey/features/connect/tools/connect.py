"""`agents` and `connect`: which agents there are, and registering Covey in one's own settings."""

import asyncio
import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from covey.access.identity.callers import PaneCaller
from covey.access.policy.policy import Group, Risk
from covey.agents.catalog import Catalog
from covey.agents.catalog.abilities import Ability, abilities, needs_connecting
from covey.agents.catalog.definition import Agent
from covey.agents.launch.connect.changes import SERVER
from covey.agents.launch.connect.connection import AgentConnection, ConnectionState, Proposed
from covey.agents.launch.version_probe import Versions
from covey.api.arguments import (
    DEFAULT_WAIT,
    AgentName,
    Args,
    Timeout,
    Word,
)
from covey.api.results import Result, table
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError, UsageError
from covey.base.shielding import shielded
from covey.base.text import dated
from covey.features.connect.last_calls import LastCalls
from covey.workspace.workspaces import Workspaces


@dataclass
class Installations:
    catalog: Catalog
    workspaces: Workspaces
    command: str
    versions: Versions = field(default_factory=Versions)
    editing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def environment(self, call: Call) -> Mapping[str, str]:
        """Only the owner's own says which programs the host runs, and which files it reads."""
        if call.caller.is_owner and call.env:
            return call.env
        newest = max(self.workspaces, key=lambda workspace: workspace.opened, default=None)
        pane = call.caller.pane if isinstance(call.caller, PaneCaller) else None
        return await self.workspaces.environment(self.workspaces[pane.record.workspace] if pane else newest)


class AgentsArgs(Args):
    quick: bool = Field(default=False, description="leave out the versions, and so run no agent's program")


class KnownAgent(BaseModel):
    agent: str
    name: str
    installed: bool
    path: str | None
    version: str | None
    tested: str | None
    """The version of the real program that Covey was run against."""
    can: list[Ability]
    connection: ConnectionState | Literal["unreadable"] | None
    """None where Covey does not know its settings."""
    needs_connecting: bool
    problem: str | None
    last_call: float | None
    install: str


class AgentsResult(Result):
    agents: list[KnownAgent]
    problems: list[str]
    """With the person's own files in the catalog."""

    def plain(self) -> str:
        rows = [
            [
                one.agent,
                (one.version or "yes") if one.installed else "no",
                one.tested or "untested",
                ", ".join(one.can),
                {"connected": "yes", "absent": "no", None: "-"}.get(one.connection) or str(one.connection),
                dated(one.last_call) if one.last_call else "-",
            ]
            for one in self.agents
        ]
        advice = [
            f"{one.name} gets Covey's tools after `covey connect {one.agent}`."
            for one in self.agents
            if one.installed and one.needs_connecting and one.connection == "absent"
        ]
        notes = [*advice, *(one.problem for one in self.agents if one.problem), *self.problems]
        listing = table([["AGENT", "INSTALLED", "TESTED", "COVEY CAN", "CONNECTED", "LAST CALL"], *rows])
        return "\n\n".join(filter(None, [listing, "\n".join(notes)]))


@dataclass
class ListAgents(Tool[AgentsArgs, AgentsResult]):
    name = "agents"
    description = "List the agents that Covey knows: which are installed, and what it can do with each."
    group = Group.READING
    over_mcp = False

    installations: Installations
    last_calls: LastCalls

    async def plan(self, call: Call, args: AgentsArgs) -> Plan[AgentsResult]:
        catalog = self.installations.catalog

        async def act() -> AgentsResult:
            env = await self.installations.environment(call)
            known = await asyncio.to_thread(lambda: [self._look_at(agent, env) for agent in catalog])

            async def read_version(one: KnownAgent) -> None:
                if one.path and not args.quick:
                    one.version = await self.installations.versions.of(one.path, env)

            await asyncio.gather(*map(read_version, known))
            known.sort(key=lambda one: (not one.installed, not one.tested, one.agent))
            return AgentsResult(agents=known, problems=catalog.problems)

        return Plan("list the installed agents", act)

    def _look_at(self, agent: Agent, env: Mapping[str, str]) -> KnownAgent:
        path, standing, problem = agent.find(env), None, None
        try:
            standing = AgentConnection(agent, env, self.installations.command).standing() if agent.connect else None
        except CoveyError as error:
            problem = str(error)
        return KnownAgent(
            agent=agent.id,
            name=agent.name,
            installed=path is not None,
            path=path,
            version=None,
            tested=agent.tested,
            can=abilities(agent, standing == "connected"),
            connection="unreadable" if problem else standing,
            needs_connecting=needs_connecting(agent),
            problem=problem,
            last_call=self.last_calls.times.get(agent.id),
            install=agent.install,
        )


class ConnectArgs(Args):
    agent: AgentName | None = None
    remove: bool = Field(default=False, description="take Covey out of its settings again")
    dry_run: bool = Field(default=False, description="only show the change")
    yes: bool = Field(default=False, description="do not ask at the terminal")
    shown: Annotated[Word, Field(description="a dry run's digest: make that change and no other")] | None = None
    print: bool = Field(default=False, description="print the settings to add by hand, for any MCP client")
    line: bool = Field(default=False, description="with --print: a command line instead")
    timeout: Timeout = DEFAULT_WAIT


class ConnectResult(Result):
    done: str = ""
    change: str = ""
    digest: str = ""
    changed: bool = False
    files: list[str] = Field(default_factory=list)

    def plain(self) -> str:
        return self.done or self.change


class Proposal(ConnectResult):
    """The command shows it, asks if it is at a terminal, and calls again with its digest."""

    asks: bool = Field(exclude=True)


@dataclass
class ConnectAgent(Tool[ConnectArgs, ConnectResult]):
    name = "connect"
    description = "Add Covey to an agent's own settings, after showing the change; or take it out again."
    group = Group.HOST
    positional = ("agent",)
    over_mcp = False

    installations: Installations

    async def plan(self, call: Call, args: ConnectArgs) -> Plan[ConnectResult]:
        def only(sentence: str, result: ConnectResult) -> Plan[ConnectResult]:
            return Plan(sentence, giving(lambda: result), risk=Risk(reads=True))

        catalog, env = self.installations.catalog, await self.installations.environment(call)
        agent = None if args.agent is None else catalog.named(args.agent)
        if args.print and args.remove:
            raise UsageError("Give either print or remove.")
        if args.print or args.line:
            return only("see how to connect a client", ConnectResult(change=self._by_hand(agent, env, args.line)))
        if agent is None:
            names = ", ".join(one.id for one in catalog if one.connect)
            raise UsageError(f"Name one of {names}; for any other client there is `covey connect --print`.")
        connection = AgentConnection(agent, env, self.installations.command)
        proposed = await asyncio.to_thread(connection.propose, args.remove)
        sentence = f"take Covey out of {agent.name}'s settings" if args.remove else f"connect {agent.name} to Covey"
        if not proposed.edits:
            done = f"{agent.name} is {'not connected' if args.remove else 'connected already'}; nothing was changed."
            return only(sentence, ConnectResult(done=done))
        files = [str(edit.document.path) for edit in proposed.edits]
        preview = ConnectResult(change=str(proposed), digest=proposed.digest, files=files)
        if args.dry_run:
            return only(f"see what it takes to {sentence}", preview)
        if call.caller.is_owner and call.python and args.shown is None:
            return only(f"see what it takes to {sentence}", Proposal(**preview.model_dump(), asks=not args.yes))

        async def act() -> ConnectResult:
            editing = self._carry_out(connection, args.remove, args.shown or proposed.digest)
            await shielded(editing, f"{agent.name}'s settings were changed")
            return preview.model_copy(update={"changed": True, "done": _done(agent, env, args.remove)})

        return Plan(sentence, act, str(proposed))

    async def _carry_out(self, connection: AgentConnection, remove: bool, shown: str) -> None:
        async with self.installations.editing:
            proposed: Proposed = await asyncio.to_thread(connection.propose, remove)
            if proposed.digest != shown:
                raise CoveyError("The change is no longer the one that was shown, so nothing was done; try again.")
            await connection.carry_out(proposed, remove)

    def _by_hand(self, agent: Agent | None, env: Mapping[str, str], line: bool) -> str:
        command = self.installations.command
        connection = AgentConnection(agent, env, command) if agent and agent.connect else None
        if line:
            return shlex.join((connection and connection.own_command()) or [command, "mcp"])
        if connection is None:
            return json.dumps({"mcpServers": {SERVER: {"command": command, "args": ["mcp"]}}}, indent=2)
        files = connection.as_text()
        return "\n".join(f"In {path}:\n" * (len(files) > 1) + text for path, text in files.items()).rstrip()


def _done(agent: Agent, env: Mapping[str, str], remove: bool) -> str:
    if remove:
        return f"{agent.name} is no longer connected, from its next start."
    return f"{agent.name} is connected, {'from its next start' if agent.find(env) else 'but it is not installed'}."
