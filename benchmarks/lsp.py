"""What Covey adds to a language server's answer, and the memory that ten agents' questions take."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks import doors
from benchmarks.hosts import CoveyHost, running_covey
from benchmarks.probes import timed
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from covey.features.lsp.definitions import ServerKind
from covey.features.lsp.handshake import initialize_params
from tests.lab.files import write
from tests.lab.languages import TY, provide, server

MODULES, AGENTS = 1000, 10
ADDED_MS = 2.0
# One server's memory, with a quarter to spare.
SHARED = 1.25 / AGENTS
MAIN = "from package0.module0 import function0\nfunction0(1)\n"
POSITION = {"line": 1, "character": 0}
# What each operation's answer holds.
QUESTIONS = {"hover": "def function0", "definition": "module0.py", "references": "module0.py"}


class Direct:
    """A ty of one's own, on a pipe."""

    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        self.process, self._document = process, {"uri": (folder / "main.py").as_uri()}
        hello = initialize_params(str(folder), ServerKind(command=["ty"]))
        del hello["capabilities"]["workspace"], hello["capabilities"]["window"]
        self._request("initialize", hello)
        self._send(method="initialized", params={})
        opened = self._document | {"languageId": "python", "version": 1, "text": MAIN}
        self._send(method="textDocument/didOpen", params={"textDocument": opened})

    def timed(self, operation: str) -> float:
        params = {"textDocument": self._document, "position": POSITION, "context": {"includeDeclaration": True}}
        start = time.perf_counter()
        answer = self._request(f"textDocument/{operation}", params)
        elapsed = time.perf_counter() - start
        expect(QUESTIONS[operation] in str(answer), f"ty answered {answer}")
        return elapsed * 1000

    def search(self, name: str) -> None:
        expect(name in str(self._request("workspace/symbol", {"query": name})["result"]), f"ty did not find {name}.")

    def _send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _request(self, method: str, params: object) -> Any:
        self._send(id=1, method=method, params=params)
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            if "method" not in (message := json.loads(self.process.stdout.read(length))):
                return message


@contextmanager
def direct(covey: CoveyHost) -> Iterator[Direct]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([TY, "server"], cwd=covey.folder, env=covey.env, **pipes) as process:
        try:
            yield Direct(process, covey.folder)
        finally:
            process.kill()


@contextmanager
def project() -> Iterator[CoveyHost]:
    with running_covey() as covey:
        modules = {
            f"package{n // 20}/module{n}.py": "".join(
                f"def function{n * 50 + k}(x: int) -> int:\n    return x + {k}\n" for k in range(50)
            )
            for n in range(MODULES)
        }
        write(covey.folder, modules | {"main.py": MAIN})
        provide(covey, "ty")
        yield covey


def megabytes(*processes: psutil.Process) -> float:
    """What these processes hold, without the files that they map, which the system shares anyway."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += (memory := process.memory_info()).rss - getattr(memory, "shared", 0)
    return total / 1e6


def added_time(rounds: int) -> Iterator[Row]:
    with project() as covey, direct(covey) as own, doors.covey_stdio(covey) as door:
        for operation in "hover", "definition":
            arguments = {"operation": operation, "file": "main.py:2:1"}
            samplers = {
                "covey": lambda op=operation, given=arguments: timed(door, "lsp", QUESTIONS[op], 1, **given),
                "direct": lambda op=operation: own.timed(op),
            }
            found = interleaved(samplers, rounds, turns=4, burst=10, warm_up=20)
            added = [ours - theirs for ours, theirs in zip(found["covey"], found["direct"], strict=True)]
            yield Row(f"Time added to a warm `lsp {operation}`, MCP over stdio", "ms", added, limit=ADDED_MS)


def memory() -> tuple[int, float, float, float]:
    """How many servers Covey starts, the memory of all that it starts, that of ten servers, and what the host gains."""
    with project() as covey, ExitStack() as stack:
        agents = [stack.enter_context(doors.covey_http(covey, covey.open("cat"))) for _ in range(AGENTS)]
        host = covey.host()
        before, others = megabytes(host), set(host.children(recursive=True))
        for agent in agents:
            timed(agent, "lsp", QUESTIONS["references"], 1, operation="references", file="main.py:2:1")
            timed(agent, "lsp", "def function49999(", 1, operation="search", symbol="function49999")
        started = set(host.children(recursive=True)) - others
        expect(server(covey, "python") in started, "The server is not among the host's processes.")
        ours, gained = megabytes(*started), megabytes(host) - before
        count = sum(process.name() == "ty" for process in started)
        own = [stack.enter_context(direct(covey)) for _ in range(AGENTS)]
        for one in own:
            one.timed("references")
            one.search("function49999")
        return count, ours, megabytes(*(psutil.Process(one.process.pid) for one in own)), gained


def rows(rounds: int) -> Iterator[Row]:
    yield from added_time(rounds)
    counts, ours, theirs, gained = map(list, zip(*(memory() for _ in range(rounds)), strict=True))
    yield Row(f"Language servers for {AGENTS} agents", "processes", counts, limit=1)
    yield Row("Their memory", "MB", ours, theirs, "a server each", SHARED)
    yield Row("What the host gains by its first language server", "MB", gained)
