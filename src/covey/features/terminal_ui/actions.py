"""Every action of the terminal UI, with its default keys. Those that tmux has too are on tmux's keys."""

from functools import partial

from covey.api.page_commands import ActionName
from covey.base.errors import NotFoundError
from covey.features.terminal_ui import layout_actions as layout
from covey.features.terminal_ui.input.keymap import Action
from covey.features.terminal_ui.panels import failures, go_to, palette, pane_forms
from covey.features.terminal_ui.panels.board.board import open_board
from covey.features.terminal_ui.panels.cards import open_cards
from covey.features.terminal_ui.panels.diff.changes import open_diff
from covey.features.terminal_ui.panels.diff.worktrees import open_worktrees
from covey.features.terminal_ui.panels.mail.mail import open_mail
from covey.features.terminal_ui.panels.picker import Choice, Picker
from covey.features.terminal_ui.panels.reports import open_news, open_usage
from covey.features.terminal_ui.panels.scrollback import open_scrollback
from covey.features.terminal_ui.panels.simple import Confirmation
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.input_events import Paste
from covey.workspace.split_tree import Side

_SIDES: tuple[Side, ...] = ("left", "right", "up", "down")


async def _scroll_back(first_key: str, ui: Ui) -> None:
    (await open_scrollback(ui, ui.pane().pane)).press(first_key)


def _paste(ui: Ui) -> None:
    if not ui.last_copied:
        raise NotFoundError("Nothing has been copied here yet. Your terminal's own paste works as usual.")
    ui.pasted.emit(Paste(ui.last_copied))


async def _report(ui: Ui, tool: str, **arguments: object) -> None:
    ui.tell((await ui.call(tool, **arguments))["done"])


def _interrupt_all(ui: Ui) -> None:
    text = "Each stops its turn, and keeps running."
    ui.open(Confirmation(ui, "Interrupt every agent?", text, partial(_report, ui, "interrupt")))


async def _sleep(ui: Ui) -> None:
    await _report(ui, "sleep", pane=[str(ui.pane().pane)])


def _cancel_prompt(ui: Ui) -> None:
    pane = ui.pane()
    choices = [
        Choice(one.text, partial(ui.call, "prompt", pane=str(pane.pane), cancel=one.turn), one.held or "", one.sender)
        for one in pane.prompts
        if one.cancellable
    ]
    ui.open(Picker(ui, f"Cancel a prompt that waits for {pane.handle}", choices, "No prompt waits for this pane."))


def _keys(*keys: str) -> tuple[str, ...]:
    return tuple(f"prefix {key}" for key in keys)


ACTIONS = [
    Action("next_needing", "Go to the next that needs you", go_to.open_next_need, ("M-a", *_keys("a")), "next for you"),
    Action("cards", "Decide a card or answer a question", open_cards, _keys("g"), "decide a card"),
    Action("new_agent", "New agent", pane_forms.open_new_agent, _keys("N"), "new agent"),
    Action("prompt", "Prompt an agent", pane_forms.open_prompt, _keys("P"), "prompt"),
    Action("new_worktree", "New worktree", pane_forms.open_new_worktree, _keys("W"), "new worktree"),
    Action("board", "The board", open_board, _keys("B"), "board"),
    Action("diff", "This pane's diff, with Finish", open_diff, _keys("D"), "diff"),
    Action("worktrees", "Worktrees", open_worktrees, _keys("T"), "worktrees"),
    Action("mail", "Mail", open_mail, _keys("m"), "mail"),
    Action("palette", "Palette", palette.open_palette, _keys(":", "Space"), "palette"),
    Action("go_to", "Go to a pane, tab or workspace", go_to.open_go_to, _keys("w"), "go to"),
    Action("new_tab", "New tab with a shell", partial(pane_forms.open_shell, place="tab"), _keys("c"), "new tab"),
    Action("split_right", "Split right", partial(pane_forms.open_shell, place="right"), _keys("%", "|"), "split"),
    Action("split_down", "Split down", partial(pane_forms.open_shell, place="down"), _keys('"', "-"), "split"),
    Action("zoom", "Zoom this pane, or show all again", layout.toggle_zoom, _keys("z"), "zoom"),
    *(
        Action(f"pane_{side}", f"Go to the pane {side}", partial(layout.go_beside, side), _keys(side), "go to a pane")
        for side in _SIDES
    ),
    Action("next_pane", "Next pane", partial(layout.step_pane, 1), _keys("o")),
    Action("previous_pane", "Previous pane", partial(layout.step_pane, -1), _keys("O")),
    Action("last_pane", "Back to the last pane", layout.go_back, _keys(";", "l"), "last pane"),
    Action("next_tab", "Next tab", partial(layout.step_tab, 1), _keys("n"), "next, last tab"),
    Action("previous_tab", "Previous tab", partial(layout.step_tab, -1), _keys("p"), "next, last tab"),
    *(
        Action(f"tab_{number}", f"Tab {number}", partial(layout.go_to_tab, number), _keys(str(number)), "that tab")
        for number in range(1, 10)
    ),
    Action("workspaces", "Go to a workspace", go_to.open_workspaces, _keys("s"), "workspaces"),
    Action("next_workspace", "Next workspace", partial(layout.step_workspace, 1), _keys(")")),
    Action("previous_workspace", "Previous workspace", partial(layout.step_workspace, -1), _keys("(")),
    Action("scrollback", "Scroll back, select and copy", partial(_scroll_back, ""), _keys("["), "scroll, copy"),
    Action("page_up", "Scroll back one page", partial(_scroll_back, "PgUp"), _keys("PgUp")),
    Action("search", "Search this pane's history", partial(_scroll_back, "/"), _keys("/"), "search"),
    Action("paste", "Paste what was copied last", _paste, _keys("]"), "paste"),
    *(
        Action(f"resize_{side}", f"Resize {side}", partial(layout.resize, side), _keys(f"C-{side}"), "resize", True)
        for side in _SIDES
    ),
    Action("swap_next", "Swap with the next pane", partial(layout.swap, 1), _keys("}")),
    Action("swap_previous", "Swap with the previous pane", partial(layout.swap, -1), _keys("{")),
    Action("tidy", "Tidy this tab into a grid", layout.tidy, _keys("E")),
    Action("move_pane", "Move this pane to another tab", layout.open_move, _keys("!")),
    Action("rename_tab", "Rename this tab", pane_forms.open_rename_tab, _keys(","), "rename tab, pane"),
    Action("rename_pane", "Rename this pane", pane_forms.open_rename_pane, _keys("."), "rename tab, pane"),
    Action("rename_workspace", "Rename this workspace", pane_forms.open_rename_workspace, _keys("$")),
    Action("new_workspace", "Open a folder as a workspace", pane_forms.open_new_workspace, _keys("S")),
    Action("close_pane", "Close this pane", layout.close_pane, _keys("x"), "close pane, tab"),
    Action("close_tab", "Close this tab", layout.close_tab, _keys("&"), "close pane, tab"),
    Action("close_workspace", "Close this workspace, and keep its panes running", layout.close_workspace),
    Action("undo_close", "Reopen the pane that was closed last", layout.undo_close, _keys("u")),
    Action("cancel_prompt", "Cancel a prompt that waits for this pane", _cancel_prompt),
    Action("failure", "Retry or dismiss a failed turn, or release a usage limit", failures.open_choices),
    Action("handoff", "Hand this pane's work to another agent", failures.open_handoff),
    Action("sleep", "Put this agent to sleep", _sleep),
    Action("interrupt_all", "Interrupt every agent", _interrupt_all, _keys("I")),
    Action("catch_up", "Catch up on what has happened", open_news, _keys("C")),
    Action("usage", "Usage and costs", open_usage, _keys("U")),
    Action("sidebar", "Show or hide the sidebar", layout.toggle_sidebar, _keys("b"), "sidebar"),
    Action("redraw", "Draw everything again", lambda ui: ui.repaint_wanted.emit(), _keys("r")),
    Action("detach", "Detach, and keep everything running", lambda ui: ui.detached.set(), _keys("d"), "detach"),
    Action("keys", "List the keys", palette.open_keys, _keys("?")),
]
PAGE_ACTIONS: dict[ActionName, str] = {
    "next-pane": "next_pane",
    "previous-pane": "previous_pane",
    "next-tab": "next_tab",
    "previous-tab": "previous_tab",
    "next-workspace": "next_workspace",
    "previous-workspace": "previous_workspace",
    "maximise": "zoom",
    "toggle-sidebar": "sidebar",
}
"""The action for each that the tool `action` can ask for, apart from `next-needing`, which must open no card."""
