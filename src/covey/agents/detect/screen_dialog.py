"""Read an agent's dialog off its screen, to answer one that no hook can."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from covey.agents.catalog.definition import Agent
from covey.agents.hooks.requests import Showing, ToolCallNotice


class ScreenDialog(NamedTuple):
    """A dialog on an agent's screen, and the call that it asks about."""

    call: ToolCallNotice
    key: str | None = None
    """The key that allows it once. None unless the dialog is certain to be about it."""
    whole: bool = False
    """The screen shows the whole command, or names every file."""


def without_frames(text: str) -> str:
    """Return text without white space and frames, since a dialog wraps its text and draws a frame round it."""
    return re.sub(r"[\s\u2500-\u259f]+", "", text)


def _showing(call: ToolCallNotice, screen: str) -> Showing:
    if call.showing:
        return call.showing(screen)
    use = call.use
    text = without_frames(screen)
    names = [use.command] if use.command else [os.path.basename(path) for path in use.paths]
    return "whole" if names and all(without_frames(name) in text for name in names) else "unsure"


def read_dialog(agent: Agent, calls: Sequence[ToolCallNotice], screen: str) -> ScreenDialog | None:
    """Return which of the unfinished calls the dialog is about, or None if it could be any of several."""
    showings = [(call, _showing(call, screen)) for call in calls]
    possible = [(call, shown) for call, shown in showings if shown != "another"]
    if len(possible) != 1:
        return ScreenDialog(calls[0]) if len(calls) == 1 else None
    ((call, shown),) = possible
    # A later call may be the one asked about, though drawn past recognition, and this one may have needed no dialog.
    if call is not calls[-1]:
        return None
    # A command can look like an option too, but the options come last.
    options = list(agent.allow_option.finditer(screen)) if agent.allow_option and shown != "unsure" else []
    return ScreenDialog(call, options[-1][1], shown == "whole") if options else ScreenDialog(call)
