"""Clients for the host's HTTP side, for MCP, and for `covey attach`."""

import json
import os
import select
import subprocess
import termios
import time
from contextlib import asynccontextmanager, closing
from urllib.parse import urlsplit

import httpx2
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation

from covey.server.cli.arguments import flag
from covey.terminal.screen.screen import Screen
from tests.lab.host import running
from tests.lab.waiting import eventually


class Web:
    def __init__(self, covey):
        self.covey = covey
        self.address = urlsplit(covey.json("status")["mcp_url"]).netloc

    def open(self, path, body=None, token=None, method="POST", **headers):
        """Send a request and return its connection, without waiting for the answer."""
        connection = self.covey.http_connection(self.address)
        headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        try:
            connection.request(method, path, body if isinstance(body, bytes) else json.dumps(body or {}), headers)
        except OSError:
            connection.close()
            raise
        return connection

    def request(self, *args, **options):
        with closing(self.open(*args, **options)) as connection:
            response = connection.getresponse()
            text = response.read().decode()
        return response.status, json.loads(text) if text.startswith("{") else text

    def code(self):
        return self.covey.json("url")["url"].partition("#code=")[2]

    def sign_in(self):
        return self.request("/api/sign-in", {"code": self.code()})[1]["token"]

    def mcp_session(self, token):
        """The headers that go on with a new MCP session."""
        params = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        with closing(self.open("/mcp", rpc("initialize", params), token)) as connection:
            headers = {"Mcp-Session-Id": connection.getresponse().getheader("mcp-session-id")}
        self.request("/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"}, token, **headers)
        return headers


def command_words(command, arguments):
    """A command's arguments as a command line."""
    tool = command.tool_for(arguments.get("action"))
    positional = ("action", *tool.positional) if tool.action else tool.positional
    joined = {name: ",".join(value) if isinstance(value, list) else value for name, value in arguments.items()}
    options = [f"{flag(name)}={value}" for name, value in joined.items() if name not in positional]
    given = [arguments[name] for name in positional if name in arguments]
    return [*options, "--", *(word for one in given for word in (one if isinstance(one, list) else [one]))]


def rpc(method, params=None):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}


@asynccontextmanager
async def mcp_over_stdio(covey, name="tester", **env):
    server = StdioServerParameters(command=str(covey.exe), args=["mcp"], env=covey.env | env, cwd=covey.folder)
    async with (
        stdio_client(server) as (read, write),
        ClientSession(read, write, client_info=Implementation(name=name, version="1")) as session,
    ):
        await session.initialize()
        yield session


@asynccontextmanager
async def mcp_over_http(covey, token):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as client,
        streamable_http_client(covey.json("status")["mcp_url"], http_client=client) as (read, write),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        yield session


async def call(session, tool, error=False, **arguments):
    result = await session.call_tool(tool, arguments)
    assert result.is_error == error, result.content[0].text
    return result.content[0].text


class Outer:
    """A person's terminal with a command running in it. Like a real one, it answers the queries that reach it."""

    def __init__(self, command, env, size=(100, 30), before=b"", cwd=None):
        self.fd, self.tty = os.openpty()
        self.screen = Screen(*size)
        self.screen.feed(before)
        self.screen.on_reply = self.type
        self.received = bytearray()
        termios.tcsetwinsize(self.tty, size[::-1])
        self.modes = termios.tcgetattr(self.tty)
        self.process = subprocess.Popen(
            list(map(str, command)), env=env, cwd=cwd, preexec_fn=lambda: os.login_tty(self.tty)
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        os.close(self.fd)
        os.close(self.tty)
        self.process.wait()

    def type(self, keys):
        os.write(self.fd, keys)

    def resize(self, cols, rows):
        self.screen.resize(cols, rows)
        termios.tcsetwinsize(self.tty, (rows, cols))

    def read(self, seconds):
        if ready := bool(select.select([self.fd], [], [], seconds)[0]):
            self.received += (data := os.read(self.fd, 65536))
            self.screen.feed(data)
        return ready

    def until(self, condition, seconds=15):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"It never came about. The terminal shows:\n{self.screen.text()}"
            self.read(0.02)

    def expect(self, text):
        self.until(lambda: text in self.screen.text())

    def wait(self):
        """The command's exit code, once all that it wrote is on the screen."""
        self.until(lambda: self.process.poll() is not None)
        while self.read(0):
            pass
        return self.process.returncode


def attached(covey, pane, **options):
    return Outer([covey.exe, "attach", pane], covey.env, **options)


def crash(covey):
    """Kill the host, and return before there is another."""
    host = covey.host()
    host.kill()
    eventually(lambda: not running(host))
