"""What tools ask of the view. None of it takes the keyboard from a panel, or from a line that is half written."""

from collections import deque

from covey.api.page_commands import RunAction, ShowPane
from covey.base.signals import Throttle
from covey.features.terminal_ui.actions import PAGE_ACTIONS
from covey.features.terminal_ui.input.router import InputRouter
from covey.features.terminal_ui.panels.go_to import first_pane_in_need
from covey.features.terminal_ui.ui import Ui

MOST_WAITING = 8


class ViewRequests:
    """Carries out the requests at the next pause in the typing."""

    def __init__(self, ui: Ui, router: InputRouter) -> None:
        self._ui = ui
        self._router = router
        self._waiting: deque[ShowPane | RunAction] = deque(maxlen=MOST_WAITING)
        self._pause = Throttle(self._obey)
        # The person's own choice outranks what still waits, which may only be the echo of an earlier choice.
        ui.navigated.connect(self._waiting.clear)

    def add(self, command: ShowPane | RunAction) -> None:
        self._waiting.append(command)
        self._pause.ask(0)

    def _obey(self) -> None:
        if (left := self._router.typing.until_pause) > 0:
            self._pause.ask(left)
            return
        commands = list(self._waiting)
        self._waiting.clear()
        for command in commands:
            is_busy = bool(self._ui.panels or self._router.typing.line_pane)
            if isinstance(command, ShowPane):
                self._show(command, is_busy)
            elif not is_busy:
                self._run(command)

    def _run(self, command: RunAction) -> None:
        if action := PAGE_ACTIONS.get(command.action):
            self._router.run(action)
        elif command.action == "next-needing" and (pane := first_pane_in_need(self._ui)):
            self._ui.go_to_pane(pane)

    def _show(self, command: ShowPane, is_busy: bool) -> None:
        ui = self._ui
        ui.in_view()
        if command.workspace == ui.place.workspace and command.tab in (None, ui.place.tab) and not command.keyboard:
            return
        pane = ui.topics.pane(command.pane)
        if pane and (is_busy or pane.kind != "terminal"):
            if not ui.panels and pane.pane != ui.place.pane:
                ui.place.previous_pane = pane.pane
                key = ui.keymap.label("last_pane") or "The palette"
                ui.tell(f"{pane.handle} is there to be seen. {key} goes to it.")
        elif pane:
            ui.go_to_pane(pane.pane)
        elif not is_busy:
            ui.go_to(command.workspace, command.tab)

    def close(self) -> None:
        self._pause.cancel()
