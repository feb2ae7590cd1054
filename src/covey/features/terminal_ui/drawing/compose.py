"""Lay out one frame: the sidebar, the tabs, the panes, and over them any panel."""

from covey.api.views import PaneView, TabView
from covey.features.terminal_ui.drawing import bars
from covey.features.terminal_ui.drawing.canvas import Canvas
from covey.features.terminal_ui.drawing.geometry import Arrangement, Rect, arrange
from covey.features.terminal_ui.drawing.sidebar import draw_sidebar
from covey.features.terminal_ui.drawing.text import ACCENT, BOLD, DIM, INVERSE, Part, line, paragraphs, spread
from covey.features.terminal_ui.panels.panel import Panel, Sheet
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import BLANK, Row

SMALLEST = (30, 10)
# A narrower terminal has no sidebar until the person asks for it.
SIDEBAR_FROM = 80
SIDEBAR_WIDTHS = (21, 32)
_LINE = line([("│", DIM)], 1)


def compose(ui: Ui, cols: int, height: int) -> tuple[Canvas, dict[int, Rect]]:
    """Return a frame, and the whole terminal of each pane in view, which a panel may partly cover."""
    canvas = Canvas(cols, height)
    ui.is_too_small = cols < SMALLEST[0] or height < SMALLEST[1]
    if ui.is_too_small:
        canvas.fill(Rect(0, 0, cols, height), paragraphs("Covey needs {} columns and {} rows.".format(*SMALLEST), cols))
        return canvas, {}
    workspace, tab = ui.in_view()
    ui.shows_sidebar = cols >= SIDEBAR_FROM if ui.memory.sidebar is None else ui.memory.sidebar
    left = min(max(SIDEBAR_WIDTHS[0], cols // 5), SIDEBAR_WIDTHS[1]) + 1 if ui.shows_sidebar else 0
    if left:
        draw_sidebar(canvas, ui, Rect(0, 0, left - 1, height - 1))
        canvas.fill(Rect(left - 1, 0, 1, height - 1), [_LINE] * height)
    bars.draw_tabs(canvas, ui, workspace, Rect(left, 0, cols - left, 1))
    shown = _draw_panes(canvas, ui, tab, Rect(left, 1, cols - left, height - 2))
    terminals = dict(canvas.terminals)
    if panel := ui.panel:
        sheet = _draw_panel(canvas, panel, shown)
        _draw_last_rows(canvas, ui, bars.panel_status(ui, sheet.hints, cols))
    else:
        canvas.cursor_pane = ui.place.keyboard
        status, reaction = bars.status_line(ui, cols)
        _draw_last_rows(canvas, ui, status)
        if reaction:
            canvas.clicks.append((Rect(0, height - 1, cols, 1), reaction))
    if canvas.cursor_pane not in canvas.terminals:
        canvas.cursor_pane = None
    return canvas, terminals


def _draw_panes(canvas: Canvas, ui: Ui, tab: TabView | None, area: Rect) -> Arrangement:
    ui.arrangement = shown = arrange(tab.layout if tab else None, area)
    if tab is None or ui.place.pane is None:
        canvas.fill(area, _welcome(ui, area.width))
        return shown
    if tab.tab in ui.place.zoomed or shown.is_cramped:
        shown = arrange(ui.place.pane, area)
    for divider in shown.dividers:
        if divider.is_vertical:
            canvas.fill(divider.rect, [_LINE] * divider.rect.height)
    for number, pane_area in shown.areas.items():
        pane = ui.topics.pane(number)
        if pane is None:
            canvas.fill(pane_area, [])
            continue
        header = bars.pane_header(ui, pane, pane_area.width, len(tab.panes) - len(shown.areas))
        canvas.fill(pane_area._replace(height=1), [header])
        if pane.kind == "terminal":
            canvas.terminals[number] = pane_area.below_header
        else:
            canvas.fill(pane_area.below_header, _only_in_the_page(pane, pane_area.width))
    canvas.shown = shown
    return shown


def _welcome(ui: Ui, width: int) -> list[Row]:
    steps = {
        "new_agent": "Start an agent",
        "new_tab": "Open a shell",
        "board": "Work through a backlog",
        "palette": "Find any other action",
        "detach": "Leave, while everything keeps running",
    }
    rows = [line([(f"  {ui.keymap.label(action):>12}  ", ACCENT), does], width) for action, does in steps.items()]
    return [BLANK, line([("  There is no pane here yet.", BOLD)], width), BLANK, *rows]


def _only_in_the_page(pane: PaneView, width: int) -> list[Row]:
    what = "An editor" if pane.kind == "editor" else "A preview"
    return [
        BLANK,
        *paragraphs(f"{what} of {pane.target}. Only the page can show it; `covey url` has the link.", width, DIM),
    ]


def _draw_panel(canvas: Canvas, panel: Panel, shown: Arrangement) -> Sheet:
    if area := shown.areas.get(panel.pane or 0):
        sheet = panel.draw(area.width, area.height - 1)
        canvas.terminals.pop(panel.pane or 0, None)
    else:
        most = canvas.height - 2
        sheet = panel.draw(canvas.cols, most)
        count = most if panel.fills else min(len(sheet.rows), most)
        area = Rect(0, most - count, canvas.cols, count + 1)
        canvas.clear_from(area.y)
    rule = ("━", ACCENT)
    note: list[Part] = [" ", (sheet.note, DIM), " ", rule] if sheet.note else []
    title = spread([rule, " ", (sheet.title, BOLD), " "], note, area.width, fill=rule)
    canvas.fill(area, [title, *sheet.rows])
    canvas.panel = area = area.below_header
    canvas.clicks = [
        (Rect(area.x + spot.x, area.y + spot.y, spot.width, spot.height), reaction)
        for spot, reaction in sheet.clicks
        if 0 <= spot.y < area.height
    ] + [(spot, reaction) for spot, reaction in canvas.clicks if panel.pane]
    canvas.cursor = sheet.cursor and (area.x + sheet.cursor[0], area.y + sheet.cursor[1])
    return sheet


def _draw_last_rows(canvas: Canvas, ui: Ui, status: Row) -> None:
    """Draw the status line, or in its place a message or the hints, which may lie over the rows above it."""
    cols = canvas.cols
    rows = bars.message_rows(ui, cols) or [status]
    if ui.panel and ui.panel.is_steady:
        del rows[1:]
    if ui.memory.after_prefix:
        hints = bars.hint_parts([("?", "all keys"), (ui.keymap.prefix_label, "sends itself"), ("Esc", "cancels")], cols)
        rows = bars.prefix_hints(ui, cols, canvas.height - 1) if ui.shows_hints else []
        rows.append(line([(f" {ui.keymap.prefix_label} ", f"{INVERSE};{ACCENT}"), *hints], cols))
    top = canvas.height - len(rows)
    canvas.clear_from(top)
    canvas.fill(Rect(0, top, cols, len(rows)), rows)
    if canvas.cursor and canvas.cursor[1] >= top:
        canvas.cursor = None
