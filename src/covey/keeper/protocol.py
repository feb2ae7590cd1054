"""Messages between host and keeper: four bytes of length, then JSON, with descriptors attached.

A keeper keeps running across upgrades of the host. Change `VERSION` only with a change that an older one cannot serve.

    hello                                  answer: version, pid, memory, the number of panes [listener if any],
                                           then for each: pane, pid, code [master, backlog, journal if any]
    spawn     pane, argv, env, cwd, size   answer `spawned`: pane, and pid [master] or error
    journal   pane [journal]               keep this instead of the pane's earlier journal and backlog
    hold      [listener]                   keep this socket open between hosts, so that callers wait in line
    release   pane                         forget it
    remember  key, value                   hold a value for later hosts, in memory only; null forgets it
    revive    command                      what to run when the host goes; null for nothing
    quit

The keeper sends `exited` (pane, code) unasked.

From version 2, the signal `MEND` has the keeper make its lock and its socket again if they have gone. It does so in the
folder that it remembers as `STATE_FOLDER`. A signal reaches it with no socket, and version 1 ignores this one.
"""

import errno
import json
import os
import signal
import socket
import time
from collections.abc import Sequence

# Importing `typing` would add a twentieth to the keeper's memory.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 2
# The keepers that this host can work with. Version 1 has another form of backlog (`backlog.py`), and no `MEND`.
KNOWN_VERSIONS = (1, 2)
MEND = signal.SIGURG
STATE_FOLDER = "state folder"
_FULL_SECONDS = 0.001
Message = dict[str, "Any"]


def send(sock: socket.socket, message: Message, fds: Sequence[int] = ()) -> None:
    body = json.dumps(message).encode()
    header = len(body).to_bytes(4)
    if fds:
        _send_with(sock, header, fds)
        sock.sendall(body)
    else:
        sock.sendall(header + body)


def _send_with(sock: socket.socket, header: bytes, fds: Sequence[int]) -> None:
    while True:
        try:
            sent = socket.send_fds(sock, [header], fds)
        except OSError as error:
            # With descriptors, macOS fails rather than waits when the socket's 8 KiB are full.
            if error.errno != errno.EMSGSIZE:
                raise
            time.sleep(_FULL_SECONDS)
        else:
            if rest := header[sent:]:
                sock.sendall(rest)
            return


def receive(sock: socket.socket) -> tuple[Message, list[int]]:
    """Return the next message. Raises OSError once the other side has gone."""
    header, fds, _, _ = socket.recv_fds(sock, 4, 3)
    for fd in fds:
        os.set_inheritable(fd, False)
    try:
        header += _exactly(sock, 4 - len(header))
        return json.loads(_exactly(sock, int.from_bytes(header))), fds
    except OSError:
        # The sender was killed half-way, and a journal that stayed open here would hold its memory for good.
        for fd in fds:
            os.close(fd)
        raise


def _exactly(sock: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := sock.recv(size - len(data))):
            raise ConnectionResetError("the other side has gone")
        data += more
    return data
