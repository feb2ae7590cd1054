"""Stopping real agents: they do stop, the next prompt goes in, and nothing claims that the turn finished."""

import time

import pytest

from covey.agents.detect.attention import SHORT_TURN
from covey.features.notifications.alerts import MERGE_SECONDS
from tests.lab.agent_panes import prompts_seen, set_for_claude, start, with_agents
from tests.lab.clients import Web
from tests.lab.input_boxes import input_box, start_with_enter_delay
from tests.lab.page import open_page
from tests.lab.panes import busy_agent, listed
from tests.lab.waiting import eventually

ONE_STOPPED = "Agents interrupted: 1. Queued prompts cancelled: 0."
THREE_LINES = "Think of one\nand of two\nand of three"
MANY_LINES = "\n".join(f"line {number} of many" for number in range(30))


def begin_unanswered(lab, pane, text):
    """Give an agent a prompt that the model does not begin to answer, and return its turn."""
    step = lab.model.say("Too late.", hold="before", when=text.splitlines()[0])
    turn = lab.covey.json("prompt", pane, text, "--no-wait")["turn"]
    assert step.seen.wait(30)
    lab.covey.json("wait", pane, "--state", "working")
    return turn


def check_next_prompt_arrives_alone(lab, pane):
    lab.model.say("Ready.", when="Something else")
    assert lab.covey.json("prompt", pane, "Something else", "--timeout", 20)["reply"] == "Ready."
    assert prompts_seen(lab)[-1].strip().splitlines()[-1] == "Something else"


@with_agents("claude")
def test_interrupt_leaves_no_prompt_of_coveys_in_the_box(lab, agent):
    covey = lab.covey
    pane = start(lab, agent)
    for text in THREE_LINES, MANY_LINES:
        turn = begin_unanswered(lab, pane, text)
        assert covey.json("interrupt")["done"] == ONE_STOPPED
        assert covey.json("wait", "--turn", turn, code=1)["status"] == "interrupted"
        assert input_box(covey, pane) == "empty"
    check_next_prompt_arrives_alone(lab, pane)


def test_stop_in_the_chat_lets_the_queued_prompt_through_and_does_not_stop_that_too(lab):
    covey = lab.covey
    pane = start(lab, "claude")
    begin_unanswered(lab, pane, THREE_LINES)
    step = lab.model.say("Ready.", hold="before", when="Something else")
    queued = covey.json("prompt", pane, "Something else", "--no-wait")["turn"]
    web = Web(covey)
    assert web.request("/api/tools/chat_compose", {"pane": pane, "action": "stop"}, web.sign_in())[0] == 200
    assert step.seen.wait(30)
    step.release.set()
    assert covey.json("wait", "--turn", queued)["reply"] == "Ready."


@pytest.mark.parametrize("restart", [False, True])
def test_a_prompt_that_escape_put_back_stays_until_the_next_needs_the_box(lab, restart):
    covey = lab.covey
    pane = start(lab, "claude")
    turn = begin_unanswered(lab, pane, THREE_LINES)
    covey.json("key", pane, "Escape")
    covey.json("wait", "--turn", turn, code=1)
    eventually(lambda: input_box(covey, pane) == "draft")
    if restart:
        covey.json("restart")
    check_next_prompt_arrives_alone(lab, pane)


def test_a_prompt_that_the_person_has_begun_to_edit_is_theirs(lab):
    covey = lab.covey
    pane = start(lab, "claude")
    turn = begin_unanswered(lab, pane, "Think of one")
    covey.json("key", pane, "Escape")
    covey.json("wait", "--turn", turn, code=1)
    eventually(lambda: input_box(covey, pane) == "draft")
    covey.json("key", pane, "Left")
    held = covey.json("prompt", pane, "Something else", "--timeout", 0.7, code=4)
    assert held["reason"] == "claude-1 has unsent text in its input box"


def test_interrupt_stops_claude_in_vim_mode(lab):
    covey = lab.covey
    set_for_claude(lab, editorMode="vim")
    pane = start(lab, "claude")
    turn = begin_unanswered(lab, pane, THREE_LINES)
    assert covey.json("interrupt")["done"] == ONE_STOPPED
    assert listed(covey, pane)["state"] == "idle"
    assert covey.json("wait", "--turn", turn, code=1)["status"] == "interrupted"
    check_next_prompt_arrives_alone(lab, pane)


def test_interrupt_presses_no_key_that_would_delete_the_persons_draft(lab):
    covey = lab.covey
    pane = start(lab, "qwen")
    begin_unanswered(lab, pane, "Think of one")
    covey.json("send", pane, "my own words")
    eventually(lambda: input_box(covey, pane) == "draft")
    assert "qwen-1 was not stopped, because its key would delete the unsent text" in covey.json("interrupt")["done"]
    # Qwen erases its box and draws it again for each frame of its spinner, so a single look can miss the text.
    covey.json("wait", pane, "--text", "my own words")
    covey.json("key", pane, "C-u")
    eventually(lambda: input_box(covey, pane) == "empty")
    assert covey.json("interrupt")["done"] == ONE_STOPPED


def test_interrupt_stops_a_prompt_that_is_just_being_typed(stopped_lab):
    covey = stopped_lab.covey
    pane = start_with_enter_delay(stopped_lab, "claude", 0.7)
    step = stopped_lab.model.say("Too late.", hold="before")
    turn = covey.json("prompt", pane, "Think of one", "--no-wait", "--timeout", 0)["turn"]
    # On a busy machine, the whole delay can pass between two looks.
    eventually(lambda: input_box(covey, pane) == "draft" or step.seen.is_set())
    assert covey.json("interrupt")["done"] == ONE_STOPPED
    assert covey.json("wait", "--turn", turn, code=1)["status"] == "interrupted"


def test_interrupt_stops_an_agent_that_runs_one_task_with_no_screen(lab):
    step = lab.model.say("Too late.", hold="before")
    turn = lab.covey.json("new", "--agent", "claude", "--once", "--prompt", "Think of one")["turn"]
    assert step.seen.wait(30)
    assert lab.covey.json("interrupt")["done"] == ONE_STOPPED
    assert lab.covey.json("wait", "--turn", turn, code=1)["status"] == "interrupted"


def test_an_agent_that_works_on_is_named_and_not_counted(host):
    busy_agent(host)
    done = host.json("interrupt")["done"]
    assert done.startswith("Agents interrupted: 0. Queued prompts cancelled: 0. These did not stop: shell-1.")


@with_agents("opencode")
def test_a_turn_stopped_at_a_dialog_is_not_told_as_finished(lab, agent):
    covey = lab.covey
    pane = start(lab, agent)
    lab.model.say("The earlier answer.")
    covey.json("prompt", pane, "Say something")
    began = time.monotonic()
    lab.model.say(tool=lab.agent(agent).shell("touch made.txt; sleep 60"))
    turn = covey.json("prompt", pane, "Make it", "--no-wait")["turn"]
    covey.json("wait", pane, "--state", "working" if agent == "pi" else "blocked")
    # The page opens only now, because a slow first turn is rightly told as finished until the second begins.
    with open_page(covey) as page:
        time.sleep(max(began + SHORT_TURN + 0.5 - time.monotonic(), 0))
        assert covey.json("interrupt")["done"] == ONE_STOPPED
        assert covey.json("wait", "--turn", turn, code=1)["status"] == "interrupted"
        time.sleep(MERGE_SECONDS + 0.25)
        covey.json("rename", pane, "at-rest")
        alerts = []
        page.state(lambda view: alerts.append(view["alert"]) or "at-rest" in str(view["panes"]))
    assert [alert for alert in alerts if alert and "finished" in alert["title"]] == []
    row = listed(covey, pane)
    assert (row["state"], row["unseen"], row["last_answer"]) == ("idle", False, None)


@with_agents("claude")
def test_a_row_has_no_earlier_answer_beside_a_later_turns_state(lab, agent):
    covey = lab.covey
    pane = start(lab, agent)
    lab.model.say("The earlier answer.")
    covey.json("prompt", pane, "Say something")
    assert listed(covey, pane)["last_answer"] == "The earlier answer."

    step = lab.model.say(error=400, hold="before")
    turn = covey.json("prompt", pane, "Break", "--no-wait")["turn"]
    assert step.seen.wait(30)
    covey.json("wait", pane, "--state", "working")
    assert listed(covey, pane)["last_answer"] is None
    step.release.set()
    assert covey.json("wait", "--turn", turn, code=1)["status"] == "failed"
    eventually(lambda: listed(covey, pane)["reason"] == "error")
    assert listed(covey, pane)["last_answer"] is None
