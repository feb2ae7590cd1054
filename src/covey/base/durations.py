"""Lengths of time and past moments, as people write them."""

import re
import time
from contextlib import suppress
from datetime import date, datetime

from covey.base.errors import UsageError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def seconds_in(duration: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", duration.strip().lower(), re.ASCII)
    if found is None:
        raise UsageError(f"{duration!r} is no length of time; give a number and s, m, h, d or w, such as 2h.")
    return float(found[1]) * _UNITS[found[2]]


def moment_in(text: str) -> float:
    """Return the moment that is a length of time ago, the start of `today`, or a local date with or without a time."""
    text = text.strip()
    with suppress(UsageError):
        return max(0.0, time.time() - seconds_in(text))
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(date.today().isoformat() if text.lower() == "today" else text).timestamp()
    raise UsageError(f"{text!r} is no time; give a length such as 2h or 7d, a date such as 2027-01-31, or today.")
