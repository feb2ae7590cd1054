"""The saved teams, and the members that a team is made of."""

import shlex
from typing import Annotated

from pydantic import Field, TypeAdapter, model_validator

from covey.agents.catalog import Catalog
from covey.agents.launch.arguments import with_model
from covey.api.arguments import AgentName, Args, Word
from covey.base.errors import NotFoundError, UsageError
from covey.base.hints import advised, use
from covey.base.signals import Signal
from covey.store.database import Database

MAX_TEAM = 50


class TeamMember(Args):
    """One or more panes of a team that run the same agent with the same arguments."""

    agent: AgentName
    """An agent's id, or `shell`."""
    count: Annotated[int, Field(ge=1, le=MAX_TEAM)] = 1
    model: Word = ""
    flags: Word = ""
    """More arguments, split as a shell would."""

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: object) -> object:
        """Read a member as the command line gives it: `[COUNT] AGENT [FLAG...]`."""
        if not isinstance(value, str):
            return value
        count = "1"
        agent, _, flags = value.strip().partition(" ")
        if agent.isdecimal():
            count = agent
            agent, _, flags = flags.strip().partition(" ")
        return {"count": count, "agent": agent, "flags": flags.strip()}

    def __str__(self) -> str:
        model = f"({self.model})" if self.model else ""
        return " ".join(filter(None, (str(self.count), self.agent, model, self.flags)))


_TEAMS = TypeAdapter(dict[str, list[TeamMember]])


class Teams:
    """The saved teams, by name."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self.saved = _TEAMS.validate_python(database.fact("teams") or {})

    def named(self, name: str) -> list[TeamMember]:
        if name not in self.saved:
            raise NotFoundError(advised(f"There is no team {name!r}", use("team list"), " lists them"))
        return self.saved[name]

    def put(self, name: str, members: list[TeamMember] | None) -> None:
        """Save a team, or remove it if it has no members."""
        teams = {other: team for other, team in self.saved.items() if other != name}
        if members:
            teams[name] = members
        self._database.set_fact("teams", _TEAMS.dump_python(teams))
        self.saved = teams
        self.changed.emit()


def agents_and_arguments(members: list[TeamMember], catalog: Catalog) -> list[tuple[str | None, list[str]]]:
    """Return the agent and its arguments for each of a team's panes. A shell's agent is None."""
    launches: list[tuple[str | None, list[str]]] = []
    for member in members:
        agent = None if member.agent == "shell" else catalog.named(member.agent)
        try:
            words = shlex.split(member.flags)
        except ValueError as error:
            raise UsageError(f"The flags for {member.agent} cannot be split: {str(error).lower()}.") from None
        if agent is None and (words or member.model):
            raise UsageError("A shell in a team takes no model or flags.")
        if agent:
            words = with_model(agent, member.model, words)
        launches += [(agent.id if agent else None, words)] * member.count
    if len(launches) > MAX_TEAM:
        raise UsageError(f"A team has at most {MAX_TEAM} members.")
    return launches
