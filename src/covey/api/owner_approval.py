"""Wait for the owner's word on a request, and then for what the request set going."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from covey.access.approvals.queue import Approval, Approvals
from covey.api.results import Done, Result
from covey.api.tool import Call
from covey.base import call_clock
from covey.base.errors import WAIT_RAN_OUT
from covey.base.hints import advice, use
from covey.base.ids import ApprovalId, Sentence, SentenceField
from covey.base.signals import until
from covey.base.waits import Awaited, awaiting

# Once allowed, an action takes moments, so even a call that is out of time gets its result.
_ACTING_SECONDS = 5.0
_WHY_NOT = {
    "denied": "The owner denied it.",
    "expired": "The owner did not answer in time, so it was denied.",
    "handed back": "The owner will answer in the pane.",
}


class Undecided(Result):
    """The answer to a request that has not been carried out."""

    status: Literal["pending", "denied", "dismissed", "unanswered"]
    approval: ApprovalId
    reason: SentenceField

    def plain(self) -> str:
        return f"{self.status}: {self.reason}"

    def exit_code(self) -> int:
        return WAIT_RAN_OUT if self.status == "pending" else 1


@dataclass(frozen=True)
class Acted:
    """What an allowed request leaves for whichever call is waiting on it."""

    follow: Callable[[Call, float], Awaitable[Result]]


async def await_owner(approvals: Approvals, approval: Approval, call: Call, seconds: float) -> Result:
    deadline = call_clock.now() + seconds
    approval.waiters += 1
    try:
        with awaiting(lambda: Awaited("Carrying out what the owner has allowed", cards=[approval.id])):
            await until(lambda: approval.finished, approvals.changed, timeout=seconds)
        if approval.granted:
            await until(lambda: approval.finished, approvals.changed, timeout=_ACTING_SECONDS)
    except asyncio.CancelledError:
        if approval.waiters == 1 and not approval.told_pending and approval.card.caller.key == call.caller.key:
            approvals.withdraw(approval, "its call was cancelled")
        raise
    finally:
        approval.waiters -= 1
    if not approval.finished:
        approval.told_pending = True
        stands = "was allowed, and is being carried out" if approval.granted else "waits for the owner"
        reason = Sentence(
            "Approval ",
            approval.id,
            f" {stands}.",
            advice(" Go on waiting with ", use("wait", approval=approval.id), "."),
        )
        return Undecided(status="pending", approval=approval.id, reason=reason)
    approvals.collected.emit(call.caller.key, approval)
    if not approval.granted:
        return _not_granted(approval)
    if approval.error:
        raise approval.error
    if approval.result is None:
        return Done(done=Sentence("Approval ", approval.id, f" was {approval.status}."))
    acted: Acted = approval.result
    return await acted.follow(call, max(0.0, deadline - call_clock.now()))


def _not_granted(approval: Approval) -> Undecided:
    withdrawn = approval.reason and f"It was withdrawn, because {approval.reason}."
    if approval.status == "dismissed":
        return Undecided(status="dismissed", approval=approval.id, reason="The owner chose not to answer.")
    if approval.card.questions:
        reason = withdrawn or "The owner did not answer in time."
        return Undecided(status="unanswered", approval=approval.id, reason=reason)
    reason = f"{withdrawn or _WHY_NOT[approval.status]} Nothing was done."
    return Undecided(status="denied", approval=approval.id, reason=reason)
