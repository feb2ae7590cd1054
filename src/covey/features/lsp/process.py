"""One server's process: starting it, asking it things with a time limit, and its end."""

import asyncio
import logging
import signal
import time
from asyncio.subprocess import PIPE
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from covey.base import output_tail, subprocesses
from covey.base.errors import CoveyError, ProgramError, TimedOutError
from covey.base.signals import Signal, background, until
from covey.features.lsp import handshake
from covey.features.lsp.json_rpc import Handlers, JsonRpcConnection, RequestRefused
from covey.features.lsp.programs import ServerProgram, as_guest
from covey.features.lsp.progress import WorkProgress
from covey.features.lsp.text import Json

SHUTDOWN_SECONDS = 1.0
# Something that it started may hold the pipe open, and a question waits for the next server.
_STDERR_SECONDS = 0.2
log = logging.getLogger(__name__)


class ServerGone(ProgramError):
    """The server has ended. Another may do better."""


class ServerCrashed(ServerGone):
    """The server ended by itself."""


class FatalServerError(ServerGone):
    """The server has ended, and another must not be started for this question."""


class ServerProcess:
    """A language server's process, and the requests that wait for it."""

    def __init__(self, program: ServerProgram, root: str, time_limit: Callable[[], float]) -> None:
        """`time_limit` gives the seconds after which a server that neither answers nor reports progress has hung."""
        self.name = program.name
        self.work = WorkProgress(program.kind)
        self.changed: Signal[()] = Signal()
        self.published: Signal[Json] = Signal()
        self.capabilities: Json | None = None
        """What the server can do, or None while it starts."""
        self.gone: ServerGone | None = None
        self.pid: int | None = None
        self.time_limit = time_limit
        self._program = program
        self._root = root
        self._connection: JsonRpcConnection
        self._waiting: set[asyncio.Future[Any]] = set()
        self._hung = False

    async def request(self, method: str, params: object = None) -> Any:
        """Return a request's result. A server that hangs is stopped, even if the caller has given up."""
        if self.gone:
            raise self.gone
        loop = asyncio.get_running_loop()
        sent = time.monotonic()
        answer = self._connection.request(method, params)
        outcome = loop.create_future()
        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            left = max(sent, self.work.last_report) + self.time_limit() - time.monotonic()
            if left > 0:
                timer = loop.call_later(left, check)
            elif not self.gone:
                sentence = f"{self.name} did not answer within {self.time_limit():g} s, so it was stopped"
                log.warning("%s, in %s", sentence, self._root)
                if not outcome.done():
                    outcome.set_exception(TimedOutError(f"{sentence}; the next request starts it afresh."))
                self._hung = True
                if self.capabilities is None:
                    self.end(FatalServerError(f"{sentence} as it started."))
                else:
                    self.end(ServerGone(sentence))

        def answered(_: object) -> None:
            timer.cancel()
            error = answer.exception()
            if outcome.done():
                return
            if error:
                outcome.set_exception(error)
            else:
                outcome.set_result(answer.result())

        timer = loop.call_later(self.time_limit(), check)
        answer.add_done_callback(answered)
        self._waiting.add(outcome)
        try:
            return await outcome
        finally:
            self._waiting.discard(outcome)

    def notify(self, method: str, params: object) -> None:
        if not self.gone:
            self._connection.notify(method, params)

    async def ping(self) -> None:
        """Wait until the server has read all that was sent before. The protocol has it refuse this request."""
        with suppress(RequestRefused):
            await self.request("$/covey/ping", {})

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        met = await until(lambda: self.gone or condition(), self.changed, timeout=seconds)
        if self.gone:
            raise self.gone
        return met

    def stop(self) -> None:
        self.end(ServerGone(f"{self.name} was stopped."))

    def end(self, why: ServerGone) -> None:
        self.gone = self.gone or why
        for outcome in self._waiting:
            if not outcome.done():
                outcome.set_exception(self.gone)
        self.changed.emit()

    def _handlers(self) -> Handlers:
        def signalling(take: Callable[[Json], None]) -> Callable[[Json], None]:
            def handle(params: Json) -> None:
                take(params)
                self.changed.emit()

            return handle

        return {
            **dict.fromkeys(handshake.ACKNOWLEDGED, lambda params: None),
            "workspace/configuration": lambda params: handshake.configuration(self._program.kind, params),
            "workspace/workspaceFolders": lambda params: handshake.folders(self._root),
            "workspace/applyEdit": lambda params: {"applied": False},
            "window/workDoneProgress/create": signalling(self.work.announce),
            "$/progress": signalling(self.work.progress),
            "experimental/serverStatus": signalling(self.work.status),
            "window/logMessage": signalling(self.work.log),
            "textDocument/publishDiagnostics": signalling(self.published.emit),
        }

    async def run(self, folder: str, env: Mapping[str, str]) -> None:
        """Start the process, and shut it down once `end` has been called."""
        try:
            if self.gone:
                return
            argv = self._program.argv
            start = partial(
                asyncio.create_subprocess_exec, *argv, env=as_guest(env), stdin=PIPE, stdout=PIPE, stderr=PIPE
            )
            async with subprocesses.tied_to_host(start, folder) as process:
                assert process.stdin and process.stdout
                self._connection = JsonRpcConnection(self.name, process.stdin, self._handlers())
                background(self._connection.listen(process.stdout))
                self.pid = process.pid
                log.info("%s starts in %s", self.name, self._root)
                background(self._report_exit(process))
                background(self._initialize())
                await until(lambda: self.gone, self.changed, timeout=None)
                if process.returncode is None and self.capabilities is not None and not self._hung:
                    with suppress(Exception):
                        async with asyncio.timeout(SHUTDOWN_SECONDS):
                            await self._connection.request("shutdown")
                            self._connection.notify("exit")
                            await process.wait()
        except OSError as error:
            self.end(ServerCrashed(f"{self._program.path} cannot be started in {self._root}: {error.strerror}."))
        finally:
            self.end(ServerCrashed(f"{self.name} could not be started; see host.log."))

    async def _initialize(self) -> None:
        try:
            reply = await self.request("initialize", handshake.initialize_params(self._root, self._program.kind))
            self.capabilities = dict(reply["capabilities"])
        except (CoveyError, TypeError, KeyError, ValueError) as error:
            said = str(error) if isinstance(error, CoveyError) else f"{self.name} does not speak the protocol."
            self.end(ServerCrashed(said))
            return
        self.notify("initialized", {})
        if self._program.kind.settings:
            self.notify("workspace/didChangeConfiguration", {"settings": self._program.kind.settings})
        self.changed.emit()

    async def _report_exit(self, process: asyncio.subprocess.Process) -> None:
        complaints = output_tail.OutputTail(process.stderr)
        code = await process.wait()
        said = output_tail.last_output_line(await complaints.text(_STDERR_SECONDS))
        if not self.gone:
            how = f"was ended by a signal ({signal.strsignal(-code)})" if code < 0 else f"ended with code {code}"
            log.warning("%s %s in %s", self.name, how, self._root)
            self.end(ServerCrashed(f"{self.name} {how}{f': {said}' if said else '.'}"))
