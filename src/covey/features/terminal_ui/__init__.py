"""The terminal UI, which the host draws from the page's topics and the panes' own screens, and `attach`."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.terminal_ui.attach.attachments import Attachments
from covey.features.terminal_ui.sessions import UiSessions
from covey.features.terminal_ui.tools.scrollback import ReadScrollback
from covey.features.terminal_ui.tools.ui import OpenUi

FEATURE = Feature(purpose=Purpose.WATCHING, services=[UiSessions, Attachments], tools=[OpenUi, ReadScrollback])
