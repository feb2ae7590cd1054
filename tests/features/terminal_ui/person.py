"""A person at `covey ui` on an in-process host. Their terminal is an emulator that answers queries, as a real one does.

ui = Person(host)
ui.command("c")          # The prefix, and then c.
ui.type("echo hi\\r")
assert "hi" in ui.text
"""

import asyncio
import os
import sys

from covey import __version__, wire
from covey.base.signals import background
from covey.server.socket.server import SocketServer
from covey.terminal.screen.screen import Screen

PREFIX = "\x02"
ESC = "\x1b[27u"
TAB = "\t"
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
FOCUS_IN, FOCUS_OUT = "\x1b[I", "\x1b[O"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


class Person:
    def __init__(self, host, size=(100, 30), env=None, cwd=None, argv=("ui",)):
        self.host = host
        self.screen = Screen(*size)
        self.screen.on_reply = lambda reply: self._send(wire.KEYS, reply)
        self.received = bytearray()
        self.printed = ""
        self.exit_code = None
        self.on_its_way = None
        """While this is a bytearray, the link is stalled and what the host draws waits in it."""
        self._memory = b""
        self._leave = b""
        self._command = ["covey", *map(str, argv)], host.env | (env or {}), str(cwd or host.folder)
        self.connect()

    def connect(self):
        """Reach the host, as the command does at its start and after a restart."""
        self.host.wait_for(self._connect())
        self.host.advance(0.1)

    async def _connect(self):
        process = self.host._processes.add(None, *self._command)
        hosts_end, own_end = self.host._processes.connect(process)
        streams = await asyncio.open_unix_connection(sock=hosts_end, limit=wire.MAX_PAYLOAD)
        reader, self._writer = await asyncio.open_unix_connection(sock=own_end)
        env = [os.fsencode(f"{name}={value}") for name, value in process.env.items()]
        self._send(wire.REQUEST, wire.pack_request(__version__, sys.executable, process.folder, process.argv[1:], env))
        serving = self.host.services[SocketServer].serve(*streams)
        self._tasks = [background(serving), background(self._read(reader))]

    def _send(self, kind, payload):
        self._writer.write(wire.frame(kind, payload))

    async def _read(self, reader):
        try:
            while self.exit_code is None:
                kind, size = wire.read_header(await reader.readexactly(wire.HEADER))
                self._obey(kind, await reader.readexactly(size))
        finally:
            self._writer.close()

    def _obey(self, kind, payload):
        if kind in (wire.UI, wire.ATTACH):
            if kind == wire.UI:
                self._send(wire.MEMORY, self._memory)
            self._send(wire.SIZE, wire.pack_size(*self.screen.size))
        elif kind == wire.FRAMING and not self._leave:
            enter, self._leave = payload.split(b"\0")
            self._draw(enter)
        elif kind == wire.DRAW:
            self._draw(payload)
        elif kind == wire.MEMORY:
            self._memory = payload
        elif kind in (wire.STDOUT, wire.STDERR):
            self.printed += payload.decode()
        elif kind == wire.EXIT:
            self._draw(self._leave)
            self.exit_code = payload[0]

    def _draw(self, data):
        if self.on_its_way is None:
            self.received += data
            self.screen.feed(data)
        else:
            self.on_its_way += data

    def _do(self, action, seconds):
        async def act():
            action()

        self.host.wait_for(act())
        self.host.advance(seconds)
        for task in self._tasks:
            if task.done() and not task.cancelled():
                task.result()

    def stall(self):
        self.on_its_way = bytearray()

    def catch_up(self):
        waiting, self.on_its_way = bytes(self.on_its_way), None
        self._do(lambda: self._draw(waiting), 0.1)

    def type(self, keys, then_wait=0.1):
        self._do(lambda: self._send(wire.KEYS, keys.encode()), then_wait)

    def command(self, keys):
        self.type(PREFIX + keys)

    def resize(self, cols, rows):
        self.screen.resize(cols, rows)
        self._do(lambda: self._send(wire.SIZE, wire.pack_size(cols, rows)), 0.1)

    def mouse(self, code, x, y, release=False):
        self.type(f"\x1b[<{code};{x + 1};{y + 1}{'m' if release else 'M'}", 0.05)

    def click(self, text):
        self.mouse(0, *(spot := self.find(text)))
        self.mouse(0, *spot, release=True)

    def drag(self, start, end):
        self.mouse(0, *start)
        self.mouse(32, *end)
        self.mouse(0, *end, release=True)

    def find(self, text):
        """Return the column and row of the last place where some text is shown."""
        spots = [(row.rindex(text), y) for y, row in enumerate(self.rows) if text in row]
        assert spots, f"{text!r} is not on the screen:\n{self.text}"
        return spots[-1]

    def until(self, text, seconds=10):
        """Let time pass until some text is shown, for work that runs git or a thread."""
        for _ in range(seconds * 10):
            if text in self.text:
                return
            self.host.advance(0.1)
        raise AssertionError(f"{text!r} never came:\n{self.text}")

    @property
    def rows(self):
        return self.screen.rows()

    @property
    def text(self):
        return "\n".join(self.rows)

    @property
    def status(self):
        return self.rows[-1]
