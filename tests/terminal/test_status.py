"""The edges of the Program Status Protocol."""

from base64 import b64encode

import pytest

from covey.agents.detect.state import Evidence, judge
from covey.terminal.screen import program_status
from covey.terminal.screen.program_status import StatusReport


@pytest.mark.parametrize(
    ("more", "report"),
    [
        (b"msg=!!:junk:=:Odd=1", StatusReport("done")),
        (b"state=wor king", StatusReport("done")),
        (b" state = error ", StatusReport("error")),
        (b"msg=" + b64encode("a\u202eb".encode()).rstrip(b"="), StatusReport("done", message="ab")),
        (b"msg=" + b64encode(b"x" * 2048), StatusReport("done", message="x" * 2048)),
        (b"msg=" + b64encode(b"x" * 2049), None),
        (b"msg=a:msg=YQ", None),
        (b"title=" + b64encode(b"x" * 192), StatusReport("done")),
        (b"title=" + b64encode(b"x" * 193), None),
        (b"title=" + b64encode(b"two\nlines"), None),
        (b"app=" + b"x" * 33, None),
        (b"k" * 17 + b"=1", None),
        (b"id=", None),
        (b"id=a b", None),
        (b"id=" + b"/".join([b"x" * 32] * 4), None),
        (b"x=" + b"y" * 4080, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_passed_over_and_what_refuses_a_whole_report(more, report):
    assert program_status.parse(b"7501;state=done:" + more) == report


def test_a_program_with_no_root_record_has_a_state():
    reports = {"eu": StatusReport("done", "eu"), "us": StatusReport("working", "us")}
    assert judge(None, Evidence("other", reports)).state == "working"
    assert judge(None, Evidence("other", reports | {"": StatusReport("idle")})).state == "idle"
