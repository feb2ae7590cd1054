"""What makes agents that wake each other stop. No I/O."""

import math
import time
from collections import deque

from covey.base.errors import CoveyError

PER_MINUTE = 20
MINUTE = 60
MAX_CHAIN = 12


class WakeLimits:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, str, str]] = deque()
        self._chains: dict[str, int] = {}

    def spend(self, sender: str, on: str) -> None:
        """Count one of the things that cost other agents' attention."""
        now = time.monotonic()
        while self._recent and self._recent[0][0] <= now - MINUTE:
            self._recent.popleft()
        times = [when for when, who, what in self._recent if (who, what) == (sender, on)]
        if len(times) >= PER_MINUTE:
            wait = math.ceil(times[0] + MINUTE - now)
            raise CoveyError(f"The limit is {PER_MINUTE} {on} a minute; try again in {wait} s.")
        self._recent.append((now, sender, on))

    def warning(self, sender: str) -> str | None:
        """Why the owner must see this member's next wake, whatever the policy."""
        if (length := self._chains.get(sender, 0)) >= MAX_CHAIN:
            return f"Agents have woken one another {length} times in a row with no word from you."
        return None

    def woke(self, sender: str, reader: str) -> None:
        """One past the limit has had the owner's yes, and the count starts again."""
        if self.warning(sender):
            self.owner_spoke(sender)
        self._chains[reader] = self._chains.get(sender, 0) + 1

    def owner_spoke(self, to: str) -> None:
        self.forget(to)

    def forget(self, member: str) -> None:
        self._chains.pop(member, None)
