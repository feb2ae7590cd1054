"""The palette, which has every action and every place, and the list of keys."""

from functools import partial

from covey.features.terminal_ui.panels.go_to import place_choices
from covey.features.terminal_ui.panels.picker import Choice, Picker
from covey.features.terminal_ui.ui import Ui


def open_palette(ui: Ui) -> None:
    actions = [
        Choice(action.title, partial(ui.run, action.id), note=ui.keymap.label(action.id))
        for action in ui.keymap.actions.values()
        if action.id != "palette" and not action.id.startswith("tab_")
    ]
    ui.open(Picker(ui, "Palette", actions + place_choices(ui)))


def open_keys(ui: Ui) -> None:
    """List each action with all its keys, and with the name by which the settings rebind it."""
    keymap = ui.keymap
    choices = [
        Choice(action.title, partial(ui.run, action.id), action.id, ", ".join(keymap.labels(action.id)))
        for action in keymap.actions.values()
    ]
    ui.open(Picker(ui, "Keys, and their names for [ui.keys] in config.toml", choices))
