"""Refuse a change to the settings that gives the terminal UI a key which it cannot use."""

from covey.base.errors import UsageError
from covey.store.settings import Settings


def check_keys(before: Settings, after: Settings) -> None:
    if before.ui == after.ui:
        return
    from covey.features.terminal_ui.actions import ACTIONS
    from covey.features.terminal_ui.input.keymap import Keymap

    old, new = (Keymap(ACTIONS, settings.ui, in_tmux=False).problems for settings in (before, after))
    # A fault from an edit by hand must not stand in the way of mending another.
    if problems := [problem for problem in new if problem not in old]:
        raise UsageError(" ".join(problems))
