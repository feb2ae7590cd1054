"""`covey attach` and `covey ui`: draw what the host sends, send it keys and sizes, and outlast that host."""

import _socket
import json
import os
import select
import signal
from contextlib import suppress

from covey import wire
from covey.base.errors import ERRORS_BY_CODE, CoveyError
from covey.client import fail, lifecycle, request, write
from covey.client.detach_key import NAME, DetachKey, count_presses
from covey.client.tty import Tty
from covey.client.whole_pastes import WholePastes
from covey.home import Home

# The bytes of one key come closer together than this, also over SSH. Escape alone is delayed by as much.
ESCAPE_SECONDS = 0.02
PRESSES_TO_LEAVE = 3
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


class AttachEnded(Exception):
    """The end of an attachment, with its exit code and what to print."""

    def __init__(self, code: int, sentence: str = "") -> None:
        self.code = code
        self.sentence = sentence


def attach(home: Home, sock: _socket.socket, cwd: str, argv: list[str], target: bytes | None) -> int:
    """Show the pane whose id and handle are in `target`, or with None the terminal UI. Returns the exit code."""
    if not (os.isatty(0) and os.isatty(1)):
        return fail(argv, "unsupported", f"`{'attach' if target else 'ui'}` needs a terminal; over SSH, use `ssh -t`.")
    if target is None and os.environ.get("TERM") == "dumb":
        return fail(argv, "unsupported", "`ui` needs a terminal that can move its cursor, and TERM is `dumb`.")
    pane, _, handle = (target or b"").decode().partition(" ")
    tty = Tty()
    try:
        try:
            Attachment(home, sock, cwd, pane, handle, tty).run()
        finally:
            for number in ENDING_SIGNALS:
                signal.signal(number, signal.SIG_IGN)
            tty.give_back()
    except CoveyError as error:
        return fail(argv, error.code, str(error))
    except AttachEnded as end:
        if end.sentence:
            done = {"done": end.sentence}
            text = json.dumps({"pane": int(pane)} | done if pane else done) if "--json" in argv else end.sentence
            write(1, f"{text}\n".encode())
        return end.code
    return 0


def _end_on_signal(number: int, frame: object) -> None:
    raise AttachEnded(128 + number)


class Attachment:
    """One pane shown on this terminal, or with no pane the terminal UI, across any number of hosts."""

    def __init__(self, home: Home, sock: _socket.socket, cwd: str, pane: str, handle: str, tty: Tty) -> None:
        self._home = home
        self._sock = sock
        self._cwd = cwd
        self._pane = pane
        self._handle = handle
        self._tty = tty
        self._key = DetachKey()
        self._incoming = bytearray()
        self._waiting_keys: bytearray | None = None
        """What is typed between two hosts."""
        self._pastes = WholePastes()
        self._unanswered_presses = 0
        self._memory = b""
        self._last_output = ""
        self._last_error = ""

    def run(self) -> None:
        """Pass keys and drawing along, until AttachEnded or CoveyError is raised."""
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGWINCH, lambda *_: None)
        signal.signal(signal.SIGCONT, lambda *_: self._tty.take_again())
        for number in ENDING_SIGNALS:
            signal.signal(number, _end_on_signal)
        self._greet()
        while True:
            # Leaving the socket unread is what tells the host that this terminal is behind.
            sources = [woken] if self._tty.unwritten else [woken, self._sock.fileno()]
            if self._tty.taken:
                sources.append(0)
            sinks = [1] if self._tty.unwritten else []
            readable, writable, _ = select.select(sources, sinks, [], ESCAPE_SECONDS if self._key.held else None)
            try:
                # The host comes first, so that keys are not sent to one that has already gone.
                if self._sock.fileno() in readable:
                    self._read_host()
                if 0 in readable:
                    self._read_keys()
                elif not readable and not writable:
                    self._type(self._key.release())
                if writable:
                    self._tty.draw()
                if woken in readable:
                    os.read(woken, 4096)
                    self._send_size()
            except OSError:
                raise AttachEnded(128 + signal.SIGHUP) from None

    def _read_keys(self) -> None:
        with suppress(BlockingIOError):
            if not (data := os.read(0, 65536)):
                raise AttachEnded(128 + signal.SIGHUP)
            if not self._pane:
                self._type_in_ui(data)
                return
            self._type(self._key.sift(data))
        if self._key.pressed:
            raise AttachEnded(0, f"Detached from {self._handle}, which keeps running.")

    def _type_in_ui(self, data: bytes) -> None:
        """Pass on keys. The host reads the UI's own key for detaching, so one that hangs needs a way out here."""
        self._type(self._pastes.sift(data))
        presses = count_presses(data)
        self._unanswered_presses = self._unanswered_presses + presses if presses else 0
        if self._unanswered_presses >= PRESSES_TO_LEAVE:
            raise AttachEnded(0, "Detached. Your panes keep running.")

    def _type(self, keys: bytes) -> None:
        if self._waiting_keys is not None:
            self._waiting_keys += keys
        elif keys:
            self._send(wire.frame(wire.KEYS, keys))

    def _greet(self) -> None:
        if not self._pane:
            self._send(wire.frame(wire.MEMORY, self._memory))
        self._send_size()

    def _send_size(self) -> None:
        if self._waiting_keys is None:
            self._send(wire.frame(wire.SIZE, wire.pack_size(*os.get_terminal_size(1))))

    def _send(self, frame: bytes) -> None:
        # A host that has gone is noticed when its socket is next read.
        with suppress(OSError):
            self._sock.sendall(frame)

    def _read_host(self) -> None:
        try:
            data = self._sock.recv(65536)
        except ConnectionError:
            data = b""
        if not data:
            self._reconnect()
        self._unanswered_presses = 0
        self._incoming += data
        while frame := wire.take_frame(self._incoming):
            self._handle_frame(*frame)

    def _handle_frame(self, kind: int, payload: bytes) -> None:
        if kind == wire.DRAW:
            self._tty.draw(payload)
        elif kind == wire.FRAMING:
            self._tty.take(*payload.split(b"\0"))
        elif kind == wire.MEMORY:
            self._memory = payload
        elif kind in (wire.ATTACH, wire.UI):
            keys = bytes(self._waiting_keys or b"")
            self._waiting_keys = None
            self._greet()
            self._type(keys)
        elif kind == wire.STDOUT:
            self._last_output = payload.decode().strip()
        elif kind == wire.STDERR:
            self._last_error = lifecycle.error_sentence(payload)
        elif kind == wire.EXIT:
            if self._last_error:
                raise self._failure()
            raise AttachEnded(payload[0], self._last_output)

    def _failure(self) -> CoveyError:
        """Return the failure that the host has reported, with its code if it gave one."""
        with suppress(ValueError, KeyError):
            return ERRORS_BY_CODE[json.loads(self._last_output)["code"]](self._last_error)
        return CoveyError(self._last_error)

    def _reconnect(self) -> None:
        self._sock.close()
        self._incoming.clear()
        self._waiting_keys = self._waiting_keys or bytearray()
        waiting = f"Waiting for Covey; {NAME} detaches." if self._pane else "Waiting for Covey…"
        self._tty.draw(f"\x1b[0m\x1b[H\x1b[7m {waiting} \x1b[0m".encode())
        self._sock = lifecycle.next_host(self._home)
        self._send(request(self._cwd, ["attach", "--json", self._pane] if self._pane else ["ui", "--json"]))
