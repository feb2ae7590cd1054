"""A request changes nothing in the rooms until it is carried out."""

import pytest

from covey.features.rooms.wake_limits import PER_MINUTE
from tests.lab.panes import only_card

AS_GUEST = {"CLAUDECODE": "1"}
REQUESTS = [
    ["message", "owner", "Hello"],
    ["claim", "a.txt"],
    ["note", "key", "value"],
    ["task", "add", "Title"],
    ["inbox"],
    ["peers"],
    ["digest"],
]


def guests(host):
    (room,) = host.json("room", "list")["rooms"]
    return [one["handle"] for one in room["members"] if one["pane"] is None]


@pytest.mark.parametrize("words", REQUESTS, ids=lambda words: words[0])
def test_a_guest_joins_a_room_only_once_its_request_is_allowed(host, said, words):
    host.json("policy", "set", words[0], "ask")
    finish = host.begin(*words, env=AS_GUEST)
    host.json("deny", only_card(host)["id"])
    finish()
    assert (guests(host), said()) == ([], [])

    finish = host.begin(*words, env=AS_GUEST)
    host.json("approve", only_card(host)["id"])
    finish()
    (guest,) = guests(host)
    assert said()[0] == f"{guest} joined."


@pytest.mark.parametrize("words", [["message", "all", "Hello"], ["task", "add", "Title"]], ids=lambda words: words[0])
def test_a_guests_first_request_does_not_get_past_the_coordinator(host, member, words):
    member("ann")
    host.json("room", "coordinator", "project", "ann")
    assert "Only the coordinator, ann," in host.run(*words, env=AS_GUEST).stderr


def test_a_wake_that_is_denied_does_not_count_towards_the_limit(host, member):
    ann = member("ann")
    member("bob")
    ann("message", to="bob", text="Look")
    for _ in range(PER_MINUTE + 1):
        host.json("deny", ann("wake", pane="bob", timeout=0)["approval"])
    # Nor is its outcome mailed.
    assert ann.mail() == []

    for _ in range(PER_MINUTE):
        host.json("approve", ann("wake", pane="bob", timeout=0)["approval"])
    assert "limit is 20 wakes a minute" in ann.refused("wake", pane="bob", timeout=0)
    host.advance(60)
    assert ann("wake", pane="bob", timeout=0)["status"] == "pending"


def test_the_tools_that_change_nothing_need_no_card_when_changes_do(host, member):
    ann = member("ann")
    host.json("policy", "preset", "ask-before-changes")
    assert (ann("peers")["you"], ann("digest")["room"], ann.mail()) == ("ann", "project", [])
    finish = ann.shell.begin("covey note key value")
    card = only_card(host)
    host.json("deny", card["id"])
    assert (card["tool"], finish().code) == ("note", 1)
