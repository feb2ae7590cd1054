"""The words in which the activity record says how a request went."""

from dataclasses import dataclass
from typing import Literal

from covey.access.approvals.cards import Decision
from covey.access.policy.rules import Refused
from covey.base.errors import CoveyError

Failure = Literal["failed", "check failed", "conflict", "interrupted"]
"""The outcomes that `activity --only failed` lists."""
Outcome = Literal["running", "ran", "nothing done", "waiting", "no answer", "withdrawn", "refused"] | Failure | Decision


@dataclass(frozen=True)
class Report:
    """How a request went, as the activity record gives it."""

    outcome: Outcome
    reason: str | None = None


RAN = Report("ran")


def report_of_error(error: CoveyError) -> Report:
    return Report("refused" if isinstance(error, Refused) else "failed", str(error))
