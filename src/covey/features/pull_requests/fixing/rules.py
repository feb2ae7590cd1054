"""What is to be done next about a pull request's failed checks and its comments."""

from dataclasses import dataclass

from covey.base.text import counted, first_few
from covey.features.pull_requests.followed import ErrandKind, FollowedPull, checks_with, failure_of

MAX_TRIES = 3
MAX_ROUNDS = 10
OTHER_CHECKS_SECONDS = 120
"""How long a failure waits for the other checks of its commit, so that one turn can mend them all."""


@dataclass(frozen=True)
class Wait:
    """Nothing is to be done until something changes, or else until a time."""

    until: float | None = None


@dataclass(frozen=True)
class HandOver:
    """An agent is to be given an errand, once it is idle."""

    kind: ErrandKind


@dataclass(frozen=True)
class NeedPerson:
    """The person is to be told."""

    sentence: str
    stops_fixing: bool = False


Step = Wait | HandOver | NeedPerson


def next_step(followed: FollowedPull, has_comments: bool, now: float) -> Step:
    """Return the next step. `has_comments` says that notes by people with write access have yet to be sent."""
    pull = followed.pull
    fixing = followed.fixing if followed.fixing and not followed.fixing.has_stopped else None
    if not followed.is_open or followed.worktree is None or (followed.is_for_review and not fixing):
        return Wait()
    failed = checks_with(pull, "failed")
    if failed and followed.handled_failure not in (failure_of(pull), pull.head):
        due = (followed.failed_at or now) + OTHER_CHECKS_SECONDS
        if checks_with(pull, "pending") and now < due:
            return Wait(due)
        names = first_few([check.name for check in failed], 5)
        if not any(check.has_verdict for check in failed):
            return NeedPerson(f"Some checks were cancelled, or wait for someone on the forge: {names}.")
        if fixing is None:
            return NeedPerson(f"Its checks have failed: {names}.")
        if fixing.tries >= MAX_TRIES:
            return NeedPerson(f"Its checks still fail after {counted(MAX_TRIES, 'turn')} to fix them: {names}.", True)
        return HandOver("checks")
    if fixing and has_comments:
        if fixing.rounds >= MAX_ROUNDS:
            return NeedPerson(f"Its agent has had {MAX_ROUNDS} turns for comments, and there are more.", True)
        return HandOver("comments")
    return Wait()
