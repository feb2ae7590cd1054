"""From a file or folder to the servers that can answer for it."""

import asyncio
import os
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

from covey.access.approvals.trust import Trust
from covey.base.errors import CoveyError
from covey.features.lsp.definitions import Languages
from covey.features.lsp.pool import ServerLaunch, ServerPool
from covey.features.lsp.programs import ServerPrograms, install_recipe, without_project_paths
from covey.features.lsp.projects import OpenedFolder, Project, opened_around, own_files, project_of
from covey.features.lsp.trust import ServerGrant, TrustQuestion, trust_question
from covey.store.settings_file import SettingsFile
from covey.workspace.workspaces import Workspaces


class ServerMissing(Exception):
    def __init__(self, sentence: str, project: Project, installs_itself: bool) -> None:
        super().__init__(sentence)
        self.project = project
        self.installs_itself = installs_itself


class ServerUntrusted(Exception):
    def __init__(self, launch: ServerLaunch, why: TrustQuestion) -> None:
        super().__init__(f"{launch.program.name} needs the owner's word first; ask about one of its files to get that.")
        self.launch = launch
        self.why = why


@dataclass
class ServerFinder:
    languages: Languages
    programs: ServerPrograms
    trust: Trust[ServerGrant]
    pool: ServerPool
    workspaces: Workspaces
    settings: SettingsFile

    async def opened_around(self, folder: str) -> OpenedFolder:
        return await asyncio.to_thread(opened_around, folder, list(self.workspaces))

    async def project(self, path: str) -> Project:
        """That of a file, given by its real path."""
        folder = os.path.dirname(path)
        opened = await self.opened_around(folder)
        self.languages.refresh()
        return await asyncio.to_thread(project_of, folder, self.languages.required_for(path), opened)

    async def projects(self, folder: str) -> list[tuple[Project, list[str]]]:
        """Those that have files in a folder, with those files. The largest comes first."""
        opened = await self.opened_around(folder)
        self.languages.refresh()
        env = await self.workspaces.environment(opened.workspace)
        env = without_project_paths([opened.folder, opened.workspace.folder], env)
        if found := await asyncio.to_thread(lambda: self._grouped(own_files(folder, env), opened)):
            return found
        raise CoveyError(f"{folder} holds no file in a language that Covey knows; `covey languages` lists them.")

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
        """Raises ServerMissing or ServerUntrusted. It starts nothing."""
        language = project.language
        env = await self.workspaces.environment(project.opened.workspace)
        if problem := self.languages.problems.get(language.id):
            raise CoveyError(problem)
        if running := self.pool.program_for(project):
            return ServerLaunch(project, running, env)
        if (program := await self.programs.find(language, env)) is None:
            how = install_recipe(language, env)
            can = how.command and not (how.needs or how.needs_terminal) and language.id not in self.programs.failures
            by_itself = bool(can and self.settings.current.install_language_servers and language.is_bundled(how.server))
            raise ServerMissing(self.programs.missing(language, env), project, by_itself)
        launch = ServerLaunch(project, program, env)
        if (why := trust_question(launch, by_owner)) and why.grant not in self.trust:
            raise ServerUntrusted(launch, why)
        return launch

    async def confirm(self, launch: ServerLaunch, by_owner: bool) -> None:
        """The owner may have taken their trust back, or removed the workspace, while a card was up."""
        if self.pool.program_for(launch.project) == launch.program:
            return
        try:
            opened = replace(launch.project.opened, workspace=self.workspaces[launch.project.opened.workspace.id])
            await self.launch(replace(launch.project, opened=opened), by_owner)
        except (ServerMissing, ServerUntrusted) as lack:
            raise CoveyError(str(lack)) from None

    def stop_where_removed(self) -> None:
        known = {workspace.id for workspace in self.workspaces}
        self.pool.stop(lambda project: project.opened.workspace.id not in known)
