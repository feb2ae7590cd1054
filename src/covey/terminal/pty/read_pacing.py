"""When each terminal is read: at once, except that floods take turns and unwatched animations are batched."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from covey.base.signals import Throttle
from covey.system import FULL_READ

# From one key to the next.
TYPING_SECONDS = 1.0
# A read this large means that more is waiting. One of them for each rest still lets about 4 MB a second through.
FLOOD_READ = min(1024, FULL_READ)
REST_SECONDS = 0.001
# Floods whose reads come this close together are in each other's way.
RIVAL_SECONDS = 0.002
# Output that has gone on for so long, without a gap like this, is an animation.
ANIMATION_SECONDS = 1.0
GAP_SECONDS = 0.06
# Waking up costs more than reading a frame. This keeps a change of state within 50 ms of its evidence.
BATCH_SECONDS = 0.03
# While the person types, a batch is read in parts of this size, so that an echo never waits for all of it.
TYPING_BATCH = 6


class ReadPacer:
    """The line of floods and the batch of animations, which all terminals share."""

    def __init__(self) -> None:
        self._typed_in: PacedReader | None = None
        self._typing_until = 0.0
        self._last_flood: tuple[PacedReader | None, float] = None, 0.0
        self._floods: deque[PacedReader] = deque()
        self._animations: list[PacedReader] = []
        self._unread: deque[PacedReader] = deque()
        self._next_part = Throttle(self._serve_part)
        self._next_flood = Throttle(self._serve_flood)
        self._next_batch = Throttle(self._serve_batch)

    def typed_in(self, reader: "PacedReader") -> None:
        self._typed_in = reader
        self._typing_until = time.monotonic() + TYPING_SECONDS
        if self._floods:
            # The rest starts anew, so that no flood is read between this key and its echo.
            self._next_flood.cancel()
            self._plan_flood()

    def takes_flood(self, reader: "PacedReader", now: float) -> bool:
        """Put a flood in line if it has to wait, and say so. A turn of the loop then holds one flood's read."""
        rival, when = self._last_flood
        self._last_flood = (reader, now)
        if now < self._typing_until:
            waits = reader is not self._typed_in
        else:
            waits = bool(self._floods) or (rival is not reader and now - when < RIVAL_SECONDS)
        if waits:
            self._floods.append(reader)
            self._plan_flood()
        return waits

    def _plan_flood(self) -> None:
        # While the person types, a processor is left free for the echo.
        self._next_flood.ask(REST_SECONDS if time.monotonic() < self._typing_until else 0)

    def _serve_flood(self) -> None:
        reader = self._floods.popleft()
        more = False
        try:
            more = reader.read() >= FLOOD_READ
        finally:
            if more:
                self._floods.append(reader)
            else:
                reader.listen()
            if self._floods:
                self._plan_flood()

    def take_animation(self, reader: "PacedReader") -> None:
        self._animations.append(reader)
        self._next_batch.ask(BATCH_SECONDS)

    def _serve_batch(self) -> None:
        self._animations = [reader for reader in dict.fromkeys(self._animations) if reader.batched]
        if self._animations:
            self._next_batch.ask(BATCH_SECONDS)
        # What is left of the last batch goes first.
        self._unread = deque(dict.fromkeys([*self._unread, *self._animations]))
        self._serve_part()

    def _serve_part(self) -> None:
        now = time.monotonic()
        count = len(self._unread)
        if now < self._typing_until:
            # However many there are, the batch is through before the next begins.
            count = min(count, max(TYPING_BATCH, len(self._animations) // 10))
        for _ in range(count):
            if (reader := self._unread.popleft()).batched:
                reader.read_batch(now)
        if self._unread:
            self._next_part.ask(REST_SECONDS)


class PacedReader:
    """Reads one terminal when its turn comes. `read` returns a count of bytes, and `watched` whether anyone waits."""

    def __init__(self, pacer: ReadPacer, fd: int, read: Callable[[], int], watched: Callable[[], bool]) -> None:
        self.batched = False
        self.read = read
        self._pacer = pacer
        self._fd = fd
        self._watched = watched
        self._loop = asyncio.get_running_loop()
        self._open = True
        self._began = self._last = 0.0
        self._resume = Throttle(self.listen)

    def listen(self) -> None:
        if self._open:
            self._loop.add_reader(self._fd, self._woken)

    def pause(self, seconds: float) -> None:
        """Leave the terminal unread for a while."""
        self._loop.remove_reader(self._fd)
        self._resume.ask(seconds)

    def close(self) -> None:
        self._open = False
        self.batched = False
        self._resume.cancel()
        self._loop.remove_reader(self._fd)

    def hurry(self) -> None:
        """Read at once again, since something was written to the program and its answer is awaited."""
        self._began = time.monotonic()
        if self.batched:
            self.batched = False
            self.listen()

    def _woken(self) -> None:
        size = self.read()
        now = time.monotonic()
        if not (size and self._open):
            return
        if size >= FULL_READ or now - self._last > GAP_SECONDS:
            self._began = now
        self._last = now
        if now - self._began > ANIMATION_SECONDS and not self._watched():
            self.batched = True
            self._loop.remove_reader(self._fd)
            self._pacer.take_animation(self)
        elif size >= FLOOD_READ and self._pacer.takes_flood(self, now):
            self._loop.remove_reader(self._fd)

    def read_batch(self, now: float) -> None:
        if size := self.read():
            self._last = now
        if size >= FULL_READ or now - self._last > GAP_SECONDS or self._watched():
            self.hurry()
