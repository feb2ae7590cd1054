"""The one way in which Covey puts text into an agent's input box: the driver of `paste_machine`, and its callers."""

import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Any, assert_never

import psutil

from covey.agents import debug_log
from covey.agents.delivery.holds import Hold
from covey.agents.delivery.paste_machine import PHASES, LookSignal, step
from covey.agents.delivery.paste_machine.recovering import begin_recovery
from covey.agents.delivery.paste_machine.states import PasteAnswer, PasteEffect, PasteEvent, PasteState
from covey.agents.delivery.snapshot import take_snapshot
from covey.agents.delivery.turn_tracker import TurnTracker
from covey.agents.detect.watcher import Watcher
from covey.base.errors import StorageError, WrongStateError
from covey.base.signals import Signal, until
from covey.terminal.screen.keys import parse_key
from covey.workspace.pane import WOKE_HERE

# The sign that an agent has started is looked for only in a process this young, and in this many lines.
YOUNG_SECONDS = 120.0
_SIGN_LINES = 500
_FOCUS_IN = b"\x1b[I"
_PASTE_END = b"\x1b[201~"


async def type_prompt(watcher: Watcher, tracker: TurnTracker) -> PasteState:
    """Wait for a clear moment, paste a turn's prompt and press Enter. Return the final state."""
    turn = tracker.turn
    return await _Driver(watcher, PasteState("prompt", "checking", turn.text, raw=turn.raw), tracker).run()


async def recover_prompt(watcher: Watcher, tracker: TurnTracker) -> PasteState:
    """Finish typing a prompt that an earlier host pasted, if it is still in the box. Return the final state."""
    turn = tracker.turn
    state = begin_recovery(turn.text, turn.raw, turn.entered is not None, time.monotonic())
    return await _Driver(watcher, state, tracker).run()


async def take_back_prompt(watcher: Watcher, seconds: float) -> bool:
    """Delete the prompt that a stopped agent puts back in its box. Return False if it may still be to come."""
    state = PasteState("take back", "awaiting restore", deadline=time.monotonic() + seconds)
    return (await _Driver(watcher, state).run()).phase == "done"


async def paste_unsent(watcher: Watcher, text: str, while_working: bool = False) -> str | None:
    """Put text in an agent's empty box now, for the person to send. Return why not, if it did not get there."""
    state = PasteState("unsent", "awaiting quiet", text, watcher.pane.input_until, while_working=while_working)
    return (await _Driver(watcher, state).run()).reason


async def submit_now(watcher: Watcher, text: str, before_paste: Callable[[], None]) -> str | None:
    """Paste and press Enter, even if the agent works or the person has just typed. Return why not, as a sentence."""
    state = PasteState("forced", "checking", text, while_working=True)
    return (await _Driver(watcher, state, announce=before_paste).run()).reason


def landed(watcher: Watcher) -> bool:
    """Return whether the agent has drawn pasted text in its box, and nothing has come up over it."""
    watcher.judge_now()
    return take_snapshot(watcher).shows_paste


def is_starting(watcher: Watcher) -> bool:
    """Return whether an agent that shows a sign once it can use its box has yet to show it."""
    sign = watcher.shape.started if watcher.shape else None
    group = watcher.running_agent.group
    if sign is None or group is None or watcher.pane.ended:
        return False
    with suppress(psutil.Error):
        is_young = time.time() - psutil.Process(group).create_time() < YOUNG_SECONDS
        return is_young and not sign.search(watcher.pane.terminal.screen.tail(_SIGN_LINES)[0].rpartition(WOKE_HERE)[2])
    return False


class _Driver:
    """One run of the paste machine on a pane. The machine decides, and this does the I/O."""

    def __init__(
        self,
        watcher: Watcher,
        state: PasteState,
        tracker: TurnTracker | None = None,
        announce: Callable[[], None] = lambda: None,
    ) -> None:
        self._watcher = watcher
        self._state = state
        self._tracker = tracker
        self._announce = announce
        self._effects: list[PasteEffect] = []
        self._is_pasting = False
        self._signals: dict[LookSignal, Signal[*tuple[Any, ...]]] = {
            "judgement": watcher.changed,
            "output": watcher.pane.terminal.output,
            "keys": watcher.pane.changed,
        }

    async def run(self) -> PasteState:
        """Run the machine to a final state. Nothing else runs between a look at the pane and the keys that follow."""
        if trouble := await self._wake():
            return self._state.fail(trouble)
        has_keyboard = False
        async with AsyncExitStack() as keyboard:
            try:
                while rule := PHASES.get(self._state.phase):
                    if rule.keyboard and not has_keyboard:
                        await keyboard.enter_async_context(self._watcher.pane.keyboard())
                    elif has_keyboard and not rule.keyboard:
                        await keyboard.aclose()
                    has_keyboard = rule.keyboard
                    deadline = self._state.deadline
                    timeout = None if deadline is None else deadline - time.monotonic()
                    await until(self._step, *(self._signals[wake] for wake in rule.wakes), timeout=timeout)
                    while self._effects:
                        if answer := await self._perform(self._effects.pop(0)):
                            self._step(answer)
            finally:
                self._stop_pasting()
        return self._state

    async def _wake(self) -> str | None:
        """Resume an agent that is asleep. Return why that failed, if it did."""
        pane = self._watcher.pane
        try:
            if pane.waking and self._state.purpose in ("forced", "unsent"):
                await pane.waking.until_ready()
            elif pane.waking and pane.asleep and self._state.purpose == "prompt":
                # A prompt waits for the input box by itself, for as long as a dialog takes.
                self._turn_tracker.show_hold(Hold(f"{pane.handle} is waking"))
                await pane.waking.until_started()
        except WrongStateError as error:
            return str(error)
        return None

    def _step(self, answer: PasteAnswer | None = None) -> bool:
        """Give the machine a look at the pane, or an answer. Return whether it has moved."""
        watcher = self._watcher
        before = self._state
        if PHASES[before.phase].fresh:
            watcher.judge_now()
        else:
            watcher.refresh()
        may_await_start = before.phase in ("checking", "focusing", "awaiting start")
        event = PasteEvent(answer or "look", take_snapshot(watcher, may_await_start and is_starting(watcher)))
        self._state, effects = step(before, event)
        self._effects += effects
        if not effects and (self._state.phase, self._state.deadline) == (before.phase, before.deadline):
            return False
        if debug_log.is_on():
            self._log(before, event, effects)
        return True

    def _log(self, before: PasteState, event: PasteEvent, effects: list[PasteEffect]) -> None:
        subject = f"turn {self._tracker.turn.id} typing" if self._tracker else f"{before.purpose} typing"
        cause = "deadline" if event.kind == "look" and before.is_due(event.pane) else event.kind
        evidence = "; ".join([event.pane.describe(), *(effect for effect in effects if isinstance(effect, str))])
        debug_log.transition(self._watcher.pane.id, subject, before.phase, self._state.phase, cause, evidence)

    async def _perform(self, effect: PasteEffect) -> PasteAnswer | None:
        watcher = self._watcher
        terminal = watcher.pane.terminal
        match effect:
            case Hold():
                self._turn_tracker.show_hold(effect)
            case "store typed":
                try:
                    await self._turn_tracker.store_typed()
                except StorageError:
                    return "not stored"
                return "stored"
            case "store untyped":
                self._stop_pasting()
                self._turn_tracker.store_untyped()
            case "ask record":
                return "on record" if await self._turn_tracker.is_on_record() else "not on record"
            case "expect own text":
                watcher.leftover.expect(self._state.text)
            case "forget own text":
                watcher.leftover.forget()
            case "announce":
                self._announce()
            case "paste":
                terminal.paste(self._state.text)
                # The box looks empty until the paste shows, and meanwhile nothing else is pasted.
                self._is_pasting = watcher.awaits_paste = True
            case "end paste":
                terminal.write(_PASTE_END)
            case "hand over":
                # From here on the text is the person's.
                watcher.pane.touch()
            case "focus":
                terminal.write(_FOCUS_IN)
            case "delete line":
                names = watcher.shape.clear if watcher.shape else []
                terminal.write(b"".join(terminal.screen.encode_key(parse_key(name)) for name in names))
            case "enter":
                if self._tracker:
                    self._tracker.before_enter()
                terminal.write(b"\r")
                self._stop_pasting()
            case _:
                assert_never(effect)
        return None

    @property
    def _turn_tracker(self) -> TurnTracker:
        assert self._tracker, "Only a turn's prompt is held, stored or recovered."
        return self._tracker

    def _stop_pasting(self) -> None:
        if self._is_pasting:
            self._is_pasting = self._watcher.awaits_paste = False
            if not self._state.shown:
                self._watcher.changed.emit()
