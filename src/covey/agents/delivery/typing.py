"""When Covey may type into an agent's input box, and the steps of typing there, each on evidence."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Literal, NamedTuple

import psutil

from covey.agents.delivery.pasting import LANDING_SECONDS, REACTION_SECONDS, Paste, holds_leftover, make_room, pasted
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.watcher import SYNC_LIMIT, Watcher
from covey.agents.status import State
from covey.base.errors import StorageError
from covey.base.retry import RETRY_SECONDS
from covey.base.signals import sleep_until, until

# The sign that an agent has started can be turned off or scroll away. It is awaited this long, in a process this young.
START_SECONDS, YOUNG_SECONDS = 20.0, 120.0
_SIGN_LINES = 500
# The pause before each repeat of Enter. One that follows the last too closely makes yet another new line.
_ENTER_PAUSES = (0.1, 0.5)
_NOT_STORED = "Covey cannot write to its database, as when the disk is full"
_IDLE_OR_WORKING: tuple[State, ...] = ("idle", "working")


class Hold(NamedTuple):
    """Why a prompt cannot be typed, other than for a moment. It has no reason if one can."""

    reason: str | None = None
    by_chat: bool = False


def _box_obstacle(watcher: Watcher, while_working: bool = False) -> str | None:
    """What about the agent and its box stands in the way of a paste. A leftover prompt of Covey's does not."""
    handle = watcher.pane.handle
    verdict = watcher.refresh()
    if watcher.agent is None:
        return f"{handle} is not running an agent"
    if watcher.agent.input is None:
        return watcher.agent.why_untypeable
    if while_working and verdict.state == "working" and verdict.box:
        if verdict.box == "draft":
            return f"{handle} has unsent text in its input box"
    elif verdict.obstacle and not holds_leftover(watcher):
        return f"{handle} {verdict.obstacle}"
    return f"other text is on its way to {handle}" if watcher.awaits_paste else None


def hold(watcher: Watcher, while_working: bool = False) -> Hold:
    pane = watcher.pane
    if reason := _box_obstacle(watcher, while_working):
        return Hold(reason)
    if pane.composed:
        return Hold(f"{pane.handle} has unsent text in its chat view", by_chat=True)
    if time.monotonic() < pane.person_until:
        return Hold(f"the person is typing in {pane.handle}")
    return Hold()


def obstacle(watcher: Watcher) -> str | None:
    return hold(watcher).reason


async def _ready_box(watcher: Watcher, in_the_way: Callable[[], str | None]) -> str | None:
    """With the keyboard held, get the box ready for a paste. Returns why it is not, if it is not."""
    watcher.now()
    if reason := in_the_way():
        return reason
    await make_room(watcher)
    if reason := in_the_way():
        return reason
    box = watcher.box
    return None if box and box.empty and box.has_cursor else _keys_go_elsewhere(watcher)


def _keys_go_elsewhere(watcher: Watcher) -> str:
    return f"{watcher.pane.handle} has its cursor outside its input box"


def _is_quiet(watcher: Watcher) -> bool:
    """Whether the screen shows the effect of the last keys, and is not half drawn."""
    return time.monotonic() >= watcher.pane.input_until and not watcher.drawing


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


async def paste_unsent(watcher: Watcher, text: str, while_working: bool = False) -> str | None:
    """Put text in an agent's empty box now, for the person to send. Returns why not, if it did not get there."""
    pane = watcher.pane

    def in_the_way() -> str | None:
        return hold(watcher, while_working).reason or (f"{pane.handle} is starting" if _starting(watcher) else None)

    # Whoever asks for this may have typed there a moment ago.
    await sleep_until(pane.input_until)
    await until(lambda: not watcher.drawing, pane.terminal.output, timeout=SYNC_LIMIT)
    with ExitStack() as stack:
        async with pane.keyboard():
            if reason := await _ready_box(watcher, in_the_way):
                return reason
            paste = stack.enter_context(pasted(watcher, text, _IDLE_OR_WORKING))
            # From here on the text is the person's.
            watcher.leftover.forget()
            pane.touch()
        if await paste.lands(LANDING_SECONDS):
            return None
    return f"the paste did not show in the input box of {pane.handle}"


async def submit_now(watcher: Watcher, text: str, before_paste: Callable[[], None]) -> str | None:
    """Paste and press Enter, even if the agent works or the person has just typed. Returns why not, as a sentence."""
    pane = watcher.pane
    async with pane.keyboard():
        if reason := await _ready_box(watcher, lambda: _box_obstacle(watcher, while_working=True)):
            return f"{reason}, so nothing was typed."
        before_paste()
        with pasted(watcher, text, _IDLE_OR_WORKING) as paste:
            if not (await paste.lands(REACTION_SECONDS) and await paste.is_ready_for_enter()):
                return f"{pane.handle} changed after the paste, so Enter was not pressed."
            pane.terminal.write(b"\r")
    return None


def can_submit_now(watcher: Watcher) -> bool:
    return _box_obstacle(watcher, while_working=True) is None


async def _steady(watcher: Watcher) -> None:
    """Give a box that has just appeared the time in which it may yet go again."""
    if watcher.refresh().box and (shape := watcher.shape) and shape.settle:
        await until(lambda: not watcher.verdict.box, watcher.changed, timeout=shape.settle)


def _record_paste(turn: Turn, turns: Turns) -> str | None:
    """Store that a prompt is about to be pasted, so that no later host pastes it again. Returns why that failed."""
    try:
        turns.mark_typed(turn)
    except StorageError:
        return _NOT_STORED
    return None


async def _await_next_try(watcher: Watcher, turn: Turn, turns: Turns, reason: str | None) -> None:
    """Show what holds a turn, and wait until that may have gone."""
    if reason == _NOT_STORED:
        turns.show(turn, "queued", reason)
        await asyncio.sleep(RETRY_SECONDS)
        return
    if reason == _keys_go_elsewhere(watcher):
        turns.show(turn, "queued", reason)
        # The cursor can come back with no change of state, and only the person's keys bring that about.
        touches = watcher.pane.touches
        signals = (watcher.changed, watcher.pane.changed)
        await until(lambda: obstacle(watcher) or watcher.pane.touches != touches, *signals, timeout=LANDING_SECONDS)
        return
    turns.show(turn, "queued", *hold(watcher))
    boxless = watcher.verdict.box is None
    await _next_chance(watcher)
    if boxless:
        await _steady(watcher)


async def type_prompt(watcher: Watcher, turn: Turn, turns: Turns, submit: Callable[[], None]) -> str | None:
    """Wait for a clear moment, paste, and call `submit` when Enter is safe. Returns why not, if it never was."""
    pane = watcher.pane
    awaited_start = False

    def in_the_way() -> str | None:
        if not _is_quiet(watcher) or (not awaited_start and _starting(watcher)):
            return f"{pane.handle} is not ready"
        return obstacle(watcher)

    with ExitStack() as stack:
        while True:
            if not awaited_start and watcher.now().can_type and _starting(watcher):
                turns.show(turn, "queued", f"{pane.handle} is starting")
                await until(lambda: not _starting(watcher), pane.terminal.output, timeout=START_SECONDS)
                awaited_start = _starting(watcher)
                await _steady(watcher)
            async with pane.keyboard():
                if not (reason := await _ready_box(watcher, in_the_way) or _record_paste(turn, turns)):
                    touches = pane.touches
                    dialogs = watcher.dialogs
                    watcher.leftover.expect(turn.text)
                    paste = stack.enter_context(pasted(watcher, turn.text))
                    if await paste.is_ready_for_enter():
                        submit()
                        return None
                    break
            await _await_next_try(watcher, turn, turns, reason)
        landing = await _late_landing(watcher, paste, touches, dialogs)
    if landing == "missing":
        return f"the paste did not show in the input box of {pane.handle}, so Enter was not pressed"
    if landing == "swallowed":
        # Nothing was sent and nothing is in the box, so this repeats nothing.
        turns.mark_untyped(turn)
        return await type_prompt(watcher, turn, turns, submit)
    async with pane.keyboard():
        if pane.touches == touches and await paste.is_ready_for_enter():
            submit()
            return None
    return f"{pane.handle} changed after the paste, so Enter was not pressed; the text may be in its input box"


async def repeat_early_enter(watcher: Watcher, submit: Callable[[], None]) -> None:
    """Just after Enter, press it again if it only made a new line. An agent with a delay does so when overloaded."""
    pane = watcher.pane
    shape = watcher.shape
    if shape is None or not shape.enter_delay:
        return
    touches = pane.touches
    before = ""

    def reacted() -> bool:
        if watcher.now().state != "idle" or pane.touches != touches or watcher.box is None:
            return True
        return watcher.box.text != before and not watcher.drawing

    def has_new_line() -> bool:
        box = watcher.box
        if watcher.verdict.state != "idle" or pane.touches != touches or box is None or not box.has_cursor:
            return False
        return box.text != before and box.text.endswith("\n") and watcher.leftover.likeness(box.text, shape) is not None

    def is_plain() -> bool:
        """Whether the screen shows what became of Enter. A frame that is half drawn lacks the box or its cursor."""
        verdict = watcher.now()
        return verdict.state in ("working", "blocked") or verdict.box == "empty" or has_new_line()

    for pause in _ENTER_PAUSES:
        before = watcher.box.text if watcher.box else ""
        await until(reacted, pane.terminal.output, pane.changed, timeout=LANDING_SECONDS)
        await until(is_plain, pane.terminal.output, timeout=REACTION_SECONDS)
        if not has_new_line():
            return
        await asyncio.sleep(pause)
        async with pane.keyboard():
            if not await until(is_plain, pane.terminal.output, timeout=REACTION_SECONDS) or not has_new_line():
                return
            submit()


async def _late_landing(
    watcher: Watcher, paste: Paste, touches: int, dialogs: int
) -> Literal["missing", "swallowed"] | None:
    """Wait for a paste whose agent is slow, or began something of its own just then. Returns how it was lost, if so.

    The counts are those at the time of the paste. Enter stays safe only while nobody else types.
    """
    pane = watcher.pane
    settle = watcher.shape.settle if watcher.shape else 0

    def box_went() -> bool:
        return bool(settle) and not paste.shown and watcher.dialogs != dialogs

    def settled() -> bool:
        return pane.touches != touches or paste.has_landed() or box_went()

    while not await until(settled, pane.terminal.output, pane.changed, timeout=LANDING_SECONDS):
        if watcher.verdict.box != "draft":
            return "missing"
    return "swallowed" if box_went() and await _swallowed(watcher, settle) and watcher.agent else None
