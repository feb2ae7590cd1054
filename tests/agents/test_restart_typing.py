"""A host that goes between a prompt's paste and its Enter leaves no agent stuck, and sends nothing twice."""

import os
import random
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from tests.lab.agent_panes import PINNED, prompts_seen, review_hooks, start, with_agents
from tests.lab.callers import Owner
from tests.lab.clients import attached, crash
from tests.lab.host import limited, running
from tests.lab.input_boxes import input_box, start_with_enter_delay
from tests.lab.model import Step
from tests.lab.waiting import eventually

SHORT = "Count the zebras"
MANY_LINES = "\n".join(f"line {number} of many" for number in range(30))
ONE_LONG_LINE = "Many " + "words " * 400 + "end"
ROUNDS = int(os.environ.get("RESTART_ROUNDS", "2"))


def paste_prompt(covey, pane, text):
    """Begin a prompt, and return its turn while the paste is in the box."""
    turn = covey.json("prompt", pane, text, "--no-wait", "--timeout", 0)["turn"]
    eventually(lambda: input_box(covey, pane) == "draft")
    return turn


def query(covey, statement, *values):
    with closing(sqlite3.connect(covey.home / "covey.db")) as database, database:
        return database.execute(statement, values).fetchall()


def test_a_restart_waits_until_enter_has_been_pressed(stopped_lab):
    covey = stopped_lab.covey
    pane = start_with_enter_delay(stopped_lab, "claude", 1)
    old_host = covey.host()
    first = paste_prompt(covey, pane, SHORT)
    second = covey.json("prompt", pane, "The next", "--no-wait")["turn"]
    restart = covey.popen("restart")
    eventually(lambda: not running(old_host))
    [(entered,)] = query(covey, "SELECT entered FROM turns WHERE id = ?", first)
    assert entered is not None
    assert restart.wait(30) == 0
    assert [covey.json("wait", "--turn", turn)["status"] for turn in (first, second)] == ["answered"] * 2
    assert prompts_seen(stopped_lab) == [SHORT, "The next"]


@with_agents("claude")
def test_after_a_crash_the_pasted_prompt_is_submitted_once(stopped_lab, agent):
    covey = stopped_lab.covey
    pane = start_with_enter_delay(stopped_lab, agent, 1)
    texts = [SHORT, MANY_LINES, ONE_LONG_LINE]
    for text in texts:
        turn = paste_prompt(covey, pane, text)
        crash(covey)
        assert covey.json("wait", "--turn", turn)["status"] == "answered"
    assert [prompt.strip() for prompt in prompts_seen(stopped_lab)] == texts


def test_a_prompt_whose_paste_cannot_be_recorded_waits_for_room(lab):
    covey = lab.covey
    pane = start(lab, "claude")
    covey.json("send", pane, "x")
    eventually(lambda: input_box(covey, pane) == "draft")
    turn = covey.json("prompt", pane, SHORT, "--no-wait")["turn"]
    with limited(covey.host(), psutil.RLIMIT_FSIZE, 0):
        covey.json("key", pane, "BSpace")
        eventually(lambda: "disk is full" in covey.run("wait", "--turn", turn, "--timeout", 0, "--json").stdout)
        assert prompts_seen(lab) == []
    assert covey.json("wait", "--turn", turn)["status"] == "answered"
    assert prompts_seen(lab) == [SHORT]


def crash_as_if_pasting(covey, pane, text):
    """Crash the host with a held prompt on record as pasted, whatever the box holds. Returns the turn."""
    turn = covey.json("prompt", pane, text, "--no-wait")["turn"]
    query(covey, "UPDATE turns SET typed = ? WHERE id = ?", time.time(), turn)
    crash(covey)
    return turn


@with_agents("claude")
def test_a_paste_that_a_crash_cut_off_is_typed_afresh(lab, agent):
    covey = lab.covey
    pane = start(lab, agent)
    text = "\n".join(f"line {number} of a prompt that is too long for one write" for number in range(100))
    with attached(covey, pane) as outer:
        outer.until(lambda: outer.screen.text().strip())
        outer.type(b"\x1b[200~" + text[:2000].replace("\n", "\r").encode())
        eventually(lambda: not covey.json("explain", pane)["can_type"])
        turn = crash_as_if_pasting(covey, pane, text)
    assert covey.json("wait", "--turn", turn)["status"] == "answered"
    assert [prompt.strip() for prompt in prompts_seen(lab)] == [text]


def test_a_prompt_that_a_crash_kept_from_being_pasted_is_typed_afresh(lab):
    covey = lab.covey
    pane = start(lab, "claude")
    # The chat view's unsent text holds a prompt back with the box empty, and a new host has forgotten that.
    Owner(covey)("chat_compose", pane=pane, action="draft", text="hold on")
    turn = crash_as_if_pasting(covey, pane, SHORT)
    assert covey.json("wait", "--turn", turn)["status"] == "answered"
    assert [prompt.strip() for prompt in prompts_seen(lab)] == [SHORT]


def test_after_a_crash_the_persons_draft_is_neither_submitted_nor_cleared(lab):
    covey = lab.covey
    pane = start(lab, "claude")
    covey.json("send", pane, "Count the")
    eventually(lambda: input_box(covey, pane) == "draft")
    turn = crash_as_if_pasting(covey, pane, SHORT)
    assert covey.json("wait", "--turn", turn, "--timeout", 1.5, code=4)["status"] == "queued"
    assert "Count the" in covey.json("read", pane)["text"]
    assert prompts_seen(lab) == []


@pytest.mark.timeout(300 + 60 * ROUNDS)
def test_queues_of_quick_prompts_drain_through_restarts_and_crashes(lab):
    """RESTART_ROUNDS=20 with EVERY_AGENT=1 is ten restarts and ten crashes under six agents."""
    covey = lab.covey
    panes = []
    for agent in PINNED if os.environ.get("EVERY_AGENT") else ["claude"]:
        panes.append(covey.json("new", "--agent", agent)["pane"])
        if agent == "codex":
            review_hooks(covey, panes[-1])
        eventually(lambda: covey.json("explain", panes[-1])["can_type"], seconds=120)
    lab.model.respond = lambda request: Step(f"Re: {request.prompt.split()[0]}")
    texts = {}
    for number in range(4 * ROUNDS):
        for pane in panes:
            text = f"Task{pane}x{number} {[SHORT, MANY_LINES, ONE_LONG_LINE][number % 3]}"
            texts[covey.json("prompt", pane, text, "--no-wait", "--timeout", 0)["turn"]] = text
    pauses = random.Random(1)
    for number in range(ROUNDS):
        time.sleep(pauses.random() / 2)
        crash(covey) if number % 2 else covey.json("restart")
    for turn, text in texts.items():
        assert covey.json("wait", "--turn", turn, "--timeout", 80)["reply"] == f"Re: {text.split()[0]}"
    assert sorted(prompt.strip() for prompt in prompts_seen(lab)) == sorted(texts.values())
