"""`wait` for all or any of several turns, and for a helper that is blocked."""

import json

import pytest

from covey.api.schema import input_schema
from covey.features.waiting.tools.wait import WaitArgs
from tests.lab.callers import Member, Owner
from tests.lab.clients import Web
from tests.lab.coders import install_coder, prompted_coder
from tests.lab.panes import Shell, report


@pytest.fixture
def host(stopped_host):
    install_coder(stopped_host)
    stopped_host.json("start")
    stopped_host.json("policy", "set", "prompt", "allow")
    return stopped_host


def at_work(host, count, caller=None):
    """Return some agents, which have the turns from 1 on."""
    coders = [prompted_coder(host) for _ in range(count)]
    caller = caller or Owner(host)
    for coder in coders:
        caller.web.request("/api/tools/prompt", {"pane": coder.id, "text": "Work", "timeout": 0}, caller.token)
        coder.take()
    return coders


def standing(answer):
    return [(turn["turn"], turn["status"], turn["reply"]) for turn in answer["turns"]]


def test_waiting_for_any_and_for_all(host):
    first, second, third = at_work(host, 3)
    for_any = host.begin("wait", "--turn", "1,2,3", "--any", "--json")
    for_all = host.begin("wait", "--turn", "3,2", "--turn", 1)
    second.end(answer="Two")
    answer = json.loads(for_any().stdout)
    assert standing(answer) == [(1, "submitted", None), (2, "answered", "Two"), (3, "submitted", None)]
    ran_out = host.run("wait", "--turn", "1,2,3", "--timeout", 1)
    assert (ran_out.returncode, "`wait --turn 1,3`" in ran_out.stdout) == (4, True)
    first.end(answer="One")
    third.end("failed", "Overloaded")
    done = for_all()
    assert done.returncode == 1
    assert done.stdout.split("\n\n") == [
        "[Turn 3 of coder-3: failed, Overloaded]",
        "[Turn 2 of coder-2: answered]\nTwo",
        "[Turn 1 of coder-1: answered]\nOne\n",
    ]
    assert host.json("wait", "--turn", 1)["reply"] == Owner(host)("wait", turn=1)["reply"] == "One"
    assert standing(host.json("wait", "--turn", 1, "--any")) == [(1, "answered", "One")]


def test_a_lead_gets_each_answer_once_by_the_wait_or_else_by_mail(host):
    lead = Member(Web(host), "lead")
    lead.mail()
    first, second = at_work(host, 2, lead)
    finish = lead.shell.begin("covey wait --turn 1,2 --any --json")
    first.end(answer="One")
    assert finish().json["turns"][0]["reply"] == "One"
    second.end(answer="Two")
    assert lead.mail() == [(second.handle, "[The answer to your turn 2]\nTwo")]


def test_a_long_answer_leaves_room_for_the_others(host):
    first, second = at_work(host, 2)
    first.end(answer="word " * 20_000)
    second.end(answer="Two")
    out = Shell(host).run("covey wait --turn 1,2").out
    assert "[`wait --turn 1` gives all of it.]" in out
    assert out.endswith("Two\n")


def test_turns_in_another_workspace_need_a_card(host):
    at_work(host, 2)
    (other := host.root / "other").mkdir()
    host.json("start", cwd=other)
    assert Shell(host, cwd=other).run("covey wait --turn 1,2 --timeout 0 --json").json["status"] == "pending"


@pytest.mark.parametrize(
    ("words", "code", "problem"),
    [
        (["--turn", "1,9"], 1, "There is no turn 9."),
        (["--turn", "1,x"], 2, "turn"),
        (["1", "--turn", "1,2"], 2, "takes no pane"),
        (["1", "--exit", "--any"], 2, "--any only with --turn"),
    ],
)
def test_a_wrong_wait_says_why(host, words, code, problem):
    at_work(host, 2)
    assert problem in host.json("wait", *words, code=code)["error"]


def test_a_wait_for_idle_says_that_the_pane_is_blocked_and_what_to_do(host):
    (coder,) = at_work(host, 1)
    report(host, coder.id, "state=blocked:kind=permission")
    outcome = host.json("wait", coder.id, "--state", "idle", code=4)["outcome"]
    assert "It is blocked (permission): coder-1 asks for permission. Answer it in its pane" in outcome
    assert "The person has been told" in Shell(host).run(f"covey wait {coder.id} --state idle").out


def test_a_model_is_told_what_each_argument_is():
    assert all("description" in one for one in input_schema(WaitArgs, True)["properties"].values())
