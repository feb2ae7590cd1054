"""The limits that stop agents from waking one another for ever. No I/O."""

import math
import time
from collections import deque
from typing import Literal

from covey.base.errors import LimitError

PER_MINUTE = 20
MINUTE = 60
MAX_CHAIN = 12
Counted = Literal["wakes", "messages to all"]


class WakeLimits:
    """Counts each sender's wakes and messages to all, and the wakes in a row that led to each member."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, str, Counted]] = deque()
        self._chains: dict[str, int] = {}

    def check_rate(self, sender: str, counted: Counted) -> None:
        """Refuse a sender that has used up this minute's wakes or messages to all. This changes nothing."""
        minute_ago = time.monotonic() - MINUTE
        times = [when for when, who, what in self._recent if (who, what) == (sender, counted) and when > minute_ago]
        if len(times) >= PER_MINUTE:
            wait = math.ceil(times[-PER_MINUTE] - minute_ago)
            raise LimitError(f"The limit is {PER_MINUTE} {counted} a minute; try again in {wait} s.")

    def count(self, sender: str, counted: Counted) -> None:
        now = time.monotonic()
        while self._recent and self._recent[0][0] <= now - MINUTE:
            self._recent.popleft()
        self._recent.append((now, sender, counted))

    def warning(self, sender: str) -> str | None:
        """Return why the owner must see this member's next wake, whatever the policy."""
        if (length := self._chains.get(sender, 0)) >= MAX_CHAIN:
            return f"Agents have woken one another {length} times in a row with no word from you."
        return None

    def woke(self, sender: str, reader: str) -> None:
        """Add a wake to its chain. One past the limit has had the owner's yes, and the count starts again."""
        if self.warning(sender):
            self.end_chain(sender)
        self._chains[reader] = self._chains.get(sender, 0) + 1

    def end_chain(self, member: str) -> None:
        """Start a member's count of wakes in a row again, as when the owner speaks to it."""
        self._chains.pop(member, None)
