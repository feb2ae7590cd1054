"""`agents`: list the agents that Covey knows, and how each is installed."""

import asyncio
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, Field

from covey.access.policy.policy import Group
from covey.agents.catalog import Catalog
from covey.agents.catalog.abilities import Ability, abilities, needs_connecting
from covey.agents.catalog.definition import Agent
from covey.agents.launch.connect.connection import AgentConnection, ConnectionState
from covey.api.arguments import NOT_MCP, Args
from covey.api.results import Result, table
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import CoveyError
from covey.base.hints import use
from covey.base.readers import Door
from covey.base.text import dated
from covey.features.connect.installations import Installations
from covey.features.connect.last_calls import LastCalls

_CONNECTED = {"connected": "yes", "absent": "no", None: "-"}


class AgentsArgs(Args):
    all: bool = Field(default=False, description="those that are not installed too", json_schema_extra=NOT_MCP)
    quick: bool = Field(
        default=False, description="leave out the versions, and so run no agent's program", json_schema_extra=NOT_MCP
    )


class KnownAgent(BaseModel):
    """One agent of the catalog, as it is installed here."""

    agent: str
    name: str
    installed: bool
    path: str | None
    version: str | None
    tested: str | None
    """The version of the real program that Covey was run against."""
    can: list[Ability]
    connection: ConnectionState | Literal["unreadable"] | None
    """Whether its settings name Covey. None where Covey does not know its settings."""
    needs_connecting: bool
    problem: str | None
    last_call: float | None
    install: str
    models: list[str]
    """The models that Covey knows of. The agent may take others."""


class AgentsResult(Result):
    """The agents that Covey knows."""

    agents: list[KnownAgent]
    problems: list[str]
    """What is wrong with the person's own files in the catalog."""
    all: bool = Field(default=False, exclude=True)

    def plain(self) -> str:
        listed = [one for one in self.agents if self.all or one.installed]
        parts = [self._table(listed) if listed else "No agent is installed.", self._how_to_install(), self._notes()]
        return "\n\n".join(filter(None, parts))

    def _how_to_install(self) -> str:
        """Return the install commands of the agents that are missing: all, or for a newcomer the tested ones."""
        missing = [one for one in self.agents if not one.installed and one.install]
        is_newcomer = not any(one.installed for one in self.agents)
        shown = [one for one in missing if self.all or (is_newcomer and one.tested)]
        lines = ["To install one:", table([["", one.agent, one.install] for one in shown])] if shown else []
        if rest := len(missing) - len(shown):
            lines.append(f"Covey knows {rest} more; {use('covey agents', all=True)} says how to install them.")
        return "\n".join(lines)

    def _table(self, agents: list[KnownAgent]) -> str:
        rows = [
            [
                one.agent,
                (one.version or "yes") if one.installed else "no",
                one.tested or "untested",
                ", ".join(one.can),
                _CONNECTED.get(one.connection, str(one.connection)),
                dated(one.last_call) if one.last_call else "-",
            ]
            for one in agents
        ]
        heading = ["AGENT", "INSTALLED", "TESTED", "COVEY CAN", "CONNECTED", "LAST CALL"]
        return table([heading, *rows], cut=("LAST CALL", "COVEY CAN", "TESTED"))

    def _notes(self) -> str:
        advice = [
            f"{one.name} gets Covey's tools after {use('covey connect', one.agent)}."
            for one in self.agents
            if one.installed and one.needs_connecting and one.connection == "absent"
        ]
        models = [
            f"Models of {one.agent}: {', '.join(one.models)}." for one in self.agents if one.installed and one.models
        ]
        notes = [*models, *advice, *(one.problem for one in self.agents if one.problem), *self.problems]
        return "\n".join(notes)


class ListAgents(Tool[AgentsArgs, AgentsResult]):
    name = "agents"
    description = "List the agents, and which are installed."
    group = Group.READING
    examples = ("agents", "agents --all  # with the install command of each")
    known_as = ("models", "providers")

    catalog: Catalog
    installations: Installations
    last_calls: LastCalls

    async def plan(self, call: Call, args: AgentsArgs) -> Plan[AgentsResult]:
        async def act() -> AgentsResult:
            env = await self.installations.environment(call)
            known = await asyncio.to_thread(lambda: [self._describe(agent, env) for agent in self.catalog])

            async def read_version(one: KnownAgent) -> None:
                # Asking each program takes seconds, and a model has no use for the answer.
                if one.path and not args.quick and call.door is not Door.MCP:
                    one.version = await self.installations.versions.of(one.path, env)

            await asyncio.gather(*map(read_version, known))
            known.sort(key=lambda one: (not one.installed, not one.tested, one.agent))
            return AgentsResult(agents=known, problems=self.catalog.problems, all=args.all)

        return Plan("list the installed agents", act)

    def _describe(self, agent: Agent, env: Mapping[str, str]) -> KnownAgent:
        path = agent.find(env)
        state = None
        problem = None
        try:
            state = AgentConnection(agent, env, self.installations.command).state() if agent.connect else None
        except CoveyError as error:
            problem = str(error)
        return KnownAgent(
            agent=agent.id,
            name=agent.name,
            installed=path is not None,
            path=path,
            version=None,
            tested=agent.tested,
            can=abilities(agent, state == "connected"),
            connection="unreadable" if problem else state,
            needs_connecting=needs_connecting(agent),
            problem=problem,
            last_call=self.last_calls.times.get(agent.id),
            install=agent.install,
            models=agent.models,
        )
