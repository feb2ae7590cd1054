"""Floods take turns and unwatched animations are batched, and neither loses or holds back a byte."""

import asyncio
import os
import socket
from contextlib import ExitStack, suppress
from itertools import pairwise

import pytest

from covey.terminal.pty import read_pacing
from covey.terminal.pty.read_pacing import FULL_READ, PacedReader, ReadPacer


class Source:
    def __init__(self, shared, stack):
        self.writer, self._reader = map(stack.enter_context, socket.socketpair())
        # On macOS a socket holds only 8 KiB unless told otherwise.
        self.writer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 18)
        self._reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 18)
        self._reader.setblocking(False)
        self.got, self.watched = bytearray(), False
        self.reader = PacedReader(shared, self._reader.fileno(), self._read, lambda: self.watched)
        self.reader.listen()
        stack.callback(self.reader.close)

    def _read(self):
        with suppress(BlockingIOError):
            self.got += (data := self._reader.recv(FULL_READ))
            return len(data)
        return 0


def test_a_turn_of_the_loop_reads_one_of_many_floods(monkeypatch):
    monkeypatch.setattr(read_pacing, "RIVAL_SECONDS", 60)

    async def check(stack):
        shared = ReadPacer()
        sources, flood = [Source(shared, stack) for _ in range(10)], os.urandom(10 * FULL_READ + 7)
        for source in sources:
            source.writer.sendall(flood)
        totals = [0]
        while totals[-1] < len(flood) * len(sources):
            await asyncio.sleep(0)
            totals.append(sum(len(source.got) for source in sources))
        assert all(source.got == flood for source in sources)
        assert max(later - sooner for sooner, later in pairwise(totals[4:])) < 2 * FULL_READ

    async def main():
        with ExitStack() as stack:
            await check(stack)

    asyncio.run(main())


@pytest.mark.parametrize("ending", ["watched", "written to", "silent"])
def test_an_animation_is_batched_only_while_nobody_waits_for_it(monkeypatch, ending):
    monkeypatch.setattr(read_pacing, "ANIMATION_SECONDS", 0.01)
    monkeypatch.setattr(read_pacing, "GAP_SECONDS", 60)

    async def main():
        with ExitStack() as stack:
            source, frames = Source(ReadPacer(), stack), 0
            source.reader.hurry()
            while not source.reader.batched:
                frames += source.writer.send(b".")
                await asyncio.sleep(0.001)
            frames += source.writer.send(b".")
            if ending == "silent":
                monkeypatch.setattr(read_pacing, "GAP_SECONDS", 0.01)
            elif ending == "watched":
                source.watched = True
            else:
                monkeypatch.setattr(read_pacing, "ANIMATION_SECONDS", 60)
                source.reader.hurry()
            async with asyncio.timeout(30):
                while source.reader.batched or len(source.got) < frames:
                    await asyncio.sleep(0.001)
            source.writer.send(b"!")
            for _ in range(3):
                await asyncio.sleep(0)
            assert source.got == b"." * frames + b"!"

    asyncio.run(main())
