"""A waiting command in an in-process host, whose part on the terminal the test plays."""

import asyncio
import json
import os
import sys
from contextlib import closing, suppress

from covey import __version__, wire
from covey.server.socket.server import SocketServer
from tests.lab.waiting import in_time


class Attended:
    """`covey ARGS`, once it has waited for a second. `frames` has all that the host has sent, by kind."""

    def __init__(self, host, *args, env=None):
        self._host = host
        self.frames = {kind: [] for kind in range(256)}
        self._tasks = []
        host.wait_for(self._start(list(map(str, args)), host.env | (env or {})))
        host.advance(1)

    async def _start(self, words, env):
        table = self._host._processes
        hosts_end, own_end = table.connect(table.add(None, ["covey", *words], env, str(self._host.folder)))
        streams = await asyncio.open_unix_connection(sock=hosts_end)
        reader, self._writer = await asyncio.open_unix_connection(sock=own_end)
        entries = [os.fsencode(f"{name}={value}") for name, value in env.items()]
        request = wire.pack_request(__version__, sys.executable, str(self._host.folder), words, entries)
        self._writer.write(wire.frame(wire.REQUEST, request))
        self._tasks += map(asyncio.create_task, (self._host.services[SocketServer].serve(*streams), self._read(reader)))

    async def _read(self, reader):
        with closing(self._writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while self.code is None:
                kind, size = wire.read_header(await reader.readexactly(wire.HEADER))
                self.frames[kind].append((await reader.readexactly(size)).decode())

    @property
    def code(self):
        return ord(self.frames[wire.EXIT][0]) if self.frames[wire.EXIT] else None

    @property
    def status(self):
        return self.frames[wire.STATUS][-1]

    @property
    def offers(self):
        return list(map(json.loads, self.frames[wire.OFFER]))

    def offer(self, count=1):
        """Wait for the offer of that number, and return it."""
        return in_time(self._host, lambda: self.offers[count - 1 :], 30)[0]

    def respond(self, card, **fields):
        self._writer.write(wire.frame(wire.RESPONSE, json.dumps({"id": card["id"], **fields}).encode()))
        self._host.advance(0.3)
