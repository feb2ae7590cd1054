"""The checks on a commit, and the logs of those that are jobs of the server's own Actions."""

import asyncio
import re
from contextlib import aclosing, suppress
from urllib.parse import urljoin

from covey.base.errors import ForgeRefusedError, NotFoundError
from covey.features.pull_requests.forges.gitea.api import ROOT, Session, repo_path
from covey.features.pull_requests.forges.gitea.shapes import Job, Jobs, Repo, Runs, Status, Statuses
from covey.features.pull_requests.forges.interface import MAX_LOG_BYTES, Check, CheckStatus

MAX_CHECK_PAGES = 20
MAX_RUN_PAGES = 10
_STATES: dict[str, CheckStatus] = {
    "success": "passed",
    "skipped": "passed",
    "warning": "passed",
    "failure": "failed",
    "error": "failed",
}
# Actions reports a job that was cancelled as a failure, and only its description tells.
_CANCELLED = re.compile(r"(has been )?cancell?ed\b", re.IGNORECASE)
_JOB = re.compile(r"runs/(?P<run>[0-9]{1,18})/jobs/(?P<job>[0-9]{1,18})")
_TIMESTAMP = re.compile(rb"^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d) ", re.MULTILINE)


async def read_checks(session: Session, repo: Repo, commit: str) -> tuple[Check, ...]:
    path = f"{repo_path(repo.full_name)}/commits/{commit}/status"
    checks: dict[str, Check] = {}
    # The commit of a fork's branch reaches this repository a moment after it is pushed, and the code may be hidden.
    with suppress(NotFoundError, ForgeRefusedError):
        async for page in session.pages(path, Statuses, repo.full_name, lambda one: len(one.statuses), MAX_CHECK_PAGES):
            checks |= {status.context: _check(repo, status) for status in page.content.statuses}
    return tuple(checks[name] for name in sorted(checks))


def _check(repo: Repo, status: Status) -> Check:
    url = ""
    # Actions gives a path alone, and anyone who reports a check can give any text.
    with suppress(ValueError):
        url = urljoin(repo.html_url, status.target_url) if status.target_url else ""
    job = _JOB.fullmatch(url.removeprefix(f"{repo.html_url}/actions/"))
    state = _STATES.get(status.status, "pending")
    return Check(
        name=status.context,
        status=state,
        url=url if url.startswith(("http://", "https://")) else None,
        summary=status.description,
        log_key=job[0] if job else None,
        has_verdict=not (state == "failed" and _CANCELLED.match(status.description)),
    )


async def read_log(session: Session, repository: str, key: str | None) -> bytes:
    """Return the end of a job's log. `key` is the end of the address of the job's page."""
    page = _JOB.fullmatch(key or "")
    if not page:
        return b""
    job = await _find_job(session, repository, page)
    if job is not None:
        path = f"{ROOT}{repo_path(repository)}/actions/jobs/{job}/logs"
    else:
        # Gitea 1.25 lists runs only to a repository's owner. The page's own link serves anyone if it is public.
        path = f"/{repository}/actions/{page[0]}/logs"
    answer = await session.send("GET", path, tail=MAX_LOG_BYTES)
    if answer.status != 200 or not answer.headers.get("content-type", "").startswith("text/plain"):
        return b""
    return await asyncio.to_thread(_TIMESTAMP.sub, b"", answer.body)


async def _find_job(session: Session, repository: str, page: re.Match[str]) -> int | None:
    """Return the id of the job that has a page.

    By the server's version, the address has the ids of the run and the job, or the run's number and the job's place.
    """
    runs = f"{repo_path(repository)}/actions/runs"
    for job in await _jobs(session, f"{runs}/{page['run']}/jobs"):
        if job.html_url.endswith(f"/{page[0]}"):
            return job.id
    run = await _find_run(session, runs, int(page["run"]))
    if run is None:
        return None
    ids = sorted(job.id for job in await _jobs(session, f"{runs}/{run}/jobs"))
    place = int(page["job"])
    return ids[place] if place < len(ids) else None


async def _find_run(session: Session, path: str, number: int) -> int | None:
    if await session.if_allowed(f"{path}?limit=1&page=1", Runs) is None:
        return None
    # Forgejo filters by the number. Gitea does not, and lists the newest first.
    pages = session.pages(f"{path}?run_number={number}", Runs, path, lambda one: len(one.workflow_runs), MAX_RUN_PAGES)
    async with aclosing(pages):
        async for page in pages:
            for run in page.content.workflow_runs:
                if run.number == number:
                    return run.id
    return None


async def _jobs(session: Session, path: str) -> list[Job]:
    """Return a run's jobs, which come in one answer unless a page is asked for. Only Gitea wraps the list."""
    answer = await session.send("GET", ROOT + path)
    if answer.status != 200:
        return []
    wrapped = answer.as_shape(Jobs)
    return wrapped.jobs if wrapped else answer.as_shape(list[Job]) or []
