"""Questions, answers and notes, in both directions over one stream. Neither end trusts the other to behave."""

import asyncio
import itertools
import logging
import struct
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from covey import wire
from covey.base.errors import (
    ERRORS_BY_CODE,
    CoveyError,
    InternalError,
    LimitError,
    LinkDownError,
    NoHostError,
    NotSignedInError,
)
from covey.base.signals import background
from covey.base.text import one_line

ASK, ANSWER, FAILURE, CANCEL, PROGRESS, TELL = range(6)
_HEAD = struct.Struct(">I12s")
MAX_BODY = wire.MAX_PAYLOAD - _HEAD.size
MAX_OPEN = 2000
# An end that leaves this much unread has stopped reading.
MAX_UNSENT = 128 << 20
# Frames that have already come are read with no pause, so a flood of them would keep the loop to itself.
TURN_SECONDS = 0.005
log = logging.getLogger(__name__)


class LinkLost(LinkDownError):
    """This end found the link down, or lost it before the answer came. The other end cannot report this."""


class ProtocolViolation(Exception):
    """The other end does not keep to the protocol, so the link is dropped."""


@dataclass(frozen=True)
class Incoming:
    """A question, answer or note from the other end."""

    subject: str
    number: int
    body: bytes


def remote_failure(code: str | None, sentence: str) -> CoveyError:
    """Return a failure that the other end reports. It cannot say that this host is gone, or its caller signed out."""
    kind = ERRORS_BY_CODE.get(code or "", CoveyError)
    return CoveyError(sentence) if kind in (NoHostError, NotSignedInError) else kind(sentence)


def check_answer(size: int) -> None:
    """Refuse an answer that does not fit in one frame."""
    if size > MAX_BODY:
        raise LimitError(f"The answer is over a link's limit of {wire.MAX_PAYLOAD >> 20} MiB; ask for less.")


class Channel:
    """One end of a link. `limit` is the size of the largest frame that it accepts."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, limit: int) -> None:
        self.closed = False
        self._reader = reader
        self._writer = writer
        self._limit = limit
        self._numbers = itertools.count(1)
        self._asked: dict[int, tuple[asyncio.Future[bytes], Callable[[bytes], None] | None]] = {}
        self._answering: dict[int, asyncio.Task[None]] = {}

    def _send(self, kind: int, number: int, subject: str = "", body: bytes = b"") -> None:
        if self.closed or self._writer.is_closing() or self._writer.transport.get_write_buffer_size() > MAX_UNSENT:
            self.close()
        else:
            self._writer.write(wire.frame(kind, _HEAD.pack(number, subject.encode()) + body))

    def tell(self, subject: str, body: bytes = b"", number: int = 0) -> None:
        self._send(TELL, number, subject, body)

    def report(self, question: Incoming, body: bytes) -> None:
        """Say something about a question before it is answered."""
        self._send(PROGRESS, question.number, body=body)

    async def drained(self) -> None:
        try:
            await self._writer.drain()
        except OSError:
            self.close()

    async def ask(self, subject: str, body: bytes = b"", progress: Callable[[bytes], None] | None = None) -> bytes:
        """Ask a question and return its answer. Cancelling this cancels the work at the other end."""
        number = next(self._numbers)
        answer = asyncio.Future[bytes]()
        self._asked[number] = answer, progress
        try:
            self._send(ASK, number, subject, body)
            return await answer
        except asyncio.CancelledError:
            self._send(CANCEL, number)
            raise
        finally:
            del self._asked[number]

    async def serve(self, answer: Callable[[Incoming], Awaitable[bytes]], hear: Callable[[Incoming], None]) -> None:
        """Read frames until the stream ends. Raises ProtocolViolation or LimitError."""
        turn_ends = 0.0
        try:
            while not self.closed:
                if time.monotonic() > turn_ends:
                    await asyncio.sleep(0)
                    turn_ends = time.monotonic() + TURN_SECONDS
                kind, size = wire.read_header(await self._reader.readexactly(wire.HEADER))
                if size > self._limit:
                    raise LimitError(f"It sent {size:,} bytes at once, over a link's limit of {self._limit >> 20} MiB.")
                if size < _HEAD.size:
                    raise ProtocolViolation(f"a frame of {size:,} bytes")
                payload = await self._reader.readexactly(size)
                number, subject = _HEAD.unpack_from(payload)
                self._take(kind, Incoming(subject.rstrip(b"\0").decode(), number, payload[_HEAD.size :]), answer, hear)
        except (asyncio.IncompleteReadError, OSError):
            pass
        except (ValueError, struct.error) as error:
            raise ProtocolViolation("a message that cannot be read") from error
        finally:
            self.close()

    def _take(
        self,
        kind: int,
        incoming: Incoming,
        answer: Callable[[Incoming], Awaitable[bytes]],
        hear: Callable[[Incoming], None],
    ) -> None:
        waiting, progress = self._asked.get(incoming.number, (None, None))
        if self.closed:
            return
        if kind == TELL:
            hear(incoming)
        elif kind == ASK and len(self._answering) >= MAX_OPEN:
            refusal = f"{MAX_OPEN:,} calls are already open on this link, which is the limit; nothing was done."
            self._fail(incoming, LimitError(refusal))
        elif kind == ASK:
            if incoming.number in self._answering:
                raise ProtocolViolation("the same question twice at once")
            task = self._answering[incoming.number] = background(self._answer(incoming, answer))
            task.add_done_callback(lambda _: self._answering.pop(incoming.number))
        elif kind == CANCEL:
            if work := self._answering.get(incoming.number):
                work.cancel()
        elif kind not in (ANSWER, FAILURE, PROGRESS):
            raise ProtocolViolation("a frame of an unknown kind")
        elif waiting is None or waiting.done():
            return
        elif kind == ANSWER:
            waiting.set_result(incoming.body)
        elif kind == FAILURE:
            code, _, sentence = incoming.body.decode(errors="replace").partition(" ")
            waiting.set_exception(remote_failure(code, one_line(sentence)))
        elif progress:
            progress(incoming.body)

    async def _answer(self, incoming: Incoming, answer: Callable[[Incoming], Awaitable[bytes]]) -> None:
        try:
            check_answer(len(body := await answer(incoming)))
        except CoveyError as error:
            self._fail(incoming, error)
        except Exception as error:
            log.warning("A linked machine's %r failed", incoming.subject, exc_info=not isinstance(error, ValueError))
            self._fail(incoming, InternalError("The host could not answer; see its host.log."))
        else:
            self._send(ANSWER, incoming.number, body=body)

    def _fail(self, question: Incoming, error: CoveyError) -> None:
        self._send(FAILURE, question.number, body=f"{error.code} {error}".encode(errors="replace"))

    async def refuse(self, error: CoveyError) -> None:
        """Give this one answer to every question, until the other end hangs up."""

        async def answer(incoming: Incoming) -> bytes:
            raise error

        await self.serve(answer, lambda incoming: None)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._writer.transport.abort()
            self._reader.set_exception(ConnectionResetError())
        for waiting, _ in self._asked.values():
            if not waiting.done():
                waiting.set_exception(LinkLost("The link dropped."))
        for work in self._answering.values():
            work.cancel()
