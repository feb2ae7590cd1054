"""A whole host in the test's own process, for tests of logic. The `host` fixture gives one.

    def test_a_card_that_nobody_answers_is_denied(host):
        finish = Shell(host).begin("covey new --json")    # A pane's command, which now waits for the owner.
        assert only_card(host)["tool"] == "new"           # The owner's command.
        host.advance(600)                                 # Ten minutes pass at once.
        assert finish().json["status"] == "denied"

It has the methods of a real `Covey`, and works with `Shell`, `Web`, `Member`, `Device` and `open_page`. The services,
the database, the parser, the dispatch, the identification of callers, the HTTP gate and the terminal engine are real.
The clock, the keeper, the panes' programs (see `programs.py`), the table of processes and fsync are stand-ins.

The host runs only during a call of the test's, and stops when it has nothing left to do at that moment. A call that
waits moves the clock on until it is answered. State that follows through a throttle is there after `host.settled()`.
"""

import asyncio
import logging
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Callable, Coroutine
from contextlib import ExitStack, chdir
from pathlib import Path
from string import Template
from subprocess import CompletedProcess
from typing import Any, TypeVar
from unittest.mock import patch

from covey.access.activity import Activity
from covey.access.identity.identifier import Identifier
from covey.api.lifecycle import HostLifecycle
from covey.home import DATABASE, Home
from covey.server.build import build_host, read_settings
from covey.server.http import app
from covey.server.socket.server import SocketServer
from covey.store.database_file import DatabaseFile
from covey.store.settings_file import SettingsFile
from tests.lab import clock
from tests.lab.database import open_database
from tests.lab.files import write
from tests.lab.host import BaseCovey, Ran
from tests.lab.in_process.command import HOST_WENT_AWAY, run_command
from tests.lab.in_process.keeper import Keeper, KeeperLink
from tests.lab.in_process.processes import Process, ProcessTable
from tests.lab.in_process.programs import Program
from tests.lab.in_process.web import HttpConnection, WebSocket

T = TypeVar("T")
# Nothing listens there.
PORT = 1
PROGRAMS = ("bash", "sh", "cat")


class InProcessCovey(BaseCovey):
    """One user's Covey, whose host is in this process. It takes over the environment and the current folder."""

    def __init__(self, root: Path, virtual: clock.VirtualClock) -> None:
        super().__init__(root, [root / "bin"])
        self.home.mkdir()
        (root / "bin").mkdir()
        write(root, {"page/index.html": "The page need not have been built."})
        for name in PROGRAMS:
            self.install(name)
        (root / "bin/git").symlink_to(shutil.which("git"))
        self._clock = virtual
        self._processes = ProcessTable()
        self._keeper: Keeper | None = None
        self._changes_to_process = ExitStack()
        self._changes_to_process.enter_context(patch.dict("os.environ", self.env, clear=True))
        self._changes_to_process.enter_context(patch.object(app, "STATIC", root / "page"))
        self._changes_to_process.enter_context(chdir(self.home))
        self._changes_to_process.enter_context(patch.object(DatabaseFile, "sync_log", lambda _: None))
        self._changes_to_process.enter_context(self._processes.installed())

    def install(self, program: str) -> None:
        """Put a name on PATH, such as an agent's. In a pane, it behaves as `cat` does."""
        (self.root / "bin" / program).touch(0o755)

    def program(self, pane: int) -> Program:
        return self._keeper.panes[pane].program

    def settled(self) -> None:
        """Let all that is under way finish, with the throttles of the next second."""
        self.wait_for(clock.settled())

    def advance(self, seconds: float) -> None:
        self.wait_for(clock.advance(seconds))

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """Run the host until `work` is done, and on until it is idle."""

        async def run() -> T:
            self._notice_edited_settings()
            result = await work
            await self._clock.loop.until_idle()
            return result

        return self._clock.run(run())

    def run(
        self, *args: object, stdin: str | None = None, env: dict[str, str] | None = None, cwd: Path | None = None
    ) -> CompletedProcess[str]:
        words = list(map(str, args))
        if self._keeper is None:
            assert words[0] == "start", "Covey is not running."
            self._start_host()
        process = self._processes.add(None, ["covey", *words], self.env | (env or {}), str(cwd or self.folder))
        result = self.wait_for(self._command(process, stdin or ""))
        if words[:1] in (["stop"], ["restart"]) and result.returncode == 0:
            self.wait_for(self.services[HostLifecycle].over.wait())
            self.services[Activity].flush()
            self.crash()
        return result

    def begin(self, *args: object, env: dict[str, str] | None = None) -> Callable[[], CompletedProcess[str]]:
        """Start `covey ARGS` outside every pane, and return a function that waits for its end."""
        process = self._processes.add(None, ["covey", *map(str, args)], self.env | (env or {}), str(self.folder))
        return self._begin(self._command(process), CompletedProcess(process.argv, HOST_WENT_AWAY, "", ""))

    def begin_in_pane(self, pane: int, line: str) -> Callable[[], Ran]:
        """The line is of `covey` and `echo` commands joined by `;` or `&&`, each with any variables before it."""
        return self._begin(self._run_line(self.program(pane).process, line), Ran(HOST_WENT_AWAY, ""))

    def print_in_pane(self, pane: int, text: str) -> None:
        self.program(pane).print(text)
        self.settled()

    def http_connection(self, address: str) -> HttpConnection:
        return HttpConnection(self._app, address, self._clock.loop, self.wait_for)

    def websocket(self, address: str, host: str, origin: str, token: str) -> WebSocket:
        return WebSocket(self._app, {"Host": host, "Origin": origin}, token, self._clock.loop, self.wait_for)

    def crash(self) -> None:
        """End the host with no chance to store anything. The next one takes over, unless Covey has been stopped."""
        self._end_host()
        if self._keeper.process.alive:
            self._start_host()
        else:
            self._keeper = None

    def cut_power(self) -> None:
        self._end_host()
        self._keeper.close()
        self._keeper = None

    def close(self) -> None:
        with self._changes_to_process:
            if self._keeper:
                # A fault in what the test has set off shows as a traceback, as it would in a real host's log.
                self.settled()
                self.cut_power()

    def _start_host(self) -> None:
        fresh = self._keeper is None
        self._keeper = self._keeper or Keeper(self._processes)

        async def build() -> None:
            home = Home(str(self.home), str(self.home))
            self._link = KeeperLink(self._keeper, fresh)
            self._database = open_database(self.home / DATABASE)
            self._settings_text = self._read_settings()
            url = f"http://127.0.0.1:{PORT}"
            services = self.services = build_host(home, url, read_settings(home), self._database, self._link)
            if fresh:
                services[Identifier].record_starter(None)
            self._app = app.build_app(services, PORT)
            await self._clock.loop.until_idle()

        self._clock.run(build())

    def _end_host(self) -> None:
        # A real host exits without unwinding. What these tasks do as they are cancelled must not be stored, or count.
        self._database.abandoned = True
        logging.disable()
        try:
            self._clock.replace_loop()
        finally:
            logging.disable(logging.NOTSET)
        self._database.close()
        self._link.close()

    def _read_settings(self) -> bytes | None:
        path = self.home / "config.toml"
        return path.read_bytes() if path.exists() else None

    def _notice_edited_settings(self) -> None:
        """Do what a real host's watch on the file does."""
        if (text := self._read_settings()) != self._settings_text:
            self._settings_text = text
            self.services[SettingsFile].reload()

    def _begin(self, work: Coroutine[Any, Any, T], if_host_goes: T) -> Callable[[], T]:
        task = self._clock.loop.create_task(work)
        self.wait_for(asyncio.sleep(0))
        return lambda: if_host_goes if task.cancelled() else self._finish(task)

    def _finish(self, task: asyncio.Task[T]) -> T:
        return task.result() if task.done() else self.wait_for(asyncio.wait_for(task, None))

    async def _command(self, process: Process, stdin: str = "") -> CompletedProcess[str]:
        return await run_command(self.services[SocketServer], self._processes, process, stdin)

    async def _run_line(self, shell: Process, line: str) -> Ran:
        code = 0
        out = ""
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words: list[str] = []
        for word in [*lexer, ";"]:
            if word not in (";", "&&"):
                words.append(word)
                continue
            code, printed = await self._run_words(shell, words)
            out += printed
            words = []
            if code and word == "&&":
                break
        return Ran(code, out)

    async def _run_words(self, shell: Process, words: list[str]) -> Ran:
        env = dict(shell.env)
        while assignment := re.fullmatch(r"(\w+)=(.*)", words[0]):
            env[assignment[1]] = assignment[2]
            words = words[1:]
        if words[0] == "echo":
            return Ran(0, Template(" ".join(words[1:])).substitute(defaultdict(str, env)) + "\n")
        if words[0] != "covey" or {"|", "<", ">", ">&", "&"} & set(words):
            raise NotImplementedError(f"A stand-in cannot run `{shlex.join(words)}`; use the `covey` fixture.")
        done = await self._command(self._processes.add(shell, words, env, shell.folder))
        return Ran(done.returncode, done.stdout + done.stderr)
