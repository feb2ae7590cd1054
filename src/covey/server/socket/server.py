"""The unix socket's server: one command line in, its output and exit code back."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from covey import __version__, wire
from covey.access.approvals.notices import Notices
from covey.access.identity.identifier import Identifier
from covey.api.answer import Answer
from covey.api.connection import Connection, Unconfirmed
from covey.api.disconnects import HungUp, unless_gone
from covey.api.dispatch import Dispatch
from covey.api.hold_ups import HoldUps
from covey.api.socket_commands import CommandRun, ResultHandler, SocketCommand
from covey.api.tool import Call
from covey.base.errors import CoveyError, NoHostError, UsageError
from covey.server.cli.arguments import CommandLine, parse, words_for
from covey.server.cli.commands import command_named
from covey.server.cli.completion_values import CompletionValues
from covey.server.cli.help import guidance
from covey.server.cli.usage import reminding_of_usage
from covey.server.socket.attendant import Attendant

# The first two must work across versions, or there would be no way to upgrade. The others run on through an upgrade.
_ANY_VERSION = {"restart", "stop", "hook", "mcp", "attach", "ui", "events"}
MAX_COLUMNS = 0xFFFF


class _Run(CommandRun):
    """One command that the socket is serving."""

    def __init__(self, connection: Connection, call: Call, line: CommandLine, server: "SocketServer") -> None:
        self.connection = connection
        self.call = call
        self.words = line.words
        self.json = line.json
        self._line = line
        self._dispatch = server.dispatch
        self._notices = server.notices
        self._hold_ups = server.hold_ups

    async def call_tool(self, name: str | None = None, *more_words: str) -> Answer:
        name = name or self._line.command or ""
        # An attached terminal would draw over a notice, or take it for a failure as it reconnects.
        if self.call.caller.is_owner and name not in ("attach", "ui"):
            for text in self._notices.take_unprinted():
                self.connection.send(wire.STDERR, f"covey: {text}\n".encode(errors="replace"))
        command = command_named(name)
        with reminding_of_usage(command, self.words):
            parsed = parse(command, replace(self._line, words=[*self.words, *more_words]))
            if parsed.from_stdin:
                parsed.arguments[parsed.from_stdin] = await self._read_stdin()
            with self._attended(name):
                return await unless_gone(self._dispatch.call(self.call, name, parsed.arguments), self.connection.gone)

    def _attended(self, name: str) -> AbstractContextManager[None]:
        # A command of another version would take the attendant's frames for output.
        if self.json or self._line.command in _ANY_VERSION:
            return nullcontext()
        return Attendant(self.connection, self.call, name, self._dispatch, self._hold_ups).attending()

    async def _read_stdin(self) -> str:
        try:
            text = (await self.connection.stdin()).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UsageError("Standard input is not UTF-8 text.") from None
        return text.removesuffix("\n").removesuffix("\r")

    async def print(self, answer: Answer, unconfirmed: Unconfirmed | None = None) -> None:
        code = answer.result.exit_code()
        # The remark counts what was redacted, and so comes after the text has been made.
        if chunks := answer.chunks(self.json):
            await self.connection.stream(chunks)
            self.connection.finish(code, error="" if self.json else answer.remark())
        elif self.json:
            await self.connection.hand_over(unconfirmed, code, json.dumps(answer.fields(), ensure_ascii=False))
        else:
            await self.connection.hand_over(unconfirmed, code, answer.plain(), answer.remark())


@dataclass
class SocketServer:
    """Serves each command that connects to the socket."""

    dispatch: Dispatch
    identifier: Identifier
    notices: Notices
    hold_ups: HoldUps
    completions: CompletionValues
    commands: list[SocketCommand]
    result_handlers: list[ResultHandler[Any]]

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = Connection(reader, writer)
        try:
            with suppress(HungUp, OSError):
                await self._converse(connection)
                # The command closes first, unless it is waiting for this host to exit.
                await connection.gone()
        finally:
            writer.close()

    async def _converse(self, connection: Connection) -> None:
        try:
            version, python, cwd, argv, env = wire.unpack_request(await connection.receive(wire.REQUEST))
            columns = min(max(int(env.pop(wire.COLUMNS, 0)), 0), MAX_COLUMNS) or None
        except ValueError:
            raise HungUp from None
        line = CommandLine.split(argv)

        def instead(name: str, arguments: Mapping[str, object]) -> None:
            start = [name, "--json"] if line.json else [name]
            argv = start + words_for(self.dispatch.command(name), arguments)
            with suppress(HungUp):
                connection.send(wire.INSTEAD, "\0".join(argv).encode())

        async def progress(text: str) -> None:
            with suppress(HungUp, OSError):
                connection.send(wire.STDERR, text.encode(errors="replace"))
                await connection.writer.drain()

        try:
            if version != __version__ and line.command not in _ANY_VERSION:
                raise NoHostError(
                    f"The host is version {__version__} and this command is {version}; "
                    "`covey restart` replaces the host and keeps the panes."
                )
            peer = connection.peer
            caller = self.identifier.by_process(peer, env)
            call = Call(
                caller,
                cwd or None,
                env,
                python,
                pid=peer,
                on_loss=instead,
                progress=None if line.json else progress,
                columns=columns,
            )
            await self._obey(connection, line, call)
        except CoveyError as error:
            out = json.dumps(error.fields()) if line.json else ""
            connection.finish(error.exit_code, out, error.printed(line.json))

    async def _obey(self, connection: Connection, line: CommandLine, call: Call) -> None:
        help_text = guidance(line, call.columns, partial(self.completions.names, call.caller))
        if help_text is not None:
            connection.finish(0, help_text)
            return
        if line.command == "ready":
            connection.finish(0)
            return
        run = _Run(connection, call, line, self)
        for command in self.commands:
            if command.name == line.command:
                await command.serve(run)
                return
        answer = await run.call_tool()
        for handler in self.result_handlers:
            if isinstance(answer.result, handler.handles):
                await handler.finish(run, answer.result, answer)
                return
        await run.print(answer)
