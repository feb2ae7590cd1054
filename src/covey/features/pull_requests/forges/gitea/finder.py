"""Finding a repository's pull requests by number and by branch, in few requests."""

import asyncio
from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing, suppress
from datetime import datetime

from covey.base.errors import ForgeRefusedError, NotFoundError
from covey.features.pull_requests.forges.gitea.api import MAX_PAGES, Page, Session, each, repo_path, segment
from covey.features.pull_requests.forges.gitea.shapes import PullRequest
from covey.features.pull_requests.forges.interface import ByBranch, ByNumber, Question

# A page of pull requests costs the server much, so a long history is not read to its end.
RECENT_PAGES = 10
Branch = tuple[str, str]
"""A fork's name in lower case, or nothing for the repository itself, and a branch of it."""
# The server lists a pull request that it cannot describe as null.
Listed = list[PullRequest | None]


class Finder:
    """Finds the pull requests of one repository.

    The API cannot list those of a branch. So this keeps each one's branch, and then reads only what has changed.
    """

    def __init__(self, repository: str) -> None:
        self._repository = repository
        self._lock = asyncio.Lock()
        self._branches: dict[int, tuple[Branch, bool]] = {}
        """Each known pull request's branch, and whether it is open."""
        self._read_up_to: datetime | None = None
        self._default_branch: str | None = None
        """Known only if the history was too long to read, since only then is it needed."""
        self._asked_directly: set[Branch] = set()
        self._fresh: dict[int, PullRequest] = {}
        """What has been read during this call of `find`."""

    async def find(self, session: Session, questions: Collection[Question]) -> dict[Question, PullRequest]:
        """Return the pull request for each question that has one."""
        async with self._lock:
            try:
                return await self._find(session, questions)
            except (NotFoundError, ForgeRefusedError):
                return {}
            finally:
                self._fresh = {}

    async def _find(self, session: Session, questions: Collection[Question]) -> dict[Question, PullRequest]:
        branches = {_asked(question) for question in questions if isinstance(question, ByBranch)}
        if branches:
            await self._catch_up(session)
            await self._ask_directly(session, branches)
        await self._read(session, set(self._numbers(questions).values()))
        # What was just read may show that a branch has been renamed.
        numbers = self._numbers(questions)
        return {question: self._fresh[number] for question, number in numbers.items() if number in self._fresh}

    def _numbers(self, questions: Collection[Question]) -> dict[Question, int]:
        ranked = sorted((is_open, number, branch) for number, (branch, is_open) in self._branches.items())
        best = {branch: number for _, number, branch in ranked}
        numbers: dict[Question, int] = {}
        for question in questions:
            if isinstance(question, ByNumber):
                numbers[question] = question.number
            elif _asked(question) in best:
                numbers[question] = best[_asked(question)]
        return numbers

    async def _catch_up(self, session: Session) -> None:
        """Read what has changed since the last time. If that is too much, read all that is open."""
        newest = None
        async with aclosing(self._pages(session, "state=all&sort=recentupdate", RECENT_PAGES)) as pages:
            async for page in pages:
                moments = [pull.updated_at for pull in page.content if pull]
                newest = newest or max(moments, default=None)
                if not page.pages_left or (self._read_up_to and moments and min(moments) < self._read_up_to):
                    self._read_up_to = newest
                    return
        async for _ in self._pages(session, "state=open"):
            pass
        self._default_branch = next((pull.base.repo.default_branch for pull in self._fresh.values()), None)
        self._asked_directly.clear()
        self._read_up_to = newest

    async def _ask_directly(self, session: Session, branches: set[Branch]) -> None:
        """Look once for a pull request that closed before the history that was read. That takes knowing its base."""
        if self._default_branch is None:
            return
        path = f"{repo_path(self._repository)}/pulls/{segment(self._default_branch)}"
        for fork, name in branches - self._asked_directly - {branch for branch, _ in self._branches.values()}:
            head = f"{fork.partition('/')[0]}:{name}" if fork else name
            self._note(await session.if_allowed(f"{path}/{segment(head)}", PullRequest))
            self._asked_directly.add((fork, name))

    async def _read(self, session: Session, numbers: set[int]) -> None:
        """Read some pull requests from the list of open ones while that is the cheaper way, and the rest singly."""
        closed = {number for number, (_, is_open) in self._branches.items() if not is_open}
        if len(numbers - closed - self._fresh.keys()) > 1:
            async with aclosing(self._pages(session, "state=open")) as pages:
                async for page in pages:
                    if page.pages_left >= len(numbers - closed - self._fresh.keys()):
                        break

        async def read_one(number: int) -> None:
            pull = None
            with suppress(NotFoundError):
                pull = await read_pull(session, self._repository, number)
            self._branches.pop(number, None)
            self._note(pull)

        await each(read_one, numbers - self._fresh.keys())

    async def _pages(self, session: Session, query: str, most: int = MAX_PAGES) -> AsyncGenerator[Page[Listed], None]:
        path = f"{repo_path(self._repository)}/pulls?{query}"
        async with aclosing(session.pages(path, Listed, self._repository, len, most)) as pages:
            async for page in pages:
                for pull in page.content:
                    self._note(pull)
                yield page

    def _note(self, pull: PullRequest | None) -> None:
        if pull is None:
            return
        self._fresh[pull.number] = pull
        if head := pull.head.repo:
            fork = "" if head.id == pull.base.repo.id else head.full_name.lower()
            self._branches[pull.number] = (fork, pull.head.label), pull.is_open
        else:
            self._branches.pop(pull.number, None)


async def read_pull(session: Session, repository: str, number: int) -> PullRequest:
    path = f"{repo_path(repository)}/pulls/{number}"
    return await session.get(path, PullRequest, f"pull request {number} of {repository}")


def _asked(question: ByBranch) -> Branch:
    fork = question.head_repository.lower()
    return "" if fork == question.repository.lower() else fork, question.head_branch
