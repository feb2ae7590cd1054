"""Finish typing a prompt that an earlier host had pasted when it crashed."""

from collections.abc import Awaitable, Callable
from typing import Literal

from covey.agents.delivery.own_text import Likeness, can_be_cut_off, may_be_cut_off
from covey.agents.delivery.pasting import KEYBOARD_SECONDS, Paste, clear_box
from covey.agents.delivery.turns import Turn
from covey.agents.detect.watcher import Watcher
from covey.base.signals import until

# How long a paste that the earlier host wrote gets to show in the box.
SHOWING_SECONDS = 10.0
# How long an agent gets to act on an Enter that the earlier host may have written.
ENTER_SECONDS = 2.0
_PASTE_END = b"\x1b[201~"

Recovery = Literal["submitted", "cleared"]
"""Enter was pressed on the prompt, or the box is empty again and the agent has never had the prompt."""


def _likeness(watcher: Watcher) -> Likeness | None:
    """How far an idle agent's box is known to hold the prompt."""
    verdict = watcher.now()
    if verdict.state != "idle" or watcher.box is None or watcher.shape is None:
        return None
    return watcher.leftover.likeness(watcher.box.text, watcher.shape)


async def recover(
    watcher: Watcher, turn: Turn, submit: Callable[[], None], is_on_record: Callable[[], Awaitable[bool]]
) -> Recovery | None:
    """Deal with a box that still holds a typed turn's prompt. With None, nothing was done to the box.

    Had anyone typed between the paste and the crash, the turn would have ended. So until Enter was pressed, and while
    nobody has typed under this host, a draft that looks like the prompt is the prompt.
    """
    pane = watcher.pane
    was_cut = False
    if turn.entered is None:
        was_cut = await _await_paste(watcher, turn)
    elif not _likeness(watcher) or await until(lambda: not _likeness(watcher), watcher.changed, timeout=ENTER_SECONDS):
        return None
    if not (was_cut or _likeness(watcher)) or await is_on_record():
        return None
    async with pane.keyboard():
        if pane.touches:
            return None
        if _likeness(watcher) == "exact":
            if await Paste(watcher, ("idle",)).is_ready_for_enter() and _likeness(watcher) == "exact":
                submit()
                return "submitted"
        # A label cannot show that all of the paste arrived, so the prompt is typed afresh.
        elif (was_cut or _likeness(watcher)) and await clear_box(watcher):
            return "cleared"
    return None


async def _await_paste(watcher: Watcher, turn: Turn) -> bool:
    """Wait for the paste to show in an idle agent's box. Returns whether what shows may be only its start."""
    pane = watcher.pane
    signals = (watcher.changed, pane.changed)

    def settled() -> bool:
        verdict = watcher.refresh()
        return bool(pane.touches) or not watcher.runs_agent or (verdict.state == "idle" and verdict.box == "draft")

    def is_cut_off() -> bool:
        box = watcher.box
        return box is not None and watcher.shape is not None and may_be_cut_off(box.text, turn.text, watcher.shape)

    if not await until(settled, *signals, timeout=KEYBOARD_SECONDS):
        if can_be_cut_off(turn.text) and watcher.verdict.box == "empty":
            # Most agents show nothing of a paste until its end comes, and take every key for more of it.
            pane.terminal.write(_PASTE_END)
        await until(settled, *signals, timeout=SHOWING_SECONDS)
    # In a linked pane the person's keys do not pass through Covey, so a label there may be for a paste of theirs.
    return is_cut_off() and pane.record.address is None
