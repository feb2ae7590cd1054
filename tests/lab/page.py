"""Stands in for the page on its WebSocket, where a test needs no browser."""

import json
from contextlib import contextmanager

from tests.lab.clients import Web
from tests.lab.panes import listed
from tests.lab.waiting import eventually


class Page:
    def __init__(self, socket):
        self.socket = socket
        self.topics = {}

    def look(self, *panes, attentive=True):
        self.socket.send(json.dumps({"type": "looking", "attentive": attentive, "tab": None, "panes": panes}))

    def next(self, kind, where=lambda message: True, seen=None):
        """Return the next message of a kind that meets a condition. Each that is read is added to `seen`."""
        while True:
            message = json.loads(self.socket.recv(30))
            if seen is not None:
                seen.append(message)
            if message["type"] == "state":
                self.topics = self.topics | message["topics"]
            if message["type"] == kind and where(message):
                return message

    def state(self, where=lambda topics: True):
        """Return all the topics so far, after the next state message with which they meet a condition."""
        self.next("state", lambda message: where(self.topics))
        return self.topics


@contextmanager
def page_at(covey, address, host, origin, token, **options):
    """A page whose socket goes to `address`, and names this host and origin."""
    with covey.websocket(address, host, origin, token, **options) as socket:
        yield Page(socket)


def open_page(covey, **options):
    web = Web(covey)
    return page_at(covey, web.address, web.address, f"http://{web.address}", web.sign_in(), **options)


def resize(covey, pane, cols, rows):
    with open_page(covey) as page:
        page.socket.send(json.dumps({"type": "fit", "pane": pane, "cols": cols, "rows": rows}))
        eventually(lambda: listed(covey, pane)["cols"] == cols)
