"""A turn's reply holds what the agent said, wherever in the turn it said it."""

import pytest

from tests.lab.agent_panes import start
from tests.lab.cells import SHIPPED_MODEL
from tests.lab.panes import only_card
from tests.lab.script import Step
from tests.lab.waiting import eventually

PLAN = "# Plan\n1. Move the schema"


def plan_with_codex(lab, answer, hooks=True):
    pane = start(lab, "codex", "--", "--model", SHIPPED_MODEL, hooks=hooks)
    # Codex refuses the command while its MCP servers start, which it does not report. A turn waits for them.
    lab.model.say("Hello.")
    lab.covey.json("prompt", pane, "Hello")
    lab.covey.json("prompt", pane, "--raw", "/plan ")
    lab.model.say(answer)
    return pane, lab.covey.json("prompt", pane, "Plan it")


@pytest.mark.parametrize(("words", "hooks"), [("", True), ("Here it is.", True), ("", False)])
def test_the_plan_that_codex_proposes_is_its_reply(lab, words, hooks):
    pane, turn = plan_with_codex(lab, f"{words}\n<proposed_plan>\n{PLAN}\n</proposed_plan>".lstrip(), hooks)
    expected = f"{words}\n\n{PLAN}".lstrip()
    assert (turn["status"], turn["reply"]) == ("answered", expected)
    eventually(lambda: lab.covey.json("transcript", pane, "--last")["text"] == expected)
    assert "proposed_plan" not in lab.covey.json("transcript", pane)["text"]


def test_the_dialog_about_a_plan_blocks_codex_and_has_a_card(lab):
    covey = lab.covey
    pane, _ = plan_with_codex(lab, f"<proposed_plan>\n{PLAN}\n</proposed_plan>")
    covey.json("wait", pane, "--state", "blocked", "--timeout", 20)
    assert "codex-1" in only_card(covey)["sentence"]
    covey.json("key", pane, "Escape")
    covey.json("wait", pane, "--state", "idle")
    eventually(lambda: not covey.json("approvals")["approvals"])


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode", "pi"])
def test_words_said_before_a_last_tool_call_are_the_reply_if_none_follow(lab, agent):
    covey, pane = lab.covey, start(lab, agent)
    lab.model.respond = lambda request: Step("")
    lab.model.say("The answer is 42.", tool=lab.agent(agent).mcp("panes"))
    assert covey.json("prompt", pane, "What is it?")["reply"] == "The answer is 42."
    assert covey.json("transcript", pane, "--last")["text"] == "The answer is 42."


def test_a_turn_in_which_nothing_was_said_says_so(lab):
    covey, pane = lab.covey, start(lab, "codex")
    lab.model.say("An earlier answer.")
    covey.json("prompt", pane, "First")
    lab.model.say("")
    turn = covey.json("prompt", pane, "Second")
    assert (turn["reply"], turn["reason"]) == ("", "codex-1 ended its turn without saying anything")
