"""Seeded nonsense at each of a live host's doors. It is refused in a sentence, and nothing breaks inside."""

import json
import random
import socket
from contextlib import chdir, suppress

from websockets.exceptions import ConnectionClosed

from covey import __version__, wire
from covey.api.schema import input_schema
from covey.features.registry import FEATURES
from covey.home import HOST_SOCKET
from tests.lab.clients import Web
from tests.lab.page import open_page
from tests.lab.panes import Shell

TEXTS = [
    "",
    " ",
    "1",
    "2",
    "shell-2",
    "all",
    "-1",
    "..",
    "/",
    "~nobody/x",
    "a:b",
    "a:1:1",
    "a\nb",
    "\x1b[2J",
    "%s{}'\"",
]
TEXTS += ["é" * 300, "x" * 5000, "\0", "\ud800", "9" * 30, "²", "(", "notes.txt", "notes.txt:0:0", "http://["]
VALUES = {
    "string": TEXTS,
    "integer": [0, 1, 2, -1, 1 << 31, 1 << 64],
    "number": [0, 0.001, -1, 1e300],
    "boolean": [True, False],
    "object": [{}, {"a": []}, None],
}


def value(chance, schema):
    if chance.random() < 0.05:
        return chance.choice(chance.choice(list(VALUES.values())))
    if schema.get("type") == "array":
        return [value(chance, schema["items"]) for _ in range(chance.randrange(4))]
    return chance.choice(schema.get("enum") or VALUES[schema.get("type", "object")])


def arguments(chance, model):
    schema = input_schema(model, False)
    wanted = [name for name in schema["properties"] if name in schema.get("required", ()) or chance.random() < 0.3]
    return {name: value(chance, schema["properties"][name]) for name in wanted}


def test_nonsense_at_every_door(covey):
    chance, web, token, _ = random.Random(1), Web(covey), Shell(covey).token, Shell(covey)
    (covey.folder / "notes.txt").write_text("notes\n")
    # So whatever would start or change something outside is planned, and then denied.
    covey.json("settings", "limits.approval_seconds", "0.001")
    covey.json("policy", "set", "notify", "ask")

    for tool in FEATURES.tools:
        for _ in range(10 if tool.action else 25):
            sent = arguments(chance, tool.args) | ({"timeout": 0.01} if "timeout" in tool.args.model_fields else {})
            if tool.action:
                sent["action"] = tool.action
            status, answer = web.request(f"/api/tools/{tool.name}", sent, token)
            assert status < 500, (tool.name, sent, covey.log[-2000:])
            assert "inside the host" not in str(answer), (tool.name, sent, covey.log[-2000:])

    request = wire.pack_request(__version__, "", "/", ["hook"], [f"COVEY_TOKEN={token}".encode()])
    for _ in range(200):
        spoilt = bytearray(wire.frame(wire.REQUEST, request) + wire.frame(chance.randrange(20), chance.randbytes(9)))
        for _ in range(chance.randrange(3)):
            spoilt[chance.randrange(len(spoilt))] = chance.choice(b"\0\1\xff9-=")
        with socket.socket(socket.AF_UNIX) as sock, chdir(covey.home), suppress(ConnectionError):
            sock.connect(HOST_SOCKET)
            sock.sendall(spoilt[: chance.choice([None, None, chance.randrange(len(spoilt))])])
            sock.shutdown(socket.SHUT_WR)
            sock.recv(1)

    for kind in FEATURES.message_types * 3:
        with open_page(covey) as page, suppress(ConnectionClosed):
            for _ in range(10):
                sent = arguments(chance, kind) | {"type": kind.kind()}
                page.socket.send(json.dumps(sent))
            page.socket.send(chance.randbytes(chance.randrange(8)))

    assert covey.json("run", "2", "echo alive")["output"] == "alive\n"
