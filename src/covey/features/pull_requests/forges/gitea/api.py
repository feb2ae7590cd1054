"""Requests to the API of one Gitea or Forgejo: counted, bounded, and never to any other site."""

import asyncio
import math
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar
from urllib.parse import quote

from covey.base.errors import ForgeUnreachableError, NotFoundError
from covey.features.pull_requests.forges.addresses import REPOSITORY_NAME
from covey.features.pull_requests.forges.gitea import rate_limits
from covey.features.pull_requests.forges.gitea.answers import Answer, failure, no_answer
from covey.features.pull_requests.forges.gitea.connection import Connection, Login
from covey.features.pull_requests.forges.gitea.shapes import Settings
from covey.features.pull_requests.forges.quota import Quota

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")
R = TypeVar("R")
# A fork is copied, and a new pull request is tried for conflicts, before the answer comes.
REQUEST_SECONDS = 90
CONNECT_SECONDS = 15
MAX_ANSWER_BYTES = 32 << 20
# A larger answer would hold up the event loop while it is parsed.
INLINE_BYTES = 64 << 10
MAX_REDIRECTS = 5
MAX_PAGE_SIZE = 100
MAX_PAGES = 200
AT_ONCE = 4
ROOT = "/api/v1"


@dataclass(frozen=True)
class Page(Generic[T]):
    """One page of a list."""

    content: T
    pages_left: int


class Api:
    """One server's API, as one login reaches it. No connection is open outside a session."""

    def __init__(self, login: Login, env: Mapping[str, str], quota: Quota) -> None:
        self.login = login
        self.quota = quota
        self.page_size: int | None = None
        self._connection = Connection(login, env)

    @asynccontextmanager
    async def session(self) -> AsyncIterator["Session"]:
        async with await asyncio.to_thread(self._connection.client) as client:
            yield Session(self, client)


class Session:
    """The requests of one operation, which share their connections. `what` names a request's subject for errors."""

    def __init__(self, api: Api, client: "httpx2.AsyncClient") -> None:
        self._api = api
        self._client = client
        self._places = asyncio.Semaphore(AT_ONCE)
        self._asking_page_size = asyncio.Lock()

    async def get(self, path: str, shape: type[T], what: str) -> T:
        return await self._parsed(await self.send("GET", ROOT + path), shape, what)

    async def change(self, method: str, path: str, body: Mapping[str, object], shape: type[T], what: str) -> T:
        return await self._parsed(await self.send(method, ROOT + path, body), shape, what)

    async def if_allowed(self, path: str, shape: type[T]) -> T | None:
        """Get something that this login, or this version of the server, may not have."""
        answer = await self.send("GET", ROOT + path)
        if answer.status in (403, 404, 405):
            return None
        return await self._parsed(answer, shape, path)

    async def pages(
        self, path: str, shape: type[T], what: str, count: Callable[[T], int], most: int = MAX_PAGES
    ) -> AsyncGenerator[Page[T], None]:
        """Get a list's pages one by one. `count` gives the number of items in a page."""
        size = await self._page_size()
        joiner = "&" if "?" in path else "?"
        for number in range(1, most + 1):
            answer = await self.send("GET", f"{ROOT}{path}{joiner}limit={size}&page={number}")
            content = await self._parsed(answer, shape, what)
            total = answer.headers.get("x-total-count", "")
            # Reviews are filtered after they are paged, so a short page may not be the last.
            if total.isdecimal() and len(total) < 10:
                left = max(math.ceil(int(total) / size) - number, 0)
            else:
                left = 1 if count(content) == size else 0
            yield Page(content, left)
            if not left:
                return

    async def send(
        self, method: str, path: str, body: Mapping[str, object] | None = None, tail: int | None = None
    ) -> Answer:
        """Make a request for a path under the site. With `tail`, only that many last bytes of the answer are kept."""
        import httpx2

        login = self._api.login
        try:
            site = httpx2.URL(f"{login.url}/")
            url = httpx2.URL(login.url + path)
            # A repository that has been renamed redirects. A change is never sent on to a page, such as a sign-in.
            allowed = str(site if method == "GET" else site.join(f".{ROOT}/"))
            for _ in range(MAX_REDIRECTS):
                async with self._places, asyncio.timeout(REQUEST_SECONDS):
                    answer = await self._exchange(method, url, body, tail)
                if answer.status not in (301, 302, 303, 307, 308):
                    break
                url = url.join(answer.headers.get("location", ""))
                if not str(url).startswith(allowed):
                    break
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
            raise no_answer(login, error) from None
        return answer

    async def _exchange(
        self, method: str, url: "httpx2.URL", body: Mapping[str, object] | None, tail: int | None
    ) -> Answer:
        import httpx2

        quota = self._api.quota
        site = self._api.login.url
        quota.check()
        timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS)
        request = self._client.build_request(method, url, json=body, timeout=timeout)
        try:
            response = await self._client.send(request, stream=True)
            rate_limits.observe(quota, response.headers)
        finally:
            quota.spend(1)
        try:
            if response.status_code == 429:
                raise quota.refuse_until(rate_limits.retry_at(response.headers))
            if response.status_code >= 500:
                if "retry-after" in response.headers:
                    quota.refuse_until(rate_limits.retry_at(response.headers))
                raise ForgeUnreachableError(f"{site} is failing (HTTP {response.status_code}); try again later.")
            kept = bytearray()
            async for piece in response.aiter_bytes():
                kept += piece
                if tail:
                    del kept[:-tail]
                elif len(kept) > MAX_ANSWER_BYTES:
                    raise ForgeUnreachableError(
                        f"{site} answered with more than {MAX_ANSWER_BYTES >> 20} MB; use its own pages for this."
                    )
            return Answer(str(url), response.status_code, response.headers, bytes(kept))
        finally:
            await response.aclose()

    async def _parsed(self, answer: Answer, shape: type[T], what: str) -> T:
        parsed = None
        if 200 <= answer.status < 300:
            is_small = len(answer.body) <= INLINE_BYTES
            parsed = answer.as_shape(shape) if is_small else await asyncio.to_thread(answer.as_shape, shape)
        if parsed is None:
            raise failure(self._api.login, answer, what)
        return parsed

    async def _page_size(self) -> int:
        """Return how many items to ask for. The server cuts a larger page short without saying so."""
        async with self._asking_page_size:
            if self._api.page_size is None:
                settings = await self.get("/settings/api", Settings, "its settings")
                self._api.page_size = min(settings.max_response_items, MAX_PAGE_SIZE)
            return self._api.page_size


def repo_path(name: str) -> str:
    if not REPOSITORY_NAME.fullmatch(name):
        raise NotFoundError(f"No repository can have the name {name!r}; give it as owner/name.")
    return f"/repos/{name}"


def segment(text: str) -> str:
    return quote(text, safe="", errors="replace")


async def each(work: Callable[[T], Awaitable[R]], items: Iterable[T]) -> list[R]:
    """Do some work for all items at once. The first failure ends the rest, so that none outlasts its session."""
    tasks = [asyncio.ensure_future(work(item)) for item in items]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
