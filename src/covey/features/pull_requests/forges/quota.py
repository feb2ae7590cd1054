"""A forge's rate limit, and the share of it that Covey allows itself for following pull requests."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from covey.base.errors import LimitError

HOUR = 3600
SHARE = 0.04
"""The part of the hourly limit that following may use in an hour."""
BURST = 0.006
"""The part that it may save up. The timer spends only half, and leaves the rest for comments and for being asked."""
RESERVE = 0.25
"""With less than this part left, following waits for the next hour, whoever has used the rest."""
# For a forge that states no limit. The share of it is one request a second.
UNSTATED_LIMIT = 90_000


@dataclass
class Quota:
    """What one login has spent at one forge. All its times are those of `time.time`."""

    host: str
    limit: int = UNSTATED_LIMIT
    spent: int = 0
    """The points or requests that Covey has used since the host started."""
    _refused_until: float = 0
    _low_until: float = 0
    _owed: float = 0
    """The part of the limit that has been spent and not yet earned back, as it was at `_owed_at`."""
    _owed_at: float = field(default_factory=time.time)

    def check(self) -> None:
        """Raise while the forge has asked for no more requests."""
        if time.time() < self._refused_until:
            raise self._refusal()

    def spend(self, cost: int) -> None:
        self.spent += cost

    @contextmanager
    def charging(self) -> Iterator[None]:
        """Take what a block spends from the share for following. Opening a pull request is no part of that."""
        before = self.spent
        try:
            yield
        finally:
            self._owed = self._owed_now() + (self.spent - before) / self.limit
            self._owed_at = time.time()

    def observe(self, limit: int, remaining: int, reset: float) -> None:
        """Take note of the limit that an answer states."""
        self.limit = max(limit, 1)
        if remaining <= 0:
            self.refuse_until(reset)
        if remaining < limit * RESERVE:
            self._low_until = max(self._low_until, _within_the_hour(reset))

    def refuse_until(self, moment: float) -> LimitError:
        """Make no request before a moment, and return the error that says so."""
        self._refused_until = max(self._refused_until, _within_the_hour(moment))
        return self._refusal()

    @property
    def is_free(self) -> bool:
        return self.free_at() <= time.time()

    def free_at(self, by_timer: bool = False) -> float:
        """Return the moment from which following may make a request."""
        credit = BURST / 2 if by_timer else BURST
        earned_at = self._owed_at + (self._owed - credit) / SHARE * HOUR
        return max(earned_at, self._low_until, self._refused_until)

    def _owed_now(self) -> float:
        return max(0.0, self._owed - max(0.0, time.time() - self._owed_at) * SHARE / HOUR)

    def _refusal(self) -> LimitError:
        moment = time.strftime("%H:%M:%S", time.localtime(self._refused_until))
        return LimitError(f"The rate limit of {self.host} is used up; try again after {moment}.")


def _within_the_hour(moment: float) -> float:
    """A forge's clock may be wrong, or this machine's, and no limit lasts longer than an hour."""
    return min(moment, time.time() + HOUR)
