"""The tokens in Gemini CLI's transcripts."""

from collections.abc import Iterable, Iterator

from covey.agents.json_access import Record, count_at, records_at, text_at, time_at
from covey.agents.metering.marked_lines import record_of
from covey.agents.metering.readings import Request

MARKS = (b'"tokens"',)


def _request(message: Record) -> Request:
    tokens = message.get("tokens")
    return Request(
        key=text_at(message, "id"),
        model=text_at(message, "model"),
        time=time_at(message, "timestamp"),
        input=count_at(tokens, "input") + count_at(tokens, "tool"),
        output=count_at(tokens, "output") + count_at(tokens, "thoughts"),
        cache_read=count_at(tokens, "cached"),
    ).without_cached_input()


def read(lines: Iterable[bytes], memory: Record) -> Iterator[Request]:
    for record in map(record_of, lines):
        for message in records_at(record, "$set", "messages") or [record]:
            if message.get("type") == "gemini":
                yield _request(message)
