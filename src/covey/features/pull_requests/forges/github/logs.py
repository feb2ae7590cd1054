"""The log of a check. Only GitHub is asked for it, and never the address that a check gives."""

import asyncio
import re

from covey.base.errors import NotFoundError
from covey.features.pull_requests.forges.github.api import Api
from covey.features.pull_requests.forges.github.messages import Node, Nodes
from covey.features.pull_requests.forges.github.queries import Lookup
from covey.features.pull_requests.forges.interface import MAX_LOG_BYTES

_KEY = re.compile(r"(?P<job>[0-9]*):(?P<run>.+)")
# A log is joined from parts, and each may begin with a byte order mark.
_TIMESTAMP = re.compile(rb"^(?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z ?", re.MULTILINE)
_OUTPUT = "summary text annotations(first: 100) { nodes { path message rawDetails location { start { line } } } }"
_EXPIRED = 410


class _Position(Node):
    line: int


class _Span(Node):
    start: _Position


class _Annotation(Node):
    path: str
    message: str
    raw_details: str | None
    location: _Span


class _Output(Node):
    summary: str | None
    text: str | None
    annotations: Nodes[_Annotation] | None


def log_key(run: str, job: int | None) -> str:
    """Return a `Check.log_key`, from a check run's node and its number as a job of GitHub Actions."""
    return f"{job or ''}:{run}"


async def read_log(api: Api, repository: str, key: str | None) -> bytes:
    parts = _KEY.fullmatch(key or "")
    if not parts:
        return b""
    if parts["job"]:
        reply = await api.rest("GET", repository, f"actions/jobs/{parts['job']}/logs", is_log=True)
        if reply.status == 200:
            return (await asyncio.to_thread(_TIMESTAMP.sub, b"", reply.body))[-MAX_LOG_BYTES:]
        if reply.status == _EXPIRED:
            return b""
    # A run that a workflow's step made, such as a report of tests, looks like a job and has only its output.
    try:
        output = await api.look_up(Lookup.in_node(parts["run"], "CheckRun", _OUTPUT), _Output, "such check")
    except NotFoundError:
        return b""
    paragraphs = [output.summary, output.text]
    if output.annotations:
        for note in output.annotations.items:
            paragraphs += [f"{note.path}:{note.location.start.line}: {note.message}", note.raw_details]
    return "".join(f"{paragraph}\n" for paragraph in paragraphs if paragraph).encode()[-MAX_LOG_BYTES:]
