"""The tokens in Qwen Code's transcripts."""

from collections.abc import Iterable, Iterator

from covey.agents.json_access import Record, count_at, dig, text_at, time_at
from covey.agents.metering.marked_lines import record_of
from covey.agents.metering.readings import Request

MARKS = (b"qwen-code.api_response",)


def _request(record: Record) -> Request:
    event = dig(record, "systemPayload", "uiEvent")
    whole_input = count_at(event, "input_token_count")
    return Request(
        key=text_at(record, "uuid"),
        model=text_at(event, "model"),
        time=time_at(record, "timestamp"),
        input=whole_input,
        # Some providers count thoughts as output and some apart, but each has them once in its total.
        output=max(count_at(event, "output_token_count"), count_at(event, "total_token_count") - whole_input),
        cache_read=count_at(event, "cached_content_token_count"),
    ).without_cached_input()


def read(lines: Iterable[bytes], memory: Record) -> Iterator[Request]:
    for record in map(record_of, lines):
        if dig(record, "systemPayload", "uiEvent", "event.name") == "qwen-code.api_response":
            yield _request(record)
