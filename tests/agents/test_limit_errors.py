"""Telling an account's limit from a brief one, and reading when it resets."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.agents.limit_errors import is_account_limit, stated_reset

NOW = datetime(2026, 3, 16, 20, 0, tzinfo=UTC).timestamp()
NO_QUOTA = "You exceeded your current quota, please check your plan and billing details."


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ("You've hit your weekly limit", None),
        ("You've hit your 5-hour limit · resets 9:25pm (UTC)", 85 * 60 + 59),
        ("You've hit your weekly limit · resets Mar 17, 3pm (Europe/Madrid)", 18 * 3600 + 59),
        ("You've hit your weekly limit · resets 3pm (Nowhere/Known)", None),
        ("Credit balance is too low", None),
        ("Quota exceeded. Check your plan and billing details.", None),
        ("[API Error: You have exhausted your daily quota on this model.]", None),
        (f"{NO_QUOTA} GenerateRequestsPerDayPerProject. Please retry in 31.5s.", None),
        ("You've hit your usage limit. Try again in 4 days 20 hours 9 minutes.", 4 * 86400 + 20 * 3600 + 540),
        ("Your quota will reset after 2h3m4s.", 7384),
        (f'{{"type":"usage_limit_reached","resets_at":{NOW + 500:.0f}}}', 500),
        (f'{{"type":"usage_limit_reached","resets_at":{NOW - 500:.0f}}}', None),
        ("Usage limit reached for pro. Access resets at 10:57 PM GMT-3.", 5 * 3600 + 57 * 60 + 59),
        ("Usage limit reached for pro. Access resets at 12:00 AM UTC.", 4 * 3600 + 59),
        ("Usage limit reached for pro. Access resets at 7:58 PM UTC.", None),
        ("Usage limit reached for pro. Access resets at 9:00 PM XYZT.", None),
        ("You've hit your usage limit, try again at Mar 18th, 2026 8:19 PM.", "local"),
    ],
)
def test_an_account_that_has_run_out(error, seconds):
    expected = datetime(2026, 3, 18, 20, 19, 59).timestamp() if seconds == "local" else seconds and NOW + seconds
    assert (is_account_limit(error), stated_reset(error, NOW)) == (True, expected)


@pytest.mark.parametrize(
    "error",
    [
        "API Error: Repeated 529 Overloaded errors",
        "API Error: Server is temporarily limiting requests (not your usage limit)",
        "API Error: Request rejected (429) · This request would exceed the rate limit of 30,000 tokens per minute.",
        "Rate limit reached on tokens per min (TPM): Limit 30000. Please try again in 20ms.",
        "exceeded retry limit, last status: 429 Too Many Requests",
        f"{NO_QUOTA} Please retry in 31.5s.",
        "ENOSPC: disk quota exceeded",
    ],
)
def test_a_brief_limit_or_an_overload_is_none(error):
    assert not is_account_limit(error)


WORDS = ["try again ", "resets ", "in ", "at ", "9", "0", ":", "59", ".", " PM", " GMT", "+", "h", "Feb 31st, 2026 "]


@given(st.lists(st.sampled_from(WORDS), max_size=14).map("".join))
def test_a_reset_is_always_to_come(error):
    assert NOW < (stated_reset(error, NOW) or NOW + 1) < NOW + 40 * 86400
