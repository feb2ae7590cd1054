"""The JSON-RPC connection, against whatever a server may write."""

import asyncio
import json
import re
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from covey.features.lsp.json_rpc import JsonRpcConnection


class Pipe(bytearray):
    write = bytearray.extend

    def is_closing(self):
        return False

    def messages(self):
        return [json.loads(body) for body in re.split(rb"Content-Length: \d+\r\n\r\n", self)[1:]]


def framed(message, header=b"Content-Length: %d\r\n"):
    body = message if isinstance(message, bytes) else json.dumps(message, ensure_ascii=False).encode()
    return header % len(body) + b"\r\n" + body


async def hear(connection, data, cuts=()):
    reader = asyncio.StreamReader()
    listening = asyncio.create_task(connection.listen(reader))
    for start, stop in pairwise([0, *sorted(cut % len(data) for cut in cuts), len(data)]):
        reader.feed_data(data[start:stop])
        await asyncio.sleep(0)
    reader.feed_eof()
    await listening


JUNK = [
    b"",
    b"Starting up\n",
    b"no line break",
    b"x" * 70_000 + b"\n",
    *map(framed, [b"{", b"\xff", b"[" * 5000, [], 3, {}, {"id": 99}, {"id": [1]}, {"method": {}}]),
]


@given(st.lists(st.sampled_from(JUNK), min_size=3, max_size=3), st.lists(st.integers(0), max_size=5))
def test_answers_reach_their_requests_among_junk_however_the_stream_is_cut(junk, cuts):
    async def check():
        connection = JsonRpcConnection("toy", Pipe(), {})
        first, second, abandoned = (connection.request("ask") for _ in range(3))
        abandoned.cancel()
        answers = [
            framed({"id": 3, "result": None}),
            framed({"id": 2, "error": {"code": -5, "message": "no"}}),
            framed({"id": 1, "result": "日本"}, b"content-length:%d\r\nContent-Type: text\r\n"),
        ]
        await hear(connection, b"".join(map(bytes.__add__, junk, answers)) + framed({})[:-1], cuts)
        assert first.result() == "日本"
        assert (str(second.exception()), second.exception().rpc_code) == ("toy refused: no", -5)

    asyncio.run(check())


def test_every_request_of_the_server_gets_a_reply_and_no_notification_does():
    async def check():
        connection = JsonRpcConnection("toy", pipe, {"first": lambda params: params[0]})
        connection.notify("exit")
        mine = connection.request("ask", {})
        theirs = [
            {"id": 1, "method": "first", "params": [None]},
            {"id": 0, "method": "first"},
            {"id": "a", "method": "x"},
        ]
        await hear(connection, b"".join(map(framed, [*theirs, {"method": "first", "params": [1]}, {"method": "x"}])))
        assert not mine.done()

    pipe = Pipe()
    asyncio.run(check())
    notice, _, answered, *refused = pipe.messages()
    assert notice == {"jsonrpc": "2.0", "method": "exit"}
    assert answered == {"jsonrpc": "2.0", "id": 1, "result": None}
    assert [(one["id"], one["error"]["code"]) for one in refused] == [(0, -32603), ("a", -32601)]
