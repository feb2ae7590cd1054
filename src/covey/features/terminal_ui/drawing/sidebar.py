"""The sidebar: who needs the person, the other agents, and the workspaces."""

from functools import partial
from typing import NamedTuple

from covey.features.machines.topics import MACHINES
from covey.features.needs.topics import NEEDS
from covey.features.panes.topics import PANES
from covey.features.terminal_ui.drawing.canvas import Canvas, Reaction
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.status import group_mark, need_mark, pane_mark, pane_state
from covey.features.terminal_ui.drawing.text import BAD, BOLD, DIM, PLAIN, STRONG_ACCENT, Part, line, spread
from covey.features.terminal_ui.panels.go_to import open_go_to, open_need, workspace_title
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.rows import BLANK, Row


class _Entry(NamedTuple):
    """One thing in the sidebar. Its note goes at the right, and its detail on a second row if there is room."""

    mark: Part
    name: str
    note: Part
    reaction: Reaction | None
    is_current: bool = False
    detail: str = ""


def _needs(ui: Ui) -> list[_Entry]:
    return [
        _Entry(need_mark(need), need.title, "", partial(open_need, ui, need), detail=need.detail)
        for need in ui.topics[NEEDS]
    ]


def _agents(ui: Ui) -> list[_Entry]:
    needs = ui.topics[NEEDS]
    listed = {need.pane for need in needs}
    agents = [pane for pane in ui.topics[PANES] if pane.agent and pane.pane not in listed]
    return [
        _Entry(
            pane_mark(pane, needs),
            pane.handle,
            (pane_state(pane, needs), DIM),
            partial(ui.go_to_pane, pane.pane),
            pane.pane == ui.place.pane,
        )
        for pane in sorted(agents, key=lambda pane: (pane.state != "working", pane.state == "exited"))
    ]


def _workspaces(ui: Ui) -> list[_Entry]:
    down = {machine.name for machine in ui.topics[MACHINES] if machine.state != "connected"}
    return [
        _Entry(
            group_mark([pane for pane in ui.topics[PANES] if pane.workspace == one.workspace], ui.topics[NEEDS]),
            workspace_title(one),
            ("down", BAD) if one.machine in down else "",
            partial(ui.go_to, one.workspace),
            one.workspace == ui.place.workspace,
        )
        for one in ui.topics.open_workspaces()
    ]


def _shares(wanted: list[int], room: int) -> list[int]:
    """Share out rows among the sections in turn, so that a long one leaves the others theirs."""
    shares = [0] * len(wanted)
    while room > 0 and shares != wanted:
        for index, most in enumerate(wanted):
            if room and shares[index] < most:
                shares[index] += 1
                room -= 1
    return shares


def _section(ui: Ui, entries: list[_Entry], width: int, room: int) -> list[tuple[Row, Reaction | None]]:
    shown = entries if len(entries) <= room else entries[: max(0, room - 1)]
    spare = room - len(entries)
    rows: list[tuple[Row, Reaction | None]] = []
    for entry in shown:
        name = (entry.name, STRONG_ACCENT if entry.is_current else PLAIN)
        note = [" ", entry.note, " "] if entry.note else []
        rows.append((spread(["▌" if entry.is_current else " ", entry.mark, " ", name], note, width), entry.reaction))
        if entry.detail and spare > 0:
            rows.append((line(["   ", (entry.detail, DIM)], width), entry.reaction))
            spare -= 1
    if len(shown) < len(entries) and room:
        rows.append((line([(f"   and {len(entries) - len(shown)} more", DIM)], width), partial(open_go_to, ui)))
    return rows


def draw_sidebar(canvas: Canvas, ui: Ui, area: Rect) -> None:
    needs = _needs(ui)
    sections = [
        (f"Needs you {len(needs)}" if needs else "Needs you", needs, "Nothing waits."),
        ("Agents", _agents(ui), "No other agent." if needs else f"{ui.keymap.label('new_agent')} starts one."),
        ("Workspaces", _workspaces(ui), "None is open."),
    ]
    wanted = [max(1, len(entries) + sum(bool(one.detail) for one in entries)) for _, entries, _ in sections]
    shares = _shares(wanted, area.height - 2 * len(sections) + 1)
    rows: list[tuple[Row, Reaction | None]] = []
    for (heading, entries, if_empty), share in zip(sections, shares, strict=True):
        rows.append((line([" ", (heading, BOLD)], area.width), None))
        rows += _section(ui, entries, area.width, share) or [(line([" ", (if_empty, DIM)], area.width), None)]
        rows.append((BLANK, None))
    canvas.fill(area, [row for row, _ in rows])
    for y, (_, reaction) in enumerate(rows[: area.height], area.y):
        if reaction:
            canvas.clicks.append((Rect(area.x, y, area.width, 1), reaction))
