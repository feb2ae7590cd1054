"""`languages`."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import DEFAULT_WAIT, Args, FilePath, Timeout, Word, WorkspaceRef
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.base.files import real_paths
from covey.base.text import counted
from covey.features.lsp.definitions import Language
from covey.features.lsp.pool import ServerState
from covey.features.lsp.positions import NotYet
from covey.features.lsp.programs import recipe
from covey.features.lsp.service import LanguageServers
from covey.features.lsp.trust import ServerGrant


class LanguagesArgs(Args):
    action: Literal["list", "install", "stop", "forget"] = "list"
    language: Word | None = None
    folder: Annotated[FilePath, Field(description="for stop and forget: only this project")] | None = None
    workspace: Annotated[WorkspaceRef, Field(description="whose PATH counts")] | None = None
    timeout: Timeout = DEFAULT_WAIT

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.language is None and self.action != "list":
            raise ValueError(f"`languages {self.action}` needs a language.")
        return self


class RunningServer(Result):
    root: str
    server: str
    state: ServerState
    pid: int | None


class LanguageView(Result):
    language: str
    name: str
    server: str
    state: Literal["missing", "installing", "installed", "running"]
    install: str | None
    """The command that installs it, while it is missing."""
    needs: str | None
    """A program that the command needs, and that is missing too."""
    in_pane: bool
    """The command needs a password, so it runs in a pane."""
    failure: str | None
    running: list[RunningServer]
    trusted: list[str]
    """The projects whose code the owner lets it run."""


class LanguagesResult(Result):
    languages: list[LanguageView]
    problems: list[str]
    folder: str
    """Where the person's own definitions go."""

    def plain(self) -> str:
        rows = []
        for one in self.languages:
            how = (one.install or "") + f"  (needs {one.needs})" * bool(one.needs)
            rows.append([one.language, one.server, one.state, one.failure or how])
            rows += [["", "", server.state, server.root] for server in one.running]
            rows += [["", "", "trusted", root] for root in one.trusted]
        return "\n".join([table(rows), *self.problems])


@dataclass
class ManageLanguages(Tool[LanguagesArgs, Result]):
    name = "languages"
    description = "List the language servers, install or stop one, or forget that a folder was trusted."
    group = Group.HOST
    positional = ("action", "language", "folder")
    over_mcp = False

    code: LanguageServers
    resolver: WorkspaceResolver

    async def plan(self, call: Call, args: LanguagesArgs) -> Plan[Result]:
        code = self.code
        workspaces = self.resolver.workspaces
        code.languages.refresh()
        env = await workspaces.environment(self.resolver.workspace(call, args.workspace) if any(workspaces) else None)
        if args.language is None or args.action == "list":
            return Plan("list the language servers", lambda: self._list(env), risk=Risk(reads=True))
        language = code.languages.named(args.language)
        if args.action == "install":
            return await self._plan_install(call, args, language, env)
        root = args.folder
        if root:
            (root,) = await real_paths([root], self.resolver.here(call) or "/")

        def is_meant(grant: ServerGrant) -> bool:
            return grant.language == language.id and root in (None, grant.root)

        def act() -> Result:
            if args.action == "forget" and not code.trust.forget(is_meant):
                raise CoveyError(f"No server for {language.name} is trusted{f' in {root}' if root else ''}.")
            count = code.pool.stop(lambda project: project.language.id == language.id and root in (None, project.root))
            if args.action == "forget":
                return Done(done="It will ask again before it starts.")
            return Done(done=f"Stopped {counted(count, 'server')}; the next request starts one afresh.")

        what = "stop" if args.action == "stop" else "take back your trust in"
        return Plan(f"{what} the server for {language.name}{f' in {root}' if root else ''}", giving(act))

    async def _plan_install(
        self, call: Call, args: LanguagesArgs, language: Language, env: Mapping[str, str]
    ) -> Plan[Result]:
        programs = self.code.programs
        how = recipe(language, env)
        if found := await programs.find(language, env):
            done = Done(done=f"{found.name} is already installed, at {found.path}.")
            return Plan("list the language servers", giving(lambda: done), risk=Risk(reads=True))
        if how.command is None or how.needs:
            raise CoveyError(programs.missing(language, env))

        async def act() -> Result:
            if how.needs_terminal:
                await call.also("new", {"command": ["sh", "-c", how.command], "workspace": args.workspace})
                return Done(done=f"The install of {how.server} needs your password, so it runs in a new pane.")
            if not (await asyncio.wait([programs.install(language, env)], timeout=call.time_left(args)))[0]:
                return NotYet(reason=f"{how.server} is being installed")
            if failure := programs.failures.get(language.id):
                raise CoveyError(failure)
            return Done(done=f"Installed {how.server}.")

        return Plan(f"install {how.server}", act, how.command)

    async def _list(self, env: Mapping[str, str]) -> Result:
        languages = self.code.languages
        views = await asyncio.gather(*(self._view(language, env) for language in languages))
        return LanguagesResult(
            languages=sorted(views, key=lambda view: view.name.casefold()),
            problems=list(languages.problems.values()),
            folder=str(languages.folder),
        )

    async def _view(self, language: Language, env: Mapping[str, str]) -> LanguageView:
        programs = self.code.programs
        how = recipe(language, env)
        found = await programs.find(language, env)
        running = [
            RunningServer(root=server.project.root, server=server.program.name, state=one.state, pid=server.process.pid)
            for one in self.code.pool
            if (server := one.server).project.language.id == language.id
        ]
        missing = not (found or running)
        state = "running" if running else "installed" if found else "missing"
        return LanguageView.model_validate(
            {
                "language": language.id,
                "name": language.name,
                "server": found.name if found else running[0].server if running else how.server,
                "state": "installing" if language.id in programs.installing else state,
                "install": how.command if missing else None,
                "needs": how.needs if missing else None,
                "in_pane": how.needs_terminal,
                "failure": programs.failures.get(language.id) if missing else None,
                "running": sorted(running, key=lambda server: server.root),
                "trusted": sorted({one.root for one in self.code.trust if one.language == language.id and one.root}),
            }
        )
