"""What has happened since the person last looked. Their `digest` has it too."""

from covey.api.feature import Feature
from covey.features.catching_up.catching_up import CatchingUp
from covey.features.catching_up.tools.news import ShowNews

FEATURE = Feature(services=[CatchingUp], tools=[ShowNews])
