"""What the page is sent of the needs."""

from covey.api.topics import Crossing, Source, Topic, joined
from covey.base.text import one_line
from covey.features.needs.needs import Needs
from covey.features.needs.views import NeedView, by_urgency


def _needs(needs: Needs) -> Source[list[NeedView]]:
    """All that needs the person, on this machine and the linked ones, most urgent first."""
    return Source(needs.current, [needs.changed])


def _merge(own: list[NeedView], others: list[list[NeedView]]) -> list[NeedView]:
    return by_urgency(joined(own, others))


def _adopt(needs: list[NeedView], machine: str) -> list[NeedView]:
    """Have each need say where it is from, whatever its words are."""
    return [
        need.model_copy(
            update={"machine": machine, "title": one_line(f"{machine}:{need.title}"), "detail": one_line(need.detail)}
        )
        for need in needs
    ]


NEEDS = Topic[list[NeedView]](
    "needs", _needs, crossing=Crossing([], _merge, _adopt, offline=lambda needs: [], shortens=True)
)
