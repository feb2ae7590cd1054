"""The paste machine, given made-up looks at a pane. There is no agent and no clock."""

from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.agents.delivery.holds import Hold
from covey.agents.delivery.own_text import OwnPrompt
from covey.agents.delivery.paste_machine import PHASES, step
from covey.agents.delivery.paste_machine.recovering import begin_recovery
from covey.agents.delivery.paste_machine.states import PasteAnswer, PasteEvent, PastePhase, PasteState
from tests.agents.delivery.snapshots import PLAIN, SLOW, pane

TEXT = "Count the zebras"
LONG = "zebra " * 500
OWN = OwnPrompt(TEXT)
LEFTOVER = OwnPrompt("old\nprompt", turn_is_over=True)
PROMPT = PasteState("prompt", "checking", TEXT)
FORCED = PasteState("forced", "checking", TEXT, while_working=True)
UNSENT = PasteState("unsent", "awaiting quiet", TEXT, deadline=0)
TAKE_BACK = PasteState("take back", "awaiting restore", deadline=3)
PASTE = ["store typed", "expect own text", "paste"]
DIALOG = pane("blocked", None)


class Run:
    """A driver without I/O. It looks again for as long as the machine moves, and returns the effects."""

    def __init__(self, state, answer="stored"):
        self.state = state
        self.answer = answer
        self.now = 0

    def look(self, snapshot, after=0):
        self.now += after
        snapshot = replace(snapshot, now=self.now)
        effects = []
        while True:
            before = self.state
            kind = self.answer if before.phase in ("storing", "asking record") else "look"
            self.state, new = step(before, PasteEvent(kind, snapshot))
            effects += new
            # The driver would look again at a pane that the effects have changed.
            if self.state == before or "forget own text" in new:
                return effects


def pasted(agent=PLAIN):
    run = Run(PROMPT)
    assert run.look(pane(agent=agent)) == PASTE
    return run


def test_a_prompt_is_stored_then_pasted_and_entered_once_it_shows():
    run = pasted()
    assert run.look(pane(text=TEXT, drawing=True)) == []
    assert run.look(pane(text=TEXT, unwritten=True)) == []
    assert run.look(pane("unknown", None)) == []
    assert run.look(pane(text=TEXT)) == ["enter"]
    assert run.state.phase == "done"


@pytest.mark.parametrize(
    ("snapshot", "hold"),
    [
        (DIALOG, Hold("sim-1 is blocked (permission) until the person answers")),
        (pane("working"), Hold("sim-1 is working")),
        (pane(text="my draft"), Hold("sim-1 has unsent text in its input box")),
        (pane(text="my draft", own_prompt=LEFTOVER), Hold("sim-1 has unsent text in its input box")),
        (pane(text=None), Hold("sim-1 has an overlay open")),
        (pane(agent=None), Hold("sim-1 is not running an agent")),
        (pane(awaits_paste=True), Hold("other text is on its way to sim-1")),
        (pane(has_chat_draft=True), Hold("sim-1 has unsent text in its chat view", by_chat=True)),
    ],
)
def test_a_prompt_is_held_without_the_keyboard_until_the_way_is_clear(snapshot, hold):
    run = Run(PROMPT)
    assert run.look(snapshot) == [hold]
    assert not PHASES[run.state.phase].keyboard
    assert run.look(snapshot, after=1000) == []
    assert run.look(pane()) == PASTE


@pytest.mark.parametrize(("person_until", "reason"), [(3, "the person is typing in sim-1"), (0, None)])
def test_a_prompt_waits_out_the_pause_after_a_key(person_until, reason):
    run = Run(PROMPT)
    typed_in = pane(person_until=person_until, input_until=3)
    assert run.look(typed_in) == [Hold(reason)]
    assert run.state.deadline == 3
    assert run.look(typed_in, after=2.5) == []
    assert run.look(typed_in, after=0.5) == PASTE


def test_a_prompt_waits_for_the_end_of_a_frame():
    run = Run(PROMPT)
    assert run.look(pane(drawing=True)) == [Hold()]
    assert run.look(pane()) == PASTE


def test_a_box_that_has_just_appeared_gets_time_to_go_again():
    run = Run(PROMPT)
    run.look(pane("unknown", None, agent=SLOW))
    assert run.look(pane(agent=SLOW)) == []
    assert run.look(pane(agent=SLOW), after=0.5) == []
    assert run.look(pane(agent=SLOW), after=0.5) == PASTE


def test_the_sign_that_an_agent_has_started_is_awaited_but_not_for_ever():
    run = Run(PROMPT)
    assert run.look(pane(starting=True)) == [Hold("sim-1 is starting")]
    assert run.look(pane(starting=True), after=19) == []
    assert run.look(pane(starting=True), after=1) == PASTE


def test_a_leftover_in_an_agent_that_seems_to_be_starting_is_cleared_after_the_same_wait():
    run = Run(PROMPT)
    snapshot = pane(text="old\nprompt", own_prompt=LEFTOVER, starting=True)
    assert run.look(snapshot) == [Hold("sim-1 is starting")]
    assert run.look(snapshot, after=20) == ["delete line"]


def test_a_box_without_the_cursor_is_focused_first():
    run = Run(PROMPT)
    assert run.look(pane(cursor=False)) == ["focus"]
    assert run.look(pane()) == PASTE


def test_nothing_is_pasted_while_the_keys_go_elsewhere():
    run = Run(PROMPT)
    run.look(pane(cursor=False))
    assert run.look(pane(cursor=False), after=3) == [Hold("sim-1 has its cursor outside its input box")]
    assert run.look(pane(touches=1)) == PASTE


def test_a_leftover_is_deleted_line_by_line_before_the_paste():
    run = Run(PROMPT)
    assert run.look(pane(text="old\nprompt", own_prompt=LEFTOVER, cursor=False)) == ["focus"]
    assert run.look(pane(text="old\nprompt", own_prompt=LEFTOVER)) == ["delete line"]
    assert run.look(pane(text="old", own_prompt=LEFTOVER, drawing=True)) == []
    assert run.look(pane(text="old", own_prompt=LEFTOVER)) == ["delete line"]
    assert run.look(pane(own_prompt=LEFTOVER)) == ["forget own text"]
    assert run.look(pane()) == PASTE


def test_a_leftover_that_will_not_go_is_tried_only_once():
    run = Run(PROMPT)
    run.look(pane(text="old\nprompt", own_prompt=LEFTOVER))
    assert run.look(pane(text="old\nprompt", own_prompt=LEFTOVER), after=3) == ["forget own text"]
    assert run.look(pane(text="old\nprompt")) == [Hold("sim-1 has unsent text in its input box")]


def test_nothing_is_pasted_until_the_disk_has_it():
    run = Run(PROMPT, answer="not stored")
    assert run.look(pane()) == ["store typed", Hold("Covey cannot write to its database, as when the disk is full")]
    run.answer = "stored"
    assert run.look(pane(), after=0.25) == PASTE


@pytest.mark.parametrize(
    ("snapshot", "phase"), [(DIALOG, "checking"), (pane(cursor=False), "checking"), (pane(ended=True), "failed")]
)
def test_what_comes_up_while_the_disk_is_written_prevents_the_paste(snapshot, phase):
    state, effects = step(PROMPT.to("storing"), PasteEvent("stored", snapshot))
    assert (state.phase, effects) == (phase, ["store untyped"])


def test_the_delay_before_enter_counts_from_when_the_paste_shows():
    run = pasted(SLOW)
    assert run.look(pane(text=TEXT, agent=SLOW), after=0.5) == []
    assert run.look(pane(text=TEXT, agent=SLOW), after=0.09) == []
    assert run.look(pane("unknown", None, agent=SLOW), after=0.02) == []
    assert run.look(pane(text=TEXT, agent=SLOW)) == ["enter"]


def test_a_slow_paste_gives_the_keyboard_back_and_is_still_entered():
    run = pasted()
    run.look(pane(), after=1)
    assert not PHASES[run.state.phase].keyboard
    assert run.look(pane("working", TEXT), after=60) == []
    assert run.look(pane(text=TEXT)) == ["enter"]


@pytest.mark.parametrize(
    ("snapshot", "reason"), [(pane(text=TEXT, touches=1), "changed after the paste"), (pane(), "did not show")]
)
def test_a_slow_paste_gets_no_enter_after_a_key_or_if_it_never_shows(snapshot, reason):
    run = pasted()
    run.look(pane(), after=1)
    assert run.look(snapshot, after=20) == []
    assert (run.state.phase, reason in run.state.reason) == ("failed", True)


@pytest.mark.parametrize(("box", "effects"), [("", ["store untyped", *PASTE]), (TEXT, ["enter"])])
def test_a_paste_is_repeated_only_if_its_box_went_and_came_back_without_it(box, effects):
    run = pasted(SLOW)
    assert run.look(pane("unknown", None, agent=SLOW, dialogs=1), after=1) == []
    assert run.look(pane(text=box, agent=SLOW, dialogs=1), after=100) == []
    assert run.look(pane(text=box, agent=SLOW, dialogs=1), after=1) == effects


def test_a_paste_that_has_shown_is_never_repeated():
    run = pasted(SLOW)
    run.look(pane("working", TEXT, agent=SLOW))
    run.look(pane("unknown", None, agent=SLOW, dialogs=1), after=1)
    assert run.look(pane(agent=SLOW, dialogs=1)) + run.look(pane(agent=SLOW, dialogs=1), after=20) == []
    assert run.state.phase == "failed"


def entered(state=PROMPT):
    run = Run(state)
    run.look(pane(agent=SLOW))
    run.look(pane(text=TEXT, agent=SLOW))
    assert run.look(pane(text=TEXT, agent=SLOW), after=0.1) == ["enter"]
    return run


def test_an_enter_that_made_a_new_line_is_repeated_twice_at_most_each_after_a_pause():
    run = entered()
    for lines, pause in (1, 0.1), (2, 0.5):
        snapshot = pane(text=TEXT + "\n" * lines, agent=SLOW, own_prompt=OWN)
        assert run.look(pane("unknown", None, agent=SLOW)) == []
        assert run.look(snapshot) + run.look(snapshot, after=pause - 0.01) == []
        assert run.look(snapshot, after=0.02) == ["enter"]
    assert run.state.phase == "done"


@pytest.mark.parametrize(
    "snapshot",
    [
        pane("working", agent=SLOW),
        pane(text=f"{TEXT}\n", agent=SLOW, own_prompt=OWN, touches=1),
        pane(text=f"{TEXT}\n", agent=SLOW, own_prompt=OWN, cursor=False),
        pane(text="other words\n", agent=SLOW, own_prompt=OWN),
    ],
)
def test_enter_is_not_repeated_on_anything_else(snapshot):
    run = entered()
    assert run.look(snapshot) + run.look(snapshot, after=3) == []
    assert run.state.phase == "done"


def test_the_enter_of_a_raw_prompt_is_not_repeated():
    assert entered(replace(PROMPT, raw=True)).state.phase == "done"


def test_forced_text_goes_to_a_working_agent_while_the_person_types_but_not_over_a_draft():
    run = Run(FORCED)
    assert run.look(pane("working", person_until=3, input_until=3)) == ["announce", "paste"]
    assert run.look(pane("working", TEXT), after=2) == ["enter"]
    run = Run(FORCED)
    assert run.look(pane("working", "my draft")) == []
    assert run.state.reason == "sim-1 has unsent text in its input box, so nothing was typed."


def test_unsent_text_waits_for_the_last_key_and_is_then_the_persons():
    run = Run(replace(UNSENT, deadline=3))
    assert run.look(pane(person_until=3)) == []
    assert run.look(pane(person_until=3), after=3) == ["paste", "forget own text", "hand over"]
    assert run.look(pane(text=TEXT)) == []
    assert (run.state.phase, run.state.reason) == ("done", None)


@pytest.mark.parametrize(
    ("snapshot", "answer", "effects", "phase"),
    [
        (pane(text=TEXT, own_prompt=OWN), "not on record", ["ask record", "enter"], "done"),
        (pane(text=TEXT, own_prompt=OWN), "on record", ["ask record"], "left alone"),
        (pane(text=TEXT, own_prompt=OWN, touches=1), "not on record", ["ask record"], "left alone"),
        (pane(text="my draft", own_prompt=OWN), "not on record", [], "left alone"),
        (pane(text="[Pasted 16 chars]", own_prompt=OWN), "not on record", ["ask record", "delete line"], "clearing"),
    ],
)
def test_after_a_crash_only_the_prompt_itself_is_entered(snapshot, answer, effects, phase):
    run = Run(begin_recovery(TEXT, raw=False, was_entered=False, now=0), answer)
    assert (run.look(snapshot), run.state.phase) == (effects, phase)


def test_an_enter_that_the_crashed_host_may_have_written_gets_time_to_act():
    run = Run(begin_recovery(TEXT, raw=False, was_entered=True, now=0), "not on record")
    assert run.look(pane(text=TEXT, own_prompt=OWN), after=1.5) == []
    assert run.look(pane(text=TEXT, own_prompt=OWN), after=0.5) == ["ask record", "enter"]


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_paste_that_a_crash_cut_off_is_ended_and_typed_afresh_except_in_a_linked_pane(is_linked):
    run = Run(begin_recovery(LONG, raw=False, was_entered=False, now=0), "not on record")
    assert run.look(pane(), after=1) == ["end paste"]
    effects = run.look(pane(text="[Pasted 1024 chars]", own_prompt=OwnPrompt(LONG), is_linked=is_linked))
    assert effects == ([] if is_linked else ["ask record", "delete line"])
    run.answer = "stored"
    assert run.look(pane()) == ([] if is_linked else ["store untyped", *PASTE])


@pytest.mark.parametrize(("answer", "was_entered"), [("not on record", False), ("on record", False), (None, True)])
def test_a_prompt_that_never_reached_the_box_is_typed_afresh_only_if_the_agent_cannot_have_had_it(answer, was_entered):
    run = Run(begin_recovery(TEXT, raw=False, was_entered=was_entered, now=0), answer)
    effects = run.look(pane(), after=1) + run.look(pane(), after=10)
    assert ("store untyped" in effects) == (answer == "not on record")


def test_a_restored_prompt_is_taken_back_unless_the_person_has_typed():
    run = Run(TAKE_BACK)
    assert run.look(pane(own_prompt=LEFTOVER)) == []
    assert run.look(pane(text="old\nprompt", own_prompt=LEFTOVER)) == ["delete line"]
    run = Run(TAKE_BACK)
    assert (run.look(pane(text="old\nprompt")), run.state.phase) == ([], "done")


def test_every_phase_is_final_or_has_a_rule():
    assert set(get_args(PastePhase)) - PHASES.keys() == {"done", "failed", "left alone"}


# What a pane shows, roughly in the order of a prompt that goes well, and then all that can come between.
SCENES = [
    *[pane()] * 4,
    *[pane(text=TEXT, own_prompt=OWN)] * 4,
    *[pane(text=TEXT + "\n" * lines, own_prompt=OWN) for lines in (1, 2, 3)],
    pane("working"),
    pane("working", TEXT, own_prompt=OWN),
    DIALOG,
    pane("blocked", TEXT, own_prompt=OWN),
    pane("unknown", None),
    pane(text=None),
    pane(text="my draft"),
    pane(text="old\nprompt", own_prompt=LEFTOVER),
    pane(text="old", own_prompt=LEFTOVER),
    pane(text="[Pasted 16 chars]", own_prompt=OWN),
    pane(cursor=False),
    pane(drawing=True),
    pane(text=TEXT, own_prompt=OWN, drawing=True),
    pane(starting=True),
    pane(awaits_paste=True),
    pane("exited", None, ended=True),
]
STARTS = [*[PROMPT] * 4, FORCED, UNSENT, TAKE_BACK, *(begin_recovery(TEXT, False, one, 0) for one in (False, True))]


def random_events(chance, agent):
    """Yield looks in any order, repeated and at any distance in time, with answers whether asked for or not."""
    now = touches = dialogs = 0
    scene = SCENES[0]
    for _ in range(60):
        now += chance.choice([0, 0, 0, 0.1, 0.5, 1, 3, 20])
        touches += chance.random() < 0.04
        if chance.random() < 0.4:
            had_box = scene.box is not None
            scene = chance.choice(SCENES)
            dialogs += had_box and scene.box is None
        snapshot = replace(scene, now=now, agent=agent, touches=touches, dialogs=dialogs)
        yield PasteEvent(chance.choice(["look"] * 4 + ["stored", "not on record", *get_args(PasteAnswer)]), snapshot)


@settings(max_examples=100)
@given(st.randoms(use_true_random=True))
def test_the_promises_hold_whatever_the_order_of_events(chance):
    for start in STARTS:
        check_promises(start, random_events(chance, chance.choice([PLAIN, SLOW])))


def check_promises(state, events):
    is_stored = was_shown = False
    may_be_in_box = state.purpose == "recovery"
    touches_at_paste = 0
    keyboard_was_free = False
    enters = 0
    for event in events:
        before = state
        seen = event.pane
        state, effects = step(before, event)
        is_stored |= before.phase == "storing" and event.kind == "stored"
        was_shown |= may_be_in_box and event.kind == "look" and before.phase.startswith("landing") and seen.shows_paste
        if {"paste", "enter", "delete line", "focus"} & set(effects):
            assert PHASES[before.phase].keyboard
        if {"paste", "enter", "delete line"} & set(effects):
            assert seen.judgement.state in (("idle", "working") if state.purpose == "forced" else ("idle",))
        if "paste" in effects:
            assert (seen.judgement.box, seen.box.has_cursor, seen.awaits_paste) == ("empty", True, False)
            assert not may_be_in_box, "A prompt is pasted at most once."
            assert is_stored or state.purpose != "prompt"
            may_be_in_box = True
            touches_at_paste = seen.touches
            keyboard_was_free = False
        if "store untyped" in effects:
            assert not (was_shown or enters or (seen.judgement.box == "draft" and may_be_in_box))
            may_be_in_box = is_stored = False
        if "enter" in effects:
            enters += 1
            assert (may_be_in_box, seen.judgement.box) == (True, "draft")
            assert enters <= (3 if state.purpose == "prompt" else 1)
            assert not keyboard_was_free or seen.touches == touches_at_paste or state.purpose == "recovery"
            touches_at_paste = seen.touches
        rule = PHASES.get(state.phase)
        if rule is None:
            assert (state.phase == "failed") <= bool(state.reason)
            return
        keyboard_was_free |= not rule.keyboard
        if event.kind == "look" and state.phase == before.phase and not effects:
            assert rule.waits_for or state.deadline > seen.now, "A wait has a timer or a reason."
            assert not (rule.keyboard and state.deadline and state.deadline > seen.now + 3)
