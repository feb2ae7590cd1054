"""The logs of a pull request's failed checks."""

import asyncio
from dataclasses import dataclass

from covey.base.errors import CoveyError
from covey.features.landing.check_excerpt import useful_part
from covey.features.pull_requests.followed import FollowedPull, checks_with
from covey.features.pull_requests.forges.interface import Check, Forge

LOGS_READ = 4
"""How many logs of one failure are read. The jobs of a matrix mostly fail alike."""


@dataclass(frozen=True)
class Failure:
    """A failed check, with the useful part of all that the forge has about it."""

    check: Check
    text: str


async def failures_of(followed: FollowedPull, forge: Forge, length: int) -> list[Failure]:
    """Return the failed checks. Their texts are redacted, and have about `length` characters between them."""
    failed = sorted(checks_with(followed.pull, "failed"), key=lambda check: (not check.has_verdict, not check.log_key))

    async def read(check: Check) -> Failure:
        try:
            log = await forge.log(followed.destination.repository, check)
        except CoveyError as error:
            log = f"Its log cannot be read. {error}".encode()
        text = await asyncio.to_thread(useful_part, log, length // len(failed[:LOGS_READ]))
        return Failure(check, "\n".join(filter(None, (check.summary, text, check.url))))

    read_ones = await asyncio.gather(*map(read, failed[:LOGS_READ]))
    return [*read_ones, *(Failure(check, check.url or "") for check in failed[LOGS_READ:])]
