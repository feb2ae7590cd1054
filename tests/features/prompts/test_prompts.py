"""Prompts to real agents: each arrives once and whole, is never typed into anything else, and gets its own reply."""

import hashlib
import json
import os
import signal
import subprocess

import pytest

from tests.lab.agent_panes import (
    add_claude_hook,
    answer_dialog,
    each_agent,
    prompts_seen,
    review_hooks,
    set_for_claude,
    start,
    until_ready,
)
from tests.lab.model import Step, ToolCall
from tests.lab.page import resize
from tests.lab.waiting import eventually

SHAPES = [
    lambda n: f"One line, number {n}",
    lambda n: "\n".join(f"  line {row} of prompt {n}".lstrip() if row == 0 else f"  line {row}" for row in range(20)),
    lambda n: f"Large {n} " + " ".join(f"word{(n * i) % 997:03}" for i in range(1024)),
    lambda n: f"Unicode {n}: naïve 日本語 🐦 العربية — “done”",
    lambda n: f"!touch ran-{n}.txt",
    lambda n: f"/clear {n}",
    lambda n: f"Prompt {n} ends in a mention of @notes",
    lambda n: f"--help {n} \\",
    lambda n: "The same words each time",
    lambda n: "The same words each time",
]


def receipt(text):
    return hashlib.sha256(text.strip().encode()).hexdigest()


def as_typed(text):
    return text if text[0].isalnum() else f"[from the owner] {text}"


@each_agent
@pytest.mark.timeout(300)
def test_a_hundred_prompts_in_a_row(lab, agent):
    (lab.covey.folder / "notes.txt").touch()
    pane = start(lab, agent)
    lab.model.respond = lambda request: Step(f"Reply {len(prompts_seen(lab))} to {receipt(request.prompt)}")
    texts = [SHAPES[n % len(SHAPES)](n) for n in range(100)]
    for number, text in enumerate(texts, 1):
        result = lab.covey.json("prompt", pane, "-", stdin=text)
        assert (result["status"], result["reply"]) == ("answered", f"Reply {number} to {receipt(as_typed(text))}")
    assert [prompt.strip() for prompt in prompts_seen(lab)] == list(map(as_typed, texts))
    assert os.listdir(lab.covey.folder) == ["notes.txt"]


@each_agent
def test_prompts_sent_at_once_wait_their_turn_behind_one_the_person_began(lab, agent):
    covey, pane = lab.covey, start(lab, agent)
    running = lab.model.say("For the person.", hold="before", when="My own question")
    lab.model.respond = lambda request: Step(f"Re: {request.prompt}")
    covey.json("send", pane, "My own question", "--enter")
    assert running.seen.wait(30)
    covey.json("wait", pane, "--state", "working")

    turns = [covey.json("prompt", pane, f"Task {n}", "--no-wait") for n in range(4)]
    assert [turn["status"] for turn in turns] == ["queued"] * 4
    assert turns[0]["reason"] == f"{agent}-1 is working"
    assert turns[1]["reason"] == f"{agent}-1 has turn {turns[0]['turn']} to finish first"
    waited = covey.json("prompt", pane, "Task 0", "--timeout", 0.2, code=4)
    assert (waited["turn"], waited["status"]) == (turns[0]["turn"], "queued")
    assert covey.json("prompt", pane, "--cancel", turns[2]["turn"])["status"] == "cancelled"

    running.release.set()
    replies = [covey.json("wait", "--turn", turns[n]["turn"])["reply"] for n in (0, 1, 3)]
    assert replies == ["Re: Task 0", "Re: Task 1", "Re: Task 3"]
    assert prompts_seen(lab) == ["My own question", "Task 0", "Task 1", "Task 3"]


def check_held(lab, pane, why, text="Zebra crossing"):
    """Send a prompt that must wait, and check that none of it reaches the pane. Returns its turn."""
    before = len(lab.model.requests)
    held = lab.covey.json("prompt", pane, text, "--timeout", 0.3, code=4)
    assert held["status"] == "queued"
    assert why in held["reason"]
    assert text not in lab.covey.json("read", pane)["text"]
    assert len(lab.model.requests) == before
    lab.model.say("Crossed.", when=text)
    return held["turn"]


def check_delivered(lab, turn):
    assert lab.covey.json("wait", "--turn", turn)["reply"] == "Crossed."
    assert prompts_seen(lab).count("Zebra crossing") == 1


@each_agent
def test_nothing_is_typed_into_a_permission_dialog(lab, agent):
    covey, pane = lab.covey, start(lab, agent)
    lab.model.say(tool=lab.agent(agent).shell("touch made.txt"), when="Make it")
    covey.json("send", pane, "Make it", "--enter")
    covey.json("wait", pane, "--state", "blocked")
    turn = check_held(lab, pane, "blocked (permission)")
    assert covey.json("panes")["panes"][0]["state"] == "blocked"
    assert not (covey.folder / "made.txt").exists()
    answer_dialog(covey, pane, "Enter")
    check_delivered(lab, turn)


@each_agent
def test_nothing_is_typed_into_a_trust_dialog(lab, agent):
    covey = lab.covey
    subprocess.run(["git", "init", "-q", covey.folder], check=True)
    lab.agent(agent).configure(trusted=False)
    pane = covey.json("new", "--agent", agent)["pane"]
    # Sent before the agent has drawn anything, and still waiting when the dialog comes up.
    covey.json("prompt", pane, "Zebra crossing", "--no-wait")
    covey.json("wait", pane, "--state", "blocked")
    turn = check_held(lab, pane, "blocked (trust)")
    if agent == "claude":
        answer_dialog(covey, pane, "Down", "Enter")
    else:
        covey.run("wait", pane, "--quiet", 0.5, "--timeout", 2)
        covey.json("key", pane, "Enter")
        review_hooks(covey, pane)
    check_delivered(lab, turn)


@pytest.mark.parametrize(
    ("agent", "overlays"), [("claude", ["C-r", "C-o", "?", "/help"]), ("codex", ["C-r", "F2", "?", "/model"])]
)
def test_nothing_is_typed_into_an_overlay(lab, agent, overlays):
    covey, pane = lab.covey, start(lab, agent)
    covey.json("prompt", pane, "Something for the history")
    for number, overlay in enumerate(overlays):
        covey.json(*(("send", pane, overlay, "--enter") if overlay[0] == "/" else ("key", pane, overlay)))
        eventually(lambda: covey.json("explain", pane)["evidence"]["input box"] == "not visible")
        turn = check_held(lab, pane, f"{agent}-1 ", f"Zebra {number}")
        covey.json("key", pane, "Escape")
        assert covey.json("wait", "--turn", turn)["reply"] == "Crossed."
    assert prompts_seen(lab)[1:] == [f"Zebra {number}" for number in range(len(overlays))]


@each_agent
def test_nothing_is_typed_over_a_draft(lab, agent):
    covey, pane = lab.covey, start(lab, agent)
    covey.json("send", pane, "half a thought")
    covey.json("wait", pane, "--text", "half a thought")
    covey.json("key", pane, "Home")
    turn = check_held(lab, pane, "unsent text")
    assert covey.json("panes")["panes"][0]["prompts"][0]["held"] == f"{agent}-1 has unsent text in its input box"
    covey.json("key", pane, "Enter")
    check_delivered(lab, turn)
    assert prompts_seen(lab) == ["half a thought", "Zebra crossing"]


def without_hooks(lab, agent):
    if agent == "claude":
        set_for_claude(lab, disableAllHooks=True)
    return start(lab, agent, hooks=False)


@each_agent
@pytest.mark.parametrize("hooks", ["hooks", "no hooks"])
def test_each_way_that_a_turn_ends(lab, agent, hooks):
    covey, model = lab.covey, lab.model
    pane = start(lab, agent) if hooks == "hooks" else without_hooks(lab, agent)

    def begin(text):
        return covey.json("prompt", pane, text, "--no-wait")["turn"]

    model.say("An opening line.", tool=lab.agent(agent).shell("touch allowed.txt"))
    model.say("The final answer.\n\nIn two parts.")
    turn = begin("Allowed")
    covey.json("wait", pane, "--state", "blocked")
    assert covey.json("wait", "--turn", turn, "--timeout", 0.1, code=4)["status"] == "blocked"
    answer_dialog(covey, pane, "Enter")
    assert covey.json("wait", "--turn", turn)["reply"] == "The final answer.\n\nIn two parts."
    assert (covey.json("explain", pane)["evidence"]["hook"] is not None) == (hooks == "hooks")

    model.say(error=400)
    failed = covey.json("prompt", pane, "Broken", code=1)
    assert (failed["status"], failed["reply"]) == ("failed", None)
    assert "scripted failure" in failed["reason"]
    eventually(lambda: covey.json("panes")["panes"][0]["reason"] == "error")

    model.say("Half of an answer.\n\n", hold="after")
    turn = begin("Escaped")
    covey.json("wait", pane, "--text", "Half of an answer")
    covey.json("key", pane, "Escape")
    assert covey.json("wait", "--turn", turn, code=1)["status"] == "interrupted"

    model.say(tool=lab.agent(agent).shell("touch denied.txt"))
    turn = begin("Denied")
    answer_dialog(covey, pane, "Escape")
    assert covey.json("wait", "--turn", turn, code=1)["status"] == "interrupted"

    for reply in "Once.", "Twice.":
        model.say(reply)
        assert covey.json("prompt", pane, "Again")["reply"] == reply

    step = model.say(hold="before")
    turn = begin("Killed")
    assert step.seen.wait(30)
    behind = covey.json("prompt", pane, "Never typed", "--no-wait")["turn"]
    os.killpg(covey.json("panes")["panes"][0]["pid"], signal.SIGKILL)
    assert covey.json("wait", "--turn", turn, code=1)["status"] == "failed"
    assert covey.json("wait", "--turn", behind, code=1)["status"] == "cancelled"


@each_agent
def test_a_first_prompt_goes_by_argument(lab, agent):
    lab.model.say("Started.")
    opened = lab.covey.json("new", "--agent", agent, "--prompt", "--version; resume\n$(id)")
    assert opened["command"].endswith(" -- '[from the owner] --version; resume\n$(id) '")
    if agent == "codex":
        review_hooks(lab.covey, opened["pane"])
    assert lab.covey.json("wait", "--turn", opened["turn"])["reply"] == "Started."
    assert [prompt.strip() for prompt in prompts_seen(lab)] == ["[from the owner] --version; resume\n$(id)"]


@each_agent
def test_a_raw_prompt_is_typed_as_given(lab, agent):
    covey, pane = lab.covey, start(lab, agent)
    covey.json("prompt", pane, "Remember the aardvark")
    assert covey.json("prompt", pane, "--raw", "/clear")["reply"] == ""
    fresh = lab.model.say("Nothing.")
    assert covey.json("prompt", pane, "What do you remember")["reply"] == "Nothing."
    assert "aardvark" not in json.dumps(fresh.request.body)


@each_agent
def test_turns_outlive_the_host_and_none_is_typed_twice(lab, agent):
    covey, pane = lab.covey, start(lab, agent)
    running = lab.model.say("First answer.", hold="before", when="First")
    lab.model.say("Second answer.", when="Second")
    turns = [covey.json("prompt", pane, text, "--no-wait")["turn"] for text in ("First", "Second")]
    assert running.seen.wait(30)
    os.kill(covey.json("status")["host_pid"], signal.SIGKILL)
    running.release.set()
    eventually(lambda: covey.run("status").returncode == 0)
    assert [covey.json("wait", "--turn", turn)["reply"] for turn in turns] == ["First answer.", "Second answer."]
    assert prompts_seen(lab) == ["First", "Second"]


@pytest.mark.parametrize("restart", [False, True])
def test_the_reply_is_the_one_after_a_subagent_has_reported(lab, restart):
    covey, model, pane = lab.covey, lab.model, start(lab, "claude", "--", "--settings", '{"verbose": false}')
    helper = ToolCall("Agent", {"prompt": "Count them", "description": "Count", "subagent_type": "general-purpose"})
    model.say(tool=helper, when="Delegate")
    child = model.say("Forty-two.", hold="before", when="Count them")
    model.respond = lambda request: Step("It is 42." if child.release.is_set() else "I have asked a helper.")
    turn = covey.json("prompt", pane, "Delegate", "--no-wait")["turn"]
    eventually(lambda: covey.json("explain", pane)["reason"] == "background job")
    if restart:
        covey.json("restart")
        # The new host shows the turn as queued until it has read the transcript.
        eventually(lambda: covey.json("wait", "--turn", turn, "--timeout", 0, code=4)["status"] == "submitted")
    assert covey.json("wait", "--turn", turn, "--timeout", 0.5, code=4)["status"] == "submitted"
    child.release.set()
    assert covey.json("wait", "--turn", turn)["reply"] == "It is 42."


SERVER = ToolCall("Bash", {"command": "sleep 600", "run_in_background": True, "description": "Serve"})


def test_a_server_left_running_holds_up_neither_the_answer_nor_the_next_prompt(lab):
    covey, model, pane = lab.covey, lab.model, start(lab, "claude")
    model.say(tool=SERVER)
    model.say("It is up.")
    first = covey.json("prompt", pane, "Start the server", "--timeout", 20)
    assert (first["reply"], first["reason"]) == ("It is up.", "claude-1 has a background job that is still running")
    (listed,) = covey.json("panes")["panes"]
    assert (listed["state"], listed["reason"]) == ("idle", "background job")

    model.say("Thinking aloud.\n\n", hold="after")
    turn = covey.json("prompt", pane, "Think", "--no-wait")["turn"]
    covey.json("wait", pane, "--text", "Thinking aloud")
    assert covey.json("explain", pane)["state"] == "working"
    covey.json("key", pane, "Escape")
    assert covey.json("wait", "--turn", turn, code=1)["status"] == "interrupted"

    step = model.say("Mid-answer.\n\n", hold="after")
    turn = covey.json("prompt", pane, "Go on", "--no-wait")["turn"]
    covey.json("wait", pane, "--text", "Mid-answer")
    covey.json("restart")
    covey.json("send", pane, "a draft hides the busy hint")
    assert covey.json("wait", "--turn", turn, "--timeout", 3, code=4)["status"] == "submitted"
    covey.json("key", pane, "C-u")
    step.release.set()
    assert covey.json("wait", "--turn", turn)["reply"] == "Mid-answer."

    resize(covey, pane, 38, 20)
    for n in range(5):
        model.say(f"Still up {n}.")
        assert covey.json("prompt", pane, "Is it up", "--timeout", 20)["reply"] == f"Still up {n}."


def test_the_reply_is_the_last_one_when_the_users_own_hook_sends_the_agent_back(lab):
    once = lab.covey.root / "once"
    command = f"""mkdir {once} 2>/dev/null && echo '{{"decision": "block", "reason": "Run the tests"}}'; true"""
    add_claude_hook(lab, "Stop", command)
    pane = start(lab, "claude")
    lab.model.say("Done, I think.")
    lab.model.say("Done, and the tests pass.")
    assert lab.covey.json("prompt", pane, "Fix it")["reply"] == "Done, and the tests pass."


@each_agent
def test_no_agent_answers_anothers_dialog_whatever_the_policy(lab, agent):
    covey, pane = lab.covey, start(lab, agent)
    other = covey.json("new")["pane"]
    covey.json("policy", "set", "key", "allow")
    lab.model.say(tool=lab.agent(agent).shell("touch made.txt"))
    covey.json("prompt", pane, "Make it", "--no-wait")
    covey.json("wait", pane, "--state", "blocked")
    covey.json("send", other, f"covey key {pane} Enter", "--enter")
    (card,) = eventually(lambda: [card for card in covey.json("approvals")["approvals"] if card["tool"] == "key"])
    assert "could answer its dialog" in card["warning"]
    covey.json("deny", card["id"])
    covey.json("wait", other, "--text", "The owner denied it")
    assert covey.json("explain", pane)["state"] == "blocked"
    assert not (covey.folder / "made.txt").exists()


def test_an_agent_typed_at_a_shell_prompt_is_recognised(lab):
    covey = lab.covey
    pane = covey.json("new")["pane"]
    covey.json("send", pane, "claude", "--enter")
    until_ready(covey, pane)
    assert covey.json("panes")["panes"][0]["agent"] == "claude"
    lab.model.say("From the transcript.")
    assert covey.json("prompt", pane, "Hello")["reply"] == "From the transcript."


@each_agent
def test_prompts_in_a_small_pane_whose_input_box_scrolls(lab, agent):
    pane = start(lab, agent)
    lab.model.respond = lambda request: Step(receipt(request.prompt))
    for size in (80, 24), (40, 12):
        resize(lab.covey, pane, *size)
        for text in "word " * 140, "one\ntwo\n" + "long " * 100, SHAPES[1](0), SHAPES[2](0):
            assert lab.covey.json("prompt", pane, text, "--timeout", 15)["reply"] == receipt(text)


def test_a_prompt_that_the_users_own_hook_refuses_ends_and_takes_no_other_answer(lab):
    add_claude_hook(lab, "UserPromptSubmit", "! grep -q Forbidden || exit 2")
    covey, pane = lab.covey, start(lab, "claude")
    for n in range(3):
        refused = covey.json("prompt", pane, f"Forbidden {n}", "--timeout", 10, code=1)
        assert (refused["status"] in ("unconfirmed", "interrupted"), refused["reply"]) == (True, None)
        covey.json("key", pane, "C-u")
    assert prompts_seen(lab) == []


def test_a_prompt_that_claude_rewrites_is_still_known_as_its_turn(lab):
    lab.model.say("Seen.")
    assert (
        lab.covey.json("prompt", start(lab, "claude"), "About <pasted_content> tags", "--timeout", 10)["reply"]
        == "Seen."
    )


def test_the_sender_is_told_when_the_person_joins_the_turn(lab):
    covey, pane = lab.covey, start(lab, "codex")
    step = lab.model.say("To the sender.", hold="before")
    lab.model.say("To the person.", when="A word of mine")
    turn = covey.json("prompt", pane, "Task", "--no-wait")["turn"]
    assert step.seen.wait(30)
    covey.json("send", pane, "A word of mine", "--enter")
    answer = covey.json("wait", "--turn", turn)
    assert (answer["reply"], "the person added to this turn" in answer["reason"]) == ("To the person.", True)


@each_agent
def test_a_command_that_loses_the_host_goes_on_waiting_for_its_turn(lab, agent):
    pane = start(lab, agent)
    step = lab.model.say("Migrated.", hold="before")
    command = lab.covey.popen("prompt", pane, "Migrate")
    assert step.seen.wait(30)
    lab.covey.json("restart")
    step.release.set()
    assert (command.communicate(), prompts_seen(lab)) == (("Migrated.\n", ""), ["Migrate"])


def test_a_key_wakes_an_agent_that_ctrl_z_suspended(lab):
    covey, pane = lab.covey, start(lab, "claude")
    # In its first moments it shows its box, but may not act on this key.
    covey.json("prompt", pane, "Hello")
    until_ready(covey, pane)
    covey.json("key", pane, "C-z")
    covey.json("wait", pane, "--text", "suspended")
    covey.run("wait", pane, "--quiet", 0.3)
    assert covey.json("explain", pane)["evidence"]["input box"] == "not visible"

    def awake():
        covey.json("key", pane, "BSpace")
        return covey.json("explain", pane)["evidence"]["input box"] == "empty"

    eventually(awake)
    covey.json("key", pane, "C-u")
    assert covey.json("prompt", pane, "Awake?")["status"] == "answered"


def test_the_command_in_a_sandbox_that_bars_the_socket_says_so_at_once(lab):
    pane = start(lab, "codex")
    lab.model.say(tool=ToolCall("exec_command", {"cmd": '"$COVEY_BIN" panes'}))
    after = lab.model.say("Tried.")
    lab.covey.json("prompt", pane, "List them", "--timeout", 8)
    assert "MCP tools" in after.request.tool_result
