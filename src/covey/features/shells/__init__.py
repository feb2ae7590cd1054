"""Shells: running a command at a prompt, and the log of commands that have run."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.shells.tools.commands import ListCommands
from covey.features.shells.tools.run import Run

FEATURE = Feature(purpose=Purpose.TYPING, tools=[ListCommands, Run])
