"""Answering many questions about pull requests with one query."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from covey.features.pull_requests.forges.github.api import Api
from covey.features.pull_requests.forges.github.checks import read_remaining_checks
from covey.features.pull_requests.forges.github.messages import Identified, Node, Page
from covey.features.pull_requests.forges.github.pulls import PULL_FRAGMENTS, PullHolder, PullNode, pull_of
from covey.features.pull_requests.forges.github.queries import FORWARDS, MAX_NUMBER, Lookup
from covey.features.pull_requests.forges.interface import ByBranch, ByNumber, Pull, Question

MAX_BRANCH_PAGES = 20
MAX_SEARCHES = 1000
# GitHub cannot filter by the branch's repository. Asking for whole pull requests here would multiply the cost.
_NAMESAKES = f"""pullRequests(
  headRefName: $branch, first: 100, after: $cursor, orderBy: {{ field: CREATED_AT, direction: DESC }}
) {{ {FORWARDS} nodes {{ number state headRepository {{ id }} }} }}"""


class _Namesake(Node):
    """A pull request from a branch of the right name, in anyone's repository."""

    number: int
    state: str
    head_repository: Identified | None


class _Namesakes(Node):
    pull_requests: Page[_Namesake]


@dataclass(frozen=True)
class _Search:
    """What is known of a branch, so that hundreds of other people's `main` are paged through only once."""

    newest_seen: int = 0
    is_open: Mapping[int, bool] = field(default_factory=dict)
    """The branch's own pull requests, by number."""

    @property
    def best(self) -> int | None:
        return max(self.is_open, key=lambda number: (self.is_open[number], number), default=None)


class Finder:
    """The reader of pull requests. A second query is needed only when a branch turns out to have a new one."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._searches: dict[ByBranch, _Search] = {}

    async def pulls(self, questions: Sequence[Question]) -> dict[Question, Pull | None]:
        branches = [question for question in dict.fromkeys(questions) if isinstance(question, ByBranch)]
        lookups = [*self._details(questions).values()]
        for branch in branches:
            lookups += [_namesakes(branch, None), _head_repository(branch)]
        answers = await self._api.look_up_all(lookups)
        for branch in branches:
            await self._search(branch, answers)
        details = self._details(questions)
        answers |= await self._api.look_up_all(lookup for lookup in details.values() if lookup not in answers)

        nodes: dict[Question, PullNode] = {}
        for question, lookup in details.items():
            if answers[lookup] is not None and (node := self._api.parse(PullHolder, answers[lookup]).pull_request):
                nodes[question] = node
        for oldest in list(self._searches)[:-MAX_SEARCHES]:
            del self._searches[oldest]
        rollups = [node.status_check_rollup for node in nodes.values() if node.status_check_rollup]
        await read_remaining_checks(self._api, rollups)
        return {question: pull_of(nodes[question]) if question in nodes else None for question in questions}

    def _details(self, questions: Iterable[Question]) -> dict[Question, Lookup]:
        """Return the lookup for each question whose pull request has a known number."""
        lookups = {}
        for question in questions:
            number = question.number if isinstance(question, ByNumber) else self._searches.get(question, _Search()).best
            if number and 0 < number <= MAX_NUMBER:
                lookups[question] = pull_lookup(question.repository, number)
        return lookups

    async def _search(self, branch: ByBranch, answers: Mapping[Lookup, Any]) -> None:
        first_page = answers[_namesakes(branch, None)]
        if first_page is None or answers[_head_repository(branch)] is None:
            self._searches.pop(branch, None)
            return
        # Ids are compared because a name may be one that the repository had before.
        own = self._api.parse(Identified, answers[_head_repository(branch)])
        known = self._searches.get(branch, _Search())
        page = self._api.parse(_Namesakes, first_page).pull_requests
        seen = page.items
        for _ in range(MAX_BRANCH_PAGES - 1):
            if not page.next_cursor or any(one.number <= known.newest_seen for one in page.items):
                break
            lookup = _namesakes(branch, page.next_cursor)
            page = (await self._api.look_up(lookup, _Namesakes, f"repository {branch.repository}")).pull_requests
            seen += page.items
        found = {one.number: one.state == "OPEN" for one in seen if one.head_repository == own}
        older = known.is_open if page.next_cursor else {}
        self._searches[branch] = _Search(max((one.number for one in seen), default=0), {**older, **found})


def pull_lookup(repository: str, number: int) -> Lookup:
    return Lookup.in_repository(repository, "pullRequest(number: $number) { ...Pull }", *PULL_FRAGMENTS, number=number)


def _namesakes(branch: ByBranch, cursor: str | None) -> Lookup:
    return Lookup.in_repository(branch.repository, _NAMESAKES, branch=branch.head_branch, cursor=cursor)


def _head_repository(branch: ByBranch) -> Lookup:
    return Lookup.in_repository(branch.head_repository, "id")
