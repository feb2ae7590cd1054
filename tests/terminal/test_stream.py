"""Status reports and recent output."""

import base64
import os

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from covey.terminal.pty.recent_output import KEPT, RecentOutput
from covey.terminal.screen import program_status
from covey.terminal.screen.program_status import StatusReport


@pytest.mark.parametrize(
    ("body", "report"),
    [
        (
            b"state=blocked:kind=question:app=x:msg=" + base64.b64encode("Why, é?".encode()),
            StatusReport("blocked", "", "question", "Why, é?"),
        ),
        (b"state=working:kind=question:id=a/b:junk", StatusReport("working", "a/b")),
        (b"state=blocked:kind=novel:msg=SGk", StatusReport("blocked", message="Hi")),
        (b"state=asleep", None),
        (b"state=idle:id=a//b", None),
        (b"state=idle:msg=a", None),
        (b"state=idle:msg=" + base64.b64encode(b"\x1b[2J"), None),
    ],
)
def test_parsing_a_report(body, report):
    assert program_status.parse(b"7501;" + body) == report


ids = st.sampled_from(["", "a", "a/b", "ab"])


@given(st.lists(st.builds(StatusReport, st.just("working"), ids)), ids)
def test_clear_removes_a_record_and_those_beneath_it(reports, cleared):
    records = {}
    for report in [*reports, StatusReport("clear", cleared)]:
        records = program_status.apply(records, report)
    gone = {"": {"", "a", "a/b", "ab"}, "a": {"a", "a/b"}}.get(cleared, {cleared})
    assert set(records) == {report.id for report in reports} - gone


values = st.binary(max_size=8) | st.text("a\x1b\x9bé", max_size=4).map(str.encode)
pairs = st.tuples(st.sampled_from([b"msg=", b"title=", b"id=", b"kind=", b""]), values | values.map(base64.b64encode))


@given(st.lists(pairs.map(b"".join), max_size=3).map(b":".join))
def test_any_report_is_read_or_ignored(body):
    report = program_status.parse(b"7501;state=idle:" + body)
    assert report is None or (report.state == "idle" and {"\x1b", "\x9b"}.isdisjoint(report.message + report.id))


@given(st.lists(st.sampled_from([1, 3, 1000, 4096, 65536]), max_size=30), st.floats(0, 1))
@example([65536, 4096, 65536, 65536, 65536, 1000, 65536], 0)
def test_recent_output_is_exact_and_bounded(sizes, where):
    recent, whole = RecentOutput(), b""
    for size in sizes:
        recent.add(chunk := os.urandom(size))
        whole += chunk
    offset = int(where * len(whole))
    assert recent.since(offset) == whole[max(offset, recent.start) :]
    assert recent.between(offset - 5000, offset) == whole[max(offset - 5000, recent.start) : max(offset, recent.start)]
    assert min(KEPT, len(whole)) <= recent.end - recent.start < KEPT + 70_000
