"""The scripted model: a loopback server that real agents take for their vendor's API."""

import contextlib
import json
import socket
import threading
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import urlsplit

from tests.lab.dialects import dialect_at
from tests.lab.script import Hold, Json, Request, Step, ToolCall

__all__ = ["Model", "Request", "Step", "ToolCall"]


class Model:
    """Answers each request with the first waiting step that matches it, or else with `respond(request)`."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.respond: Callable[[Request], Step] = lambda request: Step("Unscripted reply.")
        self.headers: dict[str, str] = {}
        """More headers for each streamed answer."""
        self._waiting: list[Step] = []
        self._taken: list[Step] = []
        self._lock = threading.Lock()
        self._server = Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        self._server.start()
        return self

    def __exit__(self, *exception: object) -> None:
        for step in self._taken:
            step.release.set()
        self._server.stop()

    def say(
        self, text: str = "", tool: ToolCall | None = None, error: int = 0, hold: Hold = None, when: str = ""
    ) -> Step:
        step = Step(text, tool, error, hold, when)
        with self._lock:
            self._waiting.append(step)
        return step

    def answer(self, request: Request) -> Step:
        if not request.tools:
            return side_answer(request)
        with self._lock:
            if refusal := next((step for step in self._taken if step.refuses(request)), None):
                return refusal
            self.requests.append(request)
            if step := next((step for step in self._waiting if step.matches(request)), None):
                self._waiting.remove(step)
        step = step or self.respond(request)
        self._taken.append(step)
        step.request = request
        step.seen.set()
        return step


def side_answer(request: Request) -> Step:
    """Agents also ask for titles and the like. Those requests offer no tools."""
    return Step('{"title": "Test task"}' if "json_schema" in json.dumps(request.body) else "Test task")


class Server(ThreadingHTTPServer):
    def __init__(self, model: Model) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.model = model
        self._stopping = False
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def _serve(self) -> None:
        # `serve_forever` would take up to half a second to notice a stop, in every test.
        while not self._stopping:
            self.handle_request()

    def stop(self) -> None:
        self._stopping = True
        socket.create_connection(self.server_address).close()
        self._thread.join()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        """Say nothing: `Model.requests` is the log."""

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # An interrupted agent hangs up.
            super().handle()

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        dialect = dialect_at(urlsplit(self.path).path)
        if dialect is None:
            self.fail(404)
            return
        body = json.loads(data)
        step = self.server.model.answer(dialect.read(body))
        if step.quota:
            step.pause(step.hold or "before")
            status, error, headers = dialect.refuse(step.quota)
            self.send(status, "application/json", [json.dumps(error)], headers)
        elif step.error:
            step.pause(step.hold or "before")
            self.fail(step.error)
        elif not dialect.streamed:
            self.send(200, "application/json", [json.dumps(next(dialect.stream(step, body)))])
        else:
            self.send(200, "text/event-stream", dialect.events(step, body), self.server.model.headers)

    def fail(self, status: int) -> None:
        error: Json = {"type": "error", "error": {"type": "invalid_request_error", "message": "scripted failure"}}
        self.send(status, "application/json", [json.dumps(error)])

    def send(
        self, status: int, content_type: str, chunks: Iterable[str], headers: dict[str, str] | None = None
    ) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(chunk.encode())
