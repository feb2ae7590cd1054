"""Status reports, recent output and the journal."""

import base64
import os
import zlib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from covey.terminal import journal, status
from covey.terminal.recent import KEPT, Recent
from covey.terminal.screen import Screen
from covey.terminal.status import Report


@pytest.mark.parametrize(
    ("body", "report"),
    [
        (
            b"state=blocked:kind=question:app=x:msg=" + base64.b64encode("Why, é?".encode()),
            Report("blocked", "", "question", "Why, é?"),
        ),
        (b"state=working:kind=question:id=a/b:junk", Report("working", "a/b")),
        (b"state=blocked:kind=novel:msg=SGk", Report("blocked", message="Hi")),
        (b"state=asleep", None),
        (b"state=idle:id=a//b", None),
        (b"state=idle:msg=a", None),
        (b"state=idle:msg=" + base64.b64encode(b"\x1b[2J"), None),
    ],
)
def test_parsing_a_report(body, report):
    assert status.parse(b"7501;" + body) == report


ids = st.sampled_from(["", "a", "a/b", "ab"])


@given(st.lists(st.builds(Report, st.just("working"), ids)), ids)
def test_clear_removes_a_record_and_those_beneath_it(reports, cleared):
    records = {}
    for report in [*reports, Report("clear", cleared)]:
        records = status.apply(records, report)
    gone = {"": {"", "a", "a/b", "ab"}, "a": {"a", "a/b"}}.get(cleared, {cleared})
    assert set(records) == {report.id for report in reports} - gone


values = st.binary(max_size=8) | st.text("a\x1b\x9bé", max_size=4).map(str.encode)
pairs = st.tuples(st.sampled_from([b"msg=", b"title=", b"id=", b"kind=", b""]), values | values.map(base64.b64encode))


@given(st.lists(pairs.map(b"".join), max_size=3).map(b":".join))
def test_any_report_is_read_or_ignored(body):
    report = status.parse(b"7501;state=idle:" + body)
    assert report is None or (report.state == "idle" and {"\x1b", "\x9b"}.isdisjoint(report.message + report.id))


@given(st.lists(st.sampled_from([1, 3, 1000, 4096, 65536]), max_size=30), st.floats(0, 1))
@example([65536, 4096, 65536, 65536, 65536, 1000, 65536], 0)
def test_recent_output_is_exact_and_bounded(sizes, where):
    recent, whole = Recent(), b""
    for size in sizes:
        recent.add(chunk := os.urandom(size))
        whole += chunk
    offset = int(where * len(whole))
    assert recent.since(offset) == whole[max(offset, recent.start) :]
    assert recent.between(offset - 5000, offset) == whole[max(offset - 5000, recent.start) : max(offset, recent.start)]
    assert min(KEPT, len(whole)) <= recent.end - recent.start < KEPT + 70_000


@given(st.lists(st.binary(max_size=20), max_size=5), st.integers(0, 30))
def test_a_journal_cut_anywhere_gives_whole_records(chunks, lost):
    log = journal.Journal.begin(Screen(20, 5), 0, {}, {})
    for chunk in chunks:
        log.add(journal.OUTPUT, chunk)
    data = journal.contents(log.fd)
    log.close()
    found = [payload for kind, payload in journal.records(data[: len(data) - lost]) if kind == journal.OUTPUT]
    assert found == chunks[: len(found)]
    assert lost or found == chunks


@given(st.integers(0, 10))
def test_a_journal_that_is_resumed_drops_half_a_record(lost):
    log = journal.Journal.begin(Screen(20, 5), 0, {}, {})
    for chunk in b"first", b"second":
        log.add(journal.OUTPUT, chunk)
    os.ftruncate(log.fd, os.fstat(log.fd).st_size - lost)
    journal.Journal.resume(log.fd, list(journal.records(journal.contents(log.fd)))).add(journal.OUTPUT, b"3")
    found = [payload for kind, payload in journal.records(journal.contents(log.fd)) if kind == journal.OUTPUT]
    log.close()
    assert found == ([b"first", b"3"] if lost else [b"first", b"second", b"3"])


def test_a_snapshot_in_an_unknown_format_falls_back_to_plain_text():
    screen = Screen(30, 6)
    screen.feed(b"history\r\n" * 10 + b"\x1b[?2004h\x1b[31mnow")
    log = journal.Journal.begin(screen, 99, {"": Report("done")}, {})
    found = dict(journal.records(journal.contents(log.fd))) | {journal.SNAPSHOT: zlib.compress(b"from the future")}
    log.close()
    restored, offset, reports = journal.checkpoint(found)
    assert (restored.tail(20), restored.cursor, restored.bracketed_paste) == (screen.tail(20), screen.cursor, True)
    assert (offset, reports) == (99, {"": Report("done")})
