"""GitHub as a `Forge`."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from pydantic import BaseModel

from covey.base.errors import CoveyError, ForgeRefusedError, ForgeUnreachableError, NotFoundError
from covey.features.pull_requests.forges.github import failures
from covey.features.pull_requests.forges.github.api import Api
from covey.features.pull_requests.forges.github.comments import read_comments
from covey.features.pull_requests.forges.github.finder import Finder, pull_lookup
from covey.features.pull_requests.forges.github.gh import Gh, Transport, git_login
from covey.features.pull_requests.forges.github.hosts import front_page
from covey.features.pull_requests.forges.github.logs import read_log
from covey.features.pull_requests.forges.github.messages import Named, Node, name_of
from covey.features.pull_requests.forges.github.pulls import PULL_FRAGMENTS, PullHolder, PullNode, pull_of
from covey.features.pull_requests.forges.github.queries import MAX_NUMBER, Lookup, mutation
from covey.features.pull_requests.forges.github.writers import AUTHORSHIP, Access, Authored, Writers
from covey.features.pull_requests.forges.interface import (
    Check,
    Comment,
    Forge,
    Issue,
    NewPull,
    Pull,
    PullEdit,
    Question,
    Repository,
)
from covey.features.pull_requests.forges.quota import Quota

FORK_WAITS = (0, 1, 2, 4, 8, 15, 30)
"""Seconds before each look at a new fork, which GitHub fills in the background."""
_REPOSITORY = "id nameWithOwner viewerPermission isArchived defaultBranchRef { name } parent { nameWithOwner }"
_ISSUE = f"""nameWithOwner viewerPermission issueOrPullRequest(number: $number) {{
  ... on Issue {{ number url title body closed {AUTHORSHIP} }}
  ... on PullRequest {{ isDraft }}
}}"""


class _Branch(Node):
    name: str


class _Repository(Access):
    id: str
    is_archived: bool
    default_branch_ref: _Branch | None
    parent: Named | None

    def plain(self) -> Repository:
        return Repository(
            name=self.name_with_owner,
            # An empty repository has no branch yet.
            default_branch=self.default_branch_ref.name if self.default_branch_ref else "main",
            can_push=self.may_write and not self.is_archived,
            parent=self.parent.name_with_owner if self.parent else None,
        )


class _Fork(BaseModel):
    full_name: str


class _Issue(Authored):
    number: int
    url: str
    title: str
    body: str
    closed: bool


class _NotAnIssue(Node):
    is_draft: bool


class _IssueHolder(Access):
    issue_or_pull_request: _Issue | _NotAnIssue


class GitHub(Forge):
    """One GitHub host, as gh's login in an environment reaches it. `host` comes from `github_host`."""

    def __init__(self, host: str, env: Mapping[str, str], quota: Quota, transport: Transport | None = None) -> None:
        self.url = front_page(host)
        self.quota = quota
        self.git_login = git_login(host, env)
        self._api = Api(host, transport or Gh(host, env), quota)
        self._finder = Finder(self._api)
        self._writers = Writers(self._api)

    async def repository(self, name: str) -> Repository:
        return (await self._repository(name)).plain()

    async def fork(self, name: str) -> Repository:
        # gh does not repeat a POST at a renamed repository's new address.
        source = await self._repository(name)
        # GitHub answers with the existing fork if there is one, whatever that is called.
        reply = await self._api.rest("POST", source.name_with_owner, "forks")
        fork_name = self._api.parse(_Fork, reply.body).full_name
        for seconds in FORK_WAITS:
            await asyncio.sleep(seconds)
            with suppress(NotFoundError):
                fork = await self._repository(fork_name)
                if fork.default_branch_ref:
                    return fork.plain()
        raise ForgeUnreachableError(f"{self._api.host} is still making the fork {fork_name}; try again in a minute.")

    async def pulls(self, questions: Sequence[Question]) -> dict[Question, Pull | None]:
        return await self._finder.pulls(questions)

    async def open(self, repository: str, new: NewPull) -> Pull:
        base = await self._repository(repository)
        head = (
            base if new.head_repository.lower() == repository.lower() else await self._repository(new.head_repository)
        )
        values = {
            "repositoryId": base.id,
            "baseRefName": new.base_branch,
            "headRefName": new.head_branch,
            "title": new.title,
            "body": new.body,
            "draft": new.is_draft,
        }
        if head.id != base.id:
            owner = head.name_with_owner.partition("/")[0]
            values["headRefName"] = f"{owner}:{new.head_branch}"
            if base.name_with_owner.startswith(f"{owner}/"):
                # An organization can fork its own repository, and then the owner's name does not say which is meant.
                values["headRepositoryId"] = head.id
        return pull_of(await self._change("createPullRequest", values, f"repository {repository}"))

    async def edit(self, repository: str, number: int, edit: PullEdit) -> Pull:
        thing = self._numbered("pull request", number, repository)
        before = (await self._api.look_up(pull_lookup(repository, number), PullHolder, thing)).pull_request
        if before is None:
            raise failures.not_found(self._api.host, thing)
        pull = before
        target = {"pullRequestId": pull.id}
        if edit.is_draft not in (None, pull.is_draft):
            name = "convertPullRequestToDraft" if edit.is_draft else "markPullRequestReadyForReview"
            pull = await self._change(name, target, thing)
        # GitHub refuses any base for a closed pull request, even the one that it has.
        base = None if edit.base_branch == pull.base_ref_name else edit.base_branch
        parts = {"title": edit.title, "body": edit.body, "baseRefName": base}
        if changes := {name: value for name, value in parts.items() if value is not None}:
            try:
                pull = await self._change("updatePullRequest", target | changes, thing)
            except CoveyError as error:
                if pull is before:
                    raise
                # Any other class would tell the caller that nothing has changed.
                state = "a draft" if pull.is_draft else "ready for review"
                raise ForgeUnreachableError(f"The pull request is now {state}, but the rest failed: {error}") from None
        return pull_of(pull)

    async def comments(self, repository: str, number: int) -> list[Comment]:
        self._numbered("pull request", number, repository)
        return await read_comments(self._api, self._writers, repository, number)

    async def log(self, repository: str, check: Check) -> bytes:
        return await read_log(self._api, repository, check.log_key)

    async def issue(self, repository: str, number: int) -> Issue:
        thing = self._numbered("issue", number, repository)
        found = await self._api.look_up(Lookup.in_repository(repository, _ISSUE, number=number), _IssueHolder, thing)
        issue = found.issue_or_pull_request
        if isinstance(issue, _NotAnIssue):
            raise ForgeRefusedError(f"Number {number} in {repository} is a pull request; give an issue's number.")
        can_write = issue.is_by(await self._writers.among(found, [issue], {}))
        return Issue(number, issue.url, issue.title, issue.body, name_of(issue.author), can_write, not issue.closed)

    async def _repository(self, name: str) -> _Repository:
        return await self._api.look_up(Lookup.in_repository(name, _REPOSITORY), _Repository, f"repository {name}")

    async def _change(self, name: str, values: Mapping[str, object], thing: str) -> PullNode:
        request = mutation(name, values, "pullRequest { ...Pull }", *PULL_FRAGMENTS)
        pull = (await self._api.change(request, PullHolder, thing)).pull_request
        if pull is None:
            raise failures.malformed(self._api.host)
        return pull

    def _numbered(self, kind: str, number: int, repository: str) -> str:
        """Return what a sentence calls an issue or a pull request, and raise if none can have that number."""
        thing = f"{kind} {number} in {repository}"
        if not 0 < number <= MAX_NUMBER:
            raise failures.not_found(self._api.host, thing)
        return thing
