"""The `covey` command for an in-process host. It speaks the socket's frames, so the host parses its real arguments."""

import asyncio
import os
import sys
from subprocess import CompletedProcess

from covey import __version__, wire
from covey.server.socket.server import SocketServer
from tests.lab.in_process.processes import Process, ProcessTable

HOST_WENT_AWAY = 3


async def run_command(server: SocketServer, table: ProcessTable, process: Process, stdin: str) -> CompletedProcess[str]:
    hosts_end, own_end = table.connect(process)
    streams = await asyncio.open_unix_connection(sock=hosts_end, limit=wire.MAX_PAYLOAD)
    reader, writer = await asyncio.open_unix_connection(sock=own_end)
    # If the host fails, so does this.
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(server.serve(*streams))
        try:
            return await _converse(reader, writer, process, stdin)
        finally:
            writer.close()


async def _converse(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, process: Process, stdin: str
) -> CompletedProcess[str]:
    env = [os.fsencode(f"{name}={value}") for name, value in process.env.items()]
    request = wire.pack_request(__version__, sys.executable, process.folder, process.argv[1:], env)
    writer.write(wire.frame(wire.REQUEST, request))
    printed = {wire.STDOUT: b"", wire.STDERR: b""}
    while True:
        kind, size = wire.read_header(await reader.readexactly(wire.HEADER))
        payload = await reader.readexactly(size)
        if kind == wire.EXIT:
            out, error = (text.decode() for text in printed.values())
            return CompletedProcess(process.argv, payload[0], out, error)
        if kind in printed:
            printed[kind] += payload
        elif kind == wire.STDIN:
            writer.write(wire.frame(wire.STDIN, os.fsencode(stdin)))
        elif kind == wire.ACK:
            writer.write(wire.frame(wire.ACK))
        elif kind not in (wire.PATIENCE, wire.INSTEAD, wire.BROWSE, wire.STATUS, wire.OFFER, wire.OFFER_OVER):
            raise NotImplementedError(f"{process.argv} needs a real command; use the `covey` fixture.")
