"""A failed turn: what it holds, and the ways on from it."""

from types import SimpleNamespace

import pytest

from tests.lab.coders import PromptedCoder, install_coder
from tests.lab.panes import Shell


@pytest.fixture
def coder(stopped_host):
    install_coder(stopped_host)
    stopped_host.json("start")
    return PromptedCoder(stopped_host, SimpleNamespace(path=stopped_host.folder))


def queue(coder, *texts):
    return [coder.host.run("prompt", coder.id, text, "--timeout", 0) for text in texts]


def fail_first_of(coder, *texts):
    queue(coder, *texts)
    coder.take()
    coder.end("failed", "Overloaded")
    coder.host.advance(5)


def answer(coder):
    prompt = coder.take()
    coder.end()
    return prompt


def shown(coder):
    coder.host.settled()
    return coder.host.json("panes")["panes"][0]


def failed_needs(host):
    return [need["turn"] for need in host.json("needs")["needs"] if need["kind"] == "failed"]


def test_the_prompts_behind_it_wait_for_a_day_and_a_crash_and_follow_its_retry(coder):
    host = coder.host
    fail_first_of(coder, "One", "Two", "Three")
    host.crash()
    host.advance(86400)
    assert (coder.prompts, failed_needs(host)) == (["One"], [1])
    assert shown(coder)["failure"] == {"turn": 1, "reason": "Overloaded", "held": 2}
    assert "failed (idle, 2 queued)" in host.run("panes").stdout
    assert host.json("wait", "--turn", 3, "--timeout", 0, code=4)["reason"] == (
        "turn 1 failed before it, and has not been retried or dismissed; `prompt 1 --retry` sends that again"
    )
    host.json("prompt", coder.id, "--retry", "--timeout", 0, code=4)
    coder.take()
    coder.end("failed", "Still overloaded")
    host.advance(5)
    assert (coder.prompts, failed_needs(host)) == (["One", "One"], [4])
    coder.begin("Something by hand")
    host.json("prompt", coder.id, "--retry", "--timeout", 0, code=4)
    host.crash()
    coder.end()
    assert [answer(coder) for _ in range(3)] == ["One", "Two", "Three"]
    assert (shown(coder)["failure"], failed_needs(host)) == (None, [])
    assert "no failed turn" in host.json("prompt", coder.id, "--retry", code=1)["error"]


def test_the_persons_own_prompt_goes_first_and_only_a_dismissal_frees_the_others(coder):
    fail_first_of(coder, "One", "Two")
    queue(coder, "What happened?")
    assert answer(coder) == "What happened?"
    coder.host.advance(60)
    assert (len(coder.prompts), failed_needs(coder.host)) == (2, [1])
    coder.host.json("needs", "--dismiss", "turn-1")
    assert answer(coder) == "Two"


def test_a_turn_that_the_person_typed_holds_them_too_and_an_interrupt_cancels_them(coder):
    with coder.turn("By hand", how="failed"):
        queue(coder, "Two")
    coder.host.advance(60)
    assert (coder.prompts, shown(coder)["failure"]["held"]) == ([], 1)
    assert "cancelled: 1" in coder.host.json("interrupt", coder.id)["done"]
    assert failed_needs(coder.host) == [1]
    coder.host.json("prompt", coder.id, "--retry", "--timeout", 0, code=4)
    assert answer(coder) == "By hand"


def test_another_sender_is_told_at_once_or_by_mail_and_cannot_retry_the_owners_prompt(coder):
    host = coder.host
    host.json("settings", "policy.tools.prompt", "allow")
    waiting, gone = Shell(host), Shell(host)
    gone.run("covey inbox")
    queue(coder, "One")
    coder.take()
    finish = waiting.begin(f"covey prompt {coder.id} Two --timeout 600 --json")
    gone.run(f"covey prompt {coder.id} Three --no-wait")
    coder.end("failed", "Overloaded")
    assert finish().json["reason"].startswith("turn 1 failed before it")
    assert "Turn 3 queued: turn 1 failed before it" in gone.run("covey inbox").out
    assert "only they or the owner" in waiting.run(f"covey prompt {coder.id} --retry --json").json["error"]


def test_closing_the_pane_deals_with_it(coder):
    fail_first_of(coder, "One", "Two")
    coder.host.json("close", coder.id)
    assert coder.host.json("needs")["needs"] == []
    assert coder.host.json("wait", "--turn", 2, code=1)["status"] == "cancelled"


def lose_agent(coder, how):
    host = coder.host
    if how == "exit":
        host.program(coder.id).on_exit(1)
    elif how == "power":
        host.cut_power()
        host.json("start")
    elif how == "stop":
        host.stop()
        host.json("start")
    else:
        host.json("switch", coder.id)
    host.advance(10)


@pytest.mark.parametrize("how", ["exit", "power", "stop", "switch"])
def test_a_held_prompt_that_is_lost_with_its_agent_is_reported(coder, how):
    fail_first_of(coder, "One", "Two")
    lose_agent(coder, how)
    lost = [need["detail"] for need in coder.host.json("needs")["needs"] if need["kind"] == "expired"]
    assert [detail.partition(":")[0] for detail in lost] == ["The prompt “Two” was never typed"]


def test_a_turn_that_a_reboot_cut_short_is_retried_although_a_later_one_was_cancelled(coder):
    host = coder.host
    queue(coder, "One", "Two")
    coder.take()
    lose_agent(coder, "power")
    coder = PromptedCoder(host, SimpleNamespace(path=host.folder), coder.opened)
    host.json("prompt", coder.id, "--retry", "--timeout", 0, code=4)
    assert answer(coder) == "One"
