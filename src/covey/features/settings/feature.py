"""The settings in config.toml."""

from covey.api.feature import Feature
from covey.features.settings.tools.settings import ChangeSettings

FEATURE = Feature(tools=[ChangeSettings])
