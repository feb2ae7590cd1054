"""What an agent's error says about its account: whether that has run out, and until when. No I/O."""

import re
import time
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_READ_LENGTH = 4000
_RUN_OUT = re.compile(
    r"usage.limit|(hit|reached) your .{0,30}limit|(hour|daily|weekly|monthly|session) (limit|quota)"
    r"|insufficient.quota|exceeded your current quota|(?<!disk )quota exceeded|exhausted your .{0,10}quota"
    r"|quota will reset|credit balance|out of (\w+ )?credits|spend(ing)? (cap|limit)",
    re.I,
)
_BRIEF = re.compile(r"per.?min|\b[TR]PM\b|not your usage limit|overloaded", re.I)
_DAILY = re.compile(r"per.?day|daily", re.I)
# An agent waits out anything shorter by itself.
_BRIEF_SECONDS = 120
# A reset that seems further off has been misread.
_LONGEST_SECONDS = 40 * 86400
_STAMP = re.compile(r'resets_at\\?": ?(\d{10})\b')
_DELAY = re.compile(r"(?:try again|retry|resets?) (?:in|after) ~?((?:[\d.]{1,12} ?[a-z]+,? ?){1,4})", re.I)
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?) ?(ms|[dhms])", re.I)
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_CLOCK = re.compile(
    r"(?i:try again at|resets at|resets) "
    r"(?:(?P<month>[A-Z][a-z]{2}) (?P<day>\d\d?)(?:st|nd|rd|th)?(?:,? (?P<year>\d{4}))?(?:,| at)? )?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))?\s?(?P<half>[AP]M|[ap]m)"
    r"(?: \((?P<place>[\w/+-]{1,60})\)| (?P<zone>[A-Z]{2,5})(?P<offset>[+-]\d\d?(?::\d\d)?)?\b)?"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# A time of day that has only just passed is no word about tomorrow.
_JUST_PASSED = timedelta(minutes=10)


def is_account_limit(error: str) -> bool:
    """Whether an error says that the account has run out, as opposed to an overload or a limit for each minute."""
    error = error[:_READ_LENGTH]
    if not _RUN_OUT.search(error):
        return False
    delay = _delay(error)
    is_brief = _BRIEF.search(error) or (delay is not None and delay < _BRIEF_SECONDS and "usage limit" not in error)
    return not is_brief or bool(_DAILY.search(error))


def stated_reset(error: str, now: float) -> float | None:
    """Return the moment from which an error says that the account works again, if it says so and that is to come."""
    error = error[:_READ_LENGTH]
    if stamp := _STAMP.search(error):
        resets: float | None = float(stamp[1])
    elif (delay := _delay(error)) is not None and not (_DAILY.search(error) and delay < _BRIEF_SECONDS):
        resets = now + delay
    else:
        resets = _by_the_clock(error, now)
    return resets if is_to_come(resets, now) else None


def is_to_come(resets: float | None, now: float) -> bool:
    return resets is not None and now < resets < now + _LONGEST_SECONDS


def _delay(error: str) -> float | None:
    found = _DELAY.search(error)
    amounts = _AMOUNT.findall(found[1]) if found else []
    return sum(float(amount) * _UNITS[unit.lower()] for amount, unit in amounts) if amounts else None


def _by_the_clock(error: str, now: float) -> float | None:
    """Return the end of the minute that an error names. Without a date, that is the next time it comes."""
    if (found := _CLOCK.search(error)) is None:
        return None
    try:
        zone = ZoneInfo(found["place"]) if found["place"] else _zone(found["zone"], found["offset"])
        present = datetime.fromtimestamp(now, zone)
        hour = int(found["hour"]) % 12 + (12 if found["half"].upper() == "PM" else 0)
        moment = present.replace(hour=hour, minute=int(found["minute"] or 0), second=59, microsecond=0)
        if found["month"]:
            month = _MONTHS.index(found["month"]) + 1
            year = int(found["year"] or present.year + (month < present.month))
            moment = moment.replace(year, month, int(found["day"]))
        elif moment < present - _JUST_PASSED:
            moment += timedelta(days=1)
        return moment.timestamp()
    except (ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
        return None


def _zone(name: str | None, offset: str | None) -> tzinfo | None:
    """Return the zone of a name, with None for this machine's, or raise ValueError."""
    if name in ("GMT", "UTC"):
        hours, _, minutes = (offset or "+0")[1:].partition(":")
        ahead = timedelta(hours=int(hours), minutes=int(minutes or 0))
        return timezone(-ahead if offset and offset[0] == "-" else ahead)
    if name is None or name in time.tzname:
        return None
    raise ValueError(f"{name} is not this machine's time zone.")
