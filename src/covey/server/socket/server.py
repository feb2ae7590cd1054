"""The unix socket's door: one command line in, its output and exit code back."""

import asyncio
import json
import os
from contextlib import suppress
from dataclasses import replace

from covey import __version__, wire
from covey.access.approvals.notices import Notices
from covey.access.identity.identifier import Identifier
from covey.api.answer import Answer
from covey.api.disconnects import HungUp, unless_gone
from covey.api.dispatch import Dispatch
from covey.api.tool import Call
from covey.base.errors import CoveyError, NoHostError, UsageError
from covey.features.connect.tools.connect import Proposal
from covey.features.machines.link_server import LinkServer
from covey.features.panes.tools.attach import Attachable
from covey.features.panes.tools.launch import Executable
from covey.features.rooms.tools.inbox import Collected
from covey.server.cli.arguments import CommandLine, parse
from covey.server.cli.completion_values import CompletionValues
from covey.server.cli.help import guidance
from covey.server.mcp.loader import McpLoader
from covey.server.socket.attach import Attachments
from covey.server.socket.connection import Connection
from covey.server.socket.hooks import HookHandler

# The first two must work across versions, or there would be no way to upgrade. The others run on through an upgrade.
_ANY_VERSION = {"restart", "stop", "hook", "mcp", "attach"}


async def _agreed(connection: Connection, line: CommandLine, proposal: Proposal) -> CommandLine:
    """Show a change, and give the command line that makes it."""
    if not line.json:
        connection.send(wire.STDOUT, f"{proposal.change}\n".encode(errors="replace"))
        if proposal.asks and not await connection.confirm("Make this change?"):
            raise CoveyError("Nothing was changed.")
    return replace(line, words=[*line.words, f"--shown={proposal.digest}"])


class SocketServer:
    def __init__(
        self,
        dispatch: Dispatch,
        identifier: Identifier,
        hooks: HookHandler,
        mcp: McpLoader,
        attachments: Attachments,
        naming: CompletionValues,
        links: LinkServer,
        notices: Notices,
    ) -> None:
        self._notices = notices
        self._dispatch, self._identifier, self._hooks, self._mcp = dispatch, identifier, hooks, mcp
        self._attachments, self._naming, self._links = attachments, naming, links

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
        except ValueError:
            raise HungUp from None
        line = CommandLine.split(argv)

        def instead(command: list[str]) -> None:
            with suppress(HungUp):
                connection.send(wire.INSTEAD, "\0".join(command[:1] + ["--json"] * line.json + command[1:]).encode())

        try:
            if version != __version__ and line.command not in _ANY_VERSION:
                raise NoHostError(
                    f"The host is version {__version__} and this command is {version}; "
                    "`covey restart` replaces the host and keeps the panes."
                )
            caller = self._identifier.by_process(connection.peer, env)
            await self._obey(connection, line, Call(caller, cwd or None, env, python, on_loss=instead))
        except CoveyError as error:
            out = json.dumps(error.fields()) if line.json else ""
            connection.finish(error.exit_code, out, f"covey: {error}")

    async def _obey(self, connection: Connection, line: CommandLine, call: Call) -> None:
        if (told := guidance(line, lambda kind: self._naming.names(call.caller, kind))) is not None:
            connection.finish(0, told)
        elif line.command == "ready":
            connection.finish(0)
        elif line.command == "hook":
            await self._hooks.serve(connection, call, line.words)
        elif line.command == "relay":
            await self._links.serve(connection, call)
        elif line.command == "mcp":
            connection.send(wire.RELAY)
            await (await self._mcp.door()).serve_stream(connection.reader, connection.writer, call, connection.peer)
        elif line.command is None:
            await self._open_app(connection, line, call)
        else:
            answer = await self._call(connection, line, line.command, call)
            if isinstance(answer.result, Proposal):
                answer = await self._call(
                    connection, await _agreed(connection, line, answer.result), line.command, call
                )
            if isinstance(answer.result, Attachable) and answer.result.use(call.caller):
                connection.finish(0, await self._attachments.serve(connection, call.caller, answer.result))
                return
            if isinstance(answer.result, Executable):
                program = answer.result.program
                env = [os.fsencode(f"{name}={value}") for name, value in program.env.items()]
                connection.send(wire.EXEC, wire.pack_request(__version__, "", "", program.argv, env))
                return
            if chunks := answer.chunks(line.json):
                await connection.stream(chunks)
                connection.finish(answer.result.exit_code(), error="" if line.json else answer.remark())
                return
            out = json.dumps(answer.fields(), ensure_ascii=False) if line.json else answer.plain()
            mail = answer.result.hand_over if isinstance(answer.result, Collected) else None
            await connection.hand_over(mail, answer.result.exit_code(), out, "" if line.json else answer.remark())

    async def _call(self, connection: Connection, line: CommandLine, name: str, call: Call) -> Answer:
        # An attached terminal would draw over a notice, or take it for a failure as it reconnects.
        if call.caller.is_owner and name != "attach":
            for text in self._notices.take_unprinted():
                connection.send(wire.STDERR, f"covey: {text}\n".encode(errors="replace"))
        parsed = parse(self._dispatch.command(name), line)
        if parsed.from_stdin:
            try:
                text = (await connection.stdin()).decode("utf-8-sig")
            except UnicodeDecodeError:
                raise UsageError("Standard input is not UTF-8 text.") from None
            parsed.arguments[parsed.from_stdin] = text.removesuffix("\n").removesuffix("\r")
        return await unless_gone(self._dispatch.call(call, name, parsed.arguments), connection.gone)

    async def _open_app(self, connection: Connection, line: CommandLine, call: Call) -> None:
        """Plain `covey`: `start`, and for the owner `url` too."""
        started = await self._call(connection, line, "start", call)
        fields, text = started.fields(), started.plain()
        if call.caller.is_owner:
            fields |= (await self._call(connection, line, "url", call)).fields()
            text += f"\nThe app: {fields['url']}\nThat link works once; `covey url` makes another."
            connection.send(wire.BROWSE, fields["url"].encode())
        connection.finish(started.result.exit_code(), json.dumps(fields) if line.json else text)
