"""The terminal UI, which the host draws from the page's topics and the panes' own screens, and `attach`."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.terminal_ui.attach.attachments import Attachments
from covey.features.terminal_ui.key_settings import check_keys
from covey.features.terminal_ui.sessions import UiSessions
from covey.features.terminal_ui.tools.scrollback import ReadScrollback
from covey.features.terminal_ui.tools.ui import OpenUi
from covey.store.settings_file import SettingsFile


def _connect(settings: SettingsFile) -> None:
    settings.checks.append(check_keys)


FEATURE = Feature(
    connect=_connect, purpose=Purpose.WATCHING, services=[UiSessions, Attachments], tools=[OpenUi, ReadScrollback]
)
