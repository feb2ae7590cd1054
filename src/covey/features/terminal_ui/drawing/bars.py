"""The rows around the panes: the tabs, each pane's header, the status line and the hints after the prefix."""

from collections.abc import Sequence
from functools import partial

from covey.agents.delivery.accounts import local_time
from covey.api.views import PaneView, WorkspaceView
from covey.features.approvals.topics import APPROVALS
from covey.features.needs.topics import NEEDS
from covey.features.panes.topics import PANES
from covey.features.terminal_ui.drawing.canvas import Canvas, Reaction
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.status import group_mark, need_mark, pane_mark, pane_state
from covey.features.terminal_ui.drawing.text import (
    ACCENT,
    BAD,
    BOLD,
    DIM,
    INVERSE,
    PLAIN,
    STRONG_ACCENT,
    WARNING,
    Part,
    joined,
    line,
    paragraphs,
    spread,
    width_of,
    width_of_parts,
)
from covey.features.terminal_ui.panels.cards import open_cards
from covey.features.terminal_ui.panels.go_to import open_go_to, open_need, workspace_title
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import Row

TAB_NAME_LENGTH = 18
HINT_WIDTH = 26
MESSAGE_ROWS = 4


def _short(name: str) -> str:
    return name if len(name) <= TAB_NAME_LENGTH else f"{name[: TAB_NAME_LENGTH - 1]}…"


def draw_tabs(canvas: Canvas, ui: Ui, workspace: WorkspaceView | None, area: Rect) -> None:
    if workspace is None:
        canvas.fill(area, [])
        return
    tabs: list[tuple[list[Part], Reaction]] = []
    current = 0
    for number, tab in enumerate(workspace.tabs, 1):
        mark = group_mark([pane for pane in ui.topics[PANES] if pane.tab == tab.tab], ui.topics[NEEDS])
        style = PLAIN
        if tab.tab == ui.place.tab:
            current = number - 1
            style = INVERSE
        label = (f" {number} {_short(ui.topics.tab_title(tab))} ", style)
        marks: list[Part] = [(f"{mark[0]} ", style or mark[1])] if mark[0].strip() else []
        tabs.append(([label, *marks], partial(ui.go_to, workspace.workspace, tab.tab)))
    start: list[Part] = [" ", (_short(workspace_title(workspace)), BOLD), " "]
    # Tabs are dropped from the start until the current one fits.
    first = 0
    while first < current and sum(width_of_parts(parts) for parts, _ in tabs[first : current + 1]) > (
        area.width - width_of_parts(start) - 2
    ):
        first += 1
    parts: list[Part] = []
    tabs[:first] = [([*start, "…" if first else " "], partial(open_go_to, ui))]
    for label_parts, reaction in tabs:
        canvas.clicks.append((Rect(area.x + width_of_parts(parts), area.y, width_of_parts(label_parts), 1), reaction))
        parts += label_parts
    canvas.fill(area, [line(parts, area.width)])


def pane_header(ui: Ui, pane: PaneView, width: int, hidden: int) -> Row:
    """Return the row above a pane. `hidden` is the number of the tab's panes that are out of view."""
    needs = ui.topics[NEEDS]
    has_keyboard = pane.pane == ui.place.keyboard
    rule = ("━", ACCENT) if has_keyboard else ("─", DIM)
    left: list[Part] = [rule, " ", pane_mark(pane, needs), " ", (pane.handle, STRONG_ACCENT if has_keyboard else PLAIN)]
    if pane.agent or pane.state != "idle":
        left.append((f" {pane_state(pane, needs)}{f': {pane.reason}' if pane.reason else ''}", DIM))
    left.append(" ")
    notes: list[Part] = []
    if hidden:
        notes.append((f"+{hidden} hidden", ACCENT))
    if pane.address and pane.cols > width:
        notes.append((f"{pane.cols} wide", DIM))
    if queued := [prompt for prompt in pane.prompts if prompt.status == "queued"]:
        notes.append((f"{len(queued)} queued", WARNING))
    if pane.limit:
        notes.append((f"held until {local_time(pane.limit.resets)}" if pane.limit.resets else "held: limit", WARNING))
    if pane.unread:
        notes.append((f"{pane.unread} unread", DIM))
    if pane.skips_approvals:
        notes.append(("never asks", WARNING))
    if pane.branch and width_of_parts([*left, *notes]) + len(notes) + width_of(pane.branch) + 4 <= width:
        notes.append((pane.branch, DIM))
    right = [part for note in notes for part in (" ", note)]
    return spread(left, [*right, " ", rule] if right else [], width, fill=rule)


def hint_parts(hints: Sequence[tuple[str, str]], width: int) -> list[Part]:
    """Return keys with what they do. Those that do not fit are left out, except the last."""
    hints = [hint for hint in hints if hint[0]]
    while len(hints) > 1 and sum(width_of(key) + width_of(does) + 3 for key, does in hints) > width + 1:
        del hints[-2]
    return [part for key, does in hints for part in ((f" {key}", ACCENT), (f" {does} ", DIM))]


def panel_status(ui: Ui, hints: Sequence[tuple[str, str]], width: int) -> Row:
    """Return the last row under a panel. One that hides the sidebar must not hide that the person is needed."""
    needs = ui.topics[NEEDS] if ui.panel and ui.panel.fills else []
    count: list[Part] = [need_mark(needs[0]), f" {len(needs)} "] if needs else []
    return spread(hint_parts(hints, width - width_of_parts(count) - 1), count, width)


def message_rows(ui: Ui, width: int) -> list[Row]:
    if ui.message is None:
        return []
    mark = "✗" if ui.message.is_problem else "▸"
    return paragraphs(f"{mark} {ui.message.text[:2000]}", width, BAD if ui.message.is_problem else BOLD)[:MESSAGE_ROWS]


def status_line(ui: Ui, width: int) -> tuple[Row, Reaction | None]:
    """Return the last row while the panes have the keyboard: what waits, and the keys to begin with."""
    keymap = ui.keymap
    if ui.place.awaited:
        waiting = f" Your keys are for a pane that is not here yet. {keymap.label('go_to')} takes them elsewhere."
        return line([(waiting, WARNING)], width), partial(open_go_to, ui)
    if cards := ui.topics[APPROVALS]:
        count = f" (+{len(cards) - 1})" if len(cards) > 1 else ""
        left: list[Part] = [(" ! ", f"{INVERSE};{WARNING}"), " ", (cards[0].sentence, WARNING)]
        return spread(left, [count, *hint_parts([(keymap.label("cards"), "decides")], width)], width), partial(
            open_cards, ui
        )
    if needs := ui.topics[NEEDS]:
        count = f" (+{len(needs) - 1})" if len(needs) > 1 else ""
        left = [" ", need_mark(needs[0]), " ", needs[0].sentence()]
        hint = hint_parts([(keymap.label("next_needing"), "goes there")], width)
        return spread(left, [count, *hint], width), partial(open_need, ui, needs[0])
    pane = ui.topics.pane(ui.place.pane)
    if pane and (held := next((prompt.held for prompt in pane.prompts if prompt.held), None)):
        return line([f" A prompt waits: {held}"], width), partial(ui.run, "cancel_prompt")
    first_keys = {"close_pane": "closes this pane"} if pane and pane.state == "exited" else {}
    first_keys |= {"palette": "palette", "new_agent": "new agent", "detach": "detach", "keys": "keys"}
    return line(hint_parts([(keymap.label(action), does) for action, does in first_keys.items()], width), width), None


def prefix_hints(ui: Ui, width: int, height: int) -> list[Row]:
    """Return the keys that can follow the prefix, in columns."""
    hints = ui.keymap.after_prefix_hints()
    columns = max(1, width // HINT_WIDTH)
    count = max(1, min(height - 1, -(-len(hints) // columns)))
    key_width = max((width_of(keys) for keys, _ in hints), default=0)
    cells = [line([(f" {keys:>{key_width}}", ACCENT), " ", does], width // columns) for keys, does in hints]
    rows = [cells[index::count][:columns] for index in range(count)]
    return [line([("─" * width, DIM)], width), *(joined(row, [width // columns] * len(row)) for row in rows)]
