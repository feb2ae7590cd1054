"""Gitea and Forgejo as a `Forge`."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing
from urllib.parse import urlsplit

from covey.base.errors import CoveyError, ForgeRefusedError, ForgeUnreachableError, NotFoundError
from covey.features.pull_requests.forges.gitea import drafts
from covey.features.pull_requests.forges.gitea.api import Api, Session, each, repo_path
from covey.features.pull_requests.forges.gitea.checks import read_log
from covey.features.pull_requests.forges.gitea.connection import Login
from covey.features.pull_requests.forges.gitea.details import Details
from covey.features.pull_requests.forges.gitea.discussion import read_discussion
from covey.features.pull_requests.forges.gitea.finder import Finder, read_pull
from covey.features.pull_requests.forges.gitea.shapes import Found, PullRequest, Repo, Ticket, User
from covey.features.pull_requests.forges.gitea.writers import Writers
from covey.features.pull_requests.forges.interface import (
    Check,
    Comment,
    GitLogin,
    Issue,
    NewPull,
    Pull,
    PullEdit,
    Question,
    Repository,
)
from covey.features.pull_requests.forges.quota import Quota

# Git follows a redirect and then asks for that site's login, so the helper looks at whose login is wanted.
CREDENTIAL_HELPER = (
    '!f() { test "$1" = get || return 0; protocol=; host=; '
    "while IFS== read -r key value; do case $key in protocol) protocol=$value;; host) host=$value;; esac; done; "
    "case $protocol in https) host=${host%:443};; http) host=${host%:80};; esac; "
    'test "$(printf %s "$protocol://$host" | tr A-Z a-z)" = "$COVEY_GITEA_ORIGIN" || return 0; '
    'printf "username=covey\\npassword=%s\\n" "$COVEY_GITEA_TOKEN"; }; f'
)


class Gitea:
    """A Gitea or Forgejo server. It remembers what it has read, so keep one for as long as the login is the same."""

    def __init__(self, login: Login, env: Mapping[str, str], quota: Quota) -> None:
        self.url = login.url
        self.quota = quota
        address = urlsplit(login.url)
        origin = f"{address.scheme}://{address.netloc}".lower()
        variables = {"COVEY_GITEA_ORIGIN": origin, "COVEY_GITEA_TOKEN": login.token.strip()}
        self.git_login = GitLogin(CREDENTIAL_HELPER, variables)
        self._api = Api(login, env, quota)
        self._finders: dict[str, Finder] = {}
        self._details = Details()

    async def repository(self, name: str) -> Repository:
        async with self._api.session() as session:
            return _repository(await session.get(repo_path(name), Repo, name))

    async def fork(self, name: str) -> Repository:
        async with self._api.session() as session:
            parent = await session.get(repo_path(name), Repo, name)
            user = await session.get("/user", User, "this login's account")
            if parent.full_name.partition("/")[0].lower() == user.login.lower():
                raise ForgeRefusedError(f"{parent.full_name} is your own repository, so it needs no fork.")
            # A fork may have any name.
            path = f"/repos/search?uid={user.id}&exclusive=true&mode=fork"
            async with aclosing(session.pages(path, Found, name, lambda found: len(found.data))) as pages:
                async for page in pages:
                    for repo in page.content.data:
                        if repo.parent and repo.parent.full_name == parent.full_name:
                            return _repository(repo)
            path = f"{repo_path(parent.full_name)}/forks"
            return _repository(await session.change("POST", path, {}, Repo, f"a fork of {name}"))

    async def pulls(self, questions: Sequence[Question]) -> dict[Question, Pull | None]:
        if not questions:
            return {}
        by_repository: dict[str, list[Question]] = {}
        for question in questions:
            by_repository.setdefault(question.repository.lower(), []).append(question)
        async with self._api.session() as session:

            async def find(name: str) -> dict[Question, PullRequest]:
                return await self._finders.setdefault(name, Finder(name)).find(session, by_repository[name])

            found = {question: pull for some in await each(find, by_repository) for question, pull in some.items()}
            described = dict(zip(found, await self._details.describe(session, list(found.values())), strict=True))
        return {question: described.get(question) for question in questions}

    async def open(self, repository: str, new: NewPull) -> Pull:
        head = new.head_branch
        if new.head_repository.lower() != repository.lower():
            head = f"{new.head_repository.partition('/')[0]}:{head}"
        title = drafts.marked_title(new.title, True) if new.is_draft else new.title
        body = {"head": head, "base": new.base_branch, "title": title, "body": new.body}
        what = f"the branches {head} and {new.base_branch} of {repository}"
        async with self._api.session() as session:
            pull = await session.change("POST", f"{repo_path(repository)}/pulls", body, PullRequest, what)
            return await self._after_change(session, pull)

    async def edit(self, repository: str, number: int, edit: PullEdit) -> Pull:
        path = f"{repo_path(repository)}/pulls/{number}"
        what = f"pull request {number} of {repository}"
        async with self._api.session() as session:
            pull = await read_pull(session, repository, number)
            texts = _new_texts(pull, edit)
            is_moved = edit.base_branch not in (None, pull.base.label)
            # In one request, Gitea would change the texts and then refuse the base.
            if is_moved:
                base = f"the branch {edit.base_branch} of {repository}"
                pull = await session.change("PATCH", path, {"base": edit.base_branch}, PullRequest, base)
            try:
                if texts:
                    pull = await session.change("PATCH", path, texts, PullRequest, what)
            except CoveyError as error:
                if not is_moved:
                    raise
                raise ForgeUnreachableError(f"The base was changed, but perhaps not the rest: {error}") from None
            return await self._after_change(session, pull)

    async def comments(self, repository: str, number: int) -> list[Comment]:
        async with self._api.session() as session:
            discussion = await read_discussion(session, repository, number)
            return await discussion.comments(Writers(session, repository))

    async def log(self, repository: str, check: Check) -> bytes:
        async with self._api.session() as session:
            return await read_log(session, repository, check.log_key)

    async def issue(self, repository: str, number: int) -> Issue:
        path = f"{repo_path(repository)}/issues/{number}"
        async with self._api.session() as session:
            found = await session.get(path, Ticket, f"issue {number} of {repository}")
            if found.pull_request:
                raise NotFoundError(f"Number {number} of {repository} is a pull request; give the number of an issue.")
            can_write = await Writers(session, repository).wrote(found.user, found.created_at)
        is_open = found.state == "open"
        return Issue(found.number, found.html_url, found.title, found.body, found.user.login, can_write, is_open)

    async def _after_change(self, session: Session, pull: PullRequest) -> Pull:
        """Describe a pull request that has been changed. A failure now must not look as if it had not been."""
        try:
            (described,) = await self._details.describe(session, [pull])
        except CoveyError:
            return self._details.remembered(pull)
        return described


def _repository(repo: Repo) -> Repository:
    can_push = repo.permissions.push and not repo.archived and not repo.mirror
    return Repository(repo.full_name, repo.default_branch, can_push, repo.parent.full_name if repo.parent else None)


def _new_texts(pull: PullRequest, edit: PullEdit) -> dict[str, str]:
    texts = {} if edit.body is None else {"body": edit.body}
    was_draft = drafts.is_draft(pull)
    as_draft = was_draft if edit.is_draft is None else edit.is_draft
    if edit.title is None and as_draft == was_draft:
        return texts
    title = drafts.marked_title(pull.title if edit.title is None else edit.title, as_draft)
    if title == pull.title and as_draft != was_draft:
        raise ForgeRefusedError(f"This server marks drafts in a way of its own; change the title at {pull.html_url}.")
    return texts | {"title": title}
