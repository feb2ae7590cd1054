"""The last stretch of a pane's raw output, addressed by how many bytes it had written in all."""

from collections import deque

KEPT = 256 << 10


class RecentOutput:
    """A pane's latest output. `start` and `end` are offsets in all that it has written."""

    def __init__(self, end: int = 0, held: bytes = b"", kept: int = KEPT) -> None:
        self.start = end - len(held)
        self.end = end
        self._blocks: deque[bytes] = deque([held])
        self._kept = kept

    @property
    def forgot(self) -> bool:
        """Whether anything was written before `start`."""
        return self.start > 0

    def copy(self, kept: int) -> "RecentOutput":
        return RecentOutput(self.end, self.since(self.start), kept)

    def add(self, data: bytes) -> None:
        blocks = self._blocks
        self.end += len(data)
        # Echo arrives a byte at a time; an object for each would cost far more than the bytes.
        if len(blocks[-1]) < 1024:
            blocks[-1] += data
        else:
            blocks.append(data)
        while self.end - self.start - len(blocks[0]) >= self._kept:
            self.start += len(blocks.popleft())

    def forget(self) -> None:
        self.start = self.end
        self._blocks = deque([b""])

    def since(self, offset: int) -> bytes:
        """Return what was written from `offset` on, or from `start` if that is later."""
        return self.between(offset, self.end)

    def between(self, start: int, stop: int) -> bytes:
        at = self.end
        found = []
        for block in reversed(self._blocks):
            if at <= start:
                break
            at -= len(block)
            if at < stop:
                found.append(block[max(0, start - at) : stop - at])
        return b"".join(reversed(found))

    def line_start(self, offset: int) -> int:
        """Return the start of the line that holds `offset`, if near. Elsewhere a sequence might be cut in two."""
        start = max(self.start, offset - 4096)
        return start + self.between(start, offset).rfind(b"\n") + 1
