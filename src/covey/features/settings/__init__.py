"""The settings in config.toml."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.settings import topics
from covey.features.settings.theme import Theme
from covey.features.settings.tools.settings import ChangeSettings

FEATURE = Feature(
    purpose=Purpose.SETTING_UP,
    tools=[ChangeSettings],
    topics=[topics.SETTINGS, topics.SETTINGS_PROBLEM, topics.LIGHT_UNTIL],
    services=[Theme],
)
