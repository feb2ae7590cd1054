"""The tokens in Claude Code's transcripts. These are by far the largest, so only the fields below are decoded."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from msgspec import DecodeError, Meta, Struct, ValidationError, convert
from msgspec.json import Decoder

from covey.agents.json_access import Record, count_at, parsed, text_at, time_at
from covey.agents.metering.readings import LimitUse, Reading, Request

MARKS = (b'"input_tokens"',)
_WINDOWS = {"five_hour": "5 hours", "seven_day": "7 days"}
_Count = Annotated[int, Meta(ge=0, lt=1 << 53)] | None


class _CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: _Count = 0


class _Usage(Struct, gc=False):
    input_tokens: _Count = 0
    output_tokens: _Count = 0
    cache_read_input_tokens: _Count = 0
    cache_creation_input_tokens: _Count = 0
    cache_creation: _CacheWrites | None = None
    speed: str | None = None


class _Message(Struct, gc=False):
    usage: _Usage
    id: str | None = None
    model: str | None = None


class _Row(Struct, gc=False):
    type: str
    message: _Message
    timestamp: Any = None
    error: Any = None
    quotaLimits: Any = None


_decode = Decoder(_Row).decode


def _mended(line: bytes) -> _Row | None:
    try:
        return convert(parsed(line), _Row)
    except ValidationError:
        return None


def _request(row: _Row) -> Request:
    message = row.message
    usage = message.usage
    return Request(
        message.id or "",
        message.model or "",
        time_at(row.timestamp),
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        usage.cache_read_input_tokens or 0,
        usage.cache_creation_input_tokens or 0,
        (usage.cache_creation.ephemeral_1h_input_tokens or 0) if usage.cache_creation else 0,
        usage.speed == "fast",
    )


def limit_name(kind: str) -> str:
    return _WINDOWS.get(kind) or kind.replace("_", " ") or "usage"


def _limit(row: _Row) -> LimitUse:
    name = limit_name(text_at(row.quotaLimits, "rateLimitType"))
    return LimitUse(name, time_at(row.timestamp), 100, count_at(row.quotaLimits, "resetsAt"))


def read(lines: Iterable[bytes], memory: Record) -> Iterator[Reading]:
    # Each block of a message has a row with the usage so far, so of a run of rows only the last is wanted.
    last: _Row | None = None
    for line in lines:
        try:
            row: _Row | None = _decode(line)
        except ValidationError:
            continue
        except (DecodeError, ValueError, RecursionError):
            row = _mended(line)
        if row is None or row.type != "assistant":
            continue
        if row.error == "rate_limit" and count_at(row.quotaLimits, "resetsAt"):
            yield _limit(row)
        if last and (last.message.id != row.message.id or not row.message.id):
            yield _request(last)
        last = row
    if last:
        yield _request(last)
