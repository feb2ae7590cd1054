"""The command that starts an agent wired to Covey, for this launch only."""

import asyncio
import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from covey.agents.catalog.definition import AGENTS_PACKAGE, Agent, LaunchOptions
from covey.agents.catalog.templates import fill, filled
from covey.agents.json_access import parsed
from covey.agents.launch import arguments, asking_mode, executables, settings_merge
from covey.agents.launch.connect.connection import AgentConnection
from covey.base.errors import CoveyError, NotInstalledError, UnsupportedError
from covey.base.files import read_start, replace_file
from covey.home import COMMAND
from covey.workspace.programs import Program

# The same text for every pane, home and version, so that an agent which has hooks reviewed asks once.
HOOK_COMMAND = '"$COVEY_BIN" hook'
_DIGEST_LENGTH = 16
_MAX_AGENT_STATE = 16 << 20


@dataclass(frozen=True)
class LaunchRequest:
    """What an agent is to be started with."""

    args: Sequence[str] = ()
    prompt: str | None = None
    once: bool = False
    conversation: str | None = None
    """The conversation to resume."""
    skip_approvals: bool = False
    executable: str | None = None
    """The agent's program, if it has been found already. The search for it can block."""


@dataclass(frozen=True)
class Wiring:
    """The arguments, variables and files that connect one launch of an agent to Covey."""

    args: list[str]
    env: dict[str, str]
    files: dict[Path, bytes]
    """The files that must be written first. They hold no token: the agent takes that from its environment."""

    async def write_files(self) -> None:
        if self.files:
            await asyncio.to_thread(_write_changed, self.files)


def _write_changed(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        with suppress(OSError):
            if read_start(path, len(content) + 1) == content:
                continue
        replace_file(path, content)


def _opening_arguments(launch: LaunchOptions, request: LaunchRequest) -> list[str]:
    """Return the arguments that resume a conversation or give a first prompt."""
    if request.conversation is not None:
        return [fill(arg, {"conversation": request.conversation}) for arg in launch.resume or []]
    if request.prompt is not None:
        words = launch.once if request.once else launch.first_prompt
        return [fill(arg, {"prompt": request.prompt}) for arg in words or []]
    return []


class Launcher:
    """The maker of agents' command lines, and of the files in Covey's state folder that those name."""

    def __init__(self, state_folder: str, mcp_url: str) -> None:
        self._folder = Path(state_folder, "agents")
        self._mcp_url = mcp_url
        self._command = os.path.join(state_folder, COMMAND)

    async def wiring(self, agent: Agent, env: Mapping[str, str]) -> Wiring:
        """Work out an agent's wiring. This reads the person's settings for it, and writes nothing."""
        return await asyncio.to_thread(self._wiring, agent, env)

    def program(self, agent: Agent, env: Mapping[str, str], request: LaunchRequest, wiring: Wiring | None) -> Program:
        """Return the program that starts an agent. A linked pane has no wiring, and its host's environment."""
        executable = request.executable or agent.find(env)
        if executable is None:
            advice = f"; install it with `{agent.install}`" if agent.install else ""
            raise NotInstalledError(f"{agent.name} is not on this workspace's PATH{advice}.")
        launch = agent.launch
        opening = _opening_arguments(launch, request)
        if request.prompt is not None and agent.input is None and not opening:
            raise UnsupportedError(f"{agent.why_untypeable}; start it without a prompt.")
        argv = [executable, *launch.subcommand]
        if wiring:
            argv += wiring.args
            env = {**env, **wiring.env}
        asking_variables = asking_mode.asking_variables(agent, env, wiring is not None)
        env = executables.environment_for(executable, env) if wiring else {}
        if request.skip_approvals:
            argv += launch.skip_approvals
            env |= launch.skip_approvals_env
        elif not arguments.skips_approvals(agent, request.args):
            argv += asking_mode.asking_arguments(agent, request.args)
            env |= asking_variables
        return Program([*argv, *request.args, *opening], env)

    def discard_merged_settings(self) -> None:
        """Delete the copies of the person's own settings, which may hold keys. No agent may be running."""
        for path in self._folder.glob(f"*/{'[0-9a-f]' * _DIGEST_LENGTH}.json"):
            with suppress(OSError):
                path.unlink()

    def _wiring(self, agent: Agent, env: Mapping[str, str]) -> Wiring:
        launch = agent.launch
        folder = self._folder / agent.id
        values = {"files": str(folder), "mcp_url": self._mcp_url, "hook": HOOK_COMMAND, "covey": self._command}
        files = {folder / name: (AGENTS_PACKAGE / "plugins" / name).read_bytes() for name in launch.plugins}
        for name, content in launch.files.items():
            files[folder / name] = json.dumps(filled(content, values), indent=2).encode()
        variables = {name: fill(value, values) for name, value in launch.env.items()}
        for variable, addition in launch.add_to.items():
            theirs = settings_merge.existing_settings(variable, addition, {**env, **variables})
            text = json.dumps(settings_merge.deep_merge(theirs, filled(addition.settings, values)))
            if addition.holds == "json":
                variables[variable] = text
            else:
                # Named for its content, as two workspaces may have different settings of their own.
                path = folder / f"{hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]}.json"
                files[path] = text.encode()
                variables[variable] = str(path)
        templates = [*self._argument_templates(agent, env), *self._signed_in_templates(agent, env)]
        return Wiring([fill(arg, values) for arg in templates], variables, files)

    def _signed_in_templates(self, agent: Agent, env: Mapping[str, str]) -> list[str]:
        if signed_in := agent.launch.signed_in:
            with suppress(CoveyError, OSError):
                path = AgentConnection(agent, env, self._command).folder() / signed_in.file
                if parsed(read_start(path, _MAX_AGENT_STATE)).get(signed_in.key):
                    return signed_in.args
        return []

    def _argument_templates(self, agent: Agent, env: Mapping[str, str]) -> list[str]:
        # Settings that cannot be read are the agent's to complain of.
        with suppress(CoveyError):
            if agent.connect and agent.connect.swap and any(AgentConnection(agent, env, self._command).programs()):
                return [agent.connect.swap.get(arg, arg) for arg in agent.launch.args]
        return agent.launch.args
