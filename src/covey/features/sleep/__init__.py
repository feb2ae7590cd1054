"""Sleep: ending an idle agent's processes, and resuming it when it is next needed."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.sleep.failures import FailedWakes
from covey.features.sleep.held_keys import HeldKeys
from covey.features.sleep.offer import SleepOffer
from covey.features.sleep.rest_timer import RestTimer
from covey.features.sleep.resumer import Resumer
from covey.features.sleep.sleeper import Sleeper
from covey.features.sleep.tools.sleep import Sleep


def _resume(failures: FailedWakes, sleeper: Sleeper, timer: RestTimer, offer: SleepOffer) -> None:
    failures.resume()
    sleeper.resume()
    timer.resume()
    offer.resume()


FEATURE = Feature(
    purpose=Purpose.ARRANGING,
    services=[HeldKeys, FailedWakes, Resumer, Sleeper, RestTimer, SleepOffer],
    tools=[Sleep],
    resume=_resume,
)
