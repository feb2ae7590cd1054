"""Waiting for a turn, a card, a command or some output."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.waiting.tools.wait import Wait

FEATURE = Feature(purpose=Purpose.WATCHING, tools=[Wait])
