"""`new`: open a pane with a shell, a command or an agent."""

import asyncio
import os
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group
from covey.agents.catalog import Catalog
from covey.agents.hooks.events import is_conversation
from covey.api.arguments import NOT_MCP, AgentName, FilePath, Word
from covey.api.results import Result
from covey.api.scope import PlaceArgs, WorkspaceResolver
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotFoundError
from covey.base.ids import PaneHandle, PaneId, SentenceField, TurnId
from covey.features.panes import resuming
from covey.features.panes.isolation import Isolation, PaneIsolator
from covey.features.panes.starter import SKIPS_WARNING, PaneLaunch, PaneStarter, record_for
from covey.workspace.closing import Closer
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place
from covey.workspace.workspaces import Workspaces, real_folder

SkipApprovals = Annotated[bool, Field(description="default as `mode` has it", json_schema_extra=NOT_MCP)]


class NewArgs(PlaceArgs):
    agent: Annotated[AgentName, Field(description="such as claude or codex; default a shell")] | None = None
    cwd: FilePath | None = None
    name: Word | None = None
    prompt: Annotated[str, Field(description="the agent's first task")] | None = None
    worktree: Annotated[bool, Field(description="in its own git worktree")] | None = None
    base: Annotated[Word, Field(description="where the worktree begins", json_schema_extra=NOT_MCP)] | None = None
    once: Annotated[bool, Field(description="run the prompt headless, then close")] = False
    keep: Annotated[bool, Field(description="with once: stay open")] = False
    resume: Annotated[str, Field(description="a conversation's id")] | None = None
    skip_approvals: SkipApprovals | None = None
    command: list[Word] = Field(default_factory=list, description="argv, or the agent's extra arguments")

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        for name in ("prompt", "once", "resume", "skip_approvals"):
            if self.agent is None and getattr(self, name) not in (None, False):
                raise ValueError(f"`new` takes {'a prompt' if name == 'prompt' else name} only with an agent.")
        if self.once and (self.prompt is None or self.resume):
            raise ValueError("`new` with once needs a prompt, and does not resume.")
        if (self.resume and (self.worktree or self.base)) or (self.base and self.worktree is False):
            raise ValueError("`new` takes base only with a worktree, and resumes a conversation only where it was.")
        if self.keep and not self.once:
            raise ValueError("`new` takes keep only with once.")
        if self.resume and not is_conversation(self.resume):
            raise ValueError(f"{self.resume[:40]!r} is no conversation's id; `transcript` lists them.")
        return self


class NewResult(Result):
    """The pane that was opened, and the turn of its first prompt."""

    pane: PaneId
    handle: PaneHandle
    command: str
    turn: TurnId | None
    cwd: str
    worktree: str | None
    """The name of the worktree that was made for the pane."""
    branch: str | None
    trouble: SentenceField | None
    """Why that worktree is not ready to use."""

    def plain(self) -> str:
        answer = f"Get its answer with `wait --turn {self.turn}`." if self.turn else None
        where = f" in the worktree {self.worktree}, on {self.branch}" if self.worktree else ""
        return " ".join(filter(None, [f"Opened pane {self.pane} ({self.handle}){where}.", self.trouble, answer]))


class New(Tool[NewArgs, NewResult]):
    name = "new"
    description = "Open a pane with a shell, a command or an agent. A prompt's answer comes by `wait`."
    group = Group.ACTING
    positional = ("command",)
    from_stdin = ("prompt",)
    examples = (
        "new --agent claude --name builder --prompt 'Fix the failing test'",
        "new --agent codex --worktree  # on a branch of its own",
        "new --name server -- npm run dev",
    )
    known_as = ("spawn", "create", "add", "split", "split-window")

    resolver: WorkspaceResolver
    workspaces: Workspaces
    panes: Panes
    catalog: Catalog
    isolator: PaneIsolator
    starter: PaneStarter
    closer: Closer

    async def plan(self, call: Call, args: NewArgs) -> Plan[NewResult]:
        workspace, place = self.resolver.place_to_start(call, args)
        here = self.resolver.here(call)
        if args.cwd is not None:
            cwd = await asyncio.to_thread(real_folder, args.cwd, here or workspace.folder)
        else:
            cwd = await asyncio.to_thread(real_folder, self.resolver.folder_in(call, workspace), "/")
        name = None if args.name is None else self.starter.pane_name(args.name)
        agent = None if args.agent is None else self.catalog.named(args.agent)
        if agent and args.resume and args.cwd is None:
            env = await self.workspaces.environment(workspace)
            folder = await self.starter.where_it_ran(agent, args.resume, env, cwd)
            if await asyncio.to_thread(os.path.isdir, folder):
                cwd = await asyncio.to_thread(real_folder, folder, "/")
            elif removed := self.isolator.removed_worktree(folder):
                raise NotFoundError(
                    f"That conversation ran in the worktree {removed}, which has been removed; "
                    f"`worktree restore {removed}` brings it back."
                )
        record = replace(record_for(call.caller, workspace.id, cwd), name=name, agent=agent.id if agent else None)
        record = replace(record, conversation=args.resume, closes=args.once and not args.keep, address=place.address)
        self.panes.check_room(record, place)
        launch = await self.starter.prepare(
            call.caller, record, args.command, args.prompt, once=args.once, skip_approvals=args.skip_approvals
        )
        resumed = args.resume
        if agent and not resumed:
            known = [*self.panes, *self.closer.recent]
            resumed = await resuming.chosen_by(agent, args.command, launch.env, cwd, known)
        resuming.check_free(self.panes, record.agent, resumed)

        # A conversation belongs to its folder, and naming a worktree's folder is how to start another agent there.
        placed = args.resume or (args.cwd is not None and self.isolator.is_in_worktree(cwd) and not args.base)
        wanted = False if args.worktree is None and placed else args.worktree
        launch = await self.starter.plan_worktree(launch, Isolation(wanted, args.base, args.prompt, name))

        async def act() -> NewResult:
            ready = await self.starter.with_worktree(launch)
            pane, turn = await self._start(call, ready, place, resumed)
            made = ready.worktree
            return NewResult(
                pane=pane.id,
                handle=pane.handle,
                command=launch.command,
                turn=turn,
                cwd=ready.record.cwd,
                worktree=made.name if made else None,
                branch=made.branch if made else None,
                trouble=made.trouble if made else None,
            )

        what = "a command" if args.command else "a shell"
        if agent:
            what = agent.name
        if name:
            what += f" named {name}"
        sentence = f"start {what} in a new worktree of {cwd}" if launch.make_worktree else f"start {what} in {cwd}"
        if call.leaves(workspace.id):
            sentence += f", in the workspace {workspace.name}"
        if place.address:
            sentence += f", {'beside' if args.beside else 'under'} {place.address}"
        if args.once:
            sentence += ", for one task"
        elif agent and call.caller.pane:
            sentence += ", as a helper that it may then prompt and close without asking"
        risk = replace(self.resolver.risk(call, workspace, cwd), amounts_to="worktree" if wanted or args.base else None)
        risk = replace(risk, elsewhere=risk.elsewhere or bool(place.address))
        if launch.skips_approvals:
            sentence += ", skipping approvals"
            risk = risk if workspace.skips_approvals else replace(risk, warning=SKIPS_WARNING)
        return Plan(sentence, act, launch.command, risk=risk)

    async def _start(
        self, call: Call, launch: PaneLaunch, place: Place, resumed: str | None
    ) -> tuple[Pane, int | None]:
        """Open the pane, unless it takes up a conversation that another has opened since the request was checked."""
        if launch.agent is None or resumed is None:
            return await self.starter.start(call.caller, launch, place)
        async with self.starter.resume_lock:
            await resuming.end_closed_holders(self.closer, launch.agent.id, resumed)
            resuming.check_free(self.panes, launch.agent.id, resumed)
            pane, turn = await self.starter.start(call.caller, launch, place)
            pane.note(conversation=resumed)
            return pane, turn
