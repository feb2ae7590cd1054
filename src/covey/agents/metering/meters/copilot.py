"""The tokens in GitHub Copilot CLI's transcripts."""

from collections.abc import Iterable, Iterator

from covey.agents.json_access import Record, count_at, dig, text_at, time_at
from covey.agents.metering.marked_lines import record_of
from covey.agents.metering.readings import Request

MARKS = (b"session.usage_record",)


def _request(record: Record) -> Request:
    usage = dig(record, "data", "usage")
    return Request(
        key=text_at(usage, "accounting", "usageId") or text_at(record, "id"),
        model=text_at(usage, "model"),
        time=time_at(record, "timestamp"),
        input=count_at(usage, "inputTokens"),
        output=count_at(usage, "outputTokens"),
        cache_read=count_at(usage, "cacheReadTokens"),
        cache_write=count_at(usage, "cacheWriteTokens"),
    ).without_cached_input()


def read(lines: Iterable[bytes], memory: Record) -> Iterator[Request]:
    for record in map(record_of, lines):
        if record.get("type") == "session.usage_record":
            yield _request(record)
