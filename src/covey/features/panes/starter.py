"""Work out the program for a terminal pane: a new one, or one that is coming back."""

import asyncio
import os
import shlex
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from covey.access.identity.callers import OWNER, Caller
from covey.agents import transcripts
from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.accounts import AccountLimits
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.launch import arguments, asking_mode, headless
from covey.agents.launch.launcher import Launcher, LaunchRequest, Wiring
from covey.base.errors import NotInstalledError, UnsupportedError, UsageError, WrongStateError
from covey.base.hints import advised, use
from covey.features.panes import helpers, resuming
from covey.features.panes.isolation import (
    Isolation,
    MakeWorktree,
    NewWorktree,
    PaneIsolator,
    after_setup,
    with_setup_trouble,
)
from covey.features.panes.prose import prose_from
from covey.store.settings_file import SettingsFile
from covey.terminal.shell import startup
from covey.workspace.environment import default_shell
from covey.workspace.names import checked_name, looks_like_role
from covey.workspace.pane import AnyPane, Pane, PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.programs import Program
from covey.workspace.tabs import Place
from covey.workspace.workspaces import Workspaces

SKIPS_WARNING = "It will run commands and edit files without asking."
_GENERATED_STEMS = {"shell", "editor", "web"}
_RESUME = "covey launch"
# Each agent that makes its own worktrees keeps them in a folder of this name.
_WORKTREES = "/worktrees/"


def record_for(caller: Caller, workspace: int, cwd: str) -> PaneRecord:
    """Return the record of a new pane, which says who started it."""
    if caller.is_owner:
        return PaneRecord(workspace, cwd)
    own = caller.pane
    depth = own.record.depth + 1 if own else 1
    return PaneRecord(workspace, cwd, started_by=caller.name, starter_pane=own.id if own else None, depth=depth)


def _gains_from_launch(agent: Agent) -> bool:
    """Whether the agent's name, typed at a pane's shell, should go through `covey launch`."""
    return bool(agent.tested or agent.launch.args or agent.launch.env or asking_mode.has_asking_mode(agent))


def _first_existing(*folders: str) -> str:
    return next(filter(os.path.isdir, folders), "/")


@dataclass(frozen=True)
class PaneLaunch:
    """All that is needed to start one pane, checked and not yet started."""

    record: PaneRecord
    env: Mapping[str, str]
    command: str
    """The command line, as a person would type it."""
    argv: list[str]
    agent: Agent | None = None
    request: LaunchRequest = field(default_factory=LaunchRequest)
    wiring: Wiring | None = None
    make_worktree: MakeWorktree | None = None
    """The function that makes the pane's worktree, if that is still to be done."""
    worktree: NewWorktree | None = None
    unready_file: str | None = None
    """A file that is there until the set-up of the worktree that the pane starts in has ended."""
    is_held: bool = False
    """Whether the agent's account is at a usage limit."""

    @property
    def types_prompt_later(self) -> bool:
        """Whether the first prompt waits in the queue for a set-up or a limit. Otherwise the agent's start waits."""
        is_unready = self.unready_file is not None or self.is_held
        return is_unready and not self.request.once and self.agent is not None and self.agent.input is not None

    @property
    def skips_approvals(self) -> bool:
        agent = self.agent
        request = self.request
        if agent is None:
            return False
        return request.skip_approvals or arguments.skips_approvals(agent, request.args) or asking_mode.cannot_ask(agent)


@dataclass
class PaneStarter:
    """Prepares and starts the programs of terminal panes."""

    panes: Panes
    workspaces: Workspaces
    catalog: Catalog
    launcher: Launcher
    queue: TypingQueue
    turns: Turns
    settings: SettingsFile
    isolator: PaneIsolator
    limits: AccountLimits
    resume_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """The lock that is held from the check that a conversation is free until the pane that takes it up is open."""

    def pane_name(self, name: str) -> str:
        """Return a name that a pane may be given, or refuse it."""
        name = checked_name(name)
        stem, _, number = name.casefold().rpartition("-")
        if looks_like_role(name) or (number.isdecimal() and (stem in _GENERATED_STEMS or self.catalog.get(stem))):
            raise UsageError(f"The name {name!r} is reserved; choose another.")
        return name

    def should_skip(self, agent: Agent, workspace: int, args: list[str], chosen: bool | None = None) -> bool:
        """Whether to add what skips an agent's approvals. Without a choice, the workspace's counts."""
        wanted = self.workspaces[workspace].skips_approvals if chosen is None else chosen
        return wanted and arguments.can_skip(agent) and not arguments.skips_approvals(agent, args)

    def check_can_ask(self, agent: Agent) -> None:
        if asking_mode.cannot_ask(agent):
            raise UnsupportedError(f"Covey knows no way to make {agent.name} ask for approval; see its own settings.")
        if agent.never_asks and not self.settings.current.gate:
            raise WrongStateError(
                advised(
                    f"{agent.name} asks only through Covey's gate",
                    use("covey settings", "gate", "true"),
                    " turns that on",
                    in_page="turn that on in the settings",
                )
            )

    async def prepare(
        self,
        caller: Caller,
        record: PaneRecord,
        words: list[str],
        prompt: str | None = None,
        *,
        once: bool = False,
        skip_approvals: bool | None = None,
    ) -> PaneLaunch:
        """Check and work out a launch. `words` are the command to run, or more arguments for the record's agent."""
        env = await self.workspaces.environment(self.workspaces[record.workspace])
        agent = self.catalog.get(record.agent)
        if agent is None:
            argv = words or [self.settings.current.shell or default_shell(env)]
            program = os.path.join(record.cwd, argv[0]) if os.sep in argv[0] else argv[0]
            path = env.get("PATH", os.defpath)
            if program != "covey" and not await asyncio.to_thread(shutil.which, program, path=path):
                raise NotInstalledError(f"There is no program {argv[0]!r} to run in this workspace.")
            return PaneLaunch(record, env, shlex.join(argv), argv)
        if once and record.address:
            raise UnsupportedError("A headless task runs only in a pane of Covey's own; leave out once, or the place.")
        if once and not agent.launch.once:
            raise UnsupportedError(f"Covey knows no way to run {agent.name} headless; leave out once.")
        if record.conversation and not agent.launch.resume:
            raise UnsupportedError(f"Covey knows no way to resume a conversation in {agent.name}.")
        helpers.check_limits(self.panes, record)
        limit = None if prompt is None else self.limits.on_launch(agent, env)
        if limit and (once or agent.input is None):
            raise WrongStateError(advised(limit.sentence(), use("covey limits", release=agent.id), " lets it try"))
        skips = self.should_skip(agent, record.workspace, words, skip_approvals)
        prompt = None if prompt is None else prose_from(caller, prompt, agent)
        answer_file = headless.new_file() if once else None
        record = replace(record, args=tuple(words), skips_approvals=skips, answer_file=answer_file)
        request = LaunchRequest(words, prompt, once, record.conversation, skips)
        wiring = None if record.address else await self.launcher.wiring(agent, env)
        introduced = self._with_introduction(request, record, record.name or "⟨its handle⟩")
        argv = (await asyncio.to_thread(self.launcher.program, agent, env, introduced, wiring)).argv
        request = replace(request, executable=argv[0])
        return PaneLaunch(record, env, shlex.join(argv), argv, agent, request, wiring, is_held=limit is not None)

    async def plan_worktree(self, launch: PaneLaunch, asked: Isolation) -> PaneLaunch:
        """Check that a pane can have the worktree that it should have. `with_worktree` makes that."""
        workspace = self.workspaces[launch.record.workspace]
        make = await self.isolator.plan(workspace, launch.record.cwd, launch.agent is not None, asked)
        return replace(launch, make_worktree=make)

    async def with_worktree(self, launch: PaneLaunch) -> PaneLaunch:
        """Make the worktree that was planned, if any, and return the launch as it is in there."""
        if launch.make_worktree is None:
            return replace(launch, unready_file=self.isolator.unready_file(launch.record.cwd))
        worktree = await launch.make_worktree()
        launch = replace(launch, unready_file=self.isolator.unready_file(worktree.cwd))
        request = launch.request
        if request.prompt is not None and worktree.trouble and not launch.unready_file:
            request = replace(request, prompt=with_setup_trouble(request.prompt, worktree.trouble))
        record = replace(launch.record, cwd=worktree.cwd)
        return replace(launch, record=record, request=request, make_worktree=None, worktree=worktree)

    def _with_introduction(self, request: LaunchRequest, record: PaneRecord, handle: str) -> LaunchRequest:
        if request.prompt is None or record.started_by is None:
            return request
        team = helpers.team_of(self.panes, record)
        return replace(request, prompt=request.prompt.rstrip() + helpers.introduction(handle, record, team))

    def _program(self, launch: PaneLaunch, request: LaunchRequest) -> Program:
        variables = self.isolator.variables(launch.record.cwd)
        if launch.record.address:
            # A linked pane has its host's environment, and the workspace's keys are not to be left there.
            bare = Program(launch.argv, {})
            if launch.agent:
                bare = self.launcher.program(launch.agent, launch.env, request, None)
            return replace(bare, env={**bare.env, **variables})
        launch = replace(launch, env={**launch.env, **variables})
        if launch.agent is None:
            if not (self.settings.current.shell_integration and len(launch.argv) == 1):
                return Program(launch.argv, launch.env)
            agents = filter(_gains_from_launch, self.catalog)
            names = [name for agent in agents for name in agent.executables]
            return Program(*startup.integrate(launch.argv, launch.env, names))
        program = self.launcher.program(launch.agent, launch.env, request, launch.wiring)
        if launch.unready_file and request.prompt is not None:
            program = replace(program, argv=after_setup(program.argv, request.prompt, launch.unready_file))
        return headless.capturing(program, launch.record.answer_file) if launch.record.answer_file else program

    async def start(self, caller: Caller, launch: PaneLaunch, place: Place) -> tuple[Pane, int | None]:
        """Open the pane. Return it, and the turn of its first prompt."""
        request = launch.request
        began = time.time()

        def program(opened: AnyPane) -> Program:
            nonlocal request
            helpers.check_limits(self.panes, opened.record)
            request = self._with_introduction(request, opened.record, opened.handle)
            return self._program(launch, replace(request, prompt=None) if launch.types_prompt_later else request)

        if launch.wiring:
            await launch.wiring.write_files()
        launched = None
        agent = launch.agent if request.prompt is not None else None
        takes_argument = agent and (request.once or (agent.launch.first_prompt and request.conversation is None))
        if takes_argument and not launch.types_prompt_later:
            # The prompt is an argument, so the agent may set to work at once.
            launched = await self.turns.gate.before_launch(launch.record)
        pane = await self.panes.open(launch.record, program, place)
        if agent is None or request.prompt is None:
            return pane, None
        turn = self.queue.add(pane, caller.name, caller.key, request.prompt, False, began if launched else None)
        if launched:
            launched(turn)
        return pane, turn.id

    async def where_it_ran(self, agent: Agent, conversation: str, env: Mapping[str, str], cwd: str) -> str:
        """Return the folder that a conversation's record names, or else `cwd`."""

        def find() -> str:
            folder = transcripts.folder_of(agent, env, cwd, conversation)
            return cwd if folder is None or os.path.realpath(folder) == os.path.realpath(cwd) else folder

        return await asyncio.to_thread(find)

    async def resumption(self, agent: Agent, record: PaneRecord, env: Mapping[str, str]) -> tuple[LaunchRequest, str]:
        """Return how to start an agent again as it was, without its first prompt, and the folder to do that in."""
        conversation = record.conversation if agent.launch.resume else None
        # One in which nothing was said has no record, and the agent would refuse it.
        if conversation and not await asyncio.to_thread(transcripts.exists, agent, env, record.cwd, conversation):
            conversation = None
        args = await asyncio.to_thread(arguments.for_later_starts, agent, record.args, record.cwd)
        folder = record.cwd
        # A shell's folder is not its agent's, and a pane that still has the flag for a worktree has not followed it.
        if conversation and (record.agent is None or arguments.has_own_worktree(args)):
            folder = await self.where_it_ran(agent, conversation, env, record.cwd)
            args = await asyncio.to_thread(arguments.for_new_folder, args, record.cwd, folder)
        return LaunchRequest(args, conversation=conversation, skip_approvals=record.skips_approvals), folder

    def _was_in_worktree(self, cwd: str) -> bool:
        return _WORKTREES in cwd or self.isolator.is_in_worktree(cwd) or bool(self.isolator.removed_worktree(cwd))

    async def relaunch(self, record: PaneRecord, replacing: Pane | None = None) -> tuple[PaneRecord, Program]:
        """Work out the program for a pane that comes back. An agent resumes, and a command's pane gets a shell."""
        workspace = self.workspaces[record.workspace]
        env = await self.workspaces.environment(workspace)
        agent = self.catalog.get(record.agent)
        executable = await asyncio.to_thread(agent.find, env) if agent else None
        if agent and executable:
            request, folder = await self.resumption(agent, record, env)
            record = replace(record, cwd=folder, args=tuple(request.args), conversation=request.conversation)
        cwd = await asyncio.to_thread(_first_existing, record.cwd, workspace.folder, os.path.expanduser("~"))
        if cwd != record.cwd and self._was_in_worktree(record.cwd):
            # Its worktree has gone, and an agent that had one does not start in the shared folder.
            record = replace(record, agent=None, typed=None, typed_runs=False, conversation=None)
        record = replace(record, cwd=cwd, answer_file=None, closes=False)
        if resuming.holder(self.panes, record.agent, record.conversation, but=replacing):
            # The pane gets a shell, at which `launch` says where the conversation is open.
            record = replace(record, typed_runs=True)
        elif agent and executable and record.agent:
            request = replace(request, executable=executable)
            wiring = await self.launcher.wiring(agent, env)
            await wiring.write_files()
            return record, self._program(PaneLaunch(record, env, "", [], agent, request, wiring), request)
        # Kept as if it had been typed there, so that `launch` brings it back once it can be found.
        shell = await self.prepare(OWNER, replace(record, agent=None, typed=record.agent or record.typed), [])
        program = self._program(shell, shell.request)
        return replace(shell.record, typed_runs=False), replace(program, line=_RESUME if record.typed_runs else None)
