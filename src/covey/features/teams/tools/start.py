"""`team start`: start several agents and shells at once, in a tab of their own."""

import asyncio
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Risk
from covey.agents.catalog import Catalog
from covey.api.arguments import Args, FilePath, Word
from covey.api.page_commands import PageCommands
from covey.api.results import Done
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan
from covey.api.validation_errors import ArgumentsError
from covey.base.errors import CoveyError, UsageError
from covey.base.hints import option
from covey.base.ids import PaneId, Sentence, WorkspaceId, joined
from covey.features.panes.isolation import Isolation
from covey.features.panes.starter import SKIPS_WARNING, PaneLaunch, PaneStarter, record_for
from covey.features.teams.teams import TeamMember, agents_and_arguments
from covey.features.teams.tools.team import Members, TeamTool
from covey.workspace.tabs import Place, Tabs
from covey.workspace.workspaces import Workspace, Workspaces, real_folder

_ISOLATION = {None: "", True: ", each agent in a new worktree", False: ", with no new worktree"}


class StartTeamArgs(Args):
    name: Word | None = None
    members: Members
    folder: Annotated[FilePath, Field(description="open this as the workspace")] | None = None
    prompt: Annotated[str, Field(description="every agent's first task")] | None = None
    skip_approvals: Annotated[bool, Field(description="its agents skip approvals")] | None = None
    worktree: Annotated[bool, Field(description="each agent in its own git worktree")] | None = None
    base: Annotated[Word, Field(description="where the agents' worktrees begin")] | None = None


class TeamStarted(Done):
    """The panes that a team was started in."""

    workspace: WorkspaceId
    panes: list[PaneId]


class StartTeam(TeamTool[StartTeamArgs, TeamStarted]):
    action = "start"
    summary = "Start a saved team, or these members, in a tab of its own."
    positional = ("name", "members")
    from_stdin = ("prompt",)
    examples = ("team start backend --worktree",)

    resolver: WorkspaceResolver
    workspaces: Workspaces
    tabs: Tabs
    catalog: Catalog
    starter: PaneStarter
    pages: PageCommands

    async def plan(self, call: Call, args: StartTeamArgs) -> Plan[TeamStarted]:
        members = self._members(args.name or "", args.members)
        wanted = agents_and_arguments(members, self.catalog)
        if args.folder is None:
            folder = self.resolver.workspace(call).folder
        else:
            folder = await asyncio.to_thread(
                real_folder, args.folder, self.resolver.here(call) or os.path.expanduser("~")
            )

        async def act() -> TeamStarted:
            with self._opened(folder, self.resolver.environment(call, folder) if args.folder else {}) as workspace:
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
                launches = await self._with_worktrees(launches, Isolation(args.worktree, args.base, task))
                current = self.tabs.current(workspace.id)
                tab = current if current and not current.panes else self.tabs.add(workspace.id)
                self.tabs.show(tab)
                panes = [(await self.starter.start(call.caller, launch, Place(tab.id)))[0].id for launch in launches]
            self.pages.show(workspace.id, tab.id)
            done = Sentence("Started panes ", joined(", ", panes), f" in {workspace.name}.")
            for made in filter(None, (launch.worktree for launch in launches)):
                done = Sentence(done, f"\n{made.name} is on {made.branch}.")
                if made.trouble:
                    done = Sentence(done, " ", made.trouble)
            return TeamStarted(done=done, workspace=workspace.id, panes=panes)

        detail = "\n".join(map(str, members))
        if args.prompt:
            detail += f"\nFirst task: {args.prompt}"
        return Plan(
            f"start {len(wanted)} panes in {folder}{_ISOLATION[args.worktree]}",
            act,
            detail,
            risk=Risk(SKIPS_WARNING if args.skip_approvals else None, amounts_to="new"),
        )

    def _members(self, name: str, members: list[TeamMember]) -> list[TeamMember]:
        """Return the members that were given, or else the saved team's. A name that means something is not ignored."""
        if not (name or members):
            raise ArgumentsError(Sentence("`team start` needs ", option("name", typed_as="NAME"), "."))
        if not members:
            return self.teams.named(name)
        if name in self.teams.saved:
            raise UsageError(f"The team {name} is saved with its members; to start others, give another name.")
        if name == "shell" or self.catalog.get(name):
            raise UsageError(f"`team start` takes a name for the team first, as in `team start crew {name} …`.")
        return members

    @contextmanager
    def _opened(self, folder: str, env: Mapping[str, str]) -> Iterator[Workspace]:
        """Open a folder's workspace. If the block fails before any pane has started, the opening is undone."""
        before = next((known for known in self.workspaces if known.folder == folder), None)
        workspace = self.workspaces.open(folder, env)
        old_tabs = {tab.id for tab in self.tabs.of(workspace.id)}
        try:
            yield workspace
        except CoveyError:
            added = [tab for tab in self.tabs.of(workspace.id) if tab.id not in old_tabs]
            if workspace in self.workspaces and not any(tab.panes for tab in added):
                for tab in added:
                    self.tabs.remove(tab.id)
                if before:
                    self.workspaces.save(before)
                else:
                    self.workspaces.remove(workspace)
            raise

    async def _with_worktrees(self, launches: list[PaneLaunch], asked: Isolation) -> list[PaneLaunch]:
        """Give each agent its worktree, running their set-up commands side by side. Shells stay in the folder."""
        checked = [await self.starter.plan_worktree(one, asked) if one.agent else one for one in launches]
        return await asyncio.gather(*map(self.starter.with_worktree, checked))
