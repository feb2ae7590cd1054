"""`covey relay`: pass bytes between standard input and output, which are an SSH session's, and the host."""

import _socket
import _thread
import os
from contextlib import suppress

from covey.client import write

CHUNK = 1 << 18


def relay_link(sock: _socket.socket) -> int:
    def inwards() -> None:
        with suppress(OSError):
            while data := os.read(0, CHUNK):
                sock.sendall(data)
        with suppress(OSError):
            sock.shutdown(_socket.SHUT_RDWR)

    # A thread for each direction, so that neither waits for the other.
    _thread.start_new_thread(inwards, ())
    with suppress(OSError):
        while data := sock.recv(CHUNK):
            write(1, data)
    return 0
