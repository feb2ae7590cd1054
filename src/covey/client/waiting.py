"""A command that has to wait: it shows its status line, and puts the cards that hold it up to the person."""

import _socket
import json
import os
import select
import signal
import termios
import time
from contextlib import suppress
from functools import cache
from typing import Any

from covey import wire
from covey.client import harmless, receive, write
from covey.client.card_prompt import CardPrompt, Decided, in_pane_advice, is_decidable
from covey.client.status_line import StatusLine, is_foreground

# A key that comes this soon after a card was aimed at whatever was there before. The page waits as long.
ARMING_SECONDS = 0.4
# Output would push a card off the screen, so it waits for the decision. Beyond this, its start is dropped.
MAX_HELD = 1 << 20
_MAX_LINE = 4096


def _can_ask() -> bool:
    """Return whether the command has a terminal to itself, in the mode in which it reads whole lines."""
    try:
        return all(map(is_foreground, (0, 1, 2))) and bool(termios.tcgetattr(0)[3] & termios.ICANON)
    except termios.error:
        return False


def _drop_keys() -> None:
    if is_foreground(0):
        with suppress(termios.error):
            termios.tcflush(0, termios.TCIFLUSH)


@cache
def _continued() -> int:
    """Return a descriptor that can be read once the command has been continued, as after Ctrl+Z."""
    reader, writer = os.pipe()
    signal.signal(signal.SIGCONT, lambda *_: os.write(writer, b"."))
    return reader


def _was_continued() -> bool:
    """Return whether the command has been continued since this was last asked."""
    return bool(select.select([_continued()], [], [], 0)[0] and os.read(_continued(), _MAX_LINE))


def _where_to_decide(card: dict[str, Any]) -> str:
    if is_decidable(card):
        return f"`covey approvals` shows card {card['id']}, and `covey decide` settles it."
    return in_pane_advice(card)


class Waiting:
    """Takes the host's frames for as long as they are about the wait. The terminal's modes are never changed."""

    def __init__(self, sock: _socket.socket, is_mid_line: bool, instead: list[str]) -> None:
        """`instead` is kept up to date with the arguments that carry on with the command, should the host go."""
        self._instead = instead
        self._sock = sock
        self._is_mid_line = is_mid_line
        self._status = StatusLine()
        self._card: CardPrompt | None = None
        self._armed_at: float | None = None
        """When the prompt for the card that has just been shown is due."""
        self._held = bytearray()

    def until_other(self, kind: int, payload: bytes) -> tuple[int, bytes] | None:
        """Take frames until one is for `converse`, and return that, or None if the host goes first."""
        try:
            while self._take(kind, payload):
                self._await_frame()
                try:
                    kind, payload = receive(self._sock)
                except OSError:
                    return None
            return kind, payload
        finally:
            self._status.erase()
            if self._card:
                self._close_card("\n")

    def _take(self, kind: int, payload: bytes) -> bool:
        if kind == wire.STATUS:
            self._status.words = payload.decode()
        elif kind == wire.OFFER:
            self._offer(json.loads(payload))
        elif kind == wire.OFFER_OVER:
            if self._card:
                self._close_card(f"\n{payload.decode()}\n")
        elif kind == wire.STDERR and self._card:
            self._held += payload
            del self._held[:-MAX_HELD]
        elif kind == wire.STDERR:
            self._print(payload)
        elif kind == wire.INSTEAD:
            self._instead[:] = payload.decode().split("\0")
        else:
            return False
        return True

    def _await_frame(self) -> None:
        host = self._sock.fileno()
        while True:
            if self._card is None:
                # A frame that is there already would only have the line erased again.
                if not self._is_mid_line and not select.select([host], [], [], 0)[0]:
                    self._status.draw()
                ready = select.select([host], [], [], self._status.until_next_draw())[0]
            elif self._armed_at is None:
                ready = select.select([host, 0, _continued()], [], [])[0]
            else:
                ready = select.select([host], [], [], max(0, self._armed_at - time.monotonic()))[0]
            # The host comes first, since it may have taken the card back.
            if host in ready:
                return
            if self._card:
                self._go_on_with(self._card)

    def _offer(self, card: dict[str, Any]) -> None:
        bell = b"\a" if is_foreground(2) else b""
        if is_decidable(card) and _can_ask():
            self._respond(card["id"], is_shown=True)
            self._show(CardPrompt(card))
        else:
            self._respond(card["id"])
            notice = f"covey: This waits for you: {card['sentence']} {_where_to_decide(card)}\n"
            self._print(self._line_start() + notice.encode())
        write(2, bell)

    def _show(self, card: CardPrompt) -> None:
        _was_continued()
        self._card = card
        self._print(self._line_start() + card.heading().encode())
        self._armed_at = time.monotonic() + ARMING_SECONDS

    def _line_start(self) -> bytes:
        return b"\n" if self._is_mid_line else b""

    def _go_on_with(self, card: CardPrompt) -> None:
        """Show the first prompt, which is due, or take the line that has been typed."""
        if not _can_ask():
            # It is in the background, and the shell has begun a line of its own.
            self._respond(card.id)
            self._is_mid_line = False
            self._close_card("")
        elif _was_continued():
            # The shell has had the terminal meanwhile, and the card may be far up the screen.
            self._show(card.afresh())
        elif self._armed_at is not None:
            self._armed_at = None
            _drop_keys()
            self._print(card.prompt().encode())
        elif not (line := os.read(0, _MAX_LINE)).endswith(b"\n"):
            # Ctrl+D.
            self._respond(card.id)
            self._close_card("\n")
        elif isinstance(outcome := card.take(line.decode(errors="replace")), Decided):
            self._respond(card.id, choice=outcome.choice, answers=outcome.answers)
            self._is_mid_line = False
            self._close_card(outcome.advice)
        else:
            self._print(f"{card.heading() if outcome else ''}{card.prompt()}".encode())

    def _close_card(self, parting: str) -> None:
        # Half an answer must reach neither the next card nor the shell.
        _drop_keys()
        self._card = None
        self._armed_at = None
        self._print(parting.encode() + self._held)
        self._held.clear()

    def _respond(self, card: int, **fields: object) -> None:
        # A host that has gone is noticed when its socket is next read.
        with suppress(OSError):
            self._sock.sendall(wire.frame(wire.RESPONSE, json.dumps({"id": card, **fields}).encode()))

    def _print(self, text: bytes) -> None:
        if text:
            self._status.erase()
            write(2, harmless(text) if os.isatty(2) else text)
            self._is_mid_line = not text.endswith(b"\n")
