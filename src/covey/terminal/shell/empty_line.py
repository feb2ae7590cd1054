"""Make sure that a shell's line is empty, and that its editor takes text as text, before a command is typed there.

A prompt that looks empty proves neither. Input may still be on its way to the editor, and an escape sequence can leave
it in vi's command mode, or half-way through a key binding, with nothing to show for that.
"""

from collections.abc import Callable

from covey.base.signals import until
from covey.terminal.shell.prompt_detection import PromptState
from covey.terminal.terminal import Terminal

TRIES = 4
# For an echo, which may cross a network, and for a new prompt, whose theme may ask git.
ECHO_SECONDS = 1.0
PROMPT_SECONDS = 3.0

_CTRL_C = b"\x03"
_NOT_READY = PromptState(
    obstacle="has a prompt that does not stay empty, or does not take keys as text; `read` shows it, "
    "and `key` C-c starts a new line"
)


async def make_empty(terminal: Terminal, look: Callable[[], PromptState]) -> PromptState:
    """Empty a shell's line, and return the state of its prompt afterwards.

    If that has a way, type at once, before anything else is awaited. `look` gives the present state. The caller holds
    the keyboard.
    """
    for _ in range(TRIES):
        found = await _state_once_drawn(terminal, look)
        if found.way is None or found.first is None:
            return found
        if found.first == "probe":
            stray = terminal.inputs.stray
            takes_text = await _takes_text(terminal)
            found = await _state_once_drawn(terminal, look)
            if found.way is None or (takes_text and terminal.inputs.stray == stray):
                return found
            if takes_text:
                continue
            if found.first == "probe" and not found.may_cancel:
                break
        await _cancel_line(terminal, look, by_driver=found.first == "flush")
    found = await _state_once_drawn(terminal, look)
    return found if found.first is None else _NOT_READY


async def _state_once_drawn(terminal: Terminal, look: Callable[[], PromptState]) -> PromptState:
    """Return the prompt's state, once any prompt that is being drawn is there."""
    found = look()
    if found.passing:
        await until(lambda: not look().passing, terminal.output, timeout=PROMPT_SECONDS)
        return look()
    return found


async def _takes_text(terminal: Terminal) -> bool:
    """Type a space and take it back. Input keeps its order, so its echo also shows that nothing else is on its way.

    A space does no harm in any editing mode, nor at the end of a draft that was about to appear.
    """
    screen = terminal.screen
    column = screen.cursor[0]
    before, after = screen.around_cursor()

    def cursor_is_at(wanted: int) -> bool:
        return screen.cursor[0] == wanted and screen.around_cursor()[0].rstrip() == before.rstrip()

    def other_text_came() -> bool:
        return screen.cursor[0] > column + 1 and screen.around_cursor()[0].rstrip() != before.rstrip()

    terminal.write_unnoted(b" ")
    try:
        await until(lambda: cursor_is_at(column + 1) or other_text_came(), terminal.output, timeout=ECHO_SECONDS)
        echoed = cursor_is_at(column + 1)
        # A draft after the cursor moves along with it, and a right-hand prompt does not.
        pushed_along = bool(after) and screen.around_cursor()[1] == after
    finally:
        terminal.write_unnoted(b"\x7f")
    if not echoed:
        return False
    erased = await until(lambda: cursor_is_at(column), terminal.output, timeout=ECHO_SECONDS)
    return erased and not pushed_along


async def _cancel_line(terminal: Terminal, look: Callable[[], PromptState], by_driver: bool) -> None:
    """Cancel the line with Ctrl-C, which empties the driver's input and starts the editor afresh, in any mode."""
    offset = terminal.recent.end
    stray = terminal.inputs.stray
    presses = await _press_ctrl_c(terminal)
    if not presses:
        if look().first == "cancel":
            # fish ignores Ctrl-C in vi's replace mode, which Escape leaves.
            terminal.write_unnoted(b"\x1b")
            sent_at = terminal.recent.end
            await until(lambda: terminal.recent.end > sent_at, terminal.output, timeout=ECHO_SECONDS)
        return

    def new_prompt() -> bool:
        found = look()
        return found.way is not None and (found.first != "cancel" or terminal.shell.log.prompted > offset)

    await until(new_prompt, terminal.output, timeout=PROMPT_SECONDS)
    if presses > 1 and terminal.shell.log.prompted > offset:
        # The first press may have been kept and not lost, and the prompt that it brings would pass for the end of the
        # command. The editor deals with it before it echoes a key.
        await _takes_text(terminal)
    # A line editor that is busy can lose the signal. Without a mark to show that it has not, it is tested again.
    if (by_driver or terminal.shell.log.prompted > offset) and terminal.inputs.stray == stray:
        terminal.inputs.add(_CTRL_C, offset)


async def _press_ctrl_c(terminal: Terminal) -> int | None:
    """Press Ctrl-C, and return after how many presses the shell began a new line, if it did.

    readline loses the signal while it is echoing a key. So a second press follows a silence, with no key before it.
    """
    offset = terminal.recent.end
    for presses in 1, 2:
        terminal.write_unnoted(_CTRL_C)
        if await until(lambda: b"\n" in terminal.recent.since(offset), terminal.output, timeout=ECHO_SECONDS):
            return presses
    return None
