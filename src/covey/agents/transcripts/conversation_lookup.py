"""Which conversations a running agent is in. Where two agents could be mixed up, the answer is none."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import psutil

from covey.agents.catalog.definition import Agent
from covey.agents.transcripts.source import Env, Format, Transcript
from covey.base import processes
from covey.base.processes import START_SLACK

# The longest that an agent takes from its launch to dating its conversation, on a loaded machine.
LAUNCH_SECONDS = 30.0
_ID = re.compile(r"\w[\w.-]{0,199}")


def find(format: Format, env: Env, folder: str, conversation: str) -> Transcript | None:
    return format.find(env, os.path.realpath(folder), conversation) if _ID.fullmatch(conversation) else None


def is_from_launch(launched: float, other_launches: Iterable[float], begun: float | None) -> bool:
    """Whether a conversation that is dated at launch can only be from this launch."""

    def fits(start: float) -> bool:
        return begun is not None and start - START_SLACK <= begun <= start + LAUNCH_SECONDS

    return fits(launched) and not any(map(fits, other_launches))


@dataclass(frozen=True)
class AgentProcess:
    """A running agent's processes, folder and environment, from which its conversations are found."""

    agent: Agent
    format: Format
    family: list[psutil.Process]
    env: Env
    folder: str
    launched: float

    @classmethod
    def at(cls, agent: Agent, format: Format, pid: int) -> "AgentProcess | None":
        """Return the agent that runs as this process or beneath it."""
        family = processes.family(pid)
        own = [process for process in family if _runs_agent(agent, process)]
        for process in own or family:
            with suppress(psutil.Error, OSError):
                return cls(
                    agent, format, family, processes.environment_of(process), process.cwd(), process.create_time()
                )
        return None

    def find(self, conversation: str) -> Transcript | None:
        return find(self.format, self.env, self.folder, conversation)

    def working_folder(self, conversation: str | None) -> str | None:
        """Return the folder that the agent works in. Its own flags or tools may have moved it since it started."""
        if not self.format.changes_directory:
            transcript = self.find(conversation) if conversation else None
            return transcript.folder() if transcript and transcript.updated >= self.launched else None
        # A launcher stays where it was, and the agent beneath it moves. The commands that an agent runs have markers.
        group = os.getpgid(self.family[0].pid)
        folder = None
        for process in self.family:
            with suppress(psutil.Error, OSError):
                is_own = _runs_agent(self.agent, process) and os.getpgid(process.pid) == group
                if is_own and not processes.environment_of(process).keys() & self.agent.markers:
                    folder = process.cwd()
        return folder

    def open_conversations(self) -> Iterator[str]:
        """Yield the conversations that the processes hold, the agent's own before those of any that it started."""
        for process in self.family:
            with suppress(psutil.Error, OSError):
                yield from filter(None, self.format.held_by(process))

    def conversation(self) -> str | None:
        """Return the id of the conversation that the agent is in, if that is certain."""
        if held := next(self.open_conversations(), None):
            return held
        if self.format.begins != "at launch":
            return None
        recent = [
            one for one in self._written_since(self.launched) if (one.begun() or 0) >= self.launched - START_SLACK
        ]
        # A second one may be this agent's after /clear, or that of another which has ended.
        if len(recent) == 1 and is_from_launch(self.launched, self._other_launches(), recent[0].begun()):
            return recent[0].id
        return None

    def changed_by_it_alone(self, moment: float) -> list[Transcript]:
        """Return the folder's conversations that changed since a moment, if no other agent is there to change them."""
        recent = self._written_since(moment) if self.format.begins else []
        return recent if recent and not self._other_launches() else []

    def _written_since(self, moment: float) -> list[Transcript]:
        return [one for one in self.format.in_folder(self.env, self.folder) if one.updated >= moment - START_SLACK]

    def _other_launches(self) -> list[float]:
        """Return when each other such agent in the folder was launched."""
        own = {process.pid for process in self.family}
        launches = []
        for pid in set(psutil.pids()) - own:
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if _runs_agent(self.agent, process) and process.cwd() == self.folder:
                    launches.append(process.create_time())
        return launches


def _runs_agent(agent: Agent, process: psutil.Process) -> bool:
    argv = processes.command_line(process)
    return bool(argv) and agent.is_running_as(argv)
