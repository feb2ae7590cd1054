"""One control client. tmux gives a client the output of the one session that it is attached to."""

import asyncio
import os
from asyncio.subprocess import PIPE
from collections import deque
from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass, field
from functools import partial

from covey.base.errors import ProgramError, TimedOutError
from covey.base.output_tail import OutputTail
from covey.base.subprocesses import tied_to_host
from covey.features.tmux.protocol import (
    ControlEvent,
    ControlParser,
    Notification,
    Output,
    TmuxCommand,
    TmuxReply,
    command_line,
)
from covey.features.tmux.server import ANSWER_SECONDS, TmuxServer, starting_tmux
from covey.terminal.pty.writer import QueuedWriter
from covey.terminal.terminal import CATCH_UP_READS, READ_SIZE

# Beside a client of the person's, tmux does not slow a flood for Covey. It drops what Covey is this far behind on.
PAUSE_SECONDS = 5
CONNECTION_LOST = "The connection to tmux was lost."
GONE = Notification("exit", "")


@dataclass
class _Request:
    """A line of commands that has been sent, and the replies that have come so far."""

    commands: int
    answer: asyncio.Future[list[list[bytes]]]
    replies: list[list[bytes]] = field(default_factory=list)


class ControlClient:
    """A `tmux -C` process that is attached to one session."""

    def __init__(self, session: str, on_event: Callable[["ControlClient", Output | Notification], None]) -> None:
        self.session = session
        self.lost = False
        self._on_event = on_event
        self._parser = ControlParser()
        self._requests: deque[_Request] = deque()
        self._reading = False
        self._settled = asyncio.Event()
        self._complaint = b""

    async def start(self, server: TmuxServer) -> None:
        """Start the client, which changes neither the session's size nor its environment. If this works, `close` it."""
        flags = f"ignore-size,pause-after={PAUSE_SECONDS}"
        argv = server.command("-C", "attach-session", "-E", "-f", flags, "-t", self.session)
        async with AsyncExitStack() as ours:
            with starting_tmux(), ExitStack() as theirs:
                their_input, self._input = os.pipe()
                theirs.callback(os.close, their_input)
                ours.callback(os.close, self._input)
                self._output, their_output = os.pipe()
                theirs.callback(os.close, their_output)
                ours.callback(os.close, self._output)
                start = partial(
                    asyncio.create_subprocess_exec, *argv, env={}, stdin=their_input, stdout=their_output, stderr=PIPE
                )
                # A client that outlived the host would never finish writing, and tmux would hold programs back for it.
                self._process = await ours.enter_async_context(tied_to_host(start, "/"))
            self._resources = ours.pop_all()
        self._errors = OutputTail(self._process.stderr)
        for fd in self._input, self._output:
            os.set_blocking(fd, False)
        self._writer = QueuedWriter(self._input)
        asyncio.get_running_loop().add_reader(self._output, self._read)

    async def await_attached(self) -> None:
        try:
            await asyncio.wait_for(self._settled.wait(), ANSWER_SECONDS)
        except TimeoutError:
            raise TimedOutError(f"tmux did not let Covey attach within {ANSWER_SECONDS:g} s.") from None
        if self.lost:
            said = self._complaint.decode(errors="replace").strip() or await self._errors.text() or "it gave no reason"
            raise ProgramError(f"tmux did not let Covey attach: {said}.")

    async def ask(self, *commands: TmuxCommand) -> list[list[bytes]]:
        """Run commands, and return the lines with which each answers."""
        if self.lost:
            raise ProgramError(CONNECTION_LOST)
        self._writer.write(command_line(commands))
        request = _Request(len(commands), asyncio.get_running_loop().create_future())
        self._requests.append(request)
        return await request.answer

    def catch_up(self) -> None:
        """Take what tmux has written already, without waiting."""
        for _ in range(CATCH_UP_READS):
            if not self._read():
                break

    def _read(self) -> bool:
        # A listener may ask to catch up, and would then get later output before the rest of this read.
        if self.lost or self._reading:
            return False
        try:
            data = os.read(self._output, READ_SIZE)
        except BlockingIOError:
            return False
        self._reading = True
        try:
            for event in self._parser.feed(data) if data else [GONE]:
                if not self.lost:
                    self._take(event)
        finally:
            self._reading = False
        return True

    def _take(self, event: ControlEvent) -> None:
        match event:
            case TmuxReply(asked=True) if self._requests:
                self._answer(self._requests[0], event)
            case TmuxReply():
                if event.failed:
                    self._complaint = b" ".join(event.lines)
            case Notification("session-changed", self.session):
                self._settled.set()
            # tmux may move a client to another session when its own ends.
            case Notification("exit" | "session-changed"):
                self._lose()
                self._on_event(self, GONE)
            case _:
                self._on_event(self, event)

    def _answer(self, request: _Request, reply: TmuxReply) -> None:
        request.replies.append(reply.lines)
        if reply.failed or len(request.replies) == request.commands:
            self._requests.popleft()
            if request.answer.cancelled():
                return
            if reply.failed:
                said = b" ".join(reply.lines).decode(errors="replace")
                request.answer.set_exception(ProgramError(f"tmux says: {said}."))
            else:
                request.answer.set_result(request.replies)

    def _lose(self) -> None:
        if not self.lost:
            self.lost = True
            self._settled.set()
            asyncio.get_running_loop().remove_reader(self._output)
            self._writer.close()
            while self._requests:
                answer = self._requests.popleft().answer
                if not answer.cancelled():
                    answer.set_exception(ProgramError(CONNECTION_LOST))

    async def close(self) -> None:
        self._lose()
        await self._resources.aclose()
        await self._process.wait()
