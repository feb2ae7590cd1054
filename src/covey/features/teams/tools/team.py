"""`team`: save several agents, and start them at once."""

import asyncio
import os
import secrets
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import (
    AgentName,
    Args,
    FilePath,
    Word,
)
from covey.api.page_commands import PageCommands
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError, UsageError
from covey.base.signals import Signal
from covey.features.panes.isolation import Isolation
from covey.features.panes.starter import PaneLaunch, PaneStarter, record_for
from covey.features.panes.tools.launch import SKIPS
from covey.store.database import Database
from covey.workspace.names import checked_name
from covey.workspace.tabs import Place
from covey.workspace.workspaces import Workspace, real_folder

MAX_TEAM = 50
_ISOLATION = {None: "", True: ", each agent in a new worktree", False: ", with no new worktree"}
_FOR_START = ("folder", "prompt", "skip_approvals", "worktree", "base")


class TeamMember(Args):
    agent: AgentName
    """An agent's id, or `shell`."""
    count: Annotated[int, Field(ge=1, le=MAX_TEAM)] = 1
    model: Word = ""
    flags: Word = ""
    """More arguments, split as a shell would."""

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: object) -> object:
        """The command line gives a member as `[COUNT] AGENT [FLAG...]`."""
        if not isinstance(value, str):
            return value
        first, _, rest = value.strip().partition(" ")
        count, (agent, _, flags) = (first, rest.strip().partition(" ")) if first.isdecimal() else (1, (first, "", rest))
        return {"count": count, "agent": agent, "flags": flags.strip()}

    def __str__(self) -> str:
        return " ".join(filter(None, (str(self.count), self.agent, self.model and f"({self.model})", self.flags)))


_TEAMS = TypeAdapter(dict[str, list[TeamMember]])


class Teams:
    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self.saved = _TEAMS.validate_python(database.fact("teams") or {})

    def named(self, name: str) -> list[TeamMember]:
        if name not in self.saved:
            raise CoveyError(f"There is no team {name!r}; `team list` lists them.")
        return self.saved[name]

    def put(self, name: str, members: list[TeamMember] | None) -> None:
        teams = {other: team for other, team in self.saved.items() if other != name}
        teams |= {name: members} if members else {}
        self._database.set_fact("teams", _TEAMS.dump_python(teams))
        self.saved = teams
        self.changed.emit()


class TeamArgs(Args):
    action: Literal["list", "start", "save", "remove"] = "list"
    name: Word | None = None
    members: list[TeamMember] = Field(
        default_factory=list, max_length=MAX_TEAM, description="each like '2 claude --model opus', or 'shell'"
    )
    folder: Annotated[FilePath, Field(description="for start: open this as the workspace")] | None = None
    prompt: Annotated[str, Field(description="for start: every agent's first task")] | None = None
    skip_approvals: Annotated[bool, Field(description="for start: its agents skip approvals")] | None = None
    worktree: Annotated[bool, Field(description="for start: each agent in its own git worktree")] | None = None
    base: Annotated[Word, Field(description="for start: where the agents' worktrees begin")] | None = None

    @model_validator(mode="after")
    def _nothing_is_passed_over(self) -> Self:
        if self.action == "start":
            return self
        for name in _FOR_START:
            if getattr(self, name) is not None:
                raise ValueError(f"`team` takes {name} only with start.")
        if self.action == "list" and self.name is not None:
            raise ValueError("`team list` takes no name.")
        if self.action != "save" and self.members:
            raise ValueError(f"`team {self.action}` takes no members.")
        return self


class TeamList(Result):
    teams: dict[str, list[TeamMember]]

    def plain(self) -> str:
        rows = [[name, ", ".join(map(str, members))] for name, members in self.teams.items()]
        return table(rows) or "No team is saved; `team save NAME` saves this workspace's agents."


class TeamStarted(Done):
    workspace: int
    panes: list[int]


@dataclass
class Team(Tool[TeamArgs, Result]):
    name = "team"
    description = "Save a set of agents, by default this workspace's, and start it again."
    group = Group.HOST
    positional = ("action", "name", "members")
    from_stdin = ("prompt",)
    over_mcp = False

    teams: Teams
    places: WorkspaceResolver
    starter: PaneStarter
    stage: PageCommands

    async def plan(self, call: Call, args: TeamArgs) -> Plan[Result]:
        if args.action == "list":
            return Plan("list the teams", giving(lambda: TeamList(teams=self.teams.saved)), risk=Risk(reads=True))
        if args.action == "start" and (args.members or args.name):
            return await self._plan_start(call, args, self._to_start(args.name or "", args.members))
        if args.name is None:
            raise UsageError(f"`team {args.action}` needs name.")
        name, members = checked_name(args.name), None
        if args.action == "remove":
            self.teams.named(name)
        else:
            members = args.members or self._present(call)
            self._launches(members)

        def act() -> Result:
            self.teams.put(name, members)
            return Done(done=f"{'Saved' if members else 'Removed'} the team {name}.")

        return Plan(f"{args.action} the team {name}", giving(act), "\n".join(map(str, members or [])))

    def _to_start(self, name: str, members: list[TeamMember]) -> list[TeamMember]:
        """The members that were given, or else the saved team's. A name that means something is not passed over."""
        if not members:
            return self.teams.named(name)
        if name in self.teams.saved:
            raise UsageError(f"The team {name} is saved with its members; to start others, give another name.")
        if name == "shell" or self.starter.catalog.get(name):
            raise UsageError(f"`team start` takes a name for the team first, as in `team start crew {name} …`.")
        return members

    def _present(self, call: Call) -> list[TeamMember]:
        workspace = self.places.workspace(call)
        records = (pane.record for pane in self.places.panes if pane.record.workspace == workspace.id)
        kinds = groupby(sorted((record.agent, record.args) for record in records if record.agent))
        members = [
            TeamMember(agent=agent, count=len(list(same)), flags=shlex.join(args)) for (agent, args), same in kinds
        ]
        if not members:
            raise CoveyError(f"The workspace {workspace.name} has no agents to save; name the members instead.")
        return members

    def _launches(self, members: list[TeamMember]) -> list[tuple[str | None, list[str]]]:
        """The agent and the arguments for each pane."""
        launches: list[tuple[str | None, list[str]]] = []
        for member in members:
            agent = None if member.agent == "shell" else self.starter.catalog.named(member.agent)
            try:
                words = shlex.split(member.flags)
            except ValueError as error:
                raise UsageError(f"The flags for {member.agent} cannot be split: {str(error).lower()}.") from None
            if agent is None and (words or member.model):
                raise UsageError("A shell in a team takes no model or flags.")
            if agent and member.model:
                words = [agent.launch.model_flag, member.model, *words]
            launches += [(agent.id if agent else None, words)] * member.count
        if len(launches) > MAX_TEAM:
            raise UsageError(f"A team has at most {MAX_TEAM} members.")
        return launches

    @contextmanager
    def _opened(self, folder: str, env: Mapping[str, str]) -> Iterator[Workspace]:
        """A folder's workspace. If the block fails before any pane has started, the opening is undone."""
        workspaces, tabs = self.places.workspaces, self.places.tabs
        before = next((known for known in workspaces if known.folder == folder), None)
        workspace = workspaces.open(folder, env)
        old_tabs = {tab.id for tab in tabs.of(workspace.id)}
        try:
            yield workspace
        except CoveyError:
            added = [tab for tab in tabs.of(workspace.id) if tab.id not in old_tabs]
            if workspace in workspaces and not any(tab.panes for tab in added):
                for tab in added:
                    tabs.remove(tab.id)
                if before:
                    workspaces.save(before)
                else:
                    workspaces.remove(workspace)
            raise

    async def _isolated(self, launches: list[PaneLaunch], asked: Isolation) -> list[PaneLaunch]:
        """Shells stay in the folder. The set-up commands run side by side."""
        checked = [await self.starter.isolating(one, asked) if one.agent else one for one in launches]
        return await asyncio.gather(*map(self.starter.isolated, checked))

    async def _plan_start(self, call: Call, args: TeamArgs, members: list[TeamMember]) -> Plan[Result]:
        wanted = self._launches(members)
        if args.folder is None:
            folder = self.places.workspace(call).folder
        else:
            folder = real_folder(args.folder, self.places.here(call) or os.path.expanduser("~"))

        async def act() -> Result:
            with self._opened(folder, self.places.environment(call, folder) if args.folder else {}) as workspace:
                record = record_for(call.caller, workspace.id, folder)
                record = replace(record, team=secrets.randbits(52))
                task = args.prompt if (args.prompt or "").strip() else None
                # All are checked before any starts, so that a missing agent does not leave half a team.
                launches = [
                    await self.starter.prepare(
                        call.caller, replace(record, agent=agent), words, task, skip_approvals=args.skip_approvals
                    )
                    for agent, words in wanted
                ]
                launches = await self._isolated(launches, Isolation(args.worktree, args.base, task))
                tabs = self.places.tabs
                current = tabs.current(workspace.id)
                tab = current if current and not current.panes else tabs.add(workspace.id)
                tabs.show(tab)
                panes = [(await self.starter.start(call.caller, launch, Place(tab.id)))[0].id for launch in launches]
            self.stage.show(workspace.id, tab.id)
            done = f"Started panes {', '.join(map(str, panes))} in {workspace.name}."
            for made in filter(None, (launch.worktree for launch in launches)):
                done += f"\n{made.name} is on {made.branch}. {made.trouble or ''}".rstrip()
            return TeamStarted(done=done, workspace=workspace.id, panes=panes)

        detail = "\n".join([*map(str, members), *([f"First task: {args.prompt}"] if args.prompt else [])])
        return Plan(
            f"start {len(wanted)} panes in {folder}{_ISOLATION[args.worktree]}",
            act,
            detail,
            risk=Risk(SKIPS if args.skip_approvals else None, amounts_to="new"),
        )
