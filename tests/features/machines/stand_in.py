"""A far machine that says whatever a test likes. Run as a program, it joins its SSH session to the test's socket."""

import json
import socket
import struct
import sys
from contextlib import contextmanager

from covey import __version__, wire
from covey.client import receive
from covey.features.machines import channel
from covey.features.machines.protocol import MARK

HEAD = struct.Struct(">I12s")
_JOIN = """#!{python}
import socket
from covey.client.link_relay import relay_link
sock = socket.socket(socket.AF_UNIX)
sock.connect({path!r})
relay_link(sock)
"""


class StandIn:
    def __init__(self, listener):
        self._listener = listener
        self.sock = None

    def accept(self):
        """Shake hands with the near host's next link."""
        self.close()
        self.sock, _ = self._listener.accept()
        self.sock.settimeout(30)
        self.sock.sendall(MARK + json.dumps({"version": __version__, "identity": "standin"}).encode() + b"\n")
        while self.sock.recv(1) != b"\n":
            pass
        self.answer("ready", b"")

    def send(self, kind, subject, body, number=0):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.sock.sendall(wire.frame(kind, HEAD.pack(number, subject.encode()) + body))

    def next(self, *kinds, subject=None):
        while True:
            kind, payload = receive(self.sock)
            number, said = HEAD.unpack_from(payload)
            if kind in kinds and subject in (None, said.rstrip(b"\0").decode()):
                return number, payload[HEAD.size :]

    def tell(self, subject, body, number=0):
        self.send(channel.TELL, subject, body, number)

    def ask(self, subject, body):
        self.send(channel.ASK, subject, body, 1)
        return self.next(channel.ANSWER, channel.FAILURE)[1].decode()

    def answer(self, subject, body):
        """Returns the question."""
        number, question = self.next(channel.ASK, subject=subject)
        self.send(channel.ANSWER, "", body, number)
        return question.decode()

    def close(self):
        if self.sock:
            self.sock.close()


@contextmanager
def standing_in(sshd):
    path = str(sshd.far.root / "stand-in.sock")
    sshd.command.unlink()
    sshd.command.write_text(_JOIN.format(python=sys.executable, path=path))
    sshd.command.chmod(0o755)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        listener.settimeout(30)
        far = StandIn(listener)
        try:
            yield far
        finally:
            far.close()
