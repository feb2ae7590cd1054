"""Put one prompt into an agent's input box, each step on evidence."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil

from covey.agents.turns import Turn, Turns
from covey.agents.watcher import SYNC_LIMIT, Watcher
from covey.signals import sleep_until, until

# How long the person's keys are held back while a paste lands. It usually takes a few milliseconds.
KEYBOARD_SECONDS = 1.0
# A paste that has not shown in the box by now, on a loaded machine, went somewhere else.
LANDING_SECONDS = 20.0
# The sign that an agent has started can be turned off or scroll away. It is awaited this long, in a process this young.
START_SECONDS, YOUNG_SECONDS = 20.0, 120.0
_SIGN_LINES = 500


class Hold(NamedTuple):
    """Why a prompt cannot be typed, other than for a moment. It has no reason if one can."""

    reason: str | None = None
    by_chat: bool = False


def hold(watcher: Watcher) -> Hold:
    pane, verdict = watcher.pane, watcher.refresh()
    if watcher.agent is None:
        return Hold(f"{pane.handle} is not running an agent")
    if watcher.agent.input is None:
        return Hold(watcher.agent.why_untypeable)
    if verdict.obstacle:
        return Hold(f"{pane.handle} {verdict.obstacle}")
    if pane.composed:
        return Hold(f"{pane.handle} has unsent text in its chat view", by_chat=True)
    if time.monotonic() < pane.person_until:
        return Hold(f"the person is typing in {pane.handle}")
    return Hold()


def obstacle(watcher: Watcher) -> str | None:
    return hold(watcher).reason


def _clear(watcher: Watcher) -> bool:
    watcher.now()
    return obstacle(watcher) is None and time.monotonic() >= watcher.pane.input_until and not watcher.drawing


def landed(watcher: Watcher) -> bool:
    """The agent has drawn pasted text in its box, and nothing has come up over it."""
    terminal = watcher.pane.terminal
    return watcher.now().box == "draft" and not watcher.drawing and not terminal.unwritten


async def _next_chance(watcher: Watcher) -> None:
    """Wait until whatever stood in the way may have gone."""
    pane = watcher.pane
    before = (obstacle(watcher), pane.input_until)
    if (pause := pane.input_until - time.monotonic()) > 0:
        await until(lambda: obstacle(watcher) != before[0], watcher.changed, timeout=pause)
    elif before[0] is None:
        await until(lambda: not watcher.drawing, pane.terminal.output, timeout=SYNC_LIMIT)
    else:
        await until(lambda: (obstacle(watcher), pane.input_until) != before, watcher.changed, timeout=None)


def _starting(watcher: Watcher) -> bool:
    sign = watcher.agent and watcher.agent.input and watcher.agent.input.started
    with suppress(psutil.Error):
        if sign and (group := watcher.occupant.group):
            young = time.time() - psutil.Process(group).create_time() < YOUNG_SECONDS
            return young and not sign.search(watcher.pane.terminal.screen.tail(_SIGN_LINES)[0])
    return False


async def _swallowed(watcher: Watcher, settle: float) -> bool:
    """After a paste that has not shown, and a box that went: whether the box comes back without it."""
    await until(lambda: watcher.verdict.box or watcher.pane.ended or not watcher.agent, watcher.changed, timeout=None)
    await until(lambda: watcher.verdict.box != "empty", watcher.changed, timeout=settle)
    return watcher.now().box != "draft" and not watcher.pane.ended and not watcher.pane.terminal.unwritten


async def paste_unsent(watcher: Watcher, text: str) -> str | None:
    """Put text in an agent's empty box now, for the person to send. Returns why not, if it did not get there."""
    pane = watcher.pane
    # Whoever asks for this may have typed there a moment ago.
    await sleep_until(pane.input_until)
    await until(lambda: not watcher.drawing, pane.terminal.output, timeout=SYNC_LIMIT)
    async with pane.keyboard():
        watcher.now()
        if why := obstacle(watcher) or (f"{pane.handle} is starting" if _starting(watcher) else None):
            return why
        pane.terminal.paste(text)
        # The queue must not take the box for empty before the paste shows.
        pane.touch(KEYBOARD_SECONDS)
    if await until(lambda: landed(watcher), pane.terminal.output, timeout=LANDING_SECONDS):
        return None
    return f"the paste did not show in the input box of {pane.handle}"


async def type_prompt(watcher: Watcher, turn: Turn, turns: Turns, submit: Callable[[], None]) -> str | None:
    """Wait for a clear moment, paste, and call `submit` when Enter is safe. Returns why not, if it never was."""
    pane, shown, awaited_start = watcher.pane, False, False

    def quirks() -> tuple[float, float]:
        shape = watcher.agent and watcher.agent.input
        return (shape.settle, shape.enter_delay) if shape else (0, 0)

    def ready() -> bool:
        nonlocal shown
        shown |= (there := landed(watcher))
        return there and watcher.verdict.state == "idle"

    async def ready_for_enter() -> bool:
        """Any one look can fall on a frame that is half drawn, so each waits for the next."""
        if (there := await until(ready, pane.terminal.output, timeout=KEYBOARD_SECONDS)) and (delay := quirks()[1]):
            # An agent took the paste in before it drew it, so a delay counted from now is enough on any machine.
            await asyncio.sleep(delay)
            return await until(ready, pane.terminal.output, timeout=KEYBOARD_SECONDS)
        return there

    async def steady() -> None:
        if watcher.refresh().box and (settle := quirks()[0]):
            await until(lambda: not watcher.verdict.box, watcher.changed, timeout=settle)

    while True:
        if not awaited_start and watcher.now().can_type and _starting(watcher):
            turns.show(turn, "queued", f"{pane.handle} is starting")
            await until(lambda: not _starting(watcher), pane.terminal.output, timeout=START_SECONDS)
            awaited_start = _starting(watcher)
            await steady()
        async with pane.keyboard():
            if _clear(watcher) and (awaited_start or not _starting(watcher)):
                turns.mark_typed(turn)
                touches, dialogs, settle = pane.touches, watcher.dialogs, quirks()[0]
                pane.terminal.paste(turn.text)
                if await ready_for_enter():
                    submit()
                    return None
                break
        turns.show(turn, "queued", *hold(watcher))
        boxless = watcher.verdict.box is None
        await _next_chance(watcher)
        if boxless:
            await steady()

    def box_went() -> bool:
        return bool(settle) and not shown and watcher.dialogs != dialogs

    # The agent is slow, or began something of its own just then. Enter stays safe only while nobody else types.
    def settled() -> bool:
        return pane.touches != touches or ready() or box_went()

    while not await until(settled, pane.terminal.output, pane.changed, timeout=LANDING_SECONDS):
        if watcher.verdict.box != "draft":
            return f"the paste did not show in the input box of {pane.handle}, so Enter was not pressed"
    if box_went() and await _swallowed(watcher, settle) and watcher.agent:
        # Nothing was sent and nothing is in the box, so this repeats nothing.
        return await type_prompt(watcher, turn, turns, submit)
    async with pane.keyboard():
        if pane.touches == touches and await ready_for_enter():
            submit()
            return None
    return f"{pane.handle} changed after the paste, so Enter was not pressed; the text may be in its input box"
