"""One command's connection to the socket, as frames."""

import asyncio
from collections.abc import AsyncIterable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from covey import system, wire
from covey.api.disconnects import HungUp

# A command whose output nobody reads must not hold up its inbox for good.
ACK_SECONDS = 30.0


class Unconfirmed(Protocol):
    """Something in an answer, such as mail, that counts as received only once the command has written it out."""

    def await_word(self) -> None:
        """Presume nothing, since `settle` will be called."""

    def settle(self, arrived: bool) -> None: ...


@dataclass
class Connection:
    """One command's connection to the socket."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    on_response: Callable[[bytes], None] | None = None
    """Takes the command's responses to offers, which may come before any other frame."""
    _reading: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def peer(self) -> int:
        """The id of the command's process."""
        return system.peer_pid(self.writer.get_extra_info("socket").fileno())

    async def gone(self) -> None:
        async with self._reading:
            with suppress(HungUp):
                await self._next_kind()

    async def next_frame(self) -> tuple[int, bytes]:
        # A reader that has just been cancelled keeps the lock until it has let go of the stream.
        async with self._reading:
            kind = await self._next_kind()
            return kind, await self._payload()

    async def _next_kind(self) -> int:
        while (kind := (await self._exactly(1))[0]) == wire.RESPONSE and self.on_response:
            self.on_response(await self._payload())
        return kind

    async def _payload(self) -> bytes:
        size = int.from_bytes(await self._exactly(wire.HEADER - 1))
        if size > wire.MAX_PAYLOAD:
            raise HungUp
        return await self._exactly(size)

    async def _exactly(self, size: int) -> bytes:
        try:
            return await self.reader.readexactly(size)
        except asyncio.IncompleteReadError:
            raise HungUp from None

    async def receive(self, expected: int) -> bytes:
        kind, payload = await self.next_frame()
        if kind != expected:
            raise HungUp
        return payload

    def send(self, kind: int, payload: bytes = b"") -> None:
        self.send_together((kind, payload))

    def send_together(self, *frames: tuple[int, bytes]) -> None:
        """Send some frames in one write."""
        # uvloop raises RuntimeError for a write to a connection that it has already closed.
        if self.writer.is_closing():
            raise HungUp
        self.writer.write(b"".join(wire.frame(*frame) for frame in frames))

    async def stream(self, out: AsyncIterable[bytes]) -> None:
        """Print a long text, no faster than it is read."""
        async for chunk in out:
            self.send(wire.STDOUT, chunk)
            await self.writer.drain()
        self.send(wire.STDOUT, b"\n")

    async def stdin(self) -> bytes:
        self.send(wire.STDIN)
        return await self.receive(wire.STDIN)

    async def confirm(self, question: str) -> bool:
        self.send(wire.CONFIRM, question.encode())
        return await self.receive(wire.CONFIRM) == b"\1"

    async def hand_over(self, mail: Unconfirmed | None, code: int, out: str = "", error: str = "") -> None:
        """Finish, and have any mail in the answer count as read only once the command has written it out."""
        if mail is None:
            return self.finish(code, out, error)
        arrived = False
        mail.await_word()
        self.finish(code, out, error, ack=True)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(ACK_SECONDS):
                    await self.receive(wire.ACK)
                    arrived = True
        finally:
            mail.settle(arrived)

    def finish(self, code: int, out: str = "", error: str = "", ack: bool = False) -> None:
        texts = ((wire.STDOUT, out), (wire.STDERR, error))
        frames = [wire.frame(kind, f"{text}\n".encode(errors="replace")) for kind, text in texts if text]
        if ack:
            frames.append(wire.frame(wire.ACK))
        if not self.writer.is_closing():
            self.writer.write(b"".join([*frames, wire.frame(wire.EXIT, bytes([code]))]))
