"""Wait for text, for quiet, or for a program's response, in a pane's output."""

import asyncio
import time
from collections.abc import Callable

from covey.base import call_clock
from covey.base.signals import until
from covey.base.waits import Awaited, awaiting
from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.screen import reading
from covey.terminal.screen.excerpt import Show
from covey.workspace.pane import Pane

# Output is searched again from this far back, so that a match may straddle two reads.
_OVERLAP = 4096
# More than one read of a terminal, so the search gains on a flood, and little enough to take milliseconds.
_STEP = 16384
# Output is held here until it has been searched, however far a burst outruns the pane's own store.
_HELD = 8 << 20
# Every search goes over the screen and the overlap again. One that keeps up rests this many times as long.
_REST = 4
# A program that has written something and then nothing for this long has answered.
SETTLE_SECONDS = 0.5


async def text(
    pane: Pane, search: Callable[[str], str | None], show: Show, since: int | None, seconds: float
) -> str | None:
    """Search the screen, or the output after `since`, and then all that comes, even if it scrolls straight past."""
    terminal = pane.terminal
    deadline = call_clock.now() + seconds
    held = terminal.recent.copy(_HELD)
    floor = searched = terminal.cursor if since is None else since
    due = terminal.cursor

    def on_screen() -> str | None:
        drawn_since = terminal.screen.alternate and terminal.cursor > floor
        return search(reading.screen_text(terminal, show)) if since is None or drawn_since else None

    awaited = Awaited(f"Waiting for {pane.handle} to show the text", panes=[pane.id])
    with terminal.output.listening(held.add), awaiting(lambda: awaited):
        began = time.thread_time()
        while (found := on_screen()) is None:
            seen = held.end
            if searched < terminal.cursor:
                start = max(floor, held.line_start(searched - _OVERLAP))
                found, searched = _search_more(held, pane, start, search, show)
            behind = searched < terminal.cursor
            left = deadline - call_clock.now()
            # What had been written before the wait began is searched to its end, however short the wait.
            if found is not None or (left <= 0 and searched >= due) or (pane.ended and not behind):
                break
            if behind:
                await asyncio.sleep(0)
            else:
                rested = call_clock.now() + _REST * (time.thread_time() - began)
                await until(lambda: held.end > seen or pane.ended, terminal.output, pane.changed, timeout=left)  # noqa: B023
                await asyncio.sleep(min(rested, deadline) - call_clock.now())
            began = time.thread_time()
    return found


def _search_more(
    held: RecentOutput, pane: Pane, start: int, search: Callable[[str], str | None], show: Show
) -> tuple[str | None, int]:
    """Search the next stretch of output. Return the matching line, if any, and how far the search has got."""
    window = reading.OutputWindow.at(held, start, pane.terminal.cursor, 2 * _OVERLAP + _STEP)
    page, searched = window.page(pane.terminal.screen.size, show)
    # The line break after the last line does not begin an empty one.
    return search(page.removesuffix("\n")), max(searched, window.offset + window.stop)


async def quiet(pane: Pane, length: float, seconds: float, sooner: Callable[[], bool] = lambda: False) -> bool:
    """Wait until nothing has been written for `length` seconds, counted from now at the earliest."""
    last = time.monotonic()
    deadline = last + seconds

    def heard(_: bytes) -> None:
        nonlocal last
        last = time.monotonic()

    def over() -> bool:
        return pane.ended or sooner()

    with pane.terminal.output.listening(heard), awaiting(f"Waiting for {pane.handle} to be quiet"):
        while not over():
            now = time.monotonic()
            if now >= last + length:
                break
            if now >= deadline:
                return False
            await until(over, pane.terminal.output, pane.changed, timeout=min(last + length, deadline) - now)
    return True


async def response(pane: Pane, cursor: int, prompt: str, seconds: float) -> bool:
    """Wait until a program has answered the keys that it was sent at `cursor`, when it showed `prompt`."""
    deadline = time.monotonic() + seconds
    terminal = pane.terminal
    log = terminal.shell.log
    screen = terminal.screen

    def prompted() -> bool:
        if log.phase == "ready" and log.prompted > cursor:
            return True
        # Before a line has ended, the prompt is only being redrawn.
        return bool(prompt) and screen.around_cursor() == (prompt, "") and b"\n" in terminal.recent.since(cursor)

    def thinking() -> bool:
        """Whether a REPL has taken a line and not yet asked for the next."""
        return bool(prompt) and not screen.alternate and screen.cursor[0] == 0 and not pane.ended

    while await quiet(pane, SETTLE_SECONDS, deadline - time.monotonic(), prompted):
        if prompted() or not thinking():
            return True
        if not await until(lambda: not thinking(), terminal.output, pane.changed, timeout=deadline - time.monotonic()):
            break
    return False
