"""Checks of the installation, the settings, and the programs that Covey runs from this environment."""

import asyncio
import os
import platform
import shutil
from collections.abc import Iterator
from pathlib import Path

from covey import __version__
from covey.access.policy.rules import GROUPS
from covey.agents.catalog import Catalog
from covey.agents.catalog.abilities import needs_connecting
from covey.agents.catalog.definition import Agent
from covey.agents.catalog.signs import AgentSigns
from covey.agents.launch import settings_merge
from covey.agents.launch.connect.connection import AgentConnection
from covey.agents.launch.version_probe import Versions
from covey.base.errors import CoveyError
from covey.features import registry
from covey.home import COMMAND, Home
from covey.server.doctor.findings import Finding
from covey.server.http.app import STATIC
from covey.store.settings import Settings
from covey.store.settings_file import SettingsFile
from covey.terminal.shell import startup
from covey.workspace.environment import default_shell


def installation() -> Iterator[Finding]:
    if (STATIC / "index.html").exists():
        yield Finding("ok", "installation", f"Covey {__version__}, on Python {platform.python_version()}")
    else:
        mend = "In a checkout, run scripts/setup; otherwise install Covey again."
        yield Finding("problem", "installation", f"The browser app is missing from {STATIC}.", mend)


def read_settings(home: Home) -> tuple[Settings, list[Finding]]:
    """Return the settings and the findings on them. The defaults stand in for settings that cannot be read."""
    try:
        file = SettingsFile(home.settings, registry.FEATURES.governed, GROUPS)
    except CoveyError as error:
        mend = "Correct the file. Until then no host starts, and one that runs refuses every agent."
        return Settings(), [Finding("problem", "settings", str(error), mend)]
    found = [Finding("ok", "settings", str(file.path) if file.path.exists() else "The defaults.")]
    if not file.written.policy.enabled:
        found.append(Finding("warning", "settings", "Covey is turned off for agents.", "`covey policy on`"))
    return file.written, found


def shell(settings: Settings) -> Iterator[Finding]:
    program = settings.shell or default_shell(os.environ)
    if not shutil.which(program):
        mend = f"Correct {'`shell` in config.toml' if settings.shell else 'SHELL, or set `shell` in config.toml'}."
        yield Finding("problem", "shell", f"There is no program {program}.", mend)
    elif settings.shell_integration and startup.integrate([program], {})[1]:
        yield Finding("ok", "shell", f"{program}, with shell integration")
    else:
        mend = (
            "Set `shell` to bash, zsh or fish" if settings.shell_integration else "Remove `shell_integration = false`"
        )
        text = f"{program} runs without shell integration: typed commands are not logged, nor typed agents wired."
        yield Finding("warning", "shell", text, f"{mend} in config.toml.")


def programs(home: Home) -> Iterator[Finding]:
    catalog = Catalog(Path(home.settings, "agents"))
    paths = {agent.id: agent.find(os.environ) for agent in catalog}
    command = shutil.which("covey")
    git = shutil.which("git")
    versions = asyncio.run(_versions([path for path in (command, git, *paths.values()) if path]))
    if command is None:
        mend = "Run `uv tool install .` in the checkout, or `uv tool update-shell` if it is installed."
        yield Finding("note", "PATH", "`covey` is not on it, except in panes.", mend)
    elif versions[command] != __version__:
        text = f"{command} is {f'version {versions[command]}' if versions[command] else 'broken'}."
        yield Finding("warning", "PATH", text, "Upgrade or remove it.")
    else:
        yield Finding("ok", "PATH", command)
    if git and versions[git]:
        yield Finding("ok", "git", f"{versions[git]}")
    else:
        text = f"{git} does not run" if git else "It is not on PATH"
        yield Finding("warning", "git", f"{text}, so there are no diffs or worktrees.", "Install git.")
    marks = AgentSigns(catalog).markers_in(os.environ)
    if marks and "COVEY_PANE" not in os.environ:
        text = f"{marks[0]} is set, so commands from here may count as an agent's."
        yield Finding("note", "caller", text, f"If this terminal is your own, `unset {' '.join(marks)}`.")

    for problem in catalog.problems:
        yield Finding("problem", "catalog", problem, "Correct or remove the file, and run `covey restart`.")
    if not any(paths.values()):
        yield Finding("warning", "agents", "None is installed.", "Install one that `covey agents` lists.")
    for agent in catalog:
        if path := paths[agent.id]:
            yield from _agent(agent, path, versions[path])
        if agent.connect:
            yield from _connection(agent, os.path.join(home.state, COMMAND), installed=bool(path))


async def _versions(paths: list[str]) -> dict[str, str | None]:
    versions = Versions()
    return dict(zip(paths, await asyncio.gather(*(versions.of(path, os.environ) for path in paths)), strict=True))


def _agent(agent: Agent, path: str, version: str | None) -> Iterator[Finding]:
    if version is None:
        mend = f"Run it to see why{f', or install it with `{agent.install}`' if agent.install else ''}."
        yield Finding("warning", agent.id, f"`{path} --version` gives no version.", mend)
    elif version == agent.tested:
        yield Finding("ok", agent.id, f"{version}, at {path}")
    else:
        tested = f"Covey was tested with {agent.tested}" if agent.tested else "Covey was not tested with it"
        yield Finding("note", agent.id, f"{version}, at {path}. {tested}.")
    for variable, addition in agent.launch.add_to.items():
        try:
            settings_merge.existing_settings(variable, addition, os.environ)
        except CoveyError as error:
            yield Finding("problem", agent.id, str(error), "Correct it, and run `covey start` again.")


def _connection(agent: Agent, command: str, installed: bool) -> Iterator[Finding]:
    connection = AgentConnection(agent, os.environ, command)
    connect = f"`covey connect {agent.id}`"
    try:
        standing = connection.state()
        named = list(connection.programs())
    except CoveyError as error:
        if installed:
            yield Finding("problem", agent.id, str(error))
        return
    if standing == "absent":
        if installed and needs_connecting(agent):
            yield Finding("warning", agent.id, "It is not connected, so it has none of Covey's tools.", connect)
    elif gone := [program for program in named if not shutil.which(program)]:
        mend = "`covey start` writes it again." if gone == [command] else f"{connect}, or the same with `--remove`."
        yield Finding("problem", agent.id, f"It is connected to {gone[0]}, which is gone.", mend)
    elif other := [program for program in named if program != command]:
        yield Finding("warning", agent.id, f"It is connected to {other[0]}, which may be another Covey.", connect)
    elif standing == "stale":
        yield Finding("warning", agent.id, "A part of its connection is missing.", connect)
    else:
        yield Finding("ok", agent.id, "It is connected.")
