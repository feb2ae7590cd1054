"""Usage limits: holding the work of an account that has run out, and going on after its reset."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.limits.going_on import GoingOn
from covey.features.limits.needs import LimitNeeds
from covey.features.limits.noticing import LimitNoticer
from covey.features.limits.stops import Stops
from covey.features.limits.tools.limits import Limits


def _resume(going_on: GoingOn) -> None:
    going_on.resume()


FEATURE = Feature(
    purpose=Purpose.WATCHING, services=[Stops, GoingOn, LimitNoticer, LimitNeeds], tools=[Limits], resume=_resume
)
