"""The tokens in the transcripts of pi and of OMP."""

from collections.abc import Iterable, Iterator

from covey.agents.json_access import Record, count_at, dig, text_at, time_at
from covey.agents.metering.marked_lines import record_of
from covey.agents.metering.readings import Request

MARKS = (b'"usage"', b'"model_change"')


def _request(record: Record, model: str, usage: object) -> Request:
    return Request(
        # An id is unique only within its file.
        key=text_at(record, "id") + text_at(record, "timestamp"),
        model=model,
        time=time_at(record, "timestamp"),
        input=count_at(usage, "input"),
        output=count_at(usage, "output"),
        cache_read=count_at(usage, "cacheRead"),
        cache_write=count_at(usage, "cacheWrite"),
        cache_write_1h=count_at(usage, "cacheWrite1h"),
    )


def read(lines: Iterable[bytes], memory: Record) -> Iterator[Request]:
    for record in map(record_of, lines):
        message = record.get("message")
        model = text_at(memory, "model")
        match record.get("type"), dig(message, "role"):
            case "model_change", _:
                memory["model"] = text_at(record, "modelId") or model
            case "message", "assistant":
                memory["model"] = text_at(message, "model")
                yield _request(record, memory["model"], dig(message, "usage"))
            case "message", _:
                # A tool that has asked a model does not say which.
                yield _request(record, "", dig(message, "usage"))
            case _:
                # A summary names no model, as the conversation's own writes it.
                yield _request(record, text_at(record, "model") or model, record.get("usage"))
