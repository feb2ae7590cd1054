"""Finding a language's server on this machine, and installing it."""

import asyncio
import os
import re
import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from covey.agents.launch import executables
from covey.base import output_tail, subprocesses
from covey.base.errors import CoveyError
from covey.base.file_watching.folder_changes import Stamp, stamp_of
from covey.base.paths import inside
from covey.base.signals import Signal, background
from covey.features.lsp.definitions import Language, ServerKind
from covey.workspace.workspaces import Workspaces

VERSION_SECONDS = 20
INSTALL_SECONDS = 900


@dataclass(frozen=True)
class ServerProgram:
    name: str
    kind: ServerKind
    path: str

    @property
    def argv(self) -> list[str]:
        return [self.path, *self.kind.command[1:]]


@dataclass(frozen=True)
class InstallRecipe:
    server: str
    command: str | None
    needs: str | None
    """The program that the command runs, if that is missing too."""

    @property
    def needs_terminal(self) -> bool:
        return bool(self.command and self.command.startswith("sudo "))


def _without_relative_paths(env: Mapping[str, str]) -> dict[str, str]:
    """A relative entry of PATH would mean one folder here and the project there."""
    return {**env, "PATH": os.pathsep.join(filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep)))}


def as_guest(env: Mapping[str, str]) -> dict[str, str]:
    """With a token that the host does not know, a build script that calls `covey` is a guest and not the owner."""
    return {**env, "COVEY_TOKEN": "language-server"}


def is_projects_own(path: str, folder: str, env: Mapping[str, str]) -> bool:
    """Whether a program came with an opened folder. With the home folder open, the person's own did not."""
    return not inside(env.get("HOME", "/"), folder) and (inside(path, folder) or inside(os.path.realpath(path), folder))


def without_project_paths(folders: Collection[str], env: Mapping[str, str]) -> dict[str, str]:
    """With a PATH that leads to none of these folders' programs, since a script finds its interpreter there."""
    entries = _without_relative_paths(env)["PATH"].split(os.pathsep)
    kept = [entry for entry in entries if not any(is_projects_own(entry, folder, env) for folder in folders)]
    return {**env, "PATH": os.pathsep.join(kept) or os.defpath}


def with_interpreters(path: str, env: Mapping[str, str]) -> dict[str, str]:
    """For a program that was found off PATH. Its Node may lie beside it, or in another of the usual folders."""
    env = executables.environment_for(path, env)
    node = executables.find(["node"], (), env)
    return executables.environment_for(node, env) if node else env


def install_recipe(language: Language, env: Mapping[str, str]) -> InstallRecipe:
    """The first way to install the language's first server for which this machine has the means."""
    server = language.candidates[0]
    ways = {way: way.removeprefix("sudo ").split()[0] for way in language.servers[server].install}
    for way, program in ways.items():
        if executables.find([program], (), _without_relative_paths(env)):
            # Root needs no sudo, and often has none.
            return InstallRecipe(server, way if os.geteuid() else way.removeprefix("sudo "), None)
    return InstallRecipe(server, *next(iter(ways.items()), (None, None)))


class ServerPrograms:
    def __init__(self, workspaces: Workspaces) -> None:
        self.changed: Signal[()] = Signal()
        self.installing: dict[str, asyncio.Task[None]] = {}
        self.failures: dict[str, str] = {}
        """Why the last install failed, by language."""
        self._workspaces = workspaces
        self._verdicts: dict[tuple[str, str, Stamp], bool] = {}

    async def find(self, language: Language, env: Mapping[str, str]) -> ServerProgram | None:
        for name in language.candidates:
            kind = language.servers[name]
            # A command from the person's own file may not have been allowed yet, so it is not run for its version.
            version = kind.version if language.has_bundled_command(name) else None
            for where in _without_relative_paths(env), self._without_workspace_paths(env), {**env, "PATH": ""}:
                path = await asyncio.to_thread(
                    executables.find, [os.path.expanduser(kind.command[0])], kind.folders, where
                )
                if path and (not version or await self._has_version(path, version, env)):
                    return ServerProgram(name, kind, path)
        return None

    def _without_workspace_paths(self, env: Mapping[str, str]) -> dict[str, str]:
        return without_project_paths([workspace.folder for workspace in self._workspaces], env)

    async def _has_version(self, path: str, version: str, env: Mapping[str, str]) -> bool:
        # Nor is a project's own program.
        if any(is_projects_own(path, workspace.folder, env) for workspace in self._workspaces):
            return False
        with suppress(OSError, CoveyError):
            key = path, version, stamp_of(os.stat(path))
            if key not in self._verdicts:
                safe = with_interpreters(path, self._without_workspace_paths(env))
                ran = await subprocesses.run([path, "--version"], "/", as_guest(safe), VERSION_SECONDS)
                # A failure is not remembered: what the program lacked may be installed without changing it.
                if ran.code == 0:
                    self._verdicts[key] = re.search(version, ran.output) is not None
            return self._verdicts.get(key, False)
        return False

    def missing(self, language: Language, env: Mapping[str, str]) -> str:
        how = install_recipe(language, env)
        lack = f"No language server for {language.name} is installed"
        if language.id in self.installing:
            return f"{how.server} is being installed; ask again in a moment."
        if how.command is None:
            return f"{lack}: there is no program {language.servers[how.server].command[0]!r} on this workspace's PATH."
        first = f", which needs {how.needs}" if how.needs else ""
        failure = f" {self.failures[language.id]}" if language.id in self.failures else ""
        return f"{lack}. Install {how.server} with `{how.command}`{first}, or from Settings > Languages.{failure}"

    def install(self, language: Language, env: Mapping[str, str]) -> asyncio.Task[None]:
        """Start it, or join the one that is under way. It ends with the server found, or an entry in `failures`."""
        if language.id not in self.installing:
            how = install_recipe(language, env)
            if how.command is None or how.needs:
                raise CoveyError(self.missing(language, env))
            self.failures.pop(language.id, None)
            self.installing[language.id] = background(self._install(language, how.command, env))
            self.changed.emit()
        return self.installing[language.id]

    async def _install(self, language: Language, command: str, env: Mapping[str, str]) -> None:
        # The installer may be in one of the usual folders and not on PATH. One that came with a project is not run.
        apart = self._without_workspace_paths(env)
        installer = executables.find(shlex.split(command)[:1], (), apart) or "/bin/sh"
        try:
            surroundings = as_guest(with_interpreters(installer, apart))
            ran = await subprocesses.run(["/bin/sh", "-c", command], "/", surroundings, INSTALL_SECONDS)
            if ran.code != 0:
                how = "took too long" if ran.code is None else f"ended with code {ran.code}"
                said = output_tail.last_output_line(ran.output) or "it said nothing."
                self.failures[language.id] = f"The install {how}: {said}"
            elif not await self.find(language, env):
                self.failures[language.id] = "The install ended, but the server is not on this workspace's PATH."
        except CoveyError as error:
            self.failures[language.id] = f"The install did not start. {error}"
        finally:
            del self.installing[language.id]
            self.changed.emit()
