"""Which agent a pane holds: the one it was opened with, or one that was typed at its shell."""

import asyncio
import os
from contextlib import suppress

import psutil

from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.agents.hooks.events import is_conversation
from covey.agents.launch import arguments, asking_mode
from covey.agents.launch.launcher import LaunchRequest
from covey.base import processes
from covey.base.text import valid
from covey.workspace.pane import Pane


def _own_arguments(agent: Agent, argv: list[str]) -> tuple[str, ...]:
    """Return what follows the program, which an interpreter and its options may come before."""
    end = next((n for n in range(1, len(argv)) if agent.is_running_as(argv[:n])), len(argv))
    return tuple(valid(word) for word in argv[end:])


class RunningAgent:
    """The agent that runs in a pane, if any, and what is known of this run of it."""

    def __init__(self, pane: Pane, catalog: Catalog) -> None:
        self._pane = pane
        self._catalog = catalog
        self.agent = self.launched = catalog.get(pane.record.agent)
        self.group = pane.pid if self.launched and not pane.asleep else None
        """The agent's process group, which tells one run of an agent from the next."""
        self.says_it_skips: bool | None = None
        """This run's own word on approvals, which outranks how it was started."""
        self._unasked: tuple[int, bool] | None = None
        """A run's process group, and whether that run skips approvals by default."""
        self._not_an_agent: tuple[int, list[str]] | None = None
        """The last foreground that was none. A busy program is looked at again and again."""

    def notice_foreground(self, group: int, argv: list[str], at_prompt: bool) -> None:
        """Take in what is in a shell pane's foreground."""
        pane = self._pane
        agent = None if (group, argv) == self._not_an_agent else self._catalog.recognise(argv)
        self._not_an_agent = None if agent else (group, argv)
        if agent:
            # Unless `launch` has told of it, or an earlier host has seen it.
            told = pane.record.typed == agent.id and pane.record.typed_runs and self.group in (None, group)
            if not told:
                self.expect(agent, LaunchRequest(_own_arguments(agent, argv)))
            self.agent = agent
            self.group = group
        elif not self._is_alive():
            if pane.record.typed_runs and (self.agent or at_prompt):
                pane.note(typed_runs=False)
            self.agent = self.group = self.says_it_skips = None

    def follow_sleep(self) -> bool:
        """Take in that the pane may have fallen asleep or woken. Return whether it has."""
        group = None if self._pane.asleep else self._pane.pid
        if not self.launched or group == self.group:
            return False
        self.group = group
        self.says_it_skips = None
        return True

    def _is_alive(self) -> bool:
        """Return whether the agent still runs. It may be stopped, in the background, or half-way through `fg`."""
        with suppress(psutil.Error):
            if self.agent and self.group:
                return self.agent.is_running_as(psutil.Process(self.group).cmdline())
        return False

    def expect(self, agent: Agent, request: LaunchRequest) -> None:
        """Keep what it takes to bring back an agent that is starting at the shell."""
        self.agent = self.group = self.says_it_skips = None
        facts = {"args": tuple(request.args), "skips_approvals": request.skip_approvals}
        self._pane.note(typed=agent.id, typed_runs=True, conversation=request.conversation, **facts)

    @property
    def conversation(self) -> str | None:
        return self._pane.record.conversation if self.agent else None

    def set_conversation(self, conversation: str) -> None:
        if is_conversation(conversation):
            self._pane.note(conversation=conversation)

    async def follow_into(self, folder: str) -> None:
        """Follow the agent that the pane was opened with into another folder, such as a worktree of its own."""
        cwd = self._pane.record.cwd
        args = self._pane.record.args
        if await asyncio.to_thread(lambda: os.path.realpath(cwd) == os.path.realpath(folder)):
            return
        moved = await asyncio.to_thread(arguments.for_new_folder, args, cwd, folder)
        if self._pane.record.args != args:
            # A prompt was dropped from them meanwhile.
            await self.follow_into(folder)
        elif not self._pane.ended:
            self._pane.note(cwd=valid(folder), args=tuple(moved))

    def drop_prompt_argument(self, prompt: str) -> None:
        """Forget an argument that the agent took for a prompt, so that it is not given again."""
        args = self._pane.record.args
        if prompt in args:
            self._pane.note(args=tuple(word for word in args if word != prompt))

    @property
    def skips_approvals(self) -> bool:
        record = self._pane.record
        if self.agent and self.says_it_skips is not None:
            return self.says_it_skips
        if self.agent is None:
            return False
        return record.skips_approvals or arguments.skips_approvals(self.agent, record.args) or self._runs_unasked()

    def _runs_unasked(self) -> bool:
        """Return whether this run skips approvals by default. Its own environment tells, whoever started it."""
        agent = self.agent
        group = self.group
        if agent is None or group is None:
            return False
        if self._unasked is None or self._unasked[0] != group:
            env = {}
            with suppress(psutil.Error):
                env = processes.environment_of(psutil.Process(group))
            if not env:
                # It has ended, or is half-way through replacing itself with another program.
                return asking_mode.cannot_ask(agent)
            self._unasked = group, asking_mode.runs_unasked(agent, self._pane.record.args, env)
        return self._unasked[1]

    @property
    def suspended(self) -> bool:
        with suppress(psutil.Error):
            return self.group is not None and psutil.Process(self.group).status() == psutil.STATUS_STOPPED
        return False

    def ran(self, hook: int) -> bool:
        """Return whether a hook's process is from this agent, as opposed to one that it runs as a command.

        The agent's own server may have left the pane's processes, so having no agent above does not count against it.
        """
        nearest = None
        passed_agent = False
        with suppress(psutil.Error, OSError):
            for process in processes.ancestry(hook):
                agent = self._catalog.recognise(processes.command_line(process))
                if agent and (passed_agent or agent is not self.agent):
                    return False
                if agent and nearest is None:
                    nearest = process
                passed_agent = nearest is not None and agent is None
                if process.pid in (self.group, self._pane.pid):
                    break
            # A shell may have replaced itself with the command. An agent marks the commands it runs.
            if nearest and self.agent and os.getpgid(nearest.pid) != self.group:
                return not processes.environment_of(nearest).keys() & self.agent.markers
        return True
