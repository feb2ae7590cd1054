"""The stored record of what happens, which `events` prints and follows. Each feature adds its own kinds."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.events.command import EventsCommand
from covey.features.events.log import EventLog
from covey.features.events.tools.events import Events

FEATURE = Feature(purpose=Purpose.WATCHING, services=[EventLog, EventsCommand], tools=[Events])
