"""What the terminal UI tells the host about the panes that it shows, in the messages that a page would send."""

from contextlib import suppress

from covey.api.open_page import HostedPage
from covey.api.page_messages import Fit, Input, Looking, Seen, Watch
from covey.base.errors import CoveyError
from covey.base.signals import Throttle
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.input_events import Focus, InputEvent
from covey.terminal.screen.picture import Picture

# With a terminal that never reports its focus, such as tmux by default, the person is present this long after a key.
PRESENT_SECONDS = 10.0


class ShownPanes:
    """Watches and fits the panes in view, passes input to them, and says what the person can see."""

    def __init__(self, ui: Ui, page: HostedPage) -> None:
        self._ui = ui
        self._page = page
        self._programs: dict[int, int | None] = {}
        self._sizes: dict[int, tuple[int, int]] = {}
        self._in_view: list[int] = []
        self._looking: Looking | None = None
        self._focused_pane: int | None = None
        self._has_focus: bool | None = None
        self._is_present = False
        self._absence = Throttle(self._note_absence)
        self._light: bool | None = None
        self.note_presence()

    def picture(self, pane: int) -> Picture | None:
        return self._page.picture(pane)

    def send(self, pane: int, event: InputEvent) -> None:
        self._page.send(Input.model_construct(type="input", pane=pane, event=event))

    def show(self, terminals: dict[int, Rect], in_view: list[int]) -> None:
        """Take the terminals of a new frame. Those that a panel hides keep their size, and are not in view."""
        for pane in self._programs.keys() - terminals.keys():
            self._page.send(Watch(type="watch", pane=pane, on=False))
            del self._programs[pane], self._sizes[pane]
        for pane, area in terminals.items():
            view = self._ui.topics.pane(pane)
            program = view.pid if view else None
            # A pane whose program has been replaced has a new terminal.
            is_new = pane not in self._programs or self._programs[pane] != program
            if is_new or self._sizes[pane] != (area.width, area.height):
                self._sizes[pane] = area.width, area.height
                self._page.send(Fit(type="fit", pane=pane, cols=area.width, rows=area.height))
            if is_new:
                self._programs[pane] = program
                self._page.send(Watch(type="watch", pane=pane, on=True, pictures=True))
        self._in_view = in_view
        self._report()

    def note_presence(self) -> None:
        """Note that the person has done something."""
        if self._has_focus is None:
            self._absence.cancel()
            self._absence.ask(PRESENT_SECONDS)
            if not self._is_present:
                self._is_present = True
                self._ui.changed.emit()
        elif not self._has_focus:
            self.set_focus(True)

    def _note_absence(self) -> None:
        self._is_present = False
        self._report()

    def set_focus(self, focused: bool) -> None:
        self._absence.cancel()
        self._has_focus = focused
        self._report()

    def set_theme(self, light: bool) -> None:
        self._light = light
        self._report()

    def _report(self) -> None:
        place = self._ui.place
        attentive = self._is_present if self._has_focus is None else self._has_focus
        if attentive != self._ui.is_attentive:
            self._ui.is_attentive = attentive
            if self._ui.panel:
                self._ui.changed.emit()
        looking = Looking(
            type="looking", attentive=attentive, visible=True, tab=place.tab, panes=self._in_view, light=self._light
        )
        if looking != self._looking:
            self._looking = looking
            self._page.send(looking)
        in_front = self._ui.topics.pane(place.pane) if place.pane in self._in_view else None
        if attentive and in_front and in_front.unseen:
            self._page.send(Seen(type="seen", pane=in_front.pane))
        self._move_focus(place.pane if self._has_focus is not False else None)

    def _move_focus(self, pane: int | None) -> None:
        before, self._focused_pane = self._focused_pane, pane
        if pane != before:
            for number, focused in (before, False), (pane, True):
                # A program that has ended, or has stopped reading, need not be told.
                with suppress(CoveyError):
                    if number is not None:
                        self.send(number, Focus(focused))

    def close(self) -> None:
        self._absence.cancel()
        self._move_focus(None)
