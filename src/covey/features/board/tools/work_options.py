"""The arguments that `task run` and `race` share, and the checks that they both make before anything starts."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.launch import asking_mode
from covey.api.arguments import DEFAULT_WAIT, Timeout, Word, WorkspaceRef, not_over_mcp
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call
from covey.base.errors import LimitError, UnsupportedError, WrongStateError
from covey.base.hints import advised, option
from covey.base.ids import Sentence
from covey.features.board.options import MAX_BUDGET, WorkOptions
from covey.features.board.tools.base import BoardArgs, asker_for
from covey.features.panes.helpers import MAX_DEPTH
from covey.features.panes.starter import SKIPS_WARNING, PaneStarter
from covey.features.rooms.rooms import Room
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.create import WorktreeCreator, WorktreeSpec
from covey.git.trust import RepositoryTrust
from covey.workspace.workspaces import Workspaces

Budget = Annotated[float, Field(ge=0.01, le=MAX_BUDGET)]


class WaitArgs(BoardArgs):
    timeout: Annotated[Timeout, not_over_mcp("seconds; default none for the owner's command, and otherwise 50")] = (
        DEFAULT_WAIT
    )

    def seconds(self, call: Call, left: float) -> float | None:
        """Return how long to wait. The owner's command can be interrupted, so it needs no limit."""
        return None if call.caller.is_owner and call.env and "timeout" not in self.model_fields_set else left


class WorkArgs(WaitArgs):
    check: Annotated[Word, not_over_mcp("must pass before work lands; default the workspace's")] | None = None
    no_check: Annotated[bool, not_over_mcp("land work without any check")] = False
    base: (
        Annotated[Word, Field(max_length=250), not_over_mcp("the branch to work for; default the current one")] | None
    ) = None
    no_wait: Annotated[bool, not_over_mcp("return at once, while the work goes on")] = False
    workspace: Annotated[WorkspaceRef, not_over_mcp("for a room that belongs to none")] | None = None

    @model_validator(mode="after")
    def _one_check(self) -> Self:
        if self.check is not None and (self.no_check or not self.check.strip()):
            raise ValueError(Sentence("Give either a check command that is not empty, or ", option("no_check"), "."))
        return self


@dataclass(frozen=True)
class Groundwork:
    """What work can begin from."""

    options: WorkOptions
    spec: WorktreeSpec
    check: str | None

    def check_sentence(self) -> str:
        return f"The check is: {self.check}" if self.check else "No check is set, so nothing tests the work."


@dataclass
class WorkPlanner:
    """Checks that work can begin."""

    resolver: WorkspaceResolver
    workspaces: Workspaces
    creator: WorktreeCreator
    commands: WorktreeCommands
    trust: RepositoryTrust
    catalog: Catalog
    starter: PaneStarter

    async def groundwork(self, call: Call, room: Room, args: WorkArgs) -> Groundwork:
        workspace = self.workspaces[room.workspace] if room.workspace else self.resolver.workspace(call, args.workspace)
        spec = await self.creator.plan(workspace, workspace.folder, args.base)
        if not (spec.base and spec.base.startswith("refs/heads/")):
            what = f"{args.base} is no local branch" if args.base else f"{workspace.name} is on no branch"
            raise WrongStateError(
                advised(f"{what}, so work cannot land there", "name one with ", option("base"), in_page="name one")
            )
        await self.trust.check_changing(spec.source)
        own = call.caller.pane
        depth = 0 if call.caller.is_owner else 1 + (own.record.depth if own else 0)
        if depth > MAX_DEPTH:
            raise LimitError(f"Agents start agents {MAX_DEPTH} deep at most, and you are at that depth.")
        usual = await self.commands.usual_check(workspace.id, *self.creator.origin_of(workspace, spec.source))
        options = WorkOptions(
            asker_for(call.caller), workspace.id, spec.base, check=args.check, no_check=args.no_check, depth=depth
        )
        return Groundwork(options, spec, args.check or (None if args.no_check else usual))

    def answering(self, name: str) -> Agent:
        """Return an agent that is to give one answer, as a reviewer or a judge does."""
        agent = self.catalog.named(name)
        if not agent.launch.once and agent.input is None:
            raise UnsupportedError(f"Covey cannot get an answer from {agent.name}; choose another agent.")
        return agent

    def warning(self, agents: list[Agent], workspace: int) -> str | None:
        skips = any(self.starter.should_skip(one, workspace, []) or asking_mode.cannot_ask(one) for one in agents)
        return SKIPS_WARNING.replace("It will", "Its agents will") if skips else None
