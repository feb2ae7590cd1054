"""The tokens and limits in Codex's rollouts."""

from collections.abc import Iterable, Iterator

from covey.agents.json_access import Record, count_at, dig, text_at, time_at
from covey.agents.metering.marked_lines import record_of
from covey.agents.metering.readings import LimitUse, Reading, Request

MARKS = (b"token_usage", b'"token_count"', b'"turn_context"', b'"session_meta"')


def _request(key: str, model: str, time: float | None, usage: object) -> Request:
    return Request(
        key=key,
        model=model,
        time=time,
        input=count_at(usage, "input_tokens"),
        output=count_at(usage, "output_tokens"),
        cache_read=count_at(usage, "cached_input_tokens"),
        cache_write=count_at(usage, "cache_write_input_tokens"),
    ).without_cached_input()


def _window(minutes: int) -> str:
    for unit, length in ("day", 1440), ("hour", 60), ("minute", 1):
        # Some releases give a minute less than the window has.
        if count := (minutes + (length > 1)) // length:
            return f"{count} {unit}{'' if count == 1 else 's'}"
    return ""


def _limits(limits: object, time: float | None) -> Iterator[LimitUse]:
    for slot in "primary", "secondary":
        if isinstance(period := dig(limits, slot), dict):
            name = f"{text_at(limits, 'limit_name')} {_window(count_at(period, 'window_minutes')) or slot}".strip()
            resets = count_at(period, "resets_at") or None
            yield LimitUse(name, time, count_at(period, "used_percent"), resets, text_at(limits, "plan_type") or None)


def read(lines: Iterable[bytes], memory: Record) -> Iterator[Reading]:
    for record in map(record_of, lines):
        payload = record.get("payload")
        time = time_at(record, "timestamp")
        model = text_at(memory, "model")
        match record.get("type"):
            case "session_meta":
                # A fork goes on with a copy of its parent's rollout, so the last of these names the first ancestor.
                memory["origin"] = text_at(payload, "forked_from_id") or text_at(payload, "id")
            case "turn_context":
                memory["model"] = text_at(payload, "model")
            case "token_usage_record":
                memory["has usage records"] = True
                key = text_at(payload, "response_id")
                yield _request(key, text_at(payload, "model") or model, time, dig(payload, "usage"))
            case "event_msg" if dig(payload, "type") == "token_count":
                yield from _limits(dig(payload, "rate_limits"), time)
                if not memory.get("has usage records"):
                    # Older releases write only this event. They repeat it, and a repeat has the same running total.
                    total = count_at(payload, "info", "total_token_usage", "total_tokens")
                    key = f"{text_at(memory, 'origin')} {total}"
                    yield _request(key, model, time, dig(payload, "info", "last_token_usage"))
