"""The driver of the dialog state machine, with the real queue, record and policy, on a virtual clock."""

import asyncio
import logging
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from covey.access.activity import Activity
from covey.access.agent_dialogs.machine import CARD_SECONDS, GONE_SECONDS, PRESS_SECONDS
from covey.access.agent_dialogs.pane_dialog import PaneDialog
from covey.access.approvals import queue
from covey.access.approvals.queue import Approvals
from covey.access.policy.config_guard import ConfigGuard
from covey.access.policy.helper_allowances import HelperAllowances
from covey.access.policy.pane_pairs import PanePairs
from covey.access.policy.policy import Policy
from covey.agents.detect.state import Evidence, Look
from covey.agents.hooks.requests import PermissionRequest, ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall
from covey.base.errors import ChangedError, LimitError
from covey.base.signals import Signal
from covey.store.settings_file import SettingsFile
from tests.access.agent_dialogs.simulation import BLOCKED, CODEX, WORKING, bash, dialog_for, showing
from tests.lab.clock import advance
from tests.lab.database import open_database

COMMAND = "touch secret"
MOMENT = 0.01


class FakePane:
    id = 1
    handle = "codex-1"
    ended = closed = False

    def __init__(self):
        self.record = SimpleNamespace(cwd="/project")
        self.changed = Signal()
        self.touches = 0
        self.keys = []
        self.terminal = SimpleNamespace(write=self.keys.append, screen=SimpleNamespace(encode_key=lambda key: key))

    def touch(self):
        self.touches += 1
        self.changed.emit()


class FakeWatcher:
    """A watcher that, like the real one, takes in new output when it is asked, and tells its listeners at once."""

    agent = CODEX
    runs_agent = True
    is_headless = False

    def __init__(self):
        self.pane = FakePane()
        self.changed = Signal()
        self.holds = 0
        self.unread = WORKING, ""
        self.judge_now()

    def judge_now(self):
        judgement, screen = self.unread
        self.judgement = BLOCKED if self.holds else judgement
        self.evidence = Evidence("agent", look=Look(screen, "", None))
        self.changed.emit()

    def draws(self, judgement, screen=""):
        self.unread = judgement, screen
        self.judge_now()

    @contextmanager
    def hook_waiting(self):
        self.holds += 1
        self.judge_now()
        try:
            yield
        finally:
            self.holds -= 1
            self.judge_now()


class Rig:
    def __init__(self, folder):
        database = open_database(Path(folder, "covey.db"))
        self.close = database.close
        settings = SettingsFile(folder, (), ())
        self.approvals = Approvals(database, settings)
        self.activity = Activity(database, self.approvals)
        guard = ConfigGuard(settings, database, self.approvals, {}, ())
        policy = Policy(settings, guard, PanePairs(database, None), HelperAllowances(database, None), {})
        self.watcher = FakeWatcher()
        self.pane = self.watcher.pane
        self.dialog = PaneDialog(self.watcher, self.approvals, self.activity, policy, lambda: True)

    @property
    def card(self):
        (card,) = self.approvals.pending.values()
        return card

    def outcomes(self):
        return [(entry.outcome, entry.reason) for entry in self.activity.entries("all", None, None)]

    async def asks(self, mode, use=None):
        request = PermissionRequest(use or bash(COMMAND), mode, dict, dict)
        hook = asyncio.create_task(self.dialog.ask(request))
        await advance(MOMENT)
        return hook

    async def key_card(self):
        self.dialog.note(ToolCallNotice(bash(COMMAND)))
        self.watcher.draws(BLOCKED, dialog_for(COMMAND))
        await advance(CARD_SECONDS + MOMENT)
        return self.card


@pytest.fixture
def rig(clock, tmp_path):
    async def build():
        return Rig(str(tmp_path))

    async def close_pane():
        rig.pane.ended = rig.pane.closed = True
        rig.watcher.runs_agent = False
        rig.approvals.withdraw_for_closed()
        rig.watcher.judge_now()
        await advance(60)
        assert asyncio.all_tasks() == {asyncio.current_task()}, "a task outlives its pane"

    rig = clock.run(build())
    yield rig
    clock.run(close_pane())
    rig.close()


def choices(approval):
    return [choice.id for choice in approval.card.choices]


@pytest.mark.parametrize(("choice", "outcome"), [("allow", "allowed"), ("deny", "denied")])
async def test_a_decision_presses_one_key_which_is_no_answer_in_the_pane(rig, choice, outcome):
    card = await rig.key_card()
    assert (choices(card), card.expires, rig.pane.keys) == (["pane", "deny", "allow"], None, [])
    rig.approvals.decide(card, choice)
    await advance(MOMENT)
    rig.watcher.draws(WORKING)
    await advance(60)
    assert (len(rig.pane.keys), rig.pane.touches, rig.outcomes()) == (1, 1, [(outcome, None)])


async def test_a_cards_own_key_does_not_stop_a_lasting_choice_from_answering_the_next_dialog(rig):
    for command in "touch next", COMMAND:
        rig.dialog.note(ToolCallNotice(bash(command), showing=partial(showing, command)))
    rig.watcher.draws(BLOCKED, dialog_for(COMMAND))
    await advance(CARD_SECONDS + MOMENT)
    rig.approvals.decide(rig.card, "here")
    await advance(MOMENT)
    rig.watcher.draws(BLOCKED, dialog_for("touch next"))
    await advance(PRESS_SECONDS)
    assert (len(rig.pane.keys), rig.approvals.pending) == (2, {})


async def test_a_decision_first_takes_in_the_output_that_waits(rig):
    card = await rig.key_card()
    rig.watcher.unread = BLOCKED, dialog_for("rm other")
    with pytest.raises(ChangedError):
        rig.approvals.decide(card, "deny")
    rig.approvals.decide(card, "allow")
    await advance(CARD_SECONDS + MOMENT)
    assert (type(card.error), rig.pane.keys, choices(rig.card)) == (ChangedError, [], ["pane"])


async def test_a_key_that_cannot_be_written_fails_the_card_and_the_dialog_gets_another(rig):
    def refuse(_):
        raise LimitError("The program is not reading its input.")

    card = await rig.key_card()
    rig.pane.terminal.write = refuse
    rig.approvals.decide(card, "allow")
    await advance(60)
    assert (type(card.error), choices(rig.card)) == (LimitError, ["pane"])


async def test_a_key_in_the_pane_takes_the_cards_keys_away_and_counts_as_the_answer(rig):
    card = await rig.key_card()
    rig.pane.touch()
    assert choices(card) == ["pane"]
    rig.watcher.draws(WORKING)
    await advance(GONE_SECONDS + MOMENT)
    assert (card.status, rig.outcomes()) == ("withdrawn", [("answered", "in the pane")])


async def test_a_hook_that_keeps_its_dialog_back_holds_the_pane_blocked_until_its_card_expires(rig):
    hook = await rig.asks("hidden")
    assert (rig.card.card.holds, rig.watcher.judgement) == (True, BLOCKED)
    await advance(599)
    assert not hook.done()
    await advance(1)
    assert (hook.result().decision, rig.watcher.holds) == ("none", 0)
    rig.watcher.draws(BLOCKED, dialog_for(COMMAND))
    await advance(CARD_SECONDS + MOMENT)
    assert choices(rig.card) == ["pane", "deny", "allow", "here", "always"]


async def test_a_gates_card_expires_and_that_of_a_dialog_in_view_does_not(rig):
    gate, shown = await rig.asks("gate"), await rig.asks("shown")
    await advance(6000)
    assert (gate.result().decision, shown.done()) == ("expired", False)


async def test_the_answers_to_a_question_reach_its_hook(rig):
    hook = await rig.asks("shown", AgentToolCall("question", questions=({"question": "Colour?"},)))
    assert choices(rig.card) == ["pane", "deny", "answer"]
    rig.approvals.decide(rig.card, "answer", ["Blue"])
    assert (await hook)[1:] == ("allow", [["Blue"]])


async def test_a_lasting_choice_answers_later_hooks_with_no_card(rig):
    first = await rig.asks("shown")
    rig.approvals.decide(rig.card, "here")
    second = await rig.asks("shown")
    assert (first.result().decision, second.result().decision) == ("allow", "allow")
    assert rig.outcomes()[1:] == [("ran", "Always allow bash in codex-1")]


@pytest.mark.parametrize("decided", [False, True])
async def test_a_hook_that_hangs_up_leaves_no_card_and_no_hold(rig, decided):
    hook = await rig.asks("hidden")
    if decided:
        rig.approvals.decide(rig.card, "allow")
    hook.cancel()
    await advance(60)
    assert (hook.cancelled(), rig.approvals.pending, rig.watcher.holds) == (True, {}, 0)


async def test_a_full_queue_leaves_the_hook_with_no_decision_and_is_logged(rig, monkeypatch, caplog):
    monkeypatch.setattr(queue, "MAX_PENDING", 0)
    assert (await rig.asks("gate")).result().decision == "none"
    assert "The dialog in codex-1 gets no card" in caplog.text


async def test_a_call_that_cannot_be_described_leaves_the_hook_with_no_decision(rig, caplog):
    hook = await rig.asks("gate", AgentToolCall("odd", others={"value": object()}))
    assert (hook.result().decision, rig.approvals.pending) == ("none", {})
    assert "A background task failed" in caplog.text
    caplog.clear()


async def test_each_transition_is_logged_without_the_command(rig, caplog):
    caplog.set_level(logging.DEBUG, "covey")
    rig.approvals.decide(await rig.key_card(), "allow")
    await advance(MOMENT)
    await rig.asks("shown")
    assert "Pane 1 dialog: CARDED -> UNCARDED, on KeyChosen (the owner has decided the card)" in caplog.messages
    assert "secret" not in caplog.text
