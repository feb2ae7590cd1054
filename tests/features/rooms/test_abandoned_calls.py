"""Mail and answers reach an agent that has walked away from the call which waited for them."""

import pytest

from covey.features.rooms.tools.inbox import LEFT_IN_INBOX
from covey.features.rooms.waking import NOTICE
from tests.lab.abandoned_calls import LONG, PATIENCE, leave_in_a_cell, start_codex, times_heard
from tests.lab.agent_panes import prompts_seen, start
from tests.lab.callers import Member
from tests.lab.cells import STILL_RUNNING, cell, wait_for_cell
from tests.lab.clients import Web
from tests.lab.panes import listed, only_card
from tests.lab.script import Step, ToolCall
from tests.lab.waiting import eventually


def unread(covey, pane):
    return listed(covey, pane)["unread"]


def await_call(covey, tool, count=1):
    def calls():
        return [one for one in covey.json("activity")["activity"] if one["tool"] == tool]

    eventually(lambda: len(calls()) >= count)


@pytest.mark.parametrize("sent", ["in the turn", "after the turn"])
def test_mail_wakes_a_codex_that_left_its_inbox_call_in_a_cell(lab, sent):
    covey, pane = lab.covey, start_codex(lab)
    end_turn = leave_in_a_cell(lab, pane, lab.codex.mcp("inbox", LONG))
    await_call(covey, "inbox")
    woken = lab.model.say("Read it.", when=NOTICE)
    if sent == "after the turn":
        end_turn()
    covey.json("message", pane, "The schema has moved", "--wake")
    if sent == "in the turn":
        assert unread(covey, pane) == 1
        end_turn()
    assert woken.seen.wait(30)
    assert times_heard(lab, "The schema has moved") == 1
    eventually(lambda: unread(covey, pane) == 0)


def test_mail_stays_unread_when_codex_left_the_inbox_command_running(lab):
    covey, pane = lab.covey, start_codex(lab)
    covey.json("switch", pane, "--skip-approvals")
    command = ToolCall("exec_command", {"cmd": '"$COVEY_BIN" inbox --timeout 600', "yield_time_ms": 250})
    lab.model.say(tool=cell(command))
    giving_up = lab.model.say("I give up.", hold="before", when="session_id")
    turn = covey.json("prompt", pane, "Begin", "--no-wait")["turn"]
    assert giving_up.seen.wait(30)
    await_call(covey, "inbox")
    covey.json("message", pane, "The schema has moved")
    giving_up.release.set()
    covey.json("wait", "--turn", turn)
    covey.json("prompt", pane, "Any news?")
    assert times_heard(lab, "The schema has moved") == 1


def test_a_codex_that_polls_its_cell_gets_its_mail_once(lab):
    covey, model, pane = lab.covey, lab.model, start_codex(lab)

    def poll(request):
        result = request.tool_result or ""
        return Step(tool=wait_for_cell(result)) if STILL_RUNNING in result else Step("Done.")

    model.respond = poll
    model.say(tool=cell(lab.codex.mcp("inbox", LONG), PATIENCE))
    turn = covey.json("prompt", pane, "Begin", "--no-wait")["turn"]
    await_call(covey, "inbox")
    eventually(lambda: len(model.requests) == 2)
    covey.json("message", pane, "The schema has moved", "--wake")
    covey.json("wait", "--turn", turn)
    eventually(lambda: unread(covey, pane) == 0)
    covey.json("prompt", pane, "Any news?")
    assert times_heard(lab, "The schema has moved") == 1
    assert prompts_seen(lab) == ["Begin", "Any news?"]


@pytest.mark.parametrize("sent", ["between the calls", "after both"])
def test_mail_goes_to_the_inbox_call_that_codex_makes_in_place_of_an_earlier_one(lab, sent):
    covey, model, pane = lab.covey, lab.model, start_codex(lab)
    model.say(tool=cell(lab.codex.mcp("inbox", LONG), PATIENCE))
    again = model.say(tool=cell(lab.codex.mcp("inbox", LONG)), hold="before", when=STILL_RUNNING)
    turn = covey.json("prompt", pane, "Begin", "--no-wait")["turn"]
    assert again.seen.wait(30)
    await_call(covey, "inbox")
    if sent == "after both":
        again.release.set()
        await_call(covey, "inbox", 2)
    covey.json("message", pane, "The schema has moved")
    again.release.set()
    covey.json("wait", "--turn", turn, "--timeout", 20)
    assert times_heard(lab, "The schema has moved") == 1


@pytest.mark.parametrize("answered", ["in the turn", "after the turn"])
def test_the_answer_to_a_prompt_that_codex_left_in_a_cell_comes_as_mail(lab, answered):
    covey, model, pane = lab.covey, lab.model, start_codex(lab)
    other = start(lab, "claude")
    covey.json("policy", "set", "prompt", "allow")
    slow = model.say("It is forty-two.", hold="before", when="Slow job")
    end_turn = leave_in_a_cell(lab, pane, lab.codex.mcp("prompt", {"pane": str(other), "text": "Slow job", **LONG}))
    assert slow.seen.wait(30)
    woken = model.say("Thanks.", when=NOTICE)
    if answered == "after the turn":
        end_turn()
    slow.release.set()
    if answered == "in the turn":
        covey.json("wait", "--turn", 2)
        end_turn()
    assert woken.seen.wait(30)
    assert times_heard(lab, "It is forty-two.") == 1


def test_an_answer_that_codex_waited_for_does_not_also_come_as_mail(lab):
    covey, model, pane = lab.covey, lab.model, start_codex(lab)
    other = start(lab, "claude")
    covey.json("policy", "set", "prompt", "allow")
    model.say("It is forty-two.", when="Quick job")
    model.say(tool=cell(lab.codex.mcp("prompt", {"pane": str(other), "text": "Quick job"})), when="Begin")
    covey.json("prompt", pane, "Begin")
    covey.json("prompt", pane, "Any news?")
    assert times_heard(lab, "It is forty-two.") == 1
    assert unread(covey, pane) == 0


def test_the_persons_answer_to_a_question_that_codex_left_in_a_cell_comes_as_mail(lab):
    covey, pane = lab.covey, start_codex(lab)
    end_turn = leave_in_a_cell(lab, pane, lab.codex.mcp("ask", {"question": "Which colour?", **LONG}))
    card = only_card(covey)
    end_turn()
    woken = lab.model.say("Thanks.", when=NOTICE)
    covey.json("answer", card["id"], "Vermilion")
    assert woken.seen.wait(30)
    assert times_heard(lab, "Vermilion") == 1


def lead_that_codex_left_a_wait_for(lab, pane):
    lead = Member(Web(lab.covey), "lead")
    lab.covey.json("policy", "set", "prompt", "allow")
    end_turn = leave_in_a_cell(lab, pane, lab.codex.mcp("wait", {"pane": "lead", "state": "blocked", **LONG}))
    await_call(lab.covey, "wait")
    end_turn()
    return lead


def test_a_wait_that_codex_has_left_makes_no_deadlock(lab):
    pane = start_codex(lab)
    lead = lead_that_codex_left_a_wait_for(lab, pane)
    lab.model.say("Here I am.")
    answer = lead("prompt", pane=pane, text="Are you there?")
    assert (answer["reply"], answer["reason"]) == ("Here I am.", None)


def test_a_wait_that_codex_has_left_does_not_hold_up_its_next_turn(lab):
    pane = start_codex(lab)
    lead = lead_that_codex_left_a_wait_for(lab, pane)
    thinking = lab.model.say("Done.", hold="before")
    lab.covey.json("prompt", pane, "Think", "--no-wait")
    assert thinking.seen.wait(30)
    assert lead("wait", pane=pane, state="idle", timeout=0.1)["outcome"].startswith("The wait ran out")


def test_a_wait_for_mail_that_outlives_any_agents_turn_takes_none(lab):
    covey, model, pane = lab.covey, lab.model, start(lab, "pi")
    model.say(tool=lab.agent("pi").shell('nohup "$COVEY_BIN" inbox --timeout 600 > mail.txt 2>&1 &'))
    giving_up = model.say("I give up.", hold="before")
    turn = covey.json("prompt", pane, "Begin", "--no-wait")["turn"]
    await_call(covey, "inbox")
    giving_up.release.set()
    covey.json("wait", "--turn", turn)
    covey.json("wait", pane, "--state", "idle")
    covey.json("message", pane, "The schema has moved")
    assert eventually((covey.folder / "mail.txt").read_text).strip() == LEFT_IN_INBOX
    covey.json("prompt", pane, "Any news?")
    assert times_heard(lab, "The schema has moved") == 1


def test_a_call_that_claude_moves_to_the_background_holds_up_nothing_and_still_brings_mail(stopped_lab):
    lab, covey, model = stopped_lab, stopped_lab.covey, stopped_lab.model
    covey.env["CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS"] = "300"
    covey.start()
    pane = start(lab, "claude")
    model.say(tool=lab.claude.mcp("inbox", LONG))
    model.say("I will hear of it.")
    assert covey.json("prompt", pane, "Begin", "--timeout", 20)["reply"] == "I will hear of it."
    covey.json("wait", pane, "--state", "idle")
    model.say("Nothing yet.")
    assert covey.json("prompt", pane, "Any news?", "--timeout", 20)["reply"] == "Nothing yet."
    notified = model.say("Read it.")
    covey.json("message", pane, "The schema has moved")
    assert notified.seen.wait(30)
    assert times_heard(lab, "The schema has moved") == 1
    eventually(lambda: unread(covey, pane) == 0)
