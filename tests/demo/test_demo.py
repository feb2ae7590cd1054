"""The demo starts, says what it is, can be reached from outside its isolation, lands work, and ends cleanly."""

import http.client
import json
import signal
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from tests.lab.waiting import eventually


@pytest.mark.namespaces
def test_the_demo():
    with subprocess.Popen([sys.executable, "-m", "tests.demo"], env={}, stdout=subprocess.PIPE, text=True) as demo:
        try:
            assert "the model behind them is a short script" in demo.stdout.readline()
            link = urlsplit(next(line for line in demo.stdout if line.startswith("Open ")).split()[1])

            def post(path, body, **headers):
                with closing(http.client.HTTPConnection(link.netloc)) as connection:
                    connection.request("POST", path, json.dumps(body), headers)
                    return json.load(connection.getresponse())

            owner = "Bearer " + post("/api/sign-in", {"code": link.fragment.removeprefix("code=")})["token"]

            def requests():
                cards = post("/api/tools/approvals", {}, Authorization=owner)["approvals"]
                return [card for card in cards if card["kind"] == "request"]

            (card,) = eventually(requests)
            post("/api/tools/approve", {"id": card["id"]}, Authorization=owner)

            def done():
                return [
                    one for one in post("/api/tools/task", {}, Authorization=owner)["tasks"] if one["status"] == "done"
                ]

            assert eventually(done, 90)[0]["result"].startswith("I added ")
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
