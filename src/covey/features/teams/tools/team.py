"""`team`: what its subcommands share, and those that list, save and remove teams."""

import shlex
from itertools import groupby
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.agents.catalog import Catalog
from covey.api.arguments import Args, Word
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, Call, Plan, R, Tool, giving
from covey.base.errors import WrongStateError
from covey.features.teams.teams import MAX_TEAM, TeamMember, Teams, agents_and_arguments
from covey.workspace.names import checked_name
from covey.workspace.panes import Panes

Members = Annotated[
    list[TeamMember],
    Field(default_factory=list, max_length=MAX_TEAM, description="each like '2 claude --model opus', or 'shell'"),
]


class TeamArgs(Args):
    name: Word


class SaveTeamArgs(TeamArgs):
    members: Members


class TeamList(Result):
    """The saved teams."""

    teams: dict[str, list[TeamMember]]

    def plain(self) -> str:
        rows = [[name, ", ".join(map(str, members))] for name, members in self.teams.items()]
        return table(rows, wrap=True) or "No team is saved; `team save NAME` saves this workspace's agents."


class TeamTool(Tool[A, R]):
    """What the subcommands of `team` share."""

    name = "team"
    description = "Save a set of agents, by default this workspace's, and start it again."
    group = Group.HOST
    over_mcp = False

    teams: Teams


class ListTeams(TeamTool[Args, TeamList]):
    action = "list"
    summary = "List the saved teams."
    is_default = True
    examples = ("team",)

    async def plan(self, call: Call, args: Args) -> Plan[TeamList]:
        return Plan("list the teams", giving(lambda: TeamList(teams=self.teams.saved)), risk=Risk(reads=True))


class SaveTeam(TeamTool[SaveTeamArgs, Done]):
    action = "save"
    summary = "Save these members, or else this workspace's agents, as a team."
    positional = ("name", "members")
    examples = ("team save backend '2 claude' codex shell",)

    resolver: WorkspaceResolver
    panes: Panes
    catalog: Catalog

    async def plan(self, call: Call, args: SaveTeamArgs) -> Plan[Done]:
        name = checked_name(args.name)
        members = args.members or self._workspace_members(call)
        # A team that could not start is not saved.
        agents_and_arguments(members, self.catalog)

        def act() -> Done:
            self.teams.put(name, members)
            return Done(done=f"Saved the team {name}.")

        return Plan(f"save the team {name}", giving(act), "\n".join(map(str, members)))

    def _workspace_members(self, call: Call) -> list[TeamMember]:
        workspace = self.resolver.workspace(call)
        records = (pane.record for pane in self.panes if pane.record.workspace == workspace.id)
        kinds = groupby(sorted((record.agent, record.args) for record in records if record.agent))
        members = [
            TeamMember(agent=agent, count=len(list(same)), flags=shlex.join(args)) for (agent, args), same in kinds
        ]
        if not members:
            raise WrongStateError(f"The workspace {workspace.name} has no agents to save; name the members instead.")
        return members


class RemoveTeam(TeamTool[TeamArgs, Done]):
    action = "remove"
    summary = "Remove a saved team."
    positional = ("name",)
    examples = ("team remove backend",)

    async def plan(self, call: Call, args: TeamArgs) -> Plan[Done]:
        name = checked_name(args.name)
        self.teams.named(name)

        def act() -> Done:
            self.teams.put(name, None)
            return Done(done=f"Removed the team {name}.")

        return Plan(f"remove the team {name}", giving(act))
