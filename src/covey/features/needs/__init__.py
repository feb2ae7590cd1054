"""One list of all that needs the person, for every interface."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.needs import topics
from covey.features.needs.needs import Needs, NeedSource
from covey.features.needs.of_panes import PaneNeeds
from covey.features.needs.tools.needs import ListNeeds
from covey.features.needs.unseen import UnseenNeeds


def _resume(needs: Needs, sources: list[NeedSource]) -> None:
    # Only now, since asking for the sources sooner would build the higher features out of their order.
    needs.follow(sources)


FEATURE = Feature(
    purpose=Purpose.DECIDING,
    services=[Needs, UnseenNeeds, PaneNeeds],
    tools=[ListNeeds],
    resume=_resume,
    topics=[topics.NEEDS],
)
