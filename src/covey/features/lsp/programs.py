"""Finding a language's server on this machine, and installing it."""

import asyncio
import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from covey.agents.launch import executables
from covey.base import output_tail, subprocesses
from covey.base.errors import CoveyError
from covey.base.file_watching.folder_changes import Stamp, stamp_of
from covey.base.paths import inside
from covey.base.signals import Signal, background
from covey.base.waits import awaiting
from covey.features.lsp.definitions import Language, ServerKind
from covey.workspace.workspaces import Workspaces

VERSION_SECONDS = 20
INSTALL_SECONDS = 900


@dataclass(frozen=True)
class ServerProgram:
    """A server's executable on this machine, with its definition."""

    name: str
    kind: ServerKind
    path: str

    @property
    def argv(self) -> list[str]:
        return [self.path, *self.kind.command[1:]]


@dataclass(frozen=True)
class InstallRecipe:
    """The way to install a server on this machine."""

    server: str
    command: str | None
    needs: str | None
    """The program that the command runs, if that is missing too."""

    @property
    def needs_terminal(self) -> bool:
        return bool(self.command and self.command.startswith("sudo "))


def _without_relative_paths(env: Mapping[str, str]) -> dict[str, str]:
    """Return an environment without PATH's relative entries, which would mean the project's folders to a server."""
    return {**env, "PATH": os.pathsep.join(filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep)))}


def as_guest(env: Mapping[str, str]) -> dict[str, str]:
    """Return an environment with an unknown token, so that a build script that calls `covey` is not the owner."""
    return {**env, "COVEY_TOKEN": "language-server"}


def is_projects_own(path: str, folders: Collection[str], env: Mapping[str, str]) -> bool:
    """Whether a program came with one of the opened folders. With the home folder open, the person's own did not."""
    real = os.path.realpath(path)
    projects = [folder for folder in folders if not inside(env.get("HOME", "/"), folder)]
    return any(inside(path, folder) or inside(real, folder) for folder in projects)


def without_project_paths(folders: Collection[str], env: Mapping[str, str]) -> dict[str, str]:
    """Return an environment whose PATH has none of these folders' programs. A script finds its interpreter there."""
    entries = _without_relative_paths(env)["PATH"].split(os.pathsep)
    kept = [entry for entry in entries if not is_projects_own(entry, folders, env)]
    return {**env, "PATH": os.pathsep.join(kept) or os.defpath}


def with_interpreters(path: str, env: Mapping[str, str]) -> dict[str, str]:
    """Return the environment for a program found off PATH. Its Node may lie beside it, or in another usual folder."""
    env = executables.environment_for(path, env)
    node = executables.find(["node"], (), env)
    return executables.environment_for(node, env) if node else env


def install_recipe(language: Language, env: Mapping[str, str]) -> InstallRecipe:
    """Return the first way to install a language's first server for which this machine has the means."""
    server = language.candidates[0]
    ways = {way: way.removeprefix("sudo ").split()[0] for way in language.servers[server].install}
    for way, program in ways.items():
        if executables.find([program], (), _without_relative_paths(env)):
            # Root needs no sudo, and often has none.
            return InstallRecipe(server, way if os.geteuid() else way.removeprefix("sudo "), None)
    command, needs = next(iter(ways.items()), (None, None))
    return InstallRecipe(server, command, needs)


def _installer_env(command: str, folders: Collection[str], env: Mapping[str, str]) -> dict[str, str]:
    # The installer may be in one of the usual folders and not on PATH. One that came with a project is not run.
    env = without_project_paths(folders, env)
    installer = executables.find(shlex.split(command)[:1], (), env) or "/bin/sh"
    return as_guest(with_interpreters(installer, env))


class _Candidate(NamedTuple):
    """A server's executable, and the pattern that its `--version` has yet to match, if any."""

    program: ServerProgram
    version: str | None


def _candidates(language: Language, env: Mapping[str, str], safe_env: Mapping[str, str]) -> Iterator[_Candidate]:
    """Yield a language's executables in order of preference, up to the first whose version does not matter."""
    for name in language.candidates:
        kind = language.servers[name]
        program = os.path.expanduser(kind.command[0])
        # A command from the person's own file may not have been allowed yet, so it is not run for its version.
        version = kind.version if language.has_bundled_command(name) else None
        for where in _without_relative_paths(env), safe_env, {**env, "PATH": ""}:
            if path := executables.find([program], kind.folders, where):
                yield _Candidate(ServerProgram(name, kind, path), version)
                if not version:
                    return


class ServerPrograms:
    """Finds servers' executables and installs them."""

    def __init__(self, workspaces: Workspaces) -> None:
        self.changed: Signal[()] = Signal()
        self.installing: dict[str, asyncio.Task[None]] = {}
        self.failures: dict[str, str] = {}
        """Why the last install failed, by language."""
        self._workspaces = workspaces
        self._verdicts: dict[tuple[str, str, Stamp], bool] = {}

    async def find(self, language: Language, env: Mapping[str, str]) -> ServerProgram | None:
        """Return the first of a language's servers that is installed."""
        return (await self.find_each([language], env))[0]

    async def find_each(self, languages: Sequence[Language], env: Mapping[str, str]) -> list[ServerProgram | None]:
        """Return the first installed server of each language. One trip to a thread looks for them all."""
        folders = self._workspaces.folders()

        def search() -> tuple[dict[str, str], list[list[_Candidate]]]:
            safe_env = without_project_paths(folders, env)
            return safe_env, [list(_candidates(language, env, safe_env)) for language in languages]

        safe_env, found = await asyncio.to_thread(search)
        return await asyncio.gather(*(self._first_that_fits(candidates, safe_env) for candidates in found))

    async def _first_that_fits(self, candidates: list[_Candidate], env: Mapping[str, str]) -> ServerProgram | None:
        for program, version in candidates:
            if not version or await self._has_version(program.path, version, env):
                return program
        return None

    async def _has_version(self, path: str, version: str, env: Mapping[str, str]) -> bool:
        """Whether a program's `--version` matches a pattern. A project's own program is never run to find out."""
        if await asyncio.to_thread(is_projects_own, path, self._workspaces.folders(), env):
            return False
        with suppress(OSError, CoveyError):
            key = path, version, stamp_of(await asyncio.to_thread(os.stat, path))
            if key not in self._verdicts:
                env = as_guest(await asyncio.to_thread(with_interpreters, path, env))
                ran = await subprocesses.run([path, "--version"], "/", env, VERSION_SECONDS)
                # A failure is not remembered: what the program lacked may be installed without changing it.
                if ran.code == 0:
                    self._verdicts[key] = re.search(version, ran.output) is not None
            return self._verdicts.get(key, False)
        return False

    def why_missing(self, language: Language, how: InstallRecipe) -> str:
        """Return the sentence that says that a server is missing, and how to get it."""
        lack = f"No language server for {language.name} is installed"
        if language.id in self.installing:
            return f"{how.server} is being installed; ask again in a moment."
        if how.command is None:
            return f"{lack}: there is no program {language.servers[how.server].command[0]!r} on this workspace's PATH."
        first = f", which needs {how.needs}" if how.needs else ""
        failure = f" {self.failures[language.id]}" if language.id in self.failures else ""
        return f"{lack}. Install {how.server} with `{how.command}`{first}, or from Settings > Languages.{failure}"

    async def install(self, language: Language, command: str, env: Mapping[str, str], seconds: float) -> bool:
        """Start an install or join the one under way, and return whether it ended in time. `failures` says how."""
        if language.id not in self.installing:
            self.failures.pop(language.id, None)
            self.installing[language.id] = background(self._install(language, command, env))
            self.changed.emit()
        with awaiting(f"Installing the language server for {language.name}"):
            done, _ = await asyncio.wait([self.installing[language.id]], timeout=seconds)
        return bool(done)

    async def _install(self, language: Language, command: str, env: Mapping[str, str]) -> None:
        try:
            installer_env = await asyncio.to_thread(_installer_env, command, self._workspaces.folders(), env)
            ran = await subprocesses.run(["/bin/sh", "-c", command], "/", installer_env, INSTALL_SECONDS)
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
