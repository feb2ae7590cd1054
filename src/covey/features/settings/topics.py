"""What the page is sent of the settings and the theme."""

from covey.api.topics import Source, Topic
from covey.features.settings.theme import Theme
from covey.store.settings import Settings
from covey.store.settings_file import SettingsFile


def _settings(file: SettingsFile) -> Source[Settings]:
    """The settings in force. A paired device is sent only those of the app."""
    return Source(lambda: file.current, [file.changed])


def _problem(file: SettingsFile) -> Source[str | None]:
    """Why config.toml cannot be read."""
    return Source(lambda: file.problem, [file.changed])


def _light_until(theme: Theme) -> Source[float | None]:
    """The time until which a program that asked was told of a light background. None while that is still so."""
    return Source(theme.light_until, [theme.changed])


SETTINGS = Topic("settings", _settings, device=(), for_device=lambda settings, device: Settings(app=settings.app))
SETTINGS_PROBLEM = Topic("settings_problem", _problem)
LIGHT_UNTIL = Topic("light_until", _light_until, device=("watch",))
