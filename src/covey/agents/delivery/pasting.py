"""The one way in which Covey puts text into an agent's input box, and takes its own text out again.

The caller holds the pane's keyboard, except while it only waits.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from covey.agents.detect.watcher import Watcher
from covey.agents.status import State
from covey.base.signals import until
from covey.terminal.screen.keys import parse_key

# How long the person's keys are held back while a paste lands. It usually takes a few milliseconds.
KEYBOARD_SECONDS = 1.0
# A paste that has not shown in the box by now, on a loaded machine, went somewhere else.
LANDING_SECONDS = 20.0
# How long an agent gets to show what it made of a focus report, or of the keys that delete a line.
REACTION_SECONDS = 3.0
_FOCUS_IN = b"\x1b[I"


def landed(watcher: Watcher) -> bool:
    """The agent has drawn pasted text in its box, and nothing has come up over it."""
    terminal = watcher.pane.terminal
    return watcher.now().box == "draft" and not watcher.drawing and not terminal.unwritten


def holds_leftover(watcher: Watcher) -> bool:
    """Whether the agent is idle, and its box holds only a prompt of Covey's whose turn is over and which can go."""
    shape = watcher.shape
    box = watcher.box
    if not (watcher.leftover.is_possible and watcher.verdict.state == "idle" and box and shape and shape.clear):
        return False
    return watcher.leftover.likeness(box.text, shape) is not None


async def take_focus(watcher: Watcher) -> bool:
    """Have the agent put its cursor in its box, since only that shows that a paste would go there.

    An agent also draws its box without the cursor while a panel of its own, such as a shell, gets the keys.
    """

    def has_cursor() -> bool:
        watcher.now()
        return watcher.box is not None and watcher.box.has_cursor

    if watcher.box is None or watcher.box.has_cursor:
        return watcher.box is not None
    watcher.pane.terminal.write(_FOCUS_IN)
    return await until(has_cursor, watcher.pane.terminal.output, timeout=REACTION_SECONDS)


async def clear_box(watcher: Watcher) -> bool:
    """Delete the draft, which must be Covey's own, and return whether the box is empty."""
    terminal = watcher.pane.terminal
    shape = watcher.shape
    if shape is None or not shape.clear or not await take_focus(watcher):
        return False
    keys = b"".join(terminal.screen.encode_key(parse_key(name)) for name in shape.clear)
    draft = ""

    def redrawn() -> bool:
        watcher.now()
        return watcher.box is not None and watcher.box.text != draft and not watcher.drawing

    while watcher.now().box == "draft" and watcher.verdict.state == "idle" and watcher.box:
        draft = watcher.box.text
        terminal.write(keys)
        if not await until(redrawn, terminal.output, timeout=REACTION_SECONDS):
            break
    return watcher.now().box == "empty"


async def make_room(watcher: Watcher) -> None:
    """Clear a leftover prompt from the box, and bring the cursor there. The caller then looks at the box again."""
    if holds_leftover(watcher):
        await clear_box(watcher)
        # Whatever is in the box from now on is not tried again.
        watcher.leftover.forget()
    if watcher.verdict.box == "empty":
        await take_focus(watcher)


class Paste:
    """Text that has been sent to an agent's empty box. `states` are those in which Enter may follow it."""

    def __init__(self, watcher: Watcher, states: tuple[State, ...]) -> None:
        self.shown = False
        """The text has been seen in the box."""
        self._watcher = watcher
        self._states = states

    def has_landed(self) -> bool:
        there = landed(self._watcher)
        self.shown |= there
        return there and self._watcher.verdict.state in self._states

    async def lands(self, seconds: float) -> bool:
        """Any one look can fall on a frame that is half drawn, so each waits for the next."""
        return await until(self.has_landed, self._watcher.pane.terminal.output, timeout=seconds)

    async def is_ready_for_enter(self) -> bool:
        if not await self.lands(KEYBOARD_SECONDS):
            return False
        if (shape := self._watcher.shape) and shape.enter_delay:
            # An agent took the paste in before it drew it, so a delay counted from now is enough on any machine.
            await asyncio.sleep(shape.enter_delay)
            return await self.lands(KEYBOARD_SECONDS)
        return True


@contextmanager
def pasted(watcher: Watcher, text: str, states: tuple[State, ...] = ("idle",)) -> Iterator[Paste]:
    """Paste into a box that is empty. It looks so until the paste shows, and meanwhile nothing else is pasted."""
    watcher.pane.terminal.paste(text)
    paste = Paste(watcher, states)
    watcher.awaits_paste = True
    try:
        yield paste
    finally:
        watcher.awaits_paste = False
        if not paste.shown:
            watcher.changed.emit()
