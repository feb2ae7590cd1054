"""The rate limit that an answer's headers state. Gitea has none itself, but Codeberg and other proxies do."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from covey.features.pull_requests.forges.quota import HOUR, Quota

# How long to leave a server alone that has refused a request without saying for how long.
UNSTATED_WAIT = 60
# A reset above this is a moment, and one below it a number of seconds.
LONGEST_DELAY = 10**9
_PARAMETER = re.compile(r";\s*(\w+)=(\d{1,12})\b")


def observe(quota: Quota, headers: Mapping[str, str]) -> None:
    """Tell the quota what the headers say. Their names are in lower case."""
    if stated := _limits(headers):
        limit, remaining, reset, window = min(stated, key=lambda one: one[1] / one[0])
        # A quota counts by the hour, and compares what is left with the limit, so both are scaled.
        scale = HOUR / window
        quota.observe(round(limit * scale), max(round(remaining * scale), min(remaining, 1)), _moment(reset))


def retry_at(headers: Mapping[str, str]) -> float:
    """Return the moment from which a server that has refused a request takes more."""
    stated = headers.get("retry-after", "")
    if (seconds := _number(stated)) is not None:
        return time.time() + seconds
    try:
        return parsedate_to_datetime(stated).timestamp()
    except (ValueError, OverflowError):
        resets = [_moment(reset) for _, remaining, reset, _ in _limits(headers) if not remaining]
        return max(resets, default=time.time() + UNSTATED_WAIT)


def _limits(headers: Mapping[str, str]) -> list[tuple[int, int, int, int]]:
    """Return each limit's size, remainder, reset and window."""
    found = []
    # As in `RateLimit-Policy: "baseline";q=2000;w=600` and `RateLimit: "baseline";r=1999;t=600`.
    policies = _items(headers.get("ratelimit-policy", ""))
    for name, state in _items(headers.get("ratelimit", "")).items():
        policy = policies.get(name, {})
        if "r" in state and policy.get("q"):
            found.append((policy["q"], state["r"], state.get("t", UNSTATED_WAIT), policy.get("w") or HOUR))
    for prefix in ("ratelimit", "x-ratelimit"):
        limit, remaining, reset = (
            _number(headers.get(f"{prefix}-{part}", "")) for part in ("limit", "remaining", "reset")
        )
        if limit and remaining is not None:
            window = policies.get(str(limit), {}).get("w") or HOUR
            found.append((limit, remaining, UNSTATED_WAIT if reset is None else reset, window))
    return found


def _items(header: str) -> dict[str, dict[str, int]]:
    return {
        item.partition(";")[0].strip(): {name: int(value) for name, value in _PARAMETER.findall(item)}
        for item in header.split(",")
    }


def _number(text: str) -> int | None:
    digits = re.match(r"\d{1,12}(?=$|[,;.])", text.strip())
    return int(digits[0]) if digits else None


def _moment(reset: int) -> float:
    return reset if reset > LONGEST_DELAY else time.time() + reset
