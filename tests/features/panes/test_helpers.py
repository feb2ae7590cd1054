"""The bounds on helpers, with an agent that the person has added: it only shows its token."""

from tests.lab.clients import Web
from tests.lab.panes import Shell, only_card

PLAIN = """
name = "Plain"
executables = ["plain-agent"]
[launch]
first_prompt = ["{prompt}"]
skip_approvals = ["--yes"]
"""


def test_helpers_are_bounded_and_know_their_team(stopped_covey):
    covey, programs = stopped_covey, stopped_covey.user_home / ".local/bin"
    for folder in programs, covey.home / "agents":
        folder.mkdir(parents=True)
    (covey.home / "agents/plain.toml").write_text(PLAIN)
    (programs / "plain-agent").write_text('#!/bin/sh\necho "$1"; echo "<$COVEY_TOKEN>"; exec cat\n')
    (programs / "plain-agent").chmod(0o700)
    covey.start()
    covey.json("policy", "set", "new", "allow")
    web, first = Web(covey), Shell(covey).token

    def new(token, **arguments):
        return web.request("/api/tools/new", {"agent": "plain", **arguments}, token)[1]

    token = first
    for _ in range(3):
        token = covey.json("wait", new(token)["pane"], "--text", "<covey_")["match"].strip("<>")
    assert "3 deep at most" in new(token)["error"]

    told = covey.json("wait", new(first, prompt="Count")["pane"], "--text", "[Covey:")["match"]
    assert "you are plain-5, a helper of shell-1" in told and "Its other helpers: plain-2." in told
    asking = web.open("/api/tools/new", {"agent": "plain", "command": ["--yes"]}, first)
    assert "without asking" in only_card(covey)["warning"]
    asking.close()
    assert ["pane" in new(first) for _ in range(7)] == [True] * 6 + [False]
    covey.json("close", 5)
    assert "pane" in new(first)
