"""`limits`: list the accounts that are at a usage limit, or release one's work."""

from typing import Annotated

from pydantic import BaseModel, Field

from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.accounts import AccountLimit, AccountLimits, local_time
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import Args, PaneRef, Word
from covey.api.redaction_kinds import Prose
from covey.api.results import table
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import NotFoundError
from covey.base.hints import advised, use
from covey.base.ids import PaneId
from covey.features.limits.going_on import GoingOn
from covey.workspace.panes import Panes


class LimitsArgs(Args):
    release: Annotated[Word, Field(description="an agent or an account, whose work goes on now")] | None = None
    pane: Annotated[PaneRef, Field(description="only this pane's account")] | None = None


class HeldAccount(BaseModel):
    """An account whose work is held."""

    account: str
    agent: str
    since: float
    resets: float | None
    """When the limit resets, if the agent has said."""
    error: str
    panes: list[PaneId]
    held: int
    """How many prompts wait for it."""


class LimitsResult(Prose):
    """The accounts whose work is held, and those that the call has released."""

    limits: list[HeldAccount]
    released: list[str]

    def plain(self) -> str:
        lines = [f"The work of {account} goes on." for account in self.released]
        if not self.limits:
            return "\n".join(lines) or "No account is at a usage limit."
        rows = [["ACCOUNT", "UNTIL", "PANES", "PROMPTS", "THE AGENT SAID"]]
        for one in self.limits:
            until = local_time(one.resets) if one.resets else "not stated"
            rows.append([one.account, until, ",".join(map(str, one.panes)) or "-", str(one.held), one.error])
        release = use("limits", release=self.limits[0].agent)
        return "\n".join([*lines, table(rows, cut=["THE AGENT SAID"]), f"{release} lets its work go on now."])


class Limits(Tool[LimitsArgs, LimitsResult]):
    name = "limits"
    description = "List the accounts that are at a usage limit, or let one's held work go on."
    group = Group.OWNER
    over_mcp = False
    for_devices = (may_act("type", "pane", "release"),)
    examples = ("limits", "limits --release claude")
    known_as = ("quota",)

    limits: AccountLimits
    going_on: GoingOn
    panes: Panes
    watchers: Watchers
    queue: TypingQueue

    async def plan(self, call: Call, args: LimitsArgs) -> Plan[LimitsResult]:
        watcher = None if args.pane is None else self.watchers[self.panes.find(args.pane)]

        def listed() -> list[AccountLimit]:
            return [one for one in self.limits.reached.values() if watcher is None or self.limits.on(watcher) is one]

        def chosen() -> list[AccountLimit]:
            return [one for one in listed() if (args.release or "").casefold() in (one.account, one.agent)]

        if args.release is not None and not chosen():
            unknown = f"No account of {args.release[:40]!r} is at a usage limit"
            raise NotFoundError(advised(unknown, use("limits"), " lists those that are"))

        def act() -> LimitsResult:
            released = chosen()
            for limit in released:
                self.going_on.release(limit)
            return LimitsResult(limits=list(map(self._view, listed())), released=[one.account for one in released])

        sentence = f"release the held work of {args.release}" if args.release else "list the usage limits"
        return Plan(sentence, giving(act), risk=Risk(reads=args.release is None))

    def _view(self, limit: AccountLimit) -> HeldAccount:
        panes = [pane for pane in self.panes if not pane.ended and self.limits.on(self.watchers[pane]) is limit]
        return HeldAccount(
            account=limit.account,
            agent=limit.agent,
            since=limit.since,
            resets=limit.resets,
            error=limit.error,
            panes=[pane.id for pane in panes],
            held=sum(turn.is_parked for pane in panes for turn in self.queue.of(pane)),
        )
