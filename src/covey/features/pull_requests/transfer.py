"""Git's own traffic with a forge: looking up branches, fetching and pushing."""

import re

from covey.base import subprocesses
from covey.base.errors import (
    ChangedError,
    CoveyError,
    ForgeRefusedError,
    ForgeUnreachableError,
    NotFoundError,
    TimedOutError,
)
from covey.base.output_tail import last_output_line
from covey.base.redact import redact
from covey.features.pull_requests.forges.interface import Forge
from covey.features.pull_requests.remotes import Remote
from covey.git.program import LIMIT_SECONDS, Git, GitError, off_loop

LOOKUP_SECONDS = 60
# Git's exit code when it has not got as far as the repository.
_NO_CONTACT = 128
_REJECTED = re.compile(r"^!\t.*\t\[(?P<by>remote )?rejected\] \((?P<why>.*)\)$", re.MULTILINE)
_DENIED = re.compile(r"(?i)\b40[13]\b|denied|authentication|could not read (username|password)|not found")
_ONLY_OBJECTS = (
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--refmap=",
)


class Transfer:
    """Runs git against one forge, with the person's own login for git, or else with the forge's."""

    def __init__(self, git: Git, forge: Forge, remote: Remote) -> None:
        self._git = git
        self._forge = forge
        self._remote = remote
        self._needs_forges_login = False

    async def tips(self, repository: str, *branches: str) -> dict[str, str]:
        """Return the commit of each of some branches that a repository has. They are fetched, and no ref moves."""
        refs = {f"refs/heads/{branch}": branch for branch in branches}
        listing = await self._run(LOOKUP_SECONDS, "ls-remote", "--", self._remote.for_reading(repository), *refs)
        found = {
            ref: commit for commit, _, ref in (line.partition("\t") for line in listing.split("\n")) if ref in refs
        }
        if missing := [ref for ref, commit in found.items() if not await self.has(commit)]:
            await self.fetch(repository, *missing)
            if not all([await self.has(found[ref]) for ref in missing]):
                raise ChangedError(f"A branch of {repository} was rewritten just now, so nothing was done; try again.")
        return {refs[ref]: commit for ref, commit in found.items()}

    async def has(self, commit: str) -> bool:
        return await off_loop(self._git.offline().commit, commit) is not None

    async def fetch(self, repository: str, *refspecs: str) -> None:
        await self._run(LIMIT_SECONDS, "fetch", *_ONLY_OBJECTS, "--", self._remote.for_reading(repository), *refspecs)

    async def fetch_pull(self, repository: str, number: int, commit: str) -> None:
        """Make sure of having a pull request's last commit. A forge keeps that after the branch is deleted."""
        if not await self.has(commit):
            await self.fetch(repository, f"refs/pull/{number}/head")
            if not await self.has(commit):
                raise NotFoundError(f"The commits of #{number} are changing on {self._remote.site.host}; try again.")

    async def push(self, repository: str, commit: str, branch: str, replacing: str | None = None) -> bool:
        """Move one branch forward. With `replacing` it moves anywhere, but only if it is still at that commit.

        An empty `commit` deletes the branch. Return whether this push made the branch.
        """
        ref = f"refs/heads/{branch}"
        options = ["--porcelain", "--no-follow-tags", "--no-force-if-includes", "--recurse-submodules=no"]
        if replacing:
            options.append(f"--force-with-lease={ref}:{replacing}")
        place = self._remote.for_pushing(repository)
        return f"*\t{commit}:{ref}\t" in await self._run(
            LIMIT_SECONDS, "push", *options, "--", place, f"{commit}:{ref}"
        )

    async def _run(self, seconds: int, *args: str) -> str:
        git = self._git
        if self._needs_forges_login:
            login = self._forge.git_login
            # The person's helpers are left out, since git would have them store the token.
            helpers = {"credential.helper": "", f"credential.{self._forge.url}.helper": login.helper}
            git = git.using(**login.variables).overriding(helpers)
        ran = await subprocesses.run(["git", *git.options, *args], git.folder, git.env, seconds)
        if ran.code == 0:
            return ran.output
        if ran.code == _NO_CONTACT and _is_http(self._remote) and not self._needs_forges_login:
            self._needs_forges_login = True
            return await self._run(seconds, *args)
        raise self._error(args[0], ran, seconds)

    def _error(self, command: str, ran: subprocesses.ProgramResult, seconds: int) -> CoveyError:
        host = self._remote.site.host
        output = redact(ran.output)
        if ran.code is None:
            return TimedOutError(f"`git {command}` had no answer from {host} in {seconds} s; try again.")
        if rejected := _REJECTED.search(output):
            if not rejected["by"]:
                return ChangedError(f"The branch on {host} has moved meanwhile, so nothing was pushed; try again.")
            reasons = [line.removeprefix("remote:") for line in output.split("\n") if line.startswith("remote:")]
            return ForgeRefusedError(f"{host} refused the push: {_said(reasons) or rejected['why']}.")
        said = _said([line for line in output.split("\n") if not line.startswith("hint:")])
        if ran.code != _NO_CONTACT:
            return GitError(f"`git {command}` failed: {said}.")
        if _DENIED.search(output):
            return ForgeRefusedError(f"{host} did not let git in, so check your access and git's login: {said}.")
        return ForgeUnreachableError(f"Git cannot reach {host}: {said}.")


def _is_http(remote: Remote) -> bool:
    return any(url.startswith(("http://", "https://")) for url in (remote.url, remote.push_url or ""))


def _said(lines: list[str]) -> str:
    plain = (re.sub(r"^\s*(fatal|error):", "", line) for line in lines)
    return last_output_line("\n".join(plain)).rstrip(".")
