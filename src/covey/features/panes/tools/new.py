"""`new`: open a pane with a shell, a command or an agent."""

import asyncio
import os
from dataclasses import replace
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from covey.access.policy.policy import Group
from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.hooks.events import is_conversation
from covey.agents.launch import arguments
from covey.api.arguments import NOT_MCP, AgentName, FilePath, NameKind, Word, WorktreeRef, briefly, only_in_help
from covey.api.results import Result
from covey.api.scope import PlaceArgs, WorkspaceResolver
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotFoundError, UsageError
from covey.base.hints import advised, option, use
from covey.base.ids import PaneHandle, PaneId, Sentence, SentenceField, TurnId, joined
from covey.base.paths import inside
from covey.features.panes import resuming
from covey.features.panes.isolation import Isolation, PaneIsolator
from covey.features.panes.starter import SKIPS_WARNING, PaneLaunch, PaneStarter, record_for
from covey.workspace.closing import Closer
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place
from covey.workspace.workspaces import Workspace, Workspaces, real_folder

MAX_MODEL = 200
SkipApprovals = Annotated[
    bool,
    Field(
        description="let it run commands and edit files without asking; default the workspace's `mode`",
        json_schema_extra=NOT_MCP,
    ),
]


def _checked_model(model: str) -> str:
    if model.startswith("-") or not model.isprintable():
        raise ValueError(f"{model[:40]!r} is no model's name.")
    return model


def _switch_not_name(value: object) -> object:
    try:
        return TypeAdapter(bool).validate_python(value)
    except ValidationError:
        raise ValueError(
            "`new` takes worktree as true or false. A new worktree has the pane's name, "
            "and in_worktree names one that exists."
        ) from None


Model = Annotated[Word, Field(max_length=MAX_MODEL), AfterValidator(_checked_model), NameKind.MODEL]


class NewArgs(PlaceArgs):
    agent: Annotated[AgentName, briefly("one that `agents` lists; default a shell", "from `agents`")] | None = None
    model: Annotated[Model, briefly("as the agent names it, such as sonnet", "such as sonnet")] | None = None
    cwd: Annotated[FilePath, only_in_help("the folder to start in; default yours")] | None = None
    name: Annotated[Word, only_in_help("the pane's name, which is then its handle")] | None = None
    prompt: (
        Annotated[str, briefly("the agent's first task", "its task; `wait` for the turn that this returns")] | None
    ) = None
    worktree: (
        Annotated[
            bool,
            briefly("make it a git worktree of its own, with the pane's name", "its own, for `diff` and `finish`"),
            BeforeValidator(_switch_not_name),
        ]
        | None
    ) = None
    base: (
        Annotated[
            Word, briefly("the branch that a new worktree starts from and lands on", "branch to start from and land on")
        ]
        | None
    ) = None
    in_worktree: (
        Annotated[WorktreeRef, briefly("start in this worktree, which exists already", "an existing one")] | None
    ) = None
    once: Annotated[bool, briefly("run the prompt headless, then close", "headless, then close")] = False
    keep: Annotated[bool, only_in_help("with --once: stay open afterwards")] = False
    resume: (
        Annotated[str, briefly("go on with a conversation, by its id from `transcript`", "a conversation's id")] | None
    ) = None
    skip_approvals: SkipApprovals | None = None
    command: Annotated[
        list[Word],
        Field(default_factory=list),
        briefly(
            "a program and its arguments, or with --agent that agent's own arguments", "argv, or the agent's flags"
        ),
    ]

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        for name in ("prompt", "model", "once", "resume", "skip_approvals"):
            if self.agent is None and getattr(self, name) not in (None, False):
                raise ValueError(Sentence("`new` takes ", option(name), " only with an agent."))
        if self.once and (self.prompt is None or self.resume):
            raise ValueError(Sentence("`new` with ", option("once"), " needs a prompt, and does not resume."))
        if (self.resume and (self.worktree or self.base)) or (self.base and self.worktree is False):
            raise ValueError(
                Sentence(
                    "`new` takes ",
                    option("base"),
                    " only with a worktree, and resumes a conversation only where it was.",
                )
            )
        if self.in_worktree and (self.worktree or self.base):
            raise ValueError(
                Sentence(
                    "`new` takes ",
                    option("in_worktree"),
                    " for a worktree that exists, or ",
                    option("worktree"),
                    " and ",
                    option("base"),
                    " for a new one.",
                )
            )
        if self.keep and not self.once:
            raise ValueError(Sentence("`new` takes ", option("keep"), " only with ", option("once"), "."))
        if self.resume and not is_conversation(self.resume):
            raise ValueError(advised(f"{self.resume[:40]!r} is no conversation's id", use("transcript"), " lists them"))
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
        answer = Sentence("Get its answer with ", use("wait", turn=self.turn), ".") if self.turn else None
        where = f" in the worktree {self.worktree}, on {self.branch}" if self.worktree else ""
        return joined(" ", filter(None, [f"Opened pane {self.pane} ({self.handle}){where}.", self.trouble, answer]))


def _words(agent: Agent | None, args: NewArgs) -> list[str]:
    """Return the command to run, or the agent's own arguments."""
    if agent is None:
        return args.command
    if args.model and arguments.names_model(agent, args.command):
        raise UsageError(f"The model is given twice; leave {agent.launch.model_flag} out of the agent's arguments.")
    return arguments.with_model(agent, args.model, args.command)


def _what_starts(args: NewArgs, launch: PaneLaunch) -> str:
    """Return the beginning of the card's sentence, which says what starts in which folder."""
    record = launch.record
    what = "a command" if args.command else "a shell"
    if launch.agent:
        what = f"{launch.agent.name} ({args.model})" if args.model else launch.agent.name
    if record.name:
        what += f" named {record.name}"
    if not launch.make_worktree:
        return f"start {what} in {record.cwd}"
    base = f", from {args.base}" if args.base else ""
    return f"start {what} in a new worktree of {record.cwd}{base}"


class New(Tool[NewArgs, NewResult]):
    name = "new"
    description = "Open a pane with a shell, a command or a helper agent."
    overview = "Open a pane with an agent, a shell or a command."
    group = Group.ACTING
    positional = ("command",)
    from_stdin = ("prompt",)
    examples = (
        "new --agent claude --name builder --prompt 'Fix the failing test'",
        "new --agent codex --worktree  # on a branch of its own",
        "new --agent claude --model opus --in-worktree fix-login",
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
        cwd = await self._folder(call, args, workspace)
        name = None if args.name is None else self.starter.pane_name(args.name)
        agent = None if args.agent is None else self.catalog.named(args.agent)
        if agent and args.resume and args.cwd is None and not args.in_worktree:
            env = await self.workspaces.environment(workspace)
            folder = await self.starter.where_it_ran(agent, args.resume, env, cwd)
            if await asyncio.to_thread(os.path.isdir, folder):
                cwd = await asyncio.to_thread(real_folder, folder, "/")
            elif removed := self.isolator.removed_worktree(folder):
                raise NotFoundError(
                    advised(
                        f"That conversation ran in the worktree {removed}, which has been removed",
                        use("worktree restore", removed),
                        " brings it back",
                    )
                )
        record = replace(record_for(call.caller, workspace.id, cwd), name=name, agent=agent.id if agent else None)
        record = replace(record, conversation=args.resume, closes=args.once and not args.keep, address=place.address)
        self.panes.check_room(record, place)
        launch = await self.starter.prepare(
            call.caller, record, _words(agent, args), args.prompt, once=args.once, skip_approvals=args.skip_approvals
        )
        resumed = args.resume
        if agent and not resumed:
            known = [*self.panes, *self.closer.recent]
            resumed = await resuming.chosen_by(agent, args.command, launch.env, cwd, known)
        resuming.check_free(self.panes, record.agent, resumed)

        # A conversation belongs to its folder, and naming a worktree's folder is how to start another agent there.
        is_in_named_folder = args.cwd is not None and self.isolator.is_in_worktree(cwd) and not args.base
        placed = args.resume or args.in_worktree or is_in_named_folder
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

        sentence = _what_starts(args, launch)
        if call.leaves(workspace.id):
            sentence += f", in the workspace {workspace.name}"
        if place.address:
            sentence += f", {'beside' if args.beside else 'under'} {place.address}"
        if args.once:
            sentence += ", for one task"
        elif agent and call.caller.pane:
            sentence += ", as a helper that it may then prompt, interrupt and close without asking"
        risk = replace(self.resolver.risk(call, workspace, cwd), amounts_to="worktree" if wanted or args.base else None)
        risk = replace(risk, elsewhere=risk.elsewhere or bool(place.address))
        if launch.skips_approvals:
            sentence += ", skipping approvals"
            risk = risk if workspace.skips_approvals else replace(risk, warning=SKIPS_WARNING)
        # An agent's own arguments can run anything, and a conversation may be the person's.
        is_plain_helper = agent is not None and not (args.command or args.resume or risk.elsewhere or risk.warning)
        return Plan(sentence, act, launch.command, risk=replace(risk, starts_helper=is_plain_helper))

    async def _folder(self, call: Call, args: NewArgs, workspace: Workspace) -> str:
        """Return the folder that a request names, or else the caller's."""
        if args.in_worktree:
            top = await self.isolator.folder_of(workspace, args.in_worktree)
            cwd = await asyncio.to_thread(real_folder, args.cwd or top, top)
            if not inside(cwd, top):
                raise UsageError(
                    Sentence(f"{cwd} is not in the worktree {args.in_worktree}; give ", option("cwd"), " from its top.")
                )
            return cwd
        if args.cwd is not None:
            return await asyncio.to_thread(real_folder, args.cwd, self.resolver.here(call) or workspace.folder)
        return await asyncio.to_thread(real_folder, self.resolver.folder_in(call, workspace), "/")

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
