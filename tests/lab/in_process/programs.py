"""The stand-in for every program in a pane of an in-process host.

A shell draws the prompt `$ ` with bash's marks. Its commands, like those of `sh SCRIPT` and `sh -c`, are `echo`, `cd`,
`true`, `false`, `exit` and `cat`, joined by `;`. Every other program behaves as `cat` does.
"""

import os
import shlex
import socket
from collections.abc import Callable
from pathlib import Path

from covey.terminal.shell.marks import PREFIX
from covey.terminal.shell.startup import NONCE, interactive_shell
from tests.lab.in_process.processes import Process

ENTER = b"\r\n"
ERASE = 0x7F
INTERRUPT = 0x03


class Program:
    """A program behind a terminal that echoes keys and hands over whole lines."""

    def __init__(self, process: Process, terminal: socket.socket) -> None:
        self.process = process
        self.terminal = terminal
        self.typed = b""
        """All the input that the program has had."""
        self.on_exit: Callable[[int], None]
        """What the keeper does with the exit code."""
        self.on_keys: Callable[[bytes], None] | None = None
        """What takes the input in place of the terminal's line editing, as a program in raw mode does."""
        self._is_shell = interactive_shell(process.argv) is not None
        self._copies_input = False
        self._line = bytearray()
        self._prompts = 0

    def start(self) -> None:
        if self._is_shell:
            self._mark(f"hello;{self.process.pid};bash")
            self._prompt(0)
        elif self.process.name() not in ("sh", "bash"):
            self._copies_input = True
        elif self.process.argv[1] == "-c":
            self._run(self.process.argv[2])
        else:
            self._run(Path(self.process.folder, self.process.argv[1]).read_text())

    def print(self, text: str) -> None:
        self.terminal.sendall(text.replace("\n", "\r\n").encode())

    def read(self) -> None:
        keys = self.terminal.recv(65536)
        self.typed += keys
        if self.on_keys:
            self.on_keys(keys)
            return
        echo = bytearray()
        for key in keys:
            if key in ENTER or key == INTERRUPT:
                self.terminal.sendall(echo)
                echo.clear()
                self._end_line(interrupted=key == INTERRUPT)
            elif key != ERASE:
                self._line.append(key)
                echo += bytes([key]) if key >= 0x20 else b"^%c" % (key + 0x40)
            elif self._line:
                self._line.pop()
                echo += b"\b \b"
        self.terminal.sendall(echo)

    def _end_line(self, interrupted: bool) -> None:
        line = self._line.decode(errors="replace")
        self._line.clear()
        if interrupted:
            self.print("^C\n")
            self._finish(130)
        elif self._copies_input:
            self.print(f"\n{line}\n")
        else:
            self.print("\n")
            self._mark("start")
            self._run(line)

    def _run(self, script: str) -> None:
        code = 0
        for command in script.split(";"):
            code = 0
            match shlex.split(command):
                case [] | ["true"]:
                    pass
                case ["false"]:
                    code = 1
                case ["echo", *words]:
                    self.print(" ".join(words) + "\n")
                case ["cd", folder]:
                    self.process.folder = os.path.join(self.process.folder, folder)
                case ["exit", *given]:
                    self.on_exit(int(given[0]) if given else 0)
                    return
                case ["cat"]:
                    self._copies_input = True
                    return
                case _:
                    raise NotImplementedError(f"A stand-in cannot run `{command}`; use the `covey` fixture.")
        self._finish(code)

    def _finish(self, code: int) -> None:
        self._copies_input = False
        if self._is_shell:
            self._prompt(code)
        else:
            self.on_exit(code)

    def _prompt(self, code: int) -> None:
        self._prompts += 1
        self._mark(f"done;{code};{self.process.folder}")
        self.print("$ ")
        self._mark(f"ready;{self._prompts}")

    def _mark(self, mark: str) -> None:
        if nonce := self.process.env.get(NONCE):
            self.print(f"\x1b]{PREFIX.decode()}{nonce};{mark}\a")
