"""`languages`: list, install and stop language servers, and take back trust in them."""

import asyncio
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from covey.access.approvals.trust import Trust
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import DEFAULT_WAIT, Args, FilePath, Timeout, Word, WorkspaceRef, only_in_help
from covey.api.results import Done, Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool, giving
from covey.base.errors import NotFoundError, NotInstalledError, ProgramError
from covey.base.files import real_paths
from covey.base.text import counted
from covey.features.lsp.definitions import Language, Languages
from covey.features.lsp.pool import ServerPool, ServerState
from covey.features.lsp.programs import InstallRecipe, ServerProgram, ServerPrograms, install_recipe
from covey.features.lsp.trust import ServerGrant
from covey.features.lsp.views import NotYet
from covey.workspace.workspaces import Workspaces

LanguageState = Literal["missing", "installing", "installed", "running"]


class ListLanguagesArgs(Args):
    workspace: Annotated[WorkspaceRef, Field(description="whose PATH counts")] | None = None


class InstallLanguageArgs(ListLanguagesArgs):
    language: Annotated[Word, only_in_help("one that `languages` lists")]
    timeout: Timeout = DEFAULT_WAIT


class LanguageArgs(Args):
    language: Word
    folder: Annotated[FilePath, Field(description="only this project")] | None = None
    timeout: Timeout = DEFAULT_WAIT


class RunningServer(Result):
    root: str
    server: str
    state: ServerState
    pid: int | None


class LanguageView(Result):
    language: str
    name: str
    server: str
    state: LanguageState
    install: str | None
    """The command that installs it, while it is missing."""
    needs: str | None
    """A program that the command needs, and that is missing too."""
    in_pane: bool
    """Whether the command needs a password, and so runs in a pane."""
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
            how = f"{one.install}  (needs {one.needs})" if one.needs else one.install
            rows.append([one.language, one.server, one.state, one.failure or how or ""])
            rows += [["", "", server.state, server.root] for server in one.running]
            rows += [["", "", "trusted", root] for root in one.trusted]
        return "\n".join([table(rows, wrap=True), *self.problems])


class LanguagesTool(Tool[A, R]):
    """What the subcommands of `languages` share."""

    name = "languages"
    description = "List the language servers, install or stop one, or forget that a folder was trusted."
    group = Group.HOST
    over_mcp = False

    languages: Languages
    programs: ServerPrograms
    pool: ServerPool
    trust: Trust[ServerGrant]
    resolver: WorkspaceResolver
    workspaces: Workspaces

    async def environment(self, call: Call, args: ListLanguagesArgs) -> Mapping[str, str]:
        workspace = self.resolver.workspace(call, args.workspace) if any(self.workspaces) else None
        return await self.workspaces.environment(workspace)

    def language(self, name: str) -> Language:
        self.languages.refresh()
        return self.languages.named(name)

    async def language_and_root(self, call: Call, args: LanguageArgs) -> tuple[Language, str | None]:
        language = self.language(args.language)
        if not args.folder:
            return language, None
        (root,) = await real_paths([args.folder], self.resolver.here(call) or "/")
        return language, root

    def stop(self, language: Language, root: str | None) -> int:
        """Stop a language's server in one project, or in all, and return how many ran."""
        return self.pool.stop(lambda project: project.language.id == language.id and root in (None, project.root))


class ListLanguages(LanguagesTool[ListLanguagesArgs, LanguagesResult]):
    action = "list"
    summary = "List each language's state, its running servers and its trusted folders."
    is_default = True
    examples = ("languages",)

    async def plan(self, call: Call, args: ListLanguagesArgs) -> Plan[LanguagesResult]:
        env = await self.environment(call, args)

        async def act() -> LanguagesResult:
            self.languages.refresh()
            languages = list(self.languages)
            recipes = await asyncio.to_thread(lambda: [install_recipe(language, env) for language in languages])
            views = map(self._view, languages, recipes, await self.programs.find_each(languages, env))
            return LanguagesResult(
                languages=sorted(views, key=lambda view: view.name.casefold()),
                problems=list(self.languages.problems.values()),
                folder=str(self.languages.folder),
            )

        return Plan("list the language servers", act, risk=Risk(reads=True))

    def _view(self, language: Language, how: InstallRecipe, found: ServerProgram | None) -> LanguageView:
        running = [
            RunningServer(root=server.project.root, server=server.program.name, state=one.state, pid=server.process.pid)
            for one in self.pool
            if (server := one.server).project.language.id == language.id
        ]
        missing = not (found or running)
        name = running[0].server if running else how.server
        return LanguageView(
            language=language.id,
            name=language.name,
            server=found.name if found else name,
            state=_state(language.id in self.programs.installing, bool(running), missing),
            install=how.command if missing else None,
            needs=how.needs if missing else None,
            in_pane=how.needs_terminal,
            failure=self.programs.failures.get(language.id) if missing else None,
            running=sorted(running, key=lambda server: server.root),
            trusted=sorted({one.root for one in self.trust if one.language == language.id and one.root}),
        )


def _state(installing: bool, running: bool, missing: bool) -> LanguageState:
    if installing:
        return "installing"
    if running:
        return "running"
    return "missing" if missing else "installed"


class InstallLanguage(LanguagesTool[InstallLanguageArgs, Done | NotYet]):
    action = "install"
    summary = "Install a language's server. A command that needs `sudo` runs in a new pane."
    positional = ("language",)
    examples = ("languages install python",)

    async def plan(self, call: Call, args: InstallLanguageArgs) -> Plan[Done | NotYet]:
        env = await self.environment(call, args)
        language = self.language(args.language)
        if found := await self.programs.find(language, env):
            done = Done(done=f"{found.name} is already installed, at {found.path}.")
            return Plan("list the language servers", giving(lambda: done), risk=Risk(reads=True))
        how = await asyncio.to_thread(install_recipe, language, env)
        command = how.command
        if command is None or how.needs:
            raise NotInstalledError(self.programs.why_missing(language, how))

        async def act() -> Done | NotYet:
            if how.needs_terminal:
                await call.also("new", {"command": ["sh", "-c", command], "workspace": args.workspace})
                return Done(done=f"The install of {how.server} needs your password, so it runs in a new pane.")
            if not await self.programs.install(language, command, env, call.time_left(args)):
                return NotYet(reason=f"{how.server} is being installed")
            if failure := self.programs.failures.get(language.id):
                raise ProgramError(failure)
            return Done(done=f"Installed {how.server}.")

        return Plan(f"install {how.server}", act, command)


class StopLanguage(LanguagesTool[LanguageArgs, Done]):
    action = "stop"
    summary = "Stop a language's servers. The next request starts one afresh."
    positional = ("language", "folder")
    examples = ("languages stop python",)

    async def plan(self, call: Call, args: LanguageArgs) -> Plan[Done]:
        language, root = await self.language_and_root(call, args)

        async def act() -> Done:
            count = self.stop(language, root)
            return Done(done=f"Stopped {counted(count, 'server')}; the next request starts one afresh.")

        where = f" in {root}" if root else ""
        return Plan(f"stop the server for {language.name}{where}", act)


class ForgetLanguage(LanguagesTool[LanguageArgs, Done]):
    action = "forget"
    summary = "Take back your trust in a language's servers, and stop them."
    positional = ("language", "folder")
    examples = ("languages forget python",)

    async def plan(self, call: Call, args: LanguageArgs) -> Plan[Done]:
        language, root = await self.language_and_root(call, args)
        where = f" in {root}" if root else ""

        async def act() -> Done:
            if not self.trust.forget(lambda grant: grant.language == language.id and root in (None, grant.root)):
                raise NotFoundError(f"No server for {language.name} is trusted{where}.")
            self.stop(language, root)
            return Done(done="It will ask again before it starts.")

        return Plan(f"take back your trust in the server for {language.name}{where}", act)


SUBCOMMANDS: list[type[AnyTool]] = [ListLanguages, InstallLanguage, StopLanguage, ForgetLanguage]
