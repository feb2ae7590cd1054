"""The turn machine, given made-up news of an agent. There is no agent and no clock."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.agents.delivery.progress import Progress
from covey.agents.delivery.turn_machine import (
    LULL_SECONDS,
    CheckTranscript,
    Entered,
    HookHeard,
    Judged,
    Looked,
    Reported,
    TranscriptRead,
    TurnState,
    Typed,
    folder_search,
    step,
)
from covey.agents.hooks.events import Ended, Started
from covey.terminal.screen.program_status import StatusReport
from tests.agents.delivery.snapshots import PLAIN, pane

TEXT = "Count the zebras"
READABLE = PLAIN.model_copy(update={"transcript": "claude"})
STARTED = Started("ours", TEXT)
ANSWERED = Ended("ours", "answered", "Three.")


class Run:
    """A driver without I/O, for a pane and a transcript that the test changes."""

    def __init__(self, agent=READABLE, hooks_work=True, missed=False, transcript=(), **facts):
        self.state = TurnState(Progress.replay(TEXT), **facts)
        self.pane = pane(agent=agent, hooks_work=hooks_work)
        self.transcript = list(transcript)
        self.now = 0
        self.shown = None
        self._read_at = None
        if not missed:
            self.step(Entered())
        self.step(Typed(self.pane, missed))

    def step(self, event):
        self.state, effects = step(self.state, event)
        for effect in effects:
            if isinstance(effect, CheckTranscript):
                assert self._read_at is None, "There is one read at a time."
                self._read_at = self.now + effect.after
            else:
                self.shown = effect

    def hear(self, *events):
        for event in events:
            self.step(HookHeard(event))

    def report(self, state, message=""):
        self.pane = replace(self.pane, report=StatusReport(state, message=message))
        self.step(Reported(self.pane.report))
        self.show("working" if state == "working" else "idle")

    def show(self, state, text=""):
        looks = pane(state, text)
        self.pane = replace(self.pane, judgement=looks.judgement, box=looks.box)
        self.step(Judged(state, self.pane.report))

    def wait(self, seconds=0):
        """Let time pass, and return the outcome if there is one by then."""
        end = self.now + seconds
        for _ in range(1000):
            before = self.state
            snapshot = replace(self.pane, now=self.now)
            if self._read_at is not None and self._read_at <= self.now:
                self._read_at = None
                found = Progress.replay(TEXT, self.transcript)
                self.step(TranscriptRead(snapshot, found if found.received else None))
            else:
                self.step(Looked(snapshot))
            if self.state == before:
                due = self.state.deadline if self._read_at is None else self._read_at
                if due is None or due > end:
                    self.now = end
                    return self.state.outcome
                self.now = due
        raise AssertionError("The machine goes round in a circle.")


def working(**options):
    run = Run(**options)
    run.show("working")
    if run.pane.hooks_work:
        run.hear(STARTED)
    run.wait()
    return run


def test_a_turn_is_queued_until_its_receipt_and_answered_once_the_agent_rests():
    run = Run()
    run.report("working")
    assert (run.wait(), run.shown.status, run.shown.reason) == (None, "queued", None)
    run.hear(STARTED)
    assert (run.wait(), run.shown.status) == (None, "submitted")
    run.show("blocked", None)
    assert (run.wait(1000), run.shown.status) == (None, "blocked")
    run.report("working")
    run.hear(ANSWERED)
    assert run.wait(1000) is None
    run.report("done")
    assert (run.wait().status, run.wait().reason, run.wait().reply) == ("answered", None, "Three.")


def test_a_turn_that_is_over_between_two_frames_ends_after_a_lull():
    run = Run()
    run.hear(STARTED, ANSWERED)
    assert run.wait(0.4) is None
    assert run.wait(0.1).reply == "Three."


@pytest.mark.parametrize(("by_covey", "seconds", "status"), [(True, 0, "interrupted"), (False, 15, "unconfirmed")])
def test_work_that_stops_before_any_receipt_is_ours_only_if_covey_stopped_it(by_covey, seconds, status):
    run = Run()
    run.report("working")
    run.pane = replace(run.pane, stop_requested=by_covey)
    run.report("idle")
    assert run.wait(seconds).status == status


def test_the_last_answer_counts_when_a_hook_sends_the_agent_back():
    run = working()
    run.hear(Ended("ours", "answered", "Two."))
    run.wait(5)
    run.hear(ANSWERED)
    run.show("idle")
    assert run.wait().reply == "Three."


def test_the_transcript_is_read_again_until_it_has_the_end():
    run = working(hooks_work=False, transcript=[STARTED])
    run.report("done")
    assert run.wait(1) is None
    run.transcript.append(ANSWERED)
    assert run.wait(1.5).reply == "Three."


@pytest.mark.parametrize(
    ("transcript", "reply", "note"),
    [([STARTED, ANSWERED], "Three.", None), ([STARTED], "", "sim-1 ended its turn without saying anything")],
)
def test_the_transcript_fills_in_a_hooks_empty_answer(transcript, reply, note):
    run = working(transcript=transcript)
    run.hear(Ended("ours", "answered", ""))
    run.report("done")
    assert (run.wait(3).reply, run.wait().reason) == (reply, note)


@pytest.mark.parametrize(
    ("events", "rest", "transcript", "seconds", "status", "reason"),
    [
        ([Ended("ours", "interrupted")], "idle", [], 0, "interrupted", "by Esc or a denial"),
        ([], "idle", [], 0, "interrupted", "by Esc or a denial"),
        ([], None, [STARTED], 2.21, "interrupted", "by Esc or a denial"),
        ([], "done", [], 2.21, "unconfirmed", "a hook of its own may have refused it"),
        ([Ended("ours", "failed", "HTTP 400")], "done", [], 0, "failed", "HTTP 400"),
        ([ANSWERED], "error", [], 0, "failed", "Three."),
        ([], "error", [], 2.21, "failed", "as reported"),
        ([replace(ANSWERED, left_running="jobs")], None, [], 0, "answered", "background job"),
        ([Started("added", "and the lions"), replace(ANSWERED, key="added")], "done", [], 0, "answered", "added to"),
    ],
)
def test_each_way_that_a_turn_ends(events, rest, transcript, seconds, status, reason):
    run = working(transcript=transcript)
    run.hear(*events)
    if rest:
        run.report(rest, "as reported")
    else:
        run.show("idle")
    outcome = run.wait(seconds)
    assert (outcome.status, reason in outcome.reason) == (status, True)


def test_a_screen_that_looks_idle_for_a_moment_ends_nothing():
    run = working(transcript=[STARTED])
    run.show("idle")
    run.wait(0.1)
    run.show("working")
    assert run.wait(1000) is None


def test_the_answer_is_the_one_after_the_subagents_have_reported():
    run = working()
    run.hear(Ended("ours", "answered", "I have sent for help.", "helpers"))
    run.pane = replace(run.pane, has_subagents=True)
    run.show("idle")
    assert run.wait(100) is None
    run.hear(Started("follow-up", "a report", automatic=True), replace(ANSWERED, key="follow-up"))
    assert (run.wait(1).reply, run.wait().reason) == ("Three.", None)


def test_an_agent_whose_hooks_end_every_turn_may_look_idle_for_a_while():
    run = working(agent=READABLE.model_copy(update={"hooks_end_every_turn": True}), transcript=[STARTED])
    run.show("idle")
    assert run.wait(17) is None
    assert run.wait(1).status == "interrupted"


@pytest.mark.parametrize(
    ("facts", "box", "seconds", "status"),
    [
        ({}, "", 15, "unconfirmed"),
        ({"given_at_launch": True}, "", 45, "unconfirmed"),
        ({"raw": True}, "", 1, "answered"),
        ({"raw": True}, None, 1, "answered"),
        ({"raw": True}, TEXT, 15, "unconfirmed"),
    ],
)
def test_how_long_a_receipt_is_awaited(facts, box, seconds, status):
    run = Run(**facts)
    run.show("unknown" if box is None else "idle", box)
    assert run.wait(seconds - 0.1) is None
    assert run.wait(0.2).status == status


def test_a_turn_that_no_frame_and_no_hook_showed_is_found_in_the_transcript():
    assert Run(hooks_work=False, transcript=[STARTED, ANSWERED]).wait(0.5).reply == "Three."


def test_a_turn_that_ended_while_no_host_listened_is_found_in_the_transcript():
    assert Run(hooks_work=False, missed=True, transcript=[STARTED, ANSWERED]).wait().reply == "Three."


def test_what_the_agent_did_before_enter_is_not_this_turn():
    state = TurnState(Progress.replay(TEXT))
    for event in HookHeard(STARTED), HookHeard(ANSWERED), Judged("idle"), Entered():
        state, _ = step(state, event)
    assert state.progress == Progress.replay(TEXT)


def test_an_agent_that_ends_fails_its_turn():
    run = working()
    run.pane = replace(run.pane, ended=True)
    assert run.wait().reason == "the agent in sim-1 ended before it answered"


@pytest.mark.parametrize(("rest", "status"), [("done", "answered"), ("idle", "interrupted"), (None, "unconfirmed")])
def test_an_agent_whose_answers_cannot_be_read_is_taken_at_its_report(rest, status):
    run = working(agent=PLAIN, hooks_work=False)
    if rest:
        run.report(rest)
    else:
        run.show("idle")
    assert run.wait(3).status == status


def test_the_folder_is_searched_only_without_hooks_and_more_widely_as_the_evidence_grows():
    state = TurnState(Progress.replay(TEXT), entered=True)
    assert folder_search(state, pane(hooks_work=True), False) is None
    assert folder_search(state, pane("working"), False) is None
    assert folder_search(state, pane(text=TEXT), False) is None
    assert folder_search(state, pane(), False) == "alone"
    assert folder_search(replace(state, overdue=True), pane(), False) == "any"
    assert folder_search(replace(state, progress=state.progress.busy()), pane(), False) == "any"


# The hooks of the turn before, of ours and of the one after, which an agent sends in this order.
HOOKS = [
    *(Started("before", "Feed the lions"), Ended("before", "answered", "Not ours.")),
    *(STARTED, ANSWERED),
    *(Started("after", "Wash the seals"), Ended("after", "answered", "Not ours.")),
]
SCREENS = [("working", ""), ("idle", ""), ("idle", TEXT), ("blocked", None), ("unknown", None)]


def random_turn(chance):
    """Run a turn whose hooks are dropped, repeated and delayed, among screens and reports in any order."""
    run = Run(raw=chance.random() < 0.1, hooks_work=chance.random() < 0.8, missed=chance.random() < 0.2)
    for hook in HOOKS:
        run.transcript.append(hook)
        moves = [("hook", hook)] * chance.choice([0, 1, 1, 1, 2])
        moves += [("screen", chance.choice(SCREENS)) for _ in range(chance.randrange(3))]
        moves += [("report", chance.choice(["working", "done", "idle"])) for _ in range(chance.randrange(2))]
        chance.shuffle(moves)
        for kind, move in moves:
            if kind == "hook":
                run.hear(move)
            elif kind == "screen":
                run.show(*move)
            else:
                run.report(move)
            if chance.random() < 0.7:
                run.wait(chance.choice([0, 0.01, 0.6, 3]))
                is_timed = run.state.deadline is not None or run.state.phase.startswith("seeking")
                assert run.state.outcome or is_timed or run.pane.judgement.state != "idle", "An idle wait has a timer."
    return run


@settings(max_examples=100)
@given(st.randoms(use_true_random=True))
def test_every_turn_ends_once_and_with_no_reply_but_its_own(chance):
    for _ in range(5):
        run = random_turn(chance)
        run.show("idle")
        outcome = run.wait(60)
        assert outcome, "A turn ends once its agent stays idle."
        # A start that comes before our end is heard of is, for all that anyone can tell, words added to our turn.
        assert outcome.reply in (None, "", "Three.") or "the person added" in outcome.reason
        ended = run.state
        for event in (
            HookHeard(HOOKS[-1]),
            Entered(),
            Judged("working"),
            Looked(run.pane),
            TranscriptRead(run.pane, None),
        ):
            assert step(ended, event) == (ended, [])


def test_a_first_report_of_work_just_before_a_lull_ends_is_not_taken_for_a_whole_turn():
    run = Run(hooks_work=False)
    run.wait(LULL_SECONDS - 0.001)
    # The frame that comes with the report is half drawn, so the pane is still judged to be idle.
    run.step(Reported(StatusReport("working")))
    assert (run.wait(0.01), run.state.progress.rest) == (None, None)


def test_an_agent_that_only_looked_idle_before_its_receipt_is_followed_on():
    run = Run(hooks_work=False)
    run.show("working")
    run.show("idle")
    run.wait()
    assert run.state.phase == "seeking end"
    run.show("working")
    run.hear(STARTED)
    run.show("blocked", None)
    assert (run.wait(1000), run.shown.status) == (None, "blocked")
