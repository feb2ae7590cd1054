"""Hold a paste back until all of it has come, so that a restart of the host cannot turn its rest into keys."""

import time

from covey import wire

_START = b"\x1b[200~"
_END = b"\x1b[201~"
# A few bytes by themselves after such a silence are a key, so the paste never had an end.
SILENCE_SECONDS = 2.0
LONGEST_KEY = 12
# The host refuses a paste well below this, so the middle of a longer one need not be kept.
MOST_HELD = wire.MAX_PAYLOAD - (1 << 20)


class WholePastes:
    """A filter on the person's keys."""

    def __init__(self) -> None:
        self._held: bytearray | None = None
        self._before = b""
        """The last few bytes, in which a paste's start or end may have begun."""
        self._last_read = 0.0

    def sift(self, data: bytes) -> bytes:
        """Return the input that can be sent now."""
        recent = self._before + data
        self._before = recent[1 - len(_START) :]
        is_key = len(data) <= LONGEST_KEY and time.monotonic() > self._last_read + SILENCE_SECONDS
        self._last_read = time.monotonic()
        start = recent.rfind(_START)
        end = recent.rfind(_END)
        held = self._held
        if held is not None and start == end == -1:
            if is_key:
                self._held = None
                return bytes(held) + _END + data
            held += data
            del held[MOST_HELD : -len(_END)]
            return b""
        begins = max(0, start - (len(recent) - len(data))) if start > end else len(data)
        self._held = bytearray(data[begins:]) if start > end else None
        return bytes(held or b"") + data[:begins]
