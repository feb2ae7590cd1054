"""What is refused or left out at a limit says so."""

import pytest

from covey.agents.detect.subagents import MAX_SHOWN, Subagents
from covey.agents.hooks.events import Subagent
from tests.lab.callers import Member
from tests.lab.clients import Web


def test_subagents_past_the_limit_are_left_out_and_make_way():
    subagents = Subagents()
    for number in range(10_000):
        subagents.hear(Subagent(str(number)))
    assert list(subagents.running) == list(map(str, range(MAX_SHOWN)))
    subagents.hear(Subagent("0", ended=True))
    subagents.hear(Subagent("9999", tool="Bash"))
    assert (len(subagents.running), subagents.running["9999"].tool) == (MAX_SHOWN, "Bash")


@pytest.fixture
def agent(host):
    return Member(Web(host), "agent")


@pytest.fixture
def other(host):
    return Member(Web(host), "other")


def test_arguments_past_a_limit_are_refused_with_that_limit(agent, other):
    assert "takes at most 10,000 arguments and items" in agent.refused("new", command=[{}] * 100_000)
    assert "takes at most 10,000 arguments and items" in agent.refused(
        "status", **dict.fromkeys(map(str, range(10_001)))
    )
    assert "at most 200 characters" in agent.refused("key", pane=other.id, keys=["C-" * 100 + "x"])
    assert "members for `team start` have no field 'colour'" in agent.refused(
        "team", action="start", name="crew", members=[{"colour": "red"}]
    )


def test_one_callers_cards_hold_only_so_much_text(host, agent, other):
    reader = host.json("new", "--", "cat")["pane"]
    for letter in "漢字かな":
        assert agent("send", pane=reader, text=letter * 1_000_000, timeout=0)["status"] == "pending"
    assert "over 4,000,000 characters" in agent.refused("send", pane=reader, text="x", timeout=0)
    assert other("send", pane=reader, text="x", timeout=0)["status"] == "pending"


def test_a_long_inbox_comes_in_parts_and_says_how_many_remain(agent, other):
    sent = [f"{number:02}{'x' * 998}" for number in range(40)]
    for text in sent:
        other("message", to="agent", text=text)
    first, rest = agent("inbox"), agent("inbox")
    assert (first["more"], rest["more"]) == (len(rest["messages"]), 0) != (0, 0)
    assert [one["text"] for one in first["messages"] + rest["messages"]] == sent


def test_a_long_note_is_cut_for_an_agent_and_says_where_the_rest_is(agent):
    agent("note", key="long", value="x" * 65_536)
    assert agent.shell.run("covey note long").out.endswith("At a shell, the `covey` command with --json gives all.]\n")
    assert len(agent("note", key="long")["value"]) == 65_536


def test_a_long_command_line_is_cut_in_the_log(covey):
    agent = Member(Web(covey), "agent")
    line = agent("commands", pane=agent.id, id=covey.json("run", agent.id, f": {'x' * 1999}")["command"])["line"]
    assert line == f": {'x' * 1998}…"
