"""The running servers: one for each language and project, whoever asks."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from covey.base.errors import ProgramError
from covey.base.signals import Signal, Throttle, background, until
from covey.features.lsp.process import FatalServerError, ServerCrashed, ServerGone, ServerProcess
from covey.features.lsp.programs import ServerProgram, is_projects_own, with_interpreters, without_project_paths
from covey.features.lsp.projects import Project
from covey.features.lsp.server import AskAgain, LanguageServer
from covey.store.settings_file import SettingsFile

T = TypeVar("T")
Job = Callable[[LanguageServer], Awaitable[T]]
ServerState = Literal["starting", "indexing", "ready"]
# Each can take gigabytes. Past this, the one that has been idle longest makes room, or else a question waits for one.
MAX_RUNNING = 24


@dataclass(frozen=True)
class ServerLaunch:
    """All that is needed to start a project's server, which has been found and may be started."""

    project: Project
    program: ServerProgram
    env: Mapping[str, str]

    @property
    def folders(self) -> set[str]:
        """The folders whose contents are the project's."""
        return {self.project.opened.folder, self.project.opened.workspace.folder}

    @property
    def is_projects_own(self) -> bool:
        return is_projects_own(self.program.path, self.folders, self.env)

    def folder_and_env(self) -> tuple[str, dict[str, str]]:
        """Return the server's working folder and environment. Call it on a thread.

        One that starts without asking gets neither from the project, or a version manager's shim, a relative search
        path or a `#!/usr/bin/env` line could lead to the project's own programs.
        """
        program = self.program
        if program.kind.runs or self.is_projects_own:
            return self.project.root, with_interpreters(program.path, self.env)
        folder = "/" if self.project.language.has_bundled_command(program.name) else self.project.root
        return folder, with_interpreters(program.path, without_project_paths(self.folders, self.env))


@dataclass
class PooledServer:
    """A server in the pool, with the timer that stops it once nobody uses it."""

    server: LanguageServer
    idle: Throttle
    users: int = 0

    @property
    def state(self) -> ServerState:
        process = self.server.process
        if process.capabilities is None:
            return "starting"
        return "indexing" if process.work.busy else "ready"


class ServerPool:
    """Starts servers on demand, shares them, and stops those that are idle."""

    def __init__(self, settings: SettingsFile) -> None:
        self.changed: Signal[()] = Signal()
        self._settings = settings
        self._running: dict[tuple[str, str], PooledServer] = {}
        self.progressed: Signal[()] = Signal()
        """A server has said something, so that `why_waiting` may differ."""
        self._freed: Signal[()] = Signal()

    def __iter__(self) -> Iterator[PooledServer]:
        return iter(list(self._running.values()))

    def program_for(self, project: Project) -> ServerProgram | None:
        """Return the program that runs for a project, unless its definition has changed since."""
        running = self._running.get(project.key)
        return running.server.program if running and running.server.project.language is project.language else None

    async def ask(self, launch: ServerLaunch, job: Job[T], alone: bool = True) -> T:
        """Run a job on a server that is up to date with the disk. One crash is not the caller's concern.

        A job that is not `alone` only waits, and lets others ask meanwhile.
        """
        crashed = False
        while True:
            await until(lambda: self._has_room(launch), self._freed, self.changed, timeout=None)
            running = self._running_for(launch)
            server = running.server
            running.users += 1
            running.idle.cancel()
            try:
                async with server.lock:
                    await server.catch_up()
                    if alone:
                        answer = await job(server)
                        server.close_unused()
                        return answer
                return await job(server)
            except FatalServerError:
                raise
            except ServerCrashed as crash:
                if crashed:
                    raise ProgramError(f"Twice in a row, {crash}") from None
                crashed = True
            except (ServerGone, AskAgain):
                pass
            finally:
                running.users -= 1
                if not running.users and not server.process.gone:
                    running.idle.ask(self._settings.current.lsp.idle_seconds)
                    self._freed.emit()

    def why_waiting(self, launch: ServerLaunch) -> str:
        """Return why an answer has not come yet."""
        name = launch.program.name
        running = self._running.get(launch.project.key)
        if not self._has_room(launch):
            return f"{name} cannot start while {MAX_RUNNING} language servers are busy, which is the limit"
        if running is None or running.state == "starting":
            return f"{name} is still starting"
        work = running.server.process.work
        if running.server.busy:
            return f"{name} is still indexing{work.detail}"
        return f"{name} is still checking the project" if work.checking else f"{name} has not answered yet"

    def load_problem(self, launch: ServerLaunch) -> str | None:
        running = self._running.get(launch.project.key)
        said = running and running.server.process.work.load_problem
        if not said:
            return None
        return f"{launch.program.name} could not load all of the project: {' '.join(said.split())[:400]}"

    def stop(self, chosen: Callable[[Project], bool]) -> int:
        """Stop some projects' servers, and count them. A question under way fails: trust may have been taken back."""
        stopped = [running.server.process for running in self if chosen(running.server.project)]
        for process in stopped:
            process.end(FatalServerError(f"{process.name} was stopped; ask again."))
        return len(stopped)

    def _has_room(self, launch: ServerLaunch) -> bool:
        return launch.project.key in self._running or sum(bool(one.users) for one in self) < MAX_RUNNING

    def _running_for(self, launch: ServerLaunch) -> PooledServer:
        project = launch.project
        key = launch.project.key
        if running := self._running.get(key):
            if running.server.program == launch.program:
                running.server.project = project
                # The one that was used last comes last.
                self._running[key] = self._running.pop(key)
                return running
            running.server.process.end(
                FatalServerError(f"The definition of {running.server.program.name} changed; ask again.")
            )
        excess = max(0, len(self._running) + 1 - MAX_RUNNING)
        for spare in [one for one in self if not one.users][:excess]:
            spare.server.process.stop()
        process = ServerProcess(launch.program, project.root, lambda: self._settings.current.lsp.request_seconds)
        new = self._running[key] = PooledServer(
            LanguageServer(project, launch.program, process), Throttle(process.stop)
        )
        shown: ServerState | None = None

        def follow() -> None:
            nonlocal shown
            if process.gone and self._running.get(key) is new:
                del self._running[key]
                new.idle.cancel()
            state = None if process.gone else new.state
            if state != shown:
                shown = state
                self.changed.emit()

        process.changed.connect(follow)
        process.changed.connect(self.progressed.emit)
        follow()
        background(new.server.run(launch.folder_and_env))
        return new
