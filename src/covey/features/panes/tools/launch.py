"""`launch`: run an agent at a pane's shell, wired to Covey."""

import asyncio
import os
import shlex
from dataclasses import replace

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.detect.watchers import Watchers
from covey.agents.launch import arguments
from covey.agents.launch.launcher import Launcher, LaunchRequest
from covey.api.arguments import Args, Word
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import BusyError, NotFoundError, UnsupportedError, WrongStateError
from covey.base.hints import advised, use
from covey.features.panes import resuming
from covey.features.panes.starter import PaneStarter
from covey.workspace.closing import Closer
from covey.workspace.panes import Panes
from covey.workspace.programs import Program

# This command runs its arguments in the folder that is given before them.
_IN_FOLDER = ["/bin/sh", "-c", 'cd "$0" && exec "$@"']


class NotStarted(BusyError):
    """The agent must not start. After any other failure of `launch`, the command starts it unwired."""

    exit_code = 127


class LaunchArgs(Args):
    command: list[Word] = Field(default_factory=list, description="the agent's executable and its arguments")


class Executable(Result):
    """The program that the command replaces itself with. Its environment is the caller's own, and is never shown."""

    program: Program = Field(exclude=True)


class LaunchHere(Tool[LaunchArgs, Executable]):
    name = "launch"
    description = "At a pane's shell: run an agent wired to Covey. With no command, resume the last one there."
    group = Group.READING
    positional = ("command",)
    over_mcp = False
    local_only = True
    examples = ("launch -- claude --model opus",)

    panes: Panes
    catalog: Catalog
    launcher: Launcher
    starter: PaneStarter
    watchers: Watchers
    closer: Closer

    async def plan(self, call: Call, args: LaunchArgs) -> Plan[Executable]:
        pane = call.caller.pane
        if pane is None or pane.record.address or not call.env:
            raise UnsupportedError(
                advised(
                    "`launch` is for the shell in a pane of Covey's own",
                    "from here, ",
                    use("new", agent="AGENT"),
                    " opens one",
                )
            )
        watcher = self.watchers[pane]
        cwd = call.cwd or pane.record.cwd
        watcher.judge_now()
        # A command that an agent runs is not the pane's agent.
        nested = watcher.evidence.foreground == "agent"
        last = self.catalog.get(pane.record.typed)
        if args.command:
            agent = self._agent(args.command[0])
            words = args.command[1:]
            if nested or not await asyncio.to_thread(arguments.opens_session, agent, words, cwd):
                plain = Executable(program=Program(args.command, call.env))
                return Plan(f"run {agent.name}", giving(lambda: plain), risk=Risk(harmless=True))
            own = words[len(agent.launch.subcommand) :] if words[:1] == agent.launch.subcommand[:1] else words
            request = LaunchRequest(own, skip_approvals=self.starter.should_skip(agent, pane.record.workspace, own))
            folder = cwd
            resumed = await resuming.chosen_by(agent, own, call.env, cwd, [*self.panes, *self.closer.recent])
        elif not nested and last:
            agent = last
            request, folder = await self.starter.resumption(last, replace(pane.record, cwd=cwd), call.env)
            resumed = request.conversation
        else:
            raise WrongStateError(
                advised("No agent has run at this shell", "name one, as in ", "`covey launch -- claude`")
            )
        if not await asyncio.to_thread(os.path.isdir, folder):
            raise NotFoundError(f"That conversation ran in {folder}, which has gone; start {agent.name} afresh.")
        wiring = await self.launcher.wiring(agent, call.env)
        program = await asyncio.to_thread(self.launcher.program, agent, call.env, request, wiring)
        started = program if folder == cwd else replace(program, argv=[*_IN_FOLDER, folder, *program.argv])

        async def act() -> Executable:
            await wiring.write_files()
            async with self.starter.resume_lock:
                await resuming.end_closed_holders(self.closer, agent.id, resumed)
                try:
                    resuming.check_free(self.panes, agent.id, resumed, but=pane)
                except BusyError as error:
                    raise NotStarted(*error.args) from None
                watcher.running_agent.expect(agent, replace(request, conversation=resumed))
            return Executable(program=started)

        return Plan(f"run {agent.name}", act, shlex.join(program.argv), risk=Risk(harmless=True))

    def _agent(self, executable: str) -> Agent:
        by_executable = (agent for agent in self.catalog if executable in agent.executables)
        return next(by_executable, None) or self.catalog.named(executable)
