"""The actions that move among panes, tabs and workspaces, and that arrange and close them."""

from collections.abc import Sequence
from functools import partial

from covey.base.errors import NotFoundError
from covey.base.text import counted
from covey.features.panes.topics import CLOSED
from covey.features.terminal_ui.panels.panel import Work
from covey.features.terminal_ui.panels.picker import Choice, Picker
from covey.features.terminal_ui.panels.simple import Confirmation
from covey.features.terminal_ui.ui import Ui
from covey.workspace.split_tree import Side

# For so long a closed program runs on unseen, and can be brought back as it was. The page waits as long.
UNDO_SECONDS = 8
RESIZE_STEPS = {"left": -4, "right": 4, "up": -2, "down": 2}


def _next(ids: Sequence[int], current: int | None, step: int) -> int:
    return ids[(ids.index(current) + step) % len(ids)] if current in ids else ids[0]


def step_pane(step: int, ui: Ui) -> None:
    if panes := ui.tab().panes:
        ui.go_to_pane(_next(panes, ui.place.pane, step))


def step_tab(step: int, ui: Ui) -> None:
    if tabs := [tab.tab for tab in ui.workspace().tabs]:
        ui.go_to(tab=_next(tabs, ui.place.tab, step))


def step_workspace(step: int, ui: Ui) -> None:
    if workspaces := [one.workspace for one in ui.topics.open_workspaces()]:
        ui.go_to(_next(workspaces, ui.place.workspace, step))


def go_to_tab(number: int, ui: Ui) -> None:
    tabs = ui.workspace().tabs
    if number > len(tabs):
        raise NotFoundError(f"This workspace has only {counted(len(tabs), 'tab')}.")
    ui.go_to(tab=tabs[number - 1].tab)


def go_back(ui: Ui) -> None:
    if pane := ui.topics.pane(ui.place.previous_pane):
        ui.go_to_pane(pane.pane)


def go_beside(side: Side, ui: Ui) -> None:
    ui.lay_out_now()
    if pane := ui.arrangement.neighbour(ui.pane().pane, side):
        ui.go_to_pane(pane)


def toggle_zoom(ui: Ui) -> None:
    ui.place.zoomed ^= {ui.tab().tab}


def toggle_sidebar(ui: Ui) -> None:
    ui.memory.sidebar = ui.shows_sidebar = not ui.shows_sidebar


async def resize(side: Side, ui: Ui) -> None:
    ui.lay_out_now()
    if divider := ui.arrangement.edge(ui.pane().pane, vertical=side in ("left", "right")):
        sizes = divider.sizes_at(divider.position + RESIZE_STEPS[side])
        await ui.call("resize", tab=ui.tab().tab, path=list(divider.path), sizes=sizes)


async def swap(step: int, ui: Ui) -> None:
    pane = ui.pane().pane
    if (other := _next(ui.tab().panes, pane, step)) != pane:
        await ui.call("move", pane=str(pane), beside=str(other), swap=True)


async def tidy(ui: Ui) -> None:
    await ui.call("tab", action="tidy", workspace=str(ui.workspace().workspace), tab=str(ui.tab().tab))


def open_move(ui: Ui) -> None:
    pane = ui.pane()
    workspace = str(pane.workspace)

    async def move(tab: int | None) -> None:
        tab = tab or (await ui.call("tab", action="new", workspace=workspace))["tab"]
        await ui.call("move", pane=str(pane.pane), workspace=workspace, tab=str(tab))

    others = [tab for tab in ui.workspace().tabs if tab.tab != pane.tab]
    choices = [
        Choice(ui.topics.tab_title(tab), partial(move, tab.tab), counted(len(tab.panes), "pane")) for tab in others
    ]
    ui.open(Picker(ui, f"Move {pane.handle} to", [Choice("A new tab", partial(move, None)), *choices]))


def close_pane(ui: Ui) -> Work:
    pane = ui.pane()

    async def close() -> None:
        await ui.call("close", pane=str(pane.pane), grace=UNDO_SECONDS)
        ui.tell(f"Closed {pane.handle}. {ui.keymap.label('undo_close') or 'The palette'} brings it back.")

    if pane.address:
        # A linked pane is in use elsewhere, and is only put away.
        return ui.call("close", pane=str(pane.pane), hide=True)
    if pane.state == "exited":
        return close()
    loss = "Its changes have not been saved." if pane.unsaved else "That ends what runs in it."
    ui.open(Confirmation(ui, f"Close {pane.handle}?", loss, close))
    return None


def close_tab(ui: Ui) -> None:
    tab = ui.tab()
    close = partial(
        ui.call, "tab", action="close", workspace=str(ui.place.workspace), tab=str(tab.tab), grace=UNDO_SECONDS
    )
    text = f"That ends what runs in its {counted(len(tab.panes), 'pane')}."
    ui.open(Confirmation(ui, f"Close the tab {ui.topics.tab_title(tab)}?", text, close))


async def close_workspace(ui: Ui) -> None:
    ui.tell((await ui.call("workspace", action="close", workspace=str(ui.workspace().workspace)))["done"])


async def undo_close(ui: Ui) -> None:
    if not (closed := ui.topics[CLOSED]):
        raise NotFoundError("No pane has been closed lately.")
    await ui.call("close", pane=str(closed[-1].pane), undo=True)
    ui.go_to_pane(closed[-1].pane)
