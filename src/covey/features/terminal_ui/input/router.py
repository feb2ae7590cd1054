"""Decide where each key goes: to an action, to the open panel, or to the pane that has the keyboard."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable
from functools import partial

from covey.base.errors import CoveyError
from covey.base.ids import worded
from covey.base.readers import PAGE
from covey.base.signals import Throttle
from covey.features.terminal_ui.display import Display
from covey.features.terminal_ui.drawing.canvas import Reaction
from covey.features.terminal_ui.input.key_names import name_of
from covey.features.terminal_ui.input.mouse import MouseRouter
from covey.features.terminal_ui.input.parser import MAX_PASTE, RefusedPaste
from covey.features.terminal_ui.input.typing import Typing
from covey.features.terminal_ui.panels.panel import CANCEL_KEYS, Work
from covey.features.terminal_ui.panels.simple import Notice
from covey.features.terminal_ui.shown_panes import ShownPanes
from covey.features.terminal_ui.ui import Ui
from covey.terminal.screen.input_events import Mouse, Paste, Typed
from covey.terminal.screen.keys import Key, key_of_character

# Somebody who knows the key has pressed it by then, and never sees the hints.
HINT_SECONDS = 0.4
REPEAT_SECONDS = 0.6
# Keys wait so long for an action that opens a pane or a panel, since they are meant for that.
HOLD_SECONDS = 2.0


class InputRouter:
    """Takes the person's input strictly in order."""

    def __init__(self, ui: Ui, panes: ShownPanes, display: Display) -> None:
        self.typing = Typing()
        self._ui = ui
        self._panes = panes
        self._display = display
        self._mouse = MouseRouter(ui, panes, display.painter)
        self._waiting: deque[Reaction] = deque()
        self._awaited: asyncio.Task[None] | None = None
        self._hold = Throttle(self._stop_holding)
        self._hints = Throttle(self._show_hints)
        self._repeats_until = 0.0
        ui.pasted.connect(self.take)
        ui.navigated.connect(self.typing.end)

    def take(self, event: Key | Typed | Paste | Mouse | RefusedPaste) -> None:
        if not self._ui.detached.is_set():
            self.in_turn(partial(self._route, event))

    def in_turn(self, reaction: Reaction) -> None:
        """Do something after all the input that has come so far."""
        self._waiting.append(reaction)
        self._work_off()

    def run(self, action: str) -> None:
        self.in_turn(partial(self._ui.run, action))

    def _work_off(self) -> None:
        while self._waiting and self._awaited is None:
            try:
                work = self._waiting.popleft()()
            except CoveyError as error:
                self._ui.complain(worded(error.sentence, PAGE))
                continue
            if work is not None:
                self._awaited = self._ui.start(work)
                self._awaited.add_done_callback(self._finished)
                self._hold.ask(HOLD_SECONDS)

    def _finished(self, task: asyncio.Task[None]) -> None:
        if task is self._awaited:
            self._go_on()

    def _stop_holding(self) -> None:
        """Let keys through while an action is still at work, but not to the pane that it is about to leave."""
        ui = self._ui
        if self._awaited and ui.panel is None:
            notice = Notice(ui, "Still working", "Your keys go nowhere until this is done.")
            self._awaited.add_done_callback(lambda _: ui.close(notice))
            ui.open(notice)
        self._go_on()

    def _go_on(self) -> None:
        self._hold.cancel()
        self._awaited = None
        # The action may have closed what had the keyboard.
        self._ui.in_view()
        self._work_off()

    def _route(self, event: Key | Typed | Paste | Mouse | RefusedPaste) -> Work:
        ui = self._ui
        if ui.detached.is_set():
            return None
        if isinstance(event, Mouse):
            if event.action == "press":
                self._panes.note_presence()
            self._display.expect_echo()
            return self._mouse.take(event)
        self._panes.note_presence()
        ui.clear_read_message()
        if isinstance(event, RefusedPaste):
            ui.complain(f"Nothing was pasted, since that is over the limit of {MAX_PASTE >> 20} MiB.")
            return None
        if isinstance(event, Paste):
            self._set_prefix(False)
            return self._deliver(event)
        if isinstance(event, Key):
            return self._press(event, event)
        if not (ui.memory.after_prefix or ui.panel or self._repeats_until):
            return self._deliver(event)
        # The first character may change where the others go.
        self._waiting.extendleft(partial(self._route, Typed(one)) for one in reversed(event.text[1:]))
        return self._press(key_of_character(event.text[0]), Typed(event.text[0]))

    def _press(self, key: Key, event: Key | Typed) -> Work:
        ui = self._ui
        keymap = ui.keymap
        name = name_of(key)
        may_repeat = time.monotonic() < self._repeats_until
        self._repeats_until = 0.0
        action = keymap.prefixed.get(name)
        if ui.memory.after_prefix:
            self._set_prefix(False)
            if key == keymap.prefix:
                return self._deliver(event)
            if action is None:
                if name != "Esc":
                    ui.tell(f"{keymap.prefix_label} {name} does nothing. {self._help}")
                return None
        elif key == keymap.prefix:
            self._set_prefix(True)
            return None
        elif not (may_repeat and action and action.repeats):
            action = keymap.direct.get(name)
        if action is None:
            return self._deliver(event)
        if action.repeats:
            self._repeats_until = time.monotonic() + REPEAT_SECONDS
        return self._run_for_person(action.id)

    async def _await_for_person(self, work: Awaitable[object]) -> None:
        try:
            await work
        except CoveyError as error:
            self._refuse(error)

    def _run_for_person(self, action: str) -> Work:
        self.typing.end()
        try:
            work = self._ui.run(action)
        except CoveyError as error:
            self._refuse(error)
            return None
        return work and self._await_for_person(work)

    def _refuse(self, error: CoveyError) -> None:
        """Say why an action failed in a panel, since the next keys were meant for what it would have opened."""
        self._ui.open(Notice(self._ui, "That could not be done", worded(error.sentence, PAGE)))

    @property
    def _help(self) -> str:
        label = self._ui.keymap.label("keys")
        return f"{label} lists the keys." if label else ""

    def _deliver(self, event: Key | Typed | Paste) -> Work:
        ui = self._ui
        if ui.panel and ui.panel.gives_way and (not isinstance(event, Key) or event == Key("enter")):
            ui.panel.close()
        if panel := ui.panel:
            ui.changed.emit()
            if isinstance(event, Paste):
                return None if ui.is_too_small else panel.paste(event.pasted)
            name = name_of(event if isinstance(event, Key) else key_of_character(event.text))
            # What cannot be seen can only be closed.
            return None if ui.is_too_small and name not in CANCEL_KEYS else panel.press(name)
        pane = ui.place.keyboard
        if self.typing.line_pane not in (None, pane):
            self.typing.end()
            ui.open(Notice(ui, "The pane that you were typing in has gone", "Keys go nowhere until you press Esc."))
        elif pane is not None:
            self.typing.note(pane, event)
            self._display.expect_echo()
            self._panes.send(pane, event)
        return None

    def _set_prefix(self, pressed: bool) -> None:
        if pressed != self._ui.memory.after_prefix:
            self._ui.memory.after_prefix = pressed
            self._ui.shows_hints = False
            self._hints.cancel()
            if pressed:
                self._hints.ask(HINT_SECONDS)
            self._ui.changed.emit()

    def _show_hints(self) -> None:
        self._ui.shows_hints = True
        self._ui.changed.emit()

    def resume(self) -> None:
        """Bring back what had the keyboard under the last host. No key that was meant for that goes anywhere else."""
        ui = self._ui
        memory = ui.memory
        action = memory.panel
        reopens = memory.panel_reopens
        if action is None:
            return

        def guard() -> None:
            if not (reopens and ui.panel):
                ui.open(Notice(ui, "Covey has restarted", "Your panes kept running, and forms have kept their text."))

        if action in ui.keymap.actions:
            self.run(action)
        self.in_turn(guard)

    def close(self) -> None:
        self._waiting.clear()
        self._hold.cancel()
        self._hints.cancel()
