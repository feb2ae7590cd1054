"""Choosing the destination of a new pull request, from the remotes and from what the forge says of them."""

import re
from dataclasses import dataclass

from covey.base.errors import AmbiguousError, ForgeRefusedError, UsageError
from covey.base.hints import advised, option, use
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.forges.interface import Forge, Repository
from covey.features.pull_requests.forges.locator import Forges
from covey.features.pull_requests.opening.request import Request
from covey.features.pull_requests.own_commits import own_upstream
from covey.features.pull_requests.remotes import Remote, Remotes, is_same
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.program import off_loop
from covey.store.database import Database

_CHOSEN = "repositories chosen for pull requests"


class WhichRepository(AmbiguousError):
    """A fork's pull request could go to the fork or to its parent, and a wrong guess would publish the work."""

    def __init__(self, *args: object, choices: tuple[str, ...] = ()) -> None:
        super().__init__(*args)
        self.choices = choices


@dataclass
class Router:
    """Chooses destinations."""

    forges: Forges
    worktrees: Worktrees
    database: Database

    async def choose(self, worktree: Worktree, remotes: Remotes, branch: str, request: Request) -> Destination:
        remote = await remotes.identify(request.remote or remotes.default_name(branch))
        forge = await self.forges.reach(remote.site, await self.worktrees.environment(worktree.workspace))
        siblings = await remotes.on(remote.site)
        head = await forge.repository(remote.push_repository)
        wanted = request.repository
        if not head.can_push:
            wanted = wanted or head.name
            remote, head = await _own_fork(forge, head, [] if request.remote else siblings)
        wanted = wanted or self._usual_target(worktree, remotes, siblings, head)
        target = head if is_same(wanted, head.name) else await forge.repository(wanted)
        base = request.base or base_branch(worktree, remotes) or target.default_branch
        upstream = await off_loop(own_upstream, remotes.git, worktree, branch)
        pushed = request.branch or (upstream.split("/", 3)[3] if upstream else branch)
        if pushed == head.default_branch or (target is head and pushed == base):
            raise no_pull_request(pushed, head.name)
        return Destination(remote.site, target.name, base, head.name, pushed, remote.name)

    def remember(self, worktree: Worktree, destination: Destination) -> None:
        """Keep the owner's first choice of a repository, for when nothing else says where a fork's work goes."""
        chosen = self.database.fact(_CHOSEN) or {}
        if worktree.repository not in chosen:
            self.database.set_fact(_CHOSEN, chosen | {worktree.repository: destination.repository})

    def _usual_target(self, worktree: Worktree, remotes: Remotes, siblings: list[Remote], head: Repository) -> str:
        if head.parent is None:
            return head.name
        if named := upstream_repository(remotes, siblings, worktree.base_name, but=head.name):
            return named
        if chosen := (self.database.fact(_CHOSEN) or {}).get(worktree.repository):
            return str(chosen)
        raise WhichRepository(
            advised(
                f"{head.name} is a fork of {head.parent}",
                "say which gets the pull request, with ",
                option("repo"),
                in_page="say which gets the pull request",
            ),
            choices=(head.parent, head.name),
        )


def no_pull_request(branch: str, repository: str) -> UsageError:
    return UsageError(
        advised(
            f"A push to {branch} of {repository} would be no pull request",
            "name another with ",
            option("branch"),
            in_page="name another above",
        )
    )


def upstream_repository(remotes: Remotes, siblings: list[Remote], base: str | None, but: str | None) -> str | None:
    """Return the repository that the settings name as the one to contribute to. `but` counts only if gh names it."""
    for remote in siblings:
        # `gh repo set-default` writes this.
        if resolved := remotes.settings.get(f"remote.{remote.name}.gh-resolved"):
            return remote.repository if resolved == "base" else resolved
    others = {remote.name: remote.repository for remote in siblings if not is_same(remote.repository, but)}
    followed = remotes.upstream_of(base)[0] or base.partition("/")[0] if base else ""
    return others.get("upstream") or others.get(followed)


def base_branch(worktree: Worktree, remotes: Remotes) -> str | None:
    """Return the name that a worktree's base has on the forge, if that is a branch."""
    if local := re.fullmatch("refs/heads/(.+)", worktree.base or ""):
        return remotes.upstream_of(local[1])[1] or local[1]
    remote = re.fullmatch("refs/remotes/[^/]+/(.+)", worktree.base or "")
    return remote[1] if remote and remote[1] != "HEAD" else None


async def _own_fork(forge: Forge, parent: Repository, siblings: list[Remote]) -> tuple[Remote, Repository]:
    for remote in siblings:
        if not is_same(remote.push_repository, parent.name):
            fork = await forge.repository(remote.push_repository)
            if fork.can_push and is_same(fork.parent, parent.name):
                return remote, fork
    raise ForgeRefusedError(
        advised(
            f"You may not push to {parent.name}",
            use("covey pr fork"),
            " makes your fork and adds its remote",
            # The page offers its button for a fork when it sees these words.
            in_page="make your fork first",
        )
    )
