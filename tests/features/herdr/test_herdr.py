"""herdr's agents, from a stand-in that is held to herdr's schema."""

import shutil

import pytest
from jsonschema import ValidationError

from tests.lab.herdr import Herdr, check
from tests.lab.waiting import eventually


def test_the_schema_refuses_what_herdr_would():
    subscriptions = [{"type": "pane.agent_status_changed"}]
    with pytest.raises(ValidationError):
        check("request", {"id": "1", "method": "events.subscribe", "params": {"subscriptions": subscriptions}})


def test_agents_are_followed_whichever_starts_first(stopped_covey):
    covey = stopped_covey
    folder = covey.user_home / ".config/herdr"

    def becomes(**states):
        eventually(lambda: {one["name"]: one["state"] for one in covey.json("herdr")["agents"]} == states)

    with Herdr(folder / "herdr.sock") as herdr:
        herdr.start_agent("w1:p1", "claude", "working")
        herdr.listen()
        covey.start()
        becomes(claude="working")
        herdr.start_agent("w1:p2", "codex", name="reviewer\x1b[2J")
        becomes(claude="working", **{"reviewer [2J": "idle"})
        herdr.close_pane("w1:p2")
        herdr.lose_events()
        herdr.set_status("w1:p1", "blocked")
        becomes(claude="blocked")
        assert "not on this workspace's PATH" in covey.run("herdr", "open", "claude").stderr
        assert "no agents 'w9:p9'" in covey.run("herdr", "open", "w9:p9").stderr
        herdr.end_agent("w1:p1")
        becomes(claude="exited")
    becomes()

    # Now herdr comes second: with no folder yet, as a named session, and slow to listen.
    shutil.rmtree(folder.parent)
    with Herdr(folder / "sessions/night/herdr.sock") as herdr:
        herdr.start_agent("w1:p1", "pi")
        becomes()
        herdr.listen()
        becomes(pi="idle")
        assert "night/w1:p1" in covey.run("herdr").stdout
        # Only a subscription to this very pane hears of these.
        for status in "working", "done":
            herdr.set_status("w1:p1", status)
            becomes(pi=status)
        # One look to begin, one after subscribing, and at most one for each event.
        assert herdr.requests.count("session.snapshot") <= 4
