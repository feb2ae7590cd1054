"""The Program Status Protocol (OSC 7501, revision 0.4), by which a program says what it is doing."""

import base64
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

PREFIX = b"7501;"
# Claude Code reports only to a terminal that answers its probe.
PROBE_ANSWER = b"\x1b]7501;?\x1b\\"
# The protocol allows 4,096 bytes, with the two that open the sequence and the two that end it.
MAX_BODY = 4092
MAX_RECORDS = 256
ROOT = ""

_STATES = {"idle", "working", "done", "blocked", "error", "clear"}
_KINDS = {"permission", "question", "auth"}
_ID = re.compile(r"[\w.+-]{1,32}(/[\w.+-]{1,32}){0,7}", re.ASCII)
_VALUE = re.compile(r"[\w.,+/=-]*", re.ASCII)
_LONGEST_KEY = 16
_LONGEST_VALUE = {"app": 32, "id": 128, "msg": 2732, "title": 256}
_LONGEST_TEXT = {"msg": 2048, "title": 192}
# These would reorder or hide the words around a message.
_INVISIBLE = re.compile(r"[\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class StatusReport:
    """What a program has said of itself, or of one of its tasks."""

    state: str
    id: str = ROOT
    kind: str | None = None
    message: str = ""


def is_probe(body: bytes) -> bool:
    return body.startswith(PREFIX + b"?")


def parse(body: bytes) -> StatusReport | None:
    """Return the report in an OSC's body. None for another OSC, or for a report that the protocol says to ignore."""
    if not body.startswith(PREFIX) or len(body) > MAX_BODY:
        return None
    try:
        fields = dict(_pairs(body[len(PREFIX) :]))
    except ValueError:
        return None
    state = fields.get("state", "")
    kind = fields.get("kind")
    if state not in _STATES or ("id" in fields and not _ID.fullmatch(fields["id"])):
        return None
    kind = kind if state == "blocked" and kind in _KINDS else None
    return StatusReport(state, fields.get("id", ROOT), kind, fields.get("msg", ""))


def _pairs(text: bytes) -> Iterator[tuple[str, str]]:
    """Yield a report's keys and values, or raise ValueError at a limit.

    A malformed pair is passed over, except an id, which would leave the report to the root.
    """
    for pair in text.split(b":"):
        key, equals, value = (part.strip().decode("latin-1") for part in pair.partition(b"="))
        if equals and (len(key) > _LONGEST_KEY or len(value) > _LONGEST_VALUE.get(key, MAX_BODY)):
            raise ValueError(key)
        if equals and (key == "id" or _VALUE.fullmatch(value)):
            yield key, _decoded(value, _LONGEST_TEXT[key]) if key in _LONGEST_TEXT else value


def _decoded(value: str, limit: int) -> str:
    data = base64.b64decode(value + "=" * (-len(value) % 4), validate=True)
    if len(data) > limit or _CONTROL.search(text := data.decode()):
        raise ValueError(value)
    return _INVISIBLE.sub("", text)


def overall(records: Mapping[str, StatusReport]) -> StatusReport | None:
    """Return the root's record. A program need not have one, and then the most pressing of its others stands in."""
    order = ("blocked", "working", "error", "done", "idle")
    return records.get(ROOT) or min(records.values(), key=lambda report: order.index(report.state), default=None)


def apply(records: dict[str, StatusReport], report: StatusReport) -> dict[str, StatusReport]:
    """Return the records after a report. Each replaces its own; `clear` removes one and all beneath it."""
    if report.state == "clear":
        beneath = report.id + "/"
        return {key: old for key, old in records.items() if report.id and not (key + "/").startswith(beneath)}
    others = [(key, old) for key, old in records.items() if key != report.id]
    return dict([*others[1 - MAX_RECORDS :], (report.id, report)])
