"""The command that starts an agent wired to Covey, for this launch only."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from covey.agents.catalog.definition import AGENTS_PACKAGE, Agent, LaunchOptions
from covey.agents.catalog.templates import fill, filled
from covey.agents.launch import arguments, asking_mode, executables, settings_merge
from covey.agents.launch.connect.connection import AgentConnection
from covey.base.errors import CoveyError
from covey.base.files import replace_file
from covey.home import COMMAND
from covey.workspace.programs import Program

# The same text for every pane, home and version, so that an agent which has hooks reviewed asks once.
HOOK_COMMAND = '"$COVEY_BIN" hook'
_DIGEST_LENGTH = 16


@dataclass(frozen=True)
class LaunchRequest:
    args: Sequence[str] = ()
    prompt: str | None = None
    once: bool = False
    conversation: str | None = None
    """The one to resume."""
    skip_approvals: bool = False
    wired: bool = True
    """False for a linked pane, which has no token and its host's environment."""


def _opening(launch: LaunchOptions, request: LaunchRequest) -> list[str]:
    if request.conversation is not None:
        return [fill(arg, {"conversation": request.conversation}) for arg in launch.resume or []]
    if request.prompt is not None:
        words = launch.once if request.once else launch.first_prompt
        return [fill(arg, {"prompt": request.prompt}) for arg in words or []]
    return []


class Launcher:
    def __init__(self, state_folder: str, mcp_url: str) -> None:
        self._folder = Path(state_folder, "agents")
        self._mcp_url = mcp_url
        self._command = os.path.join(state_folder, COMMAND)

    def program(self, agent: Agent, env: Mapping[str, str], request: LaunchRequest) -> Program:
        if (executable := agent.find(env)) is None:
            advice = f"; install it with `{agent.install}`" if agent.install else ""
            raise CoveyError(f"{agent.name} is not on this workspace's PATH{advice}.")
        if request.prompt is not None and agent.input is None and not _opening(agent.launch, request):
            raise CoveyError(f"{agent.why_untypeable}; start it without a prompt.")
        launch, values = agent.launch, self._values(agent)
        argv = [executable, *launch.subcommand]
        if request.wired:
            argv += (fill(arg, values) for arg in self._wiring(agent, env))
            env = {**env, **{name: fill(value, values) for name, value in launch.env.items()}}
            env |= {variable: self._added_to(variable, agent, env) for variable in launch.add_to}
        asking_variables = asking_mode.asking_variables(agent, env, request.wired)
        env = executables.environment_for(executable, env) if request.wired else {}
        if request.skip_approvals:
            argv += launch.skip_approvals
            env |= launch.skip_approvals_env
        elif not arguments.skips_approvals(agent, request.args):
            argv += asking_mode.asking_arguments(agent, request.args)
            env |= asking_variables
        return Program([*argv, *request.args, *_opening(launch, request)], env)

    def write_files(self, agent: Agent) -> None:
        """They hold no token: the agent takes that from its environment."""
        for name, content in agent.launch.files.items():
            text = json.dumps(self._filled(content, agent), indent=2)
            replace_file(self._folder / agent.id / name, text.encode())
        for name in agent.launch.plugins:
            replace_file(self._folder / agent.id / name, (AGENTS_PACKAGE / "plugins" / name).read_bytes())

    def discard_merged_settings(self) -> None:
        """Delete the copies of the person's own settings, which may hold keys. No agent may be running."""
        for path in self._folder.glob(f"*/{'[0-9a-f]' * _DIGEST_LENGTH}.json"):
            with suppress(OSError):
                path.unlink()

    def _wiring(self, agent: Agent, env: Mapping[str, str]) -> list[str]:
        # Settings that cannot be read are the agent's to complain of.
        with suppress(CoveyError):
            if agent.connect and agent.connect.swap and any(AgentConnection(agent, env, self._command).programs()):
                return [agent.connect.swap.get(arg, arg) for arg in agent.launch.args]
        return agent.launch.args

    def _added_to(self, variable: str, agent: Agent, env: Mapping[str, str]) -> str:
        addition = agent.launch.add_to[variable]
        theirs = settings_merge.existing_settings(variable, addition, env)
        text = json.dumps(settings_merge.deep_merge(theirs, self._filled(addition.settings, agent)))
        if addition.holds == "json":
            return text
        # Named for its content, as two workspaces may have different settings of their own.
        path = self._folder / agent.id / f"{hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]}.json"
        if not path.exists():
            replace_file(path, text.encode())
        return str(path)

    def _filled(self, content: dict[str, Any], agent: Agent) -> Any:
        return filled(content, self._values(agent))

    def _values(self, agent: Agent) -> dict[str, str]:
        return {
            "files": str(self._folder / agent.id),
            "mcp_url": self._mcp_url,
            "hook": HOOK_COMMAND,
            "covey": self._command,
        }
