"""`trust`: whether git may run a repository's own hooks, filters and other programs."""

import os
from typing import Annotated, Literal

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, FilePath, WorkspaceRef
from covey.api.results import Done, Result
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.files import real_paths
from covey.base.text import printable
from covey.features.worktrees.worktrees import Worktrees
from covey.git import own_programs
from covey.git.checkout import locate
from covey.git.program import off_loop
from covey.git.trust import WARNING, RepositoryTrust, program_list, repository_name


class TrustArgs(Args):
    state: Literal["on", "off", "list"] | None = None
    folder: Annotated[FilePath, Field(description="in the repository; default the current one")] | None = None
    workspace: WorkspaceRef | None = None


class TrustResult(Result):
    repository: str
    trusted: bool
    programs: list[str]
    """The repository's own hooks, and its own settings that name a command."""

    def plain(self) -> str:
        if self.trusted:
            verdict = f"{self.repository} is trusted, so git may run the programs that it names for itself."
        elif self.programs:
            verdict = f"{self.repository} is not trusted; `covey trust on` lets git run these programs of its own."
        else:
            verdict = f"{self.repository} names no program of its own for git to run, so it needs no trust."
        return printable("\n  ".join([verdict, *self.programs]))

    def source(self) -> str | None:
        return f"the git settings in {self.repository}" if self.programs else None


class TrustedRepositories(Result):
    repositories: list[str]

    def plain(self) -> str:
        return "\n".join(self.repositories) or "No repository is trusted."


TrustAnswer = TrustResult | TrustedRepositories | Done
"""The result of `trust`. It is a sentence when `off` names a repository whose folder has gone."""


class TrustRepository(Tool[TrustArgs, TrustAnswer]):
    name = "trust"
    description = "Show or set whether git may run the hooks, filters and other programs that a repository names."
    group = Group.HOST
    positional = ("state", "folder")
    over_mcp = False
    examples = ("trust on",)

    resolver: WorkspaceResolver
    worktrees: Worktrees
    repository_trust: RepositoryTrust

    async def plan(self, call: Call, args: TrustArgs) -> Plan[TrustAnswer]:
        trust = self.repository_trust
        if args.state == "list":
            listed = TrustedRepositories(repositories=list(map(repository_name, trust.repositories())))
            return Plan("list the trusted repositories", giving(lambda: listed), risk=Risk(elsewhere=True, reads=True))
        workspace = self.resolver.workspace(call, args.workspace)
        here = workspace.folder if args.workspace else self.resolver.here(call) or workspace.folder
        (folder,) = await real_paths([os.path.expanduser(args.folder or "")], here)
        if args.state == "off" and not await off_loop(os.path.isdir, folder):
            for repository in trust.repositories():
                if repository_name(repository) == folder:
                    return self._plan_forget(repository)

        checkout = await off_loop(locate, folder, await self.worktrees.environment(workspace.id))
        programs = await off_loop(own_programs.for_changing, checkout)
        name = repository_name(checkout.repository)

        def act() -> TrustAnswer:
            if args.state == "on":
                trust.give(checkout.repository)
                trust.withdraw_cards(checkout.repository)
            elif args.state == "off":
                trust.take_back(checkout.repository)
            lines = [program_list([program]) for program in programs]
            return TrustResult(repository=name, trusted=checkout.repository in trust, programs=lines)

        if args.state == "on":
            sentence = f"let git run the programs that the repository {name} names"
            return Plan(sentence, giving(act), program_list(programs), risk=Risk(WARNING))
        if args.state == "off":
            return Plan(f"take back your trust in the repository {name}", giving(act))
        elsewhere = self.resolver.risk(call, workspace, folder).elsewhere
        return Plan(f"see whether {name} is trusted", giving(act), risk=Risk(elsewhere=elsewhere, reads=True))

    def _plan_forget(self, repository: str) -> Plan[TrustAnswer]:
        """Plan to take back the trust in a repository whose folder has gone."""
        name = repository_name(repository)

        def act() -> TrustAnswer:
            self.repository_trust.take_back(repository)
            return Done(done=f"{name} is gone, and a repository in its place will not be trusted.")

        return Plan(f"take back your trust in the repository {name}", giving(act))
