"""`launch` and `switch`: which agent runs in a pane that is already open."""

import os
import shlex
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from covey.access.identity.callers import OWNER
from covey.access.policy.policy import Group, Risk
from covey.agents.catalog.definition import Agent
from covey.agents.detect.watchers import Watchers
from covey.agents.launch import arguments
from covey.agents.launch.launcher import LaunchRequest
from covey.api.arguments import (
    AgentName,
    Args,
    PaneRef,
    Word,
)
from covey.api.results import Done, Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.features.panes import resuming
from covey.features.panes.isolation import Isolation
from covey.features.panes.starter import PaneStarter
from covey.workspace.closing import Closer
from covey.workspace.pane import Pane
from covey.workspace.programs import Program

SKIPS = "It will run commands and edit files without asking."
# It runs its arguments in the folder that is given before them.
_IN_FOLDER = ["/bin/sh", "-c", 'cd "$0" && exec "$@"']


class NotStarted(CoveyError):
    """The agent must not start. After any other failure of `launch`, the command starts it unwired."""

    exit_code = 127


class LaunchArgs(Args):
    command: list[Word] = Field(default_factory=list, description="the agent's executable and its arguments")


class Executable(Result):
    """The command replaces itself with this program. Its environment is the caller's own, and is never shown."""

    program: Program = Field(exclude=True)


@dataclass
class LaunchHere(Tool[LaunchArgs, Executable]):
    name = "launch"
    description = "At a pane's shell: run an agent wired to Covey. With no command, resume the last one there."
    group = Group.READING
    positional = ("command",)
    over_mcp = False
    local_only = True

    starter: PaneStarter
    watchers: Watchers
    closer: Closer

    async def plan(self, call: Call, args: LaunchArgs) -> Plan[Executable]:
        if (pane := call.caller.pane) is None or pane.record.address or not call.env:
            raise CoveyError("`launch` is for the shell in a pane of Covey's own; from here, `new --agent` opens one.")
        watcher, starter, cwd = self.watchers[pane], self.starter, call.cwd or pane.record.cwd
        watcher.now()
        # A command that an agent runs is not the pane's agent.
        nested = watcher.evidence.foreground == "agent"
        if args.command:
            agent, words = self._agent(args.command[0]), args.command[1:]
            if nested or not arguments.opens_session(agent, words, cwd):
                plain = Executable(program=Program(args.command, call.env))
                return Plan(f"run {agent.name}", giving(lambda: plain), risk=Risk(harmless=True))
            own = words[len(agent.launch.subcommand) :] if words[:1] == agent.launch.subcommand[:1] else words
            request = LaunchRequest(own, skip_approvals=starter.skipping(agent, pane.record.workspace, own))
            folder = cwd
            taken_up = await resuming.chosen_by(agent, own, call.env, cwd, [*starter.panes, *self.closer.recent])
        elif not nested and (last := starter.catalog.get(pane.record.typed)):
            agent = last
            request, folder = await starter.resumption(last, replace(pane.record, cwd=cwd), call.env)
            taken_up = request.conversation
        else:
            raise CoveyError("No agent has run at this shell; name one, as in `covey launch -- claude`.")
        if not os.path.isdir(folder):
            raise CoveyError(f"That conversation ran in {folder}, which has gone; start {agent.name} afresh.")
        wiring = await starter.launcher.wiring(agent, call.env)
        program = starter.launcher.program(agent, call.env, request, wiring)
        started = program if folder == cwd else replace(program, argv=[*_IN_FOLDER, folder, *program.argv])

        async def act() -> Executable:
            await wiring.write_files()
            async with starter.taking_up:
                await resuming.end_closed_holders(self.closer, agent.id, taken_up)
                try:
                    resuming.check_free(starter.panes, agent.id, taken_up, but=pane)
                except CoveyError as error:
                    raise NotStarted(str(error)) from None
                watcher.occupant.expect(agent, replace(request, conversation=taken_up))
            return Executable(program=started)

        return Plan(f"run {agent.name}", act, shlex.join(program.argv), risk=Risk(harmless=True))

    def _agent(self, executable: str) -> Agent:
        catalog = self.starter.catalog
        return next((agent for agent in catalog if executable in agent.executables), None) or catalog.named(executable)


class SwitchArgs(Args):
    pane: PaneRef
    agent: Annotated[AgentName, Field(description="an agent, or shell; default the same, which resumes")] | None = None
    skip_approvals: Annotated[bool, Field(description="default as it was, or as the workspace has it")] | None = None


@dataclass
class Switch(Tool[SwitchArgs, Done]):
    name = "switch"
    description = "End what runs in a pane and start another agent there, or the same one again."
    group = Group.HOST
    positional = ("pane", "agent")
    over_mcp = False

    starter: PaneStarter
    watchers: Watchers

    async def plan(self, call: Call, args: SwitchArgs) -> Plan[Done]:
        starter, pane = self.starter, self.starter.panes.find(args.pane)
        if pane is call.caller.pane:
            raise CoveyError(f"{pane.handle} is your own pane, and you cannot switch it.")
        if pane.record.address:
            raise CoveyError(f"{pane.handle} is a linked pane, and its program is not Covey's to replace.")
        watcher = self.watchers[pane]
        agent = self._wanted(pane, args.agent)
        if agent is watcher.agent:
            # The agent resumes from its transcript.
            await watcher.transcript_lag.wait()
        # Its starter was trusted with the agent that it started, and no other.
        record = replace(
            pane.record, agent=agent.id if agent else None, typed=None, typed_runs=False, starter_pane=None
        )
        if agent and pane.record.typed == agent.id and agent is watcher.agent:
            # The record has its shell's folder, and from now on needs the agent's own.
            env = await starter.workspaces.environment(starter.workspaces[record.workspace])
            request, folder = await starter.resumption(agent, pane.record, env)
            record = replace(record, cwd=folder, args=tuple(request.args))
        skip, words = args.skip_approvals, list(record.args)
        if agent is None or agent is not watcher.agent:
            record, words = replace(record, conversation=None), []
        elif skip is None:
            skip = record.skips_approvals
        else:
            words = arguments.without_skipping(agent, words)
            if not skip:
                starter.check_can_ask(agent)
        resuming.check_free(starter.panes, record.agent, record.conversation, but=pane)
        launch = await starter.prepare(OWNER, replace(record, started_by=None), words, skip_approvals=skip)
        if agent is not watcher.agent and not starter.isolator.is_in_worktree(record.cwd):
            launch = await starter.isolating(launch, Isolation(None, hint=record.name))
        what = agent.name if agent else "a shell"

        async def act() -> Done:
            ready = await starter.isolated(launch)
            async with starter.taking_up:
                fresh = await starter.panes.replace(pane, *await starter.relaunch(ready.record, replacing=pane))
            return Done(done=f"Pane {fresh.id} ({fresh.handle}) now runs {what}.")

        risk = Risk(warning=SKIPS if launch.skips_approvals else None, amounts_to="new")
        return Plan(f"end everything in {pane.handle} and start {what} there", act, launch.command, pane, risk)

    def _wanted(self, pane: Pane, name: str | None) -> Agent | None:
        self.watchers[pane].now()
        if name is not None:
            return None if name.casefold() == "shell" else self.starter.catalog.named(name)
        if agent := self.watchers[pane].agent:
            return agent
        raise CoveyError(f"{pane.handle} is not running an agent; name the one to start.")
