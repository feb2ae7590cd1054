"""`activity`: show the record of requests."""

from typing import Annotated

from pydantic import Field

from covey.access.activity import Activity, ActivityEntry, Filter
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Id
from covey.api.purposes import Purpose
from covey.api.results import Result, table
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.text import dated


class ActivityArgs(Args):
    only: Annotated[Filter, Field(description="asked: raised a card; refused: by the policy or by you")] = "all"
    caller: Annotated[str, Field(description="as the record names it", max_length=200)] | None = None
    last: Annotated[Id, Field(description="only the newest N")] | None = None


class ActivityResult(Result):
    """Entries of the record, with the counts for its filters."""

    activity: list[ActivityEntry]
    counts: dict[Filter, int]
    """How many entries each value of `only` would give for this caller."""
    callers: dict[str, int]

    def plain(self) -> str:
        def row(entry: ActivityEntry) -> list[str]:
            when = dated(entry.time, seconds=True)
            return [when, entry.outcome, entry.sentence + (f" ({entry.reason})" if entry.reason else "")]

        return table(list(map(row, self.activity)), wrap=True) or "No such request has been recorded."


class ShowActivity(Tool[ActivityArgs, ActivityResult]):
    name = "activity"
    description = "Show the record of requests and how each went, oldest first."
    group = Group.OWNER
    over_mcp = False
    examples = ("activity --only refused --last 20",)
    known_as = ("audit",)
    purpose = Purpose.WATCHING

    activity: Activity

    async def plan(self, call: Call, args: ActivityArgs) -> Plan[ActivityResult]:
        def listing() -> ActivityResult:
            return ActivityResult(
                activity=self.activity.entries(args.only, args.caller, args.last),
                counts=self.activity.counts(args.caller),
                callers=self.activity.callers(args.only),
            )

        return Plan("read the activity", giving(listing), risk=Risk(reads=True))
