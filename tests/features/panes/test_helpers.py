"""The bounds on helpers, with an agent that the person has added."""

import pytest

from tests.lab.clients import Web
from tests.lab.files import write
from tests.lab.panes import Shell, only_card

PLAIN = """
name = "Plain"
executables = ["plain-agent"]
[launch]
first_prompt = ["{prompt}"]
skip_approvals = ["--yes"]
"""


@pytest.fixture
def host(stopped_host):
    write(stopped_host.home, {"agents/plain.toml": PLAIN})
    stopped_host.install("plain-agent")
    stopped_host.start()
    stopped_host.json("policy", "set", "new", "allow")
    return stopped_host


def new(host, token, **arguments):
    return Web(host).request("/api/tools/new", {"agent": "plain", **arguments}, token)[1]


def test_helpers_go_three_deep_at_most(host):
    token = Shell(host).token
    for _ in range(3):
        token = host.program(new(host, token)["pane"]).process.env["COVEY_TOKEN"]
    assert "3 deep at most" in new(host, token)["error"]


def test_a_helper_is_told_of_its_team(host):
    token = Shell(host).token
    new(host, token)
    told = host.program(new(host, token, prompt="Count")["pane"]).process.argv[1]
    assert "you are plain-3, a helper of shell-1" in told and "Its other helpers: plain-2." in told


def test_a_helper_that_would_skip_approvals_needs_a_card(host):
    Shell(host).begin("covey new --agent plain -- --yes")
    assert "without asking" in only_card(host)["warning"]


def test_a_pane_has_only_so_many_helpers_at_a_time(host):
    token = Shell(host).token
    assert ["pane" in new(host, token) for _ in range(9)] == [True] * 8 + [False]
    host.json("close", 5)
    assert "pane" in new(host, token)
