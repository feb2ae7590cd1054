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
ANIMATION_SECONDS, GAP_SECONDS = 1.0, 0.06
# Waking up costs more than reading a frame. This keeps a change of state within 50 ms of its evidence.
BATCH_SECONDS = 0.03


class Pace:
    """Shared by all terminals."""

    def __init__(self) -> None:
        self._typed_in: Tap | None = None
        self._typing_until = 0.0
        self._last_flood: tuple[Tap | None, float] = None, 0.0
        self._floods: deque[Tap] = deque()
        self._animations: list[Tap] = []
        self._next_flood, self._next_batch = Throttle(self._serve_flood), Throttle(self._serve_batch)

    def typed_in(self, tap: "Tap") -> None:
        self._typed_in, self._typing_until = tap, time.monotonic() + TYPING_SECONDS
        if self._floods:
            # The rest starts anew, so that no flood is read between this key and its echo.
            self._next_flood.cancel()
            self._plan_flood()

    def takes_flood(self, tap: "Tap", now: float) -> bool:
        """Whether it has to wait in line: then a turn of the loop holds one flood's read, however many there are."""
        (rival, when), self._last_flood = self._last_flood, (tap, now)
        if now < self._typing_until:
            waits = tap is not self._typed_in
        else:
            waits = bool(self._floods) or (rival is not tap and now - when < RIVAL_SECONDS)
        if waits:
            self._floods.append(tap)
            self._plan_flood()
        return waits

    def _plan_flood(self) -> None:
        # While the person types, a processor is left free for the echo.
        self._next_flood.ask(REST_SECONDS if time.monotonic() < self._typing_until else 0)

    def _serve_flood(self) -> None:
        tap, more = self._floods.popleft(), False
        try:
            more = tap.read() >= FLOOD_READ
        finally:
            self._floods.append(tap) if more else tap.listen()
            if self._floods:
                self._plan_flood()

    def take_animation(self, tap: "Tap") -> None:
        self._animations.append(tap)
        self._next_batch.ask(BATCH_SECONDS)

    def _serve_batch(self) -> None:
        self._animations = [tap for tap in dict.fromkeys(self._animations) if tap.batched]
        if self._animations:
            self._next_batch.ask(BATCH_SECONDS)
        now = time.monotonic()
        for tap in self._animations:
            tap.read_batch(now)


class Tap:
    """One terminal's place in that. `read` gives the number of bytes, and `watched` whether anyone waits for them."""

    def __init__(self, pace: Pace, fd: int, read: Callable[[], int], watched: Callable[[], bool]) -> None:
        self.batched = False
        self.read = read
        self._pace, self._fd, self._watched = pace, fd, watched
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
        self._open = self.batched = False
        self._resume.cancel()
        self._loop.remove_reader(self._fd)

    def hurry(self) -> None:
        """Something was written to the program, so its answer is awaited."""
        self._began = time.monotonic()
        if self.batched:
            self.batched = False
            self.listen()

    def _woken(self) -> None:
        size, now = self.read(), time.monotonic()
        if not (size and self._open):
            return
        if size >= FULL_READ or now - self._last > GAP_SECONDS:
            self._began = now
        self._last = now
        if now - self._began > ANIMATION_SECONDS and not self._watched():
            self.batched = True
            self._loop.remove_reader(self._fd)
            self._pace.take_animation(self)
        elif size >= FLOOD_READ and self._pace.takes_flood(self, now):
            self._loop.remove_reader(self._fd)

    def read_batch(self, now: float) -> None:
        if size := self.read():
            self._last = now
        if size >= FULL_READ or now - self._last > GAP_SECONDS or self._watched():
            self.hurry()
