"""The promises of the attempt's state machine, under any order of events."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.features.board import attempt_machine as machine
from covey.features.board.attempt_machine import MAX_RESTARTS, Problem, State, advance
from covey.features.board.options import WorkOptions
from covey.features.board.questions import closing_question
from covey.features.landing.entry import Asker

REVISIONS = st.sampled_from("abcdef")
PROBLEMS = st.builds(Problem, st.just("It fails."), st.sampled_from(["Mend it", "Mend it", None]))
NOTES = st.just(Problem("It has notes.", "See to them", is_from_review=True))
ENDS = st.builds(
    machine.TurnEnded,
    st.sampled_from(["answered"] * 6 + ["interrupted", "failed", "unconfirmed"]),
    st.none(),
    st.sampled_from(["Done."] * 4 + ["Which one?"]),
    st.sampled_from([None, 1, 2]),
)
OF_STEP = {
    "prompting": st.builds(machine.Prompted, st.just(1)),
    "working": ENDS,
    "checking": st.builds(machine.Checked, REVISIONS, st.none() | PROBLEMS) | st.just(machine.NothingChanged()),
    "review": st.builds(machine.Reviewed, st.none() | NOTES) | st.just(machine.FilesChanged()),
    "landing": st.builds(machine.Refused, PROBLEMS) | st.just(machine.FilesChanged()),
}
OF_PERSON = st.one_of(
    st.builds(machine.Accepted, REVISIONS),
    st.builds(machine.Retried, st.none() | st.just("Use SQLite")),
    st.builds(machine.TurnBegan, st.just(2)),
)
ANY = st.one_of(*OF_STEP.values(), OF_PERSON, st.just(machine.Failed("Git failed.")), st.just(machine.CleanedUp()))
OPTIONS = st.builds(
    WorkOptions,
    st.just(Asker("owner", "the owner", True)),
    st.just(1),
    st.just("refs/heads/main"),
    land=st.sampled_from(["ask", "merge", "pr"]),
    reviewers=st.sampled_from([(), ("codex",)]),
    tries=st.integers(0, 3),
)


@settings(max_examples=150)
@given(OPTIONS, st.data())
def test_only_what_has_passed_or_been_accepted_lands(options, data):
    state = State()
    passed, approved = set(), set()
    is_steered = False
    for _ in range(25):
        event = data.draw(OF_STEP.get(state.step, OF_PERSON) | OF_STEP.get(state.step, ANY) | ANY)
        before, state = state, advance(state, event, options)
        if state is before:
            continue
        assert state.serial > before.serial
        assert (state.step == "stuck") == bool(state.reason) == bool(state.cause)
        match event:
            case machine.Checked(problem=None):
                passed.add(event.revision)
            case machine.Reviewed(problem=None):
                approved.add(state.revision)
            case machine.TurnBegan() | machine.Retried():
                is_steered = isinstance(event, machine.TurnBegan)
        if state.step in ("ready", "landing") and not isinstance(event, machine.Accepted):
            assert state.revision in passed
            assert state.revision in approved or not options.reviewers
            assert (state.step == "ready") == (options.land == "ask" or is_steered)


@settings(max_examples=150)
@given(OPTIONS, st.data())
def test_without_the_person_an_attempt_comes_to_rest_after_a_bounded_number_of_prompts(options, data):
    state = State()
    steps = []
    while state.step in OF_STEP:
        steps.append(state.step)
        state = advance(state, data.draw(OF_STEP[state.step]), options)
    assert state.step in ("ready", "stuck")
    assert steps.count("prompting") <= 1 + options.tries
    assert steps.count("review") <= steps.count("checking") <= (1 + options.tries) * (1 + MAX_RESTARTS)


@given(OPTIONS, st.sampled_from(["landed", "cancelled", "released"]), st.lists(ANY | st.just(machine.Ended("landed"))))
def test_an_attempt_ends_once(options, ending, later):
    state = advance(State(), machine.Ended(ending), options)
    for event in later:
        state = advance(state, event, options)
    assert (state.ending, state.step in ("ending", "ended")) == (ending, True)


@pytest.mark.parametrize(
    ("answer", "question"),
    [
        ("I added it.\n\nShould I use **Postgres?**\n", "Should I use **Postgres?**"),
        ("Which one?\n\n- SQLite, which is there\n  already\n- Postgres", "Which one?"),
        ("Shall I go on? (It would delete the cache.)", "Shall I go on? (It would delete the cache.)"),
        ("どちらにしますか？", "どちらにしますか？"),
        ("Which database? Let me know and I will finish.", "Which database? Let me know and I will finish."),
        ("A or B?\n\nI will wait for your answer.", "A or B?"),
        ("**QUESTION:** Name the database.\n\nOne.\n\nTwo.\n\nThree.", "Name the database."),
        ("What was wrong?\n\nThe path.\n\nI have mended it.", None),
        ("Done:\n- FAQ: added 'How do I log in?' and https://example.com/?a=b", None),
        ("Changed:\n- the pattern is now `a?`\n- the docs", None),
        ("It now matches `colou?`", None),
        ("", None),
    ],
)
def test_only_an_answer_that_ends_by_asking_is_a_question(answer, question):
    assert closing_question(answer) == question
