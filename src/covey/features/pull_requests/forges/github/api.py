"""GitHub's two APIs, with each request counted and each failure turned into a sentence."""

import time
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from covey.features.pull_requests.forges.addresses import REPOSITORY_NAME
from covey.features.pull_requests.forges.github import failures
from covey.features.pull_requests.forges.github.gh import Transport
from covey.features.pull_requests.forges.github.messages import Envelope, Reply, Request
from covey.features.pull_requests.forges.github.queries import Lookup, query
from covey.features.pull_requests.forges.quota import HOUR, Quota

Model = TypeVar("Model", bound=BaseModel)
MAX_BATCH = 80
"""Lookups in one query. GitHub stops a query after ten seconds, long before the limit on nodes is near."""
MIN_BATCH = 10
# A login may be refused these, and still see all the rest.
_OPTIONAL_FIELDS = ("statusCheckRollup", "parent", "headRepository", "author")


class Api:
    """The requests of one login to one host."""

    def __init__(self, host: str, transport: Transport, quota: Quota) -> None:
        self.host = host
        self._transport = transport
        self._quota = quota
        self._rest_quota = Quota(host)
        """REST has a limit of its own, and only logs, permissions and forks wait for that."""
        self._pause = failures.PAUSE_SECONDS
        self._batch = MAX_BATCH
        self._batch_cut_at = 0.0

    def parse(self, model: type[Model], answer: object) -> Model:
        try:
            return model.model_validate_json(answer) if isinstance(answer, bytes) else model.model_validate(answer)
        except ValidationError:
            raise failures.malformed(self.host) from None

    async def look_up(self, lookup: Lookup, model: type[Model], thing: str) -> Model:
        """Return the answer to a lookup. `thing` names what was asked for, in case it is missing."""
        data = await self._graphql(query({"found": lookup}), thing)
        return self.parse(model, data.get("found"))

    async def look_up_all(self, lookups: Iterable[Lookup]) -> dict[Lookup, Any]:
        """Return each lookup's answer from as few queries as will do. What is missing or hidden is null in it."""
        left = list(dict.fromkeys(lookups))
        answers: dict[Lookup, Any] = {}
        if time.time() > self._batch_cut_at + HOUR:
            self._batch = MAX_BATCH
        while left:
            batch = {f"q{index}": lookup for index, lookup in enumerate(left[: self._batch])}
            try:
                data = await self._graphql(query(batch), "API", optional=batch)
            except failures.OverloadedError:
                if len(batch) <= MIN_BATCH:
                    raise
                # The size is kept for a while, because GitHub charges extra for each query that it has to stop.
                self._batch = max(MIN_BATCH, (len(batch) + 1) // 2)
                self._batch_cut_at = time.time()
                continue
            if not batch.keys() <= data.keys():
                raise failures.malformed(self.host)
            answers |= {lookup: data[alias] for alias, lookup in batch.items()}
            del left[: len(batch)]
        return answers

    async def change(self, mutation: Mapping[str, object], model: type[Model], thing: str) -> Model:
        data = await self._graphql(mutation, thing, is_change=True)
        return self.parse(model, data.get("changed"))

    async def rest(self, method: str, repository: str, path: str, is_log: bool = False) -> Reply:
        """Make a request below a repository's path. The reply is a success, or says that something has gone."""
        thing = f"repository {repository}"
        if not REPOSITORY_NAME.fullmatch(repository):
            raise failures.not_found(self.host, "repository of that name")
        reply, envelope = await self._send(Request(method, f"repos/{repository}/{path}", is_log=is_log))
        if reply.status >= 300 and not (method == "GET" and reply.status in (404, 410)):
            raise failures.status_failure(self.host, reply, envelope, thing)
        return reply

    async def _graphql(
        self, body: Mapping[str, object], thing: str, optional: Collection[str] = (), is_change: bool = False
    ) -> dict[str, Any]:
        reply, envelope = await self._send(Request("POST", "graphql", body))
        if reply.status != 200:
            raise failures.status_failure(self.host, reply, envelope, "GraphQL API")
        for problem in envelope.problems:
            is_optional = any(step in optional or step in _OPTIONAL_FIELDS for step in problem.path or [])
            if not (is_optional and problem.type in failures.HIDDEN):
                raise failures.query_failure(self.host, problem, thing, is_change)
        if envelope.data is None:
            raise failures.malformed(self.host)
        return envelope.data

    async def _send(self, request: Request) -> tuple[Reply, Envelope]:
        own_quota = self._quota if request.path == "graphql" else self._rest_quota
        self._quota.check()
        own_quota.check()
        reply = await self._transport.send(request)
        if failures.is_signed_out(reply):
            # The limit that such a reply states is a stranger's, and would hold back the next login.
            raise failures.not_signed_in(self.host)
        envelope = Envelope() if request.is_log and reply.status == 200 else _envelope(reply)
        limit, remaining, reset = (reply.number(f"x-ratelimit-{name}") for name in ("limit", "remaining", "reset"))
        if limit and remaining is not None and reset:
            own_quota.observe(limit, remaining, reset)
        self._quota.spend(_cost(envelope))
        if until := failures.limited_until(reply, envelope, time.time(), self._pause):
            self._pause = min(2 * self._pause, HOUR)
            # A secondary limit, which comes while some of the hour's is left, holds for both.
            raise (own_quota if remaining == 0 else self._quota).refuse_until(until)
        self._pause = failures.PAUSE_SECONDS
        return reply, envelope


def _envelope(reply: Reply) -> Envelope:
    try:
        return Envelope.model_validate_json(reply.body)
    except ValidationError:
        return Envelope()


def _cost(envelope: Envelope) -> int:
    """Return a request's points. A mutation cannot ask for them, and a server without limits does not say."""
    match envelope.data:
        case {"rateLimit": {"cost": int(cost)}} if 0 < cost < 1_000_000:
            return cost
    return 1
