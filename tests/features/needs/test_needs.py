"""The list of all that needs the person."""

import json

import pytest

from covey.features.needs.needs import Needs
from covey.features.needs.unseen import MAX_KEPT
from covey.features.needs.views import NeedView
from tests.lab.coders import Coder, install_coder, prompted_coder
from tests.lab.page import open_page
from tests.lab.panes import Shell, agent_without_a_box, only_card, report

SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def host(stopped_host):
    install_coder(stopped_host)
    stopped_host.json("start")
    return stopped_host


def needs(host, *fields):
    host.settled()
    found = host.json("needs")["needs"]
    return [tuple(need[name] for name in fields) for need in found] if fields else found


def failed_turn(host, coder, text="Build it"):
    turn = host.json("prompt", coder.id, text, "--timeout", 0, code=4)["turn"]
    coder.take()
    coder.end("failed", "The model is overloaded")
    return turn


def test_needs_are_listed_most_urgent_first_and_each_once(host):
    assert host.run("needs").stdout == "Nothing needs you.\n"
    done, blocked, asking = Coder(host), Coder(host), Shell(host)
    with done.turn():
        pass
    blocked.begin()
    report(host, blocked.id, "state=blocked:kind=permission")
    host.advance(5)
    card = only_card(host)["id"]
    asking.begin("covey ask 'Which port?'")
    Shell(host).run("covey message owner 'Look at this'; covey message owner 'And this'")
    assert needs(host, "kind", "pane", "approval") == [
        ("blocked", blocked.id, card),
        ("question", asking.id, card + 1),
        ("done", done.id, None),
        ("mail", asking.id + 1, None),
    ]
    assert needs(host, "detail")[2:] == [("Done",), ("(2 messages) Look at this",)]
    assert "dealt with" in host.json("needs", "--dismiss", f"blocked-{blocked.id}", code=1)["error"]
    assert "is called 'x'" in host.json("needs", "--dismiss", "x", code=1)["error"]
    host.json("inbox")
    assert [need["kind"] for need in host.json("needs", "--clear")["needs"]] == ["blocked", "question"]
    assert Shell(host).run("covey needs").code == 1


def test_a_page_is_sent_the_needs_and_none_is_worked_out_without_one(host, monkeypatch):
    coder = Coder(host)
    with open_page(host) as page:
        assert page.state()["needs"] == []
        with coder.turn():
            pass
        assert page.state(lambda topics: topics["needs"])["needs"][0]["id"] == f"done-{coder.id}"
    host.settled()
    monkeypatch.setattr(Needs, "current", lambda _: pytest.fail("Nobody listens."))
    with coder.turn():
        pass


def test_a_failed_and_an_expired_turn_stand_across_a_crash_until_they_are_dismissed(host):
    coder = prompted_coder(host)
    failed = failed_turn(host, coder)
    busy = agent_without_a_box(host)
    expired = host.json("prompt", busy, f"Use {SECRET}", "--no-wait")["turn"]
    host.advance(3601)
    host.crash()
    assert needs(host, "kind", "turn") == [("failed", failed), ("expired", expired)]
    first, second = needs(host, "detail")
    assert first[0].startswith("The prompt “Build it” failed: The model is overloaded")
    assert second[0].startswith("The prompt “Use [redacted]” was never typed: it expired after 3600 s")
    host.json("needs", "--dismiss", f"turn-{failed}")
    host.crash()
    assert needs(host, "kind") == [("expired",)]


def test_looking_at_its_pane_settles_neither_a_failure_nor_a_prompt_that_never_got_there(host):
    coder = prompted_coder(host)
    failed_turn(host, coder)
    busy = agent_without_a_box(host)
    host.json("prompt", busy, "Later", "--no-wait")
    host.advance(3601)
    with open_page(host) as page:
        page.look(coder.id, busy)
        assert [turn for (turn,) in needs(host, "turn") if turn] == [1, 2]
    host.json("prompt", busy, "Something else", "--no-wait")
    assert (2,) in needs(host, "turn")
    host.json("prompt", busy, "Later", "--no-wait")
    assert (2,) not in needs(host, "turn")


def test_a_failure_that_its_sender_was_told_of_stands_and_one_that_a_close_caused_is_not_kept(host):
    coder = prompted_coder(host)
    host.json("wait", "--turn", failed_turn(host, coder), code=1)
    assert needs(host, "turn") == [(1,)]
    host.json("prompt", coder.id, "Again", "--timeout", 0, code=4)
    coder.take()
    host.json("close", coder.id)
    host.advance(10)
    assert needs(host) == []


def test_a_turn_that_the_person_typed_stands_too_when_it_fails(host):
    coder = Coder(host)
    with coder.turn("By hand", how="failed"):
        pass
    host.advance(5)
    host.crash()
    assert needs(host, "kind", "pane") == [("failed", coder.id)]


def test_a_notice_that_nobody_saw_is_kept_and_a_flood_of_them_pushes_out_no_failure(host):
    turn = failed_turn(host, prompted_coder(host))
    with open_page(host) as page:
        page.look()
        host.settled()
        assert host.json("notify", "Seen at once")["done"] == "Shown."
    host.settled()
    for _ in range(2):
        assert "stays under Needs you" in Shell(host, "--name", f"builder{_}").run("covey notify Built").out
    host.crash()
    assert needs(host, "title", "detail")[1:] == [("builder0", "Built"), ("builder1", "Built")]
    for number in range(MAX_KEPT):
        host.json("notify", f"Number {number}")
    host.json("notify", "Number 0")
    kept = needs(host, "turn", "detail")
    assert (len(kept), kept[0][0], kept[1][1], kept[-1][1]) == (MAX_KEPT + 1, turn, "Number 1", "Number 0")


def test_the_owners_digest_begins_with_what_needs_them(host):
    turn = failed_turn(host, prompted_coder(host))
    host.advance(3600)
    first, second = host.run("digest").stdout.splitlines()[:2]
    assert first == "Needs you:"
    assert second.startswith(f"  turn-{turn}, 1 h ago: coder-1: The prompt “Build it” failed")
    assert Shell(host).run("covey digest --json").json["needs"] == []


def test_a_wait_ends_once_anything_needs_the_person_and_at_once_while_that_stands(host):
    coder = Coder(host)
    assert host.json("wait", "--needs-me", code=4) == {"needs": [], "timed_out": True}
    finish = host.begin("wait", "--needs-me", "--json")
    coder.begin()
    report(host, coder.id, "state=blocked:kind=permission")
    (need,) = json.loads(finish().stdout)["needs"]
    assert (need["kind"], need["pane"]) == ("blocked", coder.id)
    assert host.json("wait", "--needs-me", "--timeout", 0)["needs"][0]["id"] == need["id"]
    assert "takes no pane" in host.json("wait", coder.id, "--needs-me", code=2)["error"]


def test_an_agent_that_waits_hears_only_of_its_own_workspace_and_of_nobodys_mail(host):
    (other := host.root / "other").mkdir()
    host.json("start", cwd=other)
    outsider = Shell(host, cwd=other)
    coder, neighbour = Coder(host), Shell(host)
    outsider.run("covey message owner Private; covey notify Private")
    with coder.turn():
        pass
    assert outsider.run("covey wait --needs-me --timeout 1").code == 4
    assert [need["kind"] for need in neighbour.run("covey wait --needs-me --json").json["needs"]] == ["done"]


def test_a_card_names_its_asker_once(host):
    Shell(host).begin("covey ask Ready?")
    only_card(host)
    assert " ago: shell-1 asks: Ready? (approval 1)" in host.run("needs").stdout
    (need,) = needs(host)
    linked = NeedView(**need | {"machine": "box", "title": "box:shell-1"})
    assert linked.sentence() == "box:shell-1 asks: Ready?"
