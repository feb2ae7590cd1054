"""What the mouse does: press what it points at, move a divider, select, scroll, or reach a pane's program."""

import time
from dataclasses import replace

from covey.features.terminal_ui.drawing.geometry import Divider, Rect
from covey.features.terminal_ui.drawing.painter import Painter
from covey.features.terminal_ui.panels.panel import Work
from covey.features.terminal_ui.panels.scrollback import ScrollbackPanel, open_scrollback
from covey.features.terminal_ui.shown_panes import ShownPanes
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.input_events import Mouse
from covey.terminal.screen.keys import Key

WHEEL_ROWS = 3
DOUBLE_CLICK_SECONDS = 0.4
_WHEEL = {"wheel_up": -WHEEL_ROWS, "wheel_down": WHEEL_ROWS}


def _within(mouse: Mouse, area: Rect, origin: tuple[int, int] = (0, 0)) -> Mouse:
    return replace(mouse, x=mouse.x - area.x + origin[0], y=mouse.y - area.y + origin[1])


class MouseRouter:
    """Follows one press through its movements to its release."""

    def __init__(self, ui: Ui, panes: ShownPanes, painter: Painter) -> None:
        self._ui = ui
        self._panes = panes
        self._painter = painter
        self._divider: Divider | None = None
        self._program: int | None = None
        self._selection: tuple[int, Mouse] | None = None
        self._last_click = (0.0, 0, 0)

    def take(self, mouse: Mouse) -> Work:
        if mouse.action != "press":
            return self._follow(mouse)
        self._divider = self._program = self._selection = None
        if mouse.button in _WHEEL:
            return self._scroll(mouse, _WHEEL[mouse.button])
        return self._press(mouse)

    def _pane_at(self, mouse: Mouse) -> int | None:
        areas = self._painter.canvas.shown.areas
        return next((pane for pane, area in areas.items() if area.holds(mouse.x, mouse.y)), None)

    def _wants_mouse(self, pane: int, mouse: Mouse) -> bool:
        picture = self._painter.pictures.get(pane)
        return picture is not None and picture.mouse != "none" and not mouse.shift

    def _pass_on(self, pane: int, mouse: Mouse) -> None:
        if area := self._painter.canvas.terminals.get(pane):
            self._panes.send(pane, _within(mouse, area, self._painter.origins.get(pane, (0, 0))))

    def _is_double(self, mouse: Mouse) -> bool:
        when, x, y = self._last_click
        is_double = (x, y) == (mouse.x, mouse.y) and time.monotonic() - when < DOUBLE_CLICK_SECONDS
        self._last_click = (0.0, 0, 0) if is_double else (time.monotonic(), mouse.x, mouse.y)
        return is_double

    def _press(self, mouse: Mouse) -> Work:
        ui = self._ui
        canvas = self._painter.canvas
        is_left = mouse.button == "left"
        is_double = is_left and self._is_double(mouse)
        ui.changed.emit()
        if is_left and (reaction := canvas.click_at(mouse.x, mouse.y)):
            return reaction()
        if isinstance(ui.panel, ScrollbackPanel) and canvas.panel and canvas.panel.holds(mouse.x, mouse.y):
            ui.panel.mouse(_within(mouse, canvas.panel), is_double)
            return None
        if ui.panel and not ui.panel.pane:
            return None
        dividers = canvas.shown.dividers if is_left else []
        self._divider = next((one for one in dividers if one.rect.holds(mouse.x, mouse.y)), None)
        pane = self._pane_at(mouse)
        if pane is None:
            return None
        ui.go_to_pane(pane)
        area = canvas.terminals.get(pane)
        if area is None or not area.holds(mouse.x, mouse.y):
            return ui.run("zoom") if is_double else None
        if self._wants_mouse(pane, mouse):
            self._program = pane
            self._pass_on(pane, mouse)
        elif is_double:
            return self._select(pane, [_within(mouse, area)], is_double=True)
        elif is_left:
            self._selection = pane, mouse
        elif mouse.button == "middle":
            return ui.run("paste")
        return None

    def _follow(self, mouse: Mouse) -> Work:
        ui = self._ui
        canvas = self._painter.canvas
        divider = self._divider
        program = self._program
        selection, self._selection = self._selection, None
        if mouse.action == "release":
            self._divider = self._program = None
        if program is not None:
            self._pass_on(program, mouse)
        elif divider and mouse.action == "motion":
            sizes = divider.sizes_at(mouse.x if divider.is_vertical else mouse.y)
            return ui.call("resize", tab=ui.tab().tab, path=list(divider.path), sizes=sizes)
        elif selection and mouse.action == "motion" and (area := canvas.terminals.get(selection[0])):
            return self._select(selection[0], [_within(selection[1], area), _within(mouse, area)])
        elif isinstance(ui.panel, ScrollbackPanel) and (whole := canvas.shown.areas.get(ui.panel.pane or 0)):
            ui.panel.mouse(_within(mouse, whole.below_header))
        elif mouse.button is None and not ui.panel and (pane := self._pane_at(mouse)) == ui.place.pane and pane:
            self._pass_on(pane, mouse)
        return None

    async def _select(self, pane: int, events: list[Mouse], is_double: bool = False) -> None:
        panel = await open_scrollback(self._ui, pane, is_passing=True)
        for event in events:
            panel.mouse(event, is_double)

    def _scroll(self, mouse: Mouse, rows: int) -> Work:
        ui = self._ui
        if ui.panel:
            ui.changed.emit()
            return ui.panel.scroll(rows)
        pane = self._pane_at(mouse)
        picture = self._painter.pictures.get(pane or 0)
        if pane is None or picture is None:
            return None
        if self._wants_mouse(pane, mouse):
            self._pass_on(pane, mouse)
        elif picture.alternate:
            for _ in range(abs(rows)):
                self._panes.send(pane, Key("arrow_up" if rows < 0 else "arrow_down"))
        elif rows < 0:
            ui.go_to_pane(pane)
            return self._scroll_back(pane, rows)
        return None

    async def _scroll_back(self, pane: int, rows: int) -> None:
        (await open_scrollback(self._ui, pane, is_passing=True)).scroll(rows)
