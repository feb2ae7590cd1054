"""A commit's checks: the runs of GitHub's apps, and the statuses that other services report."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from pydantic import Field

from covey.features.pull_requests.forges.github.api import Api
from covey.features.pull_requests.forges.github.logs import log_key
from covey.features.pull_requests.forges.github.messages import Node, Page
from covey.features.pull_requests.forges.github.queries import FORWARDS, Lookup
from covey.features.pull_requests.forges.interface import Check, CheckStatus

MAX_PAGES = 20
CHECKS_FRAGMENT = f"""fragment Checks on StatusCheckRollupContextConnection {{
  {FORWARDS}
  nodes {{
    __typename
    ... on StatusContext {{ context state description targetUrl }}
    ... on CheckRun {{
      id databaseId name status conclusion title detailsUrl
      checkSuite {{ app {{ slug }} workflowRun {{ event workflow {{ id name }} }} }}
    }}
  }}
}}"""
_NEXT_PAGE = "id state contexts(first: 100, after: $cursor) { ...Checks }"
_STATES: dict[str, CheckStatus] = {"SUCCESS": "passed", "PENDING": "pending", "EXPECTED": "pending"}
_PASSES = ("SUCCESS", "NEUTRAL", "SKIPPED")
_VERDICTS = (*_PASSES, "FAILURE", "TIMED_OUT", "STARTUP_FAILURE")


class _Status(Node):
    kind: Literal["StatusContext"] = Field(alias="__typename")
    context: str
    state: str
    description: str | None
    target_url: str | None


class _App(Node):
    slug: str


class _Workflow(Node):
    id: str
    name: str


class _WorkflowRun(Node):
    event: str
    workflow: _Workflow


class _Suite(Node):
    app: _App | None
    workflow_run: _WorkflowRun | None


class _Run(Node):
    kind: Literal["CheckRun"] = Field(alias="__typename")
    id: str
    database_id: int | None
    name: str
    status: str
    conclusion: str | None
    title: str | None
    details_url: str | None
    check_suite: _Suite

    @property
    def app(self) -> str:
        return self.check_suite.app.slug if self.check_suite.app else ""

    @property
    def identity(self) -> tuple[str, ...]:
        """What a run shares with its repeats. Two workflows, or one on two events, may give jobs the same name."""
        run = self.check_suite.workflow_run
        return (self.app, self.name, run.workflow.id, run.event) if run else (self.app, self.name)

    @property
    def full_name(self) -> str:
        run = self.check_suite.workflow_run
        return f"{run.workflow.name} / {self.name} ({run.event})" if run else f"{self.app} / {self.name}"


class Rollup(Node):
    """All that has been reported about a commit."""

    id: str
    state: str
    contexts: Page[_Status | _Run]


async def read_remaining_checks(api: Api, rollups: Iterable[Rollup]) -> None:
    """Add their later pages to rollups. All commits share each query."""
    unfinished = list(rollups)
    for _ in range(MAX_PAGES - 1):
        unfinished = [rollup for rollup in unfinished if rollup.contexts.next_cursor]
        lookups = [
            Lookup.in_node(one.id, "StatusCheckRollup", _NEXT_PAGE, CHECKS_FRAGMENT, cursor=one.contexts.next_cursor)
            for one in unfinished
        ]
        answers = await api.look_up_all(lookups)
        for rollup, lookup in zip(unfinished, lookups, strict=True):
            if answers[lookup] is None:
                rollup.contexts.nodes = [*(rollup.contexts.nodes or []), None]
                rollup.contexts.page_info.has_more = False
                continue
            page = api.parse(Rollup, answers[lookup]).contexts
            rollup.contexts.nodes = [*(rollup.contexts.nodes or []), *(page.nodes or [])]
            rollup.contexts.page_info = page.page_info


def checks_of(rollup: Rollup) -> tuple[Check, ...]:
    contexts = rollup.contexts
    statuses = {one.context: one for one in contexts.items if isinstance(one, _Status)}
    # Ids rise with time, and a repeat that is still queued has no time of its own.
    oldest_first = sorted((one for one in contexts.items if isinstance(one, _Run)), key=lambda r: r.database_id or 0)
    runs = {run.identity: run for run in oldest_first}.values()
    names = Counter([*statuses, *(run.name for run in runs)])
    checks = [
        Check(one.context, _STATES.get(one.state, "failed"), one.target_url, one.description or "")
        for one in statuses.values()
    ]
    checks += [replace(_check(run), name=run.full_name) if names[run.name] > 1 else _check(run) for run in runs]
    checks.sort(key=lambda check: check.name)
    if contexts.nodes is None or None in contexts.nodes or contexts.next_cursor:
        # Otherwise the checks that can be seen might all pass while one that cannot has failed.
        status = _STATES.get(rollup.state, "failed")
        summary = "Some checks cannot be read with this login, or there are too many."
        checks.append(Check("All checks", status, summary=summary, has_verdict=status != "failed"))
    return tuple(checks)


def _check(run: _Run) -> Check:
    status: CheckStatus = "pending"
    if run.status == "COMPLETED":
        status = "passed" if run.conclusion in _PASSES else "failed"
    key = log_key(run.id, run.database_id if run.app == "github-actions" else None)
    has_verdict = status == "pending" or run.conclusion in _VERDICTS
    return Check(run.name, status, run.details_url, run.title or "", key, has_verdict)
