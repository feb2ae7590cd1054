"""The tokens in Grok's transcripts, which has a sum for each turn and model."""

from collections.abc import Iterable, Iterator

from covey.agents.json_access import Record, count_at, dig, text_at
from covey.agents.metering.marked_lines import record_of
from covey.agents.metering.readings import Request

MARKS = (b'"turn_completed"',)


def _requests_of_turn(turn: str, model: str, time: float | None, usage: object) -> Request:
    return Request(
        key=turn and f"{turn} {model}",
        model=model,
        time=time,
        input=count_at(usage, "inputTokens"),
        output=count_at(usage, "outputTokens"),
        cache_read=count_at(usage, "cachedReadTokens"),
        cache_write=count_at(usage, "cacheCreationTokens"),
        count=count_at(usage, "modelCalls") or 1,
    ).without_cached_input()


def time_of(record: Record) -> float | None:
    return count_at(record, "params", "_meta", "agentTimestampMs") / 1000 or None


def read(lines: Iterable[bytes], memory: Record) -> Iterator[Request]:
    for record in map(record_of, lines):
        update = dig(record, "params", "update")
        by_model = dig(update, "usage", "modelUsage")
        if dig(update, "sessionUpdate") == "turn_completed" and isinstance(by_model, dict):
            for model, usage in by_model.items():
                yield _requests_of_turn(text_at(update, "prompt_id"), model, time_of(record), usage)
