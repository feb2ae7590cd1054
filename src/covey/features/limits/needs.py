"""The accounts that are at a limit, as needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from covey.agents.delivery.accounts import AccountLimits
from covey.api.topics import AnySignal
from covey.features.limits.stops import Stops
from covey.features.needs.needs import NeedSource
from covey.features.needs.views import NeedView, detail_line
from covey.workspace.panes import Panes


@dataclass
class LimitNeeds(NeedSource):
    """Lists an account for as long as its work is held."""

    limits: AccountLimits
    stops: Stops
    panes: Panes

    def need_changes(self) -> list[AnySignal]:
        return [self.limits.changed, self.stops.changed]

    def needs(self) -> Iterator[NeedView]:
        for limit in self.limits.reached.values():
            stopped = (self.panes.get(one.pane) for one in self.stops.by_pane.values() if one.account == limit.account)
            pane = next(filter(None, stopped), None)
            held = "Its work is held until then." if limit.resets else "Its work is held until you release it."
            yield NeedView(
                id=f"limit-{limit.account}",
                kind="limit",
                title=limit.name,
                detail=detail_line(f"{limit.sentence()}. {held}"),
                since=limit.since,
                pane=pane.id if pane else None,
                workspace=pane.record.workspace if pane else None,
            )
