"""The typing queue and both drivers, against a simulated agent on the virtual clock."""

import asyncio
import logging
from contextlib import closing

import psutil
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from covey.agents.delivery.accounts import AccountLimit, account_in
from covey.agents.delivery.interrupting import interrupt
from covey.agents.delivery.pasting import paste_unsent, submit_now
from covey.agents.delivery.progress import Progress
from covey.agents.delivery.snapshot import PaneSnapshot
from covey.agents.detect.state import Judgement
from covey.base.errors import CoveyError
from tests.lab.clock import VirtualClock, advance
from tests.lab.simulated_agent import EXPIRY_SECONDS, SimulatedHost, definition

DIALOG = "Allow it? 1. Yes"
LIMIT = AccountLimit(account_in(definition(), psutil.Process().environ()), "sim", "Sim", 0, "Out of credits")


@pytest.fixture
def start(clock):
    """A function that starts a simulated host. It has to be called on the loop."""
    hosts = []

    def start(**box):
        hosts.append(SimulatedHost(**box))
        return hosts[-1]

    yield start
    for host in hosts:
        host.close()
        assert host.agent.intrusions == []


async def test_prompts_are_typed_one_at_a_time_and_each_gets_its_own_reply(start):
    host = start()
    turns = [host.prompt(text) for text in ("One", "Two\nlines", "Three")]
    await advance(1)
    assert [turn.status for turn in turns] == ["submitted", "queued", "queued"]
    assert turns[2].reason == "sim-1 has turn 1 to finish first"
    await advance(6)
    assert [turn.reply for turn in turns] == ["Re: One", "Re: Two\nlines", "Re: Three"]
    assert host.ended == [1, 2, 3]


async def test_a_prompt_waits_for_a_dialog_and_then_for_the_persons_draft(start):
    host = start()
    host.type("mine")
    await advance(0.1)
    host.agent.show(DIALOG)
    turn = host.prompt("One")
    await advance(60)
    assert turn.reason == "sim-1 is blocked (permission) until the person answers"
    host.agent.show(None)
    await advance(60)
    assert turn.reason == "sim-1 has unsent text in its input box"
    host.type("\x15")
    await advance(2.9)
    assert (turn.reason, host.agent.pastes) == ("the person is typing in sim-1", [])
    await advance(3)
    assert turn.reply == "Re: One"


async def test_the_persons_keys_wait_until_enter_has_been_pressed(start):
    host = start()
    host.agent.lag = 0.3
    turn = host.prompt("One")
    await advance(0.1)
    host.type("mine")
    await advance(5)
    assert (turn.reply, host.agent.box) == ("Re: One", "mine")


async def test_an_agent_too_slow_for_the_keyboard_to_be_held_still_gets_its_prompt(start):
    host = start()
    host.agent.lag = 5
    turn = host.prompt("One")
    await advance(13)
    assert turn.reply == "Re: One"


async def test_an_enter_that_made_a_new_line_is_pressed_again(start):
    host = start(enter_delay=0.1)
    host.agent.early_enters = 2
    turn = host.prompt("One")
    await advance(4)
    assert (turn.reply, host.agent.pastes) == ("Re: One", ["One"])


async def test_a_paste_that_a_starting_agent_lost_is_repeated(start):
    host = start(settle=1)
    host.agent.lag = 0.5
    turn = host.prompt("One")
    await advance(0.1)
    host.agent.show("Loading")
    await advance(5)
    host.agent.show(None)
    await advance(10)
    assert (turn.reply, host.agent.prompts) == ("Re: One", ["One"])


@pytest.mark.parametrize("restore_after", [0, 0.1, 2])
async def test_a_prompt_that_covey_stopped_is_taken_out_of_the_box(start, restore_after):
    host = start()
    host.agent.restore_after = restore_after
    turn = host.prompt("Two\nlines")
    await advance(1)
    assert await interrupt(host.watcher) == "stopped"
    await advance(4)
    assert (turn.status, host.agent.box) == ("interrupted", "")


async def test_a_prompt_that_the_person_stopped_stays_until_the_next_needs_the_box(start):
    host = start()
    host.agent.restore_after = 0
    host.prompt("One")
    await advance(1)
    host.type("\x1b")
    await advance(60)
    assert host.agent.box == "One"
    turn = host.prompt("Two")
    await advance(3)
    assert turn.reply == "Re: Two"


async def test_a_full_disk_holds_a_prompt(start):
    host = start()
    turn = host.prompt("One")
    host.fill_disk()
    await advance(5)
    assert (host.agent.pastes, "disk is full" in turn.reason) == ([], True)
    host.fill_disk(False)
    await advance(3)
    assert turn.reply == "Re: One"


async def test_a_held_prompt_can_be_cancelled_and_a_typed_one_cannot(start):
    host = start()
    typed, cancelled = (host.prompt(text) for text in ("One", "Two"))
    await advance(1)
    with pytest.raises(CoveyError, match="has been typed already"):
        host.queue.cancel(typed, "not wanted")
    host.queue.cancel(cancelled, "not wanted")
    await advance(10)
    assert (typed.reply, host.agent.pastes) == ("Re: One", ["One"])


@pytest.mark.parametrize("by_hand", [False, True])
async def test_the_time_in_which_a_prompt_expires_begins_when_the_turn_before_it_ends(start, by_hand):
    host = start()
    host.agent.work_seconds = 2.5 * EXPIRY_SECONDS
    if by_hand:
        host.type("One")
        host.type("\r")
    else:
        host.prompt("One")
    await advance(1)
    behind = [host.prompt(text) for text in ("Two", "Three")]
    host.type("mine")
    await advance(3.5 * EXPIRY_SECONDS - 10)
    assert [turn.status for turn in behind] == ["queued", "queued"]
    await advance(20)
    assert behind[0].reason == "it expired after 3600 s, while sim-1 has unsent text in its input box"
    assert behind[1].has_expired


async def test_a_prompt_whose_paste_is_lost_as_it_expires_still_expires(start):
    host = start(settle=1)
    host.agent.show("Loading")
    await advance(0.1)
    turn = host.prompt("One")
    await advance(EXPIRY_SECONDS - 2)
    host.agent.lag = 5
    host.agent.show(None)
    await advance(1.5)
    host.agent.show("Loading")
    await advance(10)
    assert (host.agent.pastes, turn.ended) == (["One"], None)
    host.pane.composed = "A message in the chat"
    host.agent.show(None)
    await advance(10)
    assert (turn.status, host.agent.pastes) == ("cancelled", ["One"])


async def test_a_pane_that_ends_fails_its_turn_and_cancels_the_rest(start):
    host = start()
    turns = [host.prompt(text) for text in ("One", "Two")]
    await advance(1)
    host.pane.exit_code = 1
    host.pane.changed.emit()
    await advance(0)
    assert [turn.status for turn in turns] == ["failed", "cancelled"]


async def test_after_a_crash_between_paste_and_enter_the_prompt_is_submitted_once(start):
    host = start(enter_delay=1)
    host.prompt("One")
    await advance(0.5)
    await host.crash()
    await advance(5)
    assert (host.turns.get(1).reply, host.agent.pastes) == ("Re: One", ["One"])


async def test_a_host_that_leaves_finishes_the_prompt_in_hand_and_begins_no_other(start):
    host = start(enter_delay=1)
    host.prompt("One")
    host.prompt("Two")
    await advance(0.5)
    await host.queue.finish_typing(host.panes)
    assert host.agent.prompts == ["One"]
    await advance(10)
    assert host.agent.pastes == ["One"]


async def test_no_prompt_is_pasted_after_unsent_text_that_has_yet_to_show(start):
    host = start()
    host.agent.lag = 5
    pasting = asyncio.create_task(paste_unsent(host.watcher, "Notes"))
    await advance(1)
    turn = host.prompt("One")
    assert turn.reason == "other text is on its way to sim-1"
    assert await pasting is None
    await advance(60)
    assert (host.agent.box, turn.reason) == ("Notes", "sim-1 has unsent text in its input box")


async def test_forced_text_that_its_caller_refuses_is_not_pasted_and_frees_the_keyboard(start):
    def refuse():
        raise CoveyError("No.")

    host = start()
    with pytest.raises(CoveyError):
        await submit_now(host.watcher, "Notice", refuse)
    host.type("mine")
    await advance(1)
    assert host.agent.box == "mine"


async def test_the_log_says_why_and_holds_none_of_the_words(start, caplog):
    caplog.set_level(logging.DEBUG, "covey")
    host = start()
    host.prompt("Zebras")
    await advance(3)
    assert "Pane 1 turn 1 typing: landing -> done, on look (idle with draft box" in caplog.text
    assert "Pane 1 turn 1: watching -> answered, on Looked (a hook told of an answer; received" in caplog.text
    assert "Pane 1 state: working with empty box -> idle with empty box" in caplog.text
    assert "Zebras" not in caplog.text


async def test_nothing_is_described_while_the_log_is_off(start, monkeypatch):
    for described in Judgement, PaneSnapshot, Progress:
        monkeypatch.delattr(described, "describe")
    host = start()
    turn = host.prompt("One")
    await advance(3)
    assert turn.reply == "Re: One"


MOVES = ["prompt", "prompt", "draft", "delete", "dialog", "no dialog", "no dialog", "interrupt", "crash"]
MOVES += ["fail", "retry", "limit", "release"]
moves = st.lists(st.tuples(st.sampled_from(MOVES), st.sampled_from([0, 0.02, 0.15, 0.7, 4])), min_size=4, max_size=12)


@settings(max_examples=60)
@given(moves, st.sampled_from([0.005, 0.1, 1.5]), st.sampled_from([0, 0.1]))
@example([("fail", 0), ("prompt", 0), ("prompt", 4), ("crash", 4), ("retry", 0), ("crash", 4)], 0.005, 0)
@example([("draft", 0), ("prompt", 0), ("crash", 0)], 0.005, 0)
@example([("prompt", 0), ("draft", 0.02), ("crash", 0.15)], 0.1, 0)
def test_the_promises_hold_whatever_the_person_the_agent_and_the_host_do(moves, lag, enter_delay):
    async def story():
        with closing(SimulatedHost(enter_delay=enter_delay)) as host:
            host.agent.lag = lag
            numbers = await play(host, moves)
            host.agent.show(None)
            host.limits.remove(LIMIT.account)
            for _ in [*numbers, None]:
                host.queue.settle_failure(1)
                host.type("\x15")
                await advance(40)
            assert host.agent.intrusions == []
            assert len(set(host.agent.pastes)) == len(host.agent.pastes)
            assert sorted(host.ended) == numbers
            in_line = [number for number in host.ended if "Again" not in host.turns.get(number).text]
            assert in_line == sorted(in_line)
            for turn in map(host.turns.get, numbers):
                assert turn.reply in (None, f"Re: {turn.text}")

    with VirtualClock() as clock:
        clock.run(story())


async def play(host, moves):
    """Make the moves, and return the ids of the turns that were queued."""
    numbers = []
    for move, pause in moves:
        if move == "prompt":
            sender = f"pane {len(numbers)}"
            numbers.append(host.queue.add(host.pane, sender, sender, f"Task {len(numbers)}.", False).id)
        elif move in ("draft", "delete"):
            host.type("mine" if move == "draft" else "\x15")
        elif move in ("dialog", "no dialog"):
            host.agent.show(DIALOG if move == "dialog" else None)
        elif move == "retry":
            text = f"Again {len(numbers)}."
            numbers.append(host.queue.add(host.pane, "the owner", "owner", text, False, retries=True).id)
        elif move == "fail":
            host.agent.failures = 1
        elif move == "limit":
            host.limits.put(LIMIT)
        elif move == "release":
            host.limits.remove(LIMIT.account)
        elif move == "interrupt":
            await interrupt(host.watcher)
        else:
            await host.crash()
        waiting = [turn for turn in host.queue.of(host.pane) if turn.typed is None]
        held = [turn for turn in waiting if host.limits.reached or host.failures.holds(turn)]
        await advance(pause)
        assert all(turn.typed is None and turn.is_parked and turn.reason for turn in held)
    return numbers
