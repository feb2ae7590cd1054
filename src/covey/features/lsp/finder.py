"""From a file or folder to the servers that can answer for it."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from covey.access.approvals.trust import Trust
from covey.base.errors import FileError, NotApprovedError, NotFoundError, NotInstalledError
from covey.base.hints import advised, use
from covey.features.lsp.definitions import Languages
from covey.features.lsp.pool import ServerLaunch, ServerPool
from covey.features.lsp.programs import ServerPrograms, install_recipe, without_project_paths
from covey.features.lsp.projects import OpenedFolder, Project, opened_around, own_files, project_of
from covey.features.lsp.symbols import Target
from covey.features.lsp.trust import ServerGrant, TrustQuestion, trust_question
from covey.store.settings_file import SettingsFile
from covey.workspace.workspaces import Workspaces


class ServerMissing(Exception):
    """A project's server is not installed. `command` installs it, if that may happen without asking."""

    def __init__(self, sentence: str, project: Project, command: str | None) -> None:
        super().__init__(sentence)
        self.project = project
        self.command = command


class ServerUntrusted(Exception):
    """A server needs the owner's permission before it starts."""

    def __init__(self, launch: ServerLaunch, question: TrustQuestion) -> None:
        super().__init__(f"{launch.program.name} needs the owner's word first; ask about one of its files to get that.")
        self.launch = launch
        self.question = question


class Location(NamedTuple):
    """What a call names."""

    base: str
    """The folder that paths are relative to, in questions and in answers."""
    target: Target
    project: Project | None
    """The project of a file. A folder may hold several."""


@dataclass
class ServerFinder:
    """Finds the project that a path belongs to, and the server that may answer for it."""

    languages: Languages
    programs: ServerPrograms
    trust: Trust[ServerGrant]
    pool: ServerPool
    workspaces: Workspaces
    settings: SettingsFile

    async def locate(self, folder: str, find_target: Callable[[str], Target]) -> Location:
        """Resolve what a call from a folder names. `find_target` is given that folder's real path, on a thread."""
        workspaces = list(self.workspaces)
        self.languages.refresh()

        def look() -> Location:
            base = os.path.realpath(folder)
            target = find_target(base)
            if target.is_folder:
                return Location(base, target, None)
            parent = os.path.dirname(target.path)
            opened = opened_around(parent, workspaces)
            return Location(base, target, project_of(parent, self.languages.required_for(target.path), opened))

        # Each trip to a thread costs about as much as a warm server's answer, so one trip does it all.
        return await asyncio.to_thread(look)

    async def projects(self, folder: str) -> list[tuple[Project, list[str]]]:
        """Return the projects that have files in a folder, each with those files. The largest comes first."""
        opened = await asyncio.to_thread(opened_around, folder, list(self.workspaces))
        self.languages.refresh()
        env = await self.workspaces.environment(opened.workspace)
        env = await asyncio.to_thread(without_project_paths, [opened.folder, opened.workspace.folder], env)
        if found := await asyncio.to_thread(lambda: self._grouped(own_files(folder, env), opened)):
            return found
        raise NotFoundError(
            advised(f"{folder} holds no file in a language that Covey knows", use("covey languages"), " lists them")
        )

    def _grouped(self, paths: list[str], opened: OpenedFolder) -> list[tuple[Project, list[str]]]:
        project_in = cache(lambda folder, language: project_of(folder, self.languages.named(language), opened))
        projects = {}
        files = defaultdict(list)
        for path in paths:
            if language := self.languages.of(path):
                project = project_in(os.path.dirname(path), language.id)
                projects[project.key] = project
                files[project.key].append(path)
        return sorted(((projects[key], its) for key, its in files.items()), key=lambda one: -len(one[1]))

    async def launch(self, project: Project, by_owner: bool) -> ServerLaunch:
        """Return what is needed to start a project's server, or raise ServerMissing or ServerUntrusted."""
        language = project.language
        env = await self.workspaces.environment(project.opened.workspace)
        if problem := self.languages.problems.get(language.id):
            raise FileError(problem)
        if running := self.pool.program_for(project):
            return ServerLaunch(project, running, env)
        program = await self.programs.find(language, env)
        if program is None:
            how = await asyncio.to_thread(install_recipe, language, env)
            wanted = self.settings.current.install_language_servers and language.is_bundled(how.server)
            hindered = how.needs or how.needs_terminal or language.id in self.programs.failures
            command = how.command if wanted and not hindered else None
            raise ServerMissing(self.programs.why_missing(language, how), project, command)
        launch = ServerLaunch(project, program, env)
        question = await asyncio.to_thread(trust_question, launch, by_owner)
        if question and question.grant not in self.trust:
            raise ServerUntrusted(launch, question)
        return launch

    async def confirm(self, launch: ServerLaunch, by_owner: bool) -> None:
        """Check a launch again. The owner may have taken back trust, or removed the workspace, while a card was up."""
        if self.pool.program_for(launch.project) == launch.program:
            return
        try:
            opened = replace(launch.project.opened, workspace=self.workspaces[launch.project.opened.workspace.id])
            await self.launch(replace(launch.project, opened=opened), by_owner)
        except ServerMissing as lack:
            raise NotInstalledError(str(lack)) from None
        except ServerUntrusted as lack:
            raise NotApprovedError(str(lack)) from None

    def stop_where_removed(self) -> None:
        known = {workspace.id for workspace in self.workspaces}
        self.pool.stop(lambda project: project.opened.workspace.id not in known)
