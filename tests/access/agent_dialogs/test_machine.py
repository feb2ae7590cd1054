"""Each path through the dialog state machine. The simulation checks the machine's promises at every step besides."""

import pytest

from covey.access.agent_dialogs import events
from covey.access.agent_dialogs.machine import (
    CARD_SECONDS,
    GONE_SECONDS,
    KEPT_CALLS,
    PRESS_SECONDS,
    REDRAW_SECONDS,
    Phase,
)
from covey.agents.detect.state import Judgement
from tests.access.agent_dialogs.simulation import (
    ALLOW_KEY,
    BLOCKED,
    CLAUDE,
    DENY_KEY,
    GRANT,
    IDLE,
    UNKNOWN,
    WORKING,
    Simulation,
    dialog_for,
)

LONG = 60
MOMENT = 0.01
LEFT = "its dialog has left the screen"


@pytest.fixture
def pane():
    return Simulation()


def card_for(pane, command="touch one", readable=False):
    """Announce a call, draw its dialog and return its card."""
    pane.announces(command, readable)
    pane.shows(command)
    pane.waits(CARD_SECONDS)
    return pane.card


# A dialog that no hook waits on.


def test_a_dialog_gets_its_card_once_it_listens_to_keys(pane):
    pane.sees(BLOCKED)
    pane.waits(CARD_SECONDS - MOMENT)
    assert (pane.state.phase, pane.pending) == (Phase.UNCARDED, [])
    pane.waits(2 * MOMENT)
    assert (pane.state.phase, pane.card.show.answered_by, pane.card.show.use) == (Phase.CARDED, "pane", None)


@pytest.mark.parametrize(
    ("after", "seconds"),
    [
        ({"judgement": WORKING}, GONE_SECONDS),
        ({"judgement": IDLE}, GONE_SECONDS),
        ({"judgement": Judgement("working")}, REDRAW_SECONDS),
        ({"judgement": UNKNOWN, "runs": False}, GONE_SECONDS),
    ],
)
def test_a_card_goes_soon_after_its_dialog(pane, after, seconds):
    card = card_for(pane)
    pane.waits(LONG)
    pane.sees(**after)
    pane.waits(seconds - MOMENT)
    assert card.status == "pending"
    pane.waits(2 * MOMENT)
    assert (card.status, card.reason, pane.state.phase, pane.state.calls) == ("withdrawn", LEFT, Phase.ABSENT, ())


def test_the_return_of_the_input_box_cuts_short_the_wait_for_a_redraw(pane):
    card = card_for(pane)
    pane.sees(Judgement("working"))
    pane.sees(WORKING)
    pane.waits(GONE_SECONDS)
    assert card.status == "withdrawn"


@pytest.mark.parametrize(("judgement", "seconds"), [(WORKING, GONE_SECONDS - MOMENT), (UNKNOWN, LONG)])
def test_a_card_outlasts_a_resize_and_a_screen_that_cannot_be_read(pane, judgement, seconds):
    card = card_for(pane)
    pane.sees(judgement)
    pane.waits(seconds)
    pane.shows("touch one")
    pane.waits(LONG)
    assert list(pane.cards.values()) == pane.pending == [card]


@pytest.mark.parametrize(("turn_started", "cards"), [(False, 0), (True, 1)])
def test_a_menu_that_the_person_opened_gets_no_card(pane, turn_started, cards):
    pane.sees(IDLE)
    pane.sees(Judgement("blocked", "question"), turn_started=turn_started)
    pane.waits(LONG)
    assert len(pane.cards) == cards


def test_a_question_from_a_working_agent_gets_a_card(pane):
    pane.sees(Judgement("blocked", "question"))
    pane.waits(LONG)
    assert pane.card.show.answered_by == "pane"


def test_a_trust_dialog_is_about_no_call(pane):
    pane.announces("touch one")
    pane.sees(Judgement("blocked", "trust"), dialog_for("touch one"))
    pane.waits(LONG)
    assert pane.card.show.use is None


def test_a_card_waits_for_a_dialog_that_is_reported_before_it_is_drawn(pane):
    pane.announces("touch one")
    pane.sees(Judgement("blocked", "permission", "empty"))
    pane.waits(2 * CARD_SECONDS - MOMENT)
    pane.sees(Judgement("blocked", "permission", "draft"))
    pane.waits(CARD_SECONDS - MOMENT)
    pane.shows("touch one")
    pane.waits(CARD_SECONDS - MOMENT)
    assert not pane.cards
    pane.waits(2 * MOMENT)
    assert pane.card.offers_key


@pytest.mark.parametrize(("status", "key"), [("allowed", ALLOW_KEY), ("denied", DENY_KEY)])
def test_a_decision_presses_the_dialogs_key(pane, status, key):
    pane.decides(card_for(pane), status)
    pane.sees(WORKING)
    pane.waits(LONG)
    assert (pane.pressed, len(pane.cards), pane.record) == ([key], 1, [])


def test_a_dialog_that_outlasts_its_key_gets_a_card_that_leads_to_the_pane(pane):
    pane.decides(card_for(pane), "allowed")
    pane.waits(PRESS_SECONDS - MOMENT)
    assert not pane.pending
    pane.waits(2 * MOMENT)
    assert pane.card.show.answered_by == "pane"


@pytest.mark.parametrize(
    ("agent", "judgement", "screen"),
    [
        (CLAUDE, BLOCKED, dialog_for("touch one")),
        (None, BLOCKED, dialog_for("touch…")),
        (None, BLOCKED, dialog_for("rm other")),
        (None, Judgement("blocked", "question"), dialog_for("touch one")),
    ],
)
def test_a_card_offers_no_key_unless_the_dialog_shows_the_whole_call_and_takes_one(pane, agent, judgement, screen):
    pane.agent = agent or pane.agent
    pane.announces("touch one", readable=True)
    pane.sees(judgement, screen)
    pane.waits(LONG)
    assert (pane.card.show.answered_by, pane.card.show.detail) == ("pane", "touch one")


def test_after_a_key_in_the_pane_a_card_stays_but_presses_none(pane):
    card = card_for(pane)
    pane.types()
    pane.send(events.KeyChosen(card.show.card, False, pane.screen))
    pane.waits(LONG)
    assert (pane.pending, card.offers_key, pane.refusals, pane.pressed) == ([card], False, 1, [])
    pane.sees(WORKING)
    pane.waits(LONG)
    assert (card.status, card.reason, pane.record) == ("withdrawn", None, [])


def test_a_deny_that_finds_another_dialog_leaves_its_card_up(pane):
    card = card_for(pane)
    pane.screen = dialog_for("rm other")
    pane.decides(card, "denied")
    pane.waits(LONG)
    assert (pane.pending, pane.refusals, pane.pressed) == ([card], 1, [])


def test_an_allow_that_finds_another_dialog_is_followed_by_a_new_card(pane):
    card = card_for(pane)
    pane.screen = dialog_for("rm other")
    pane.decides(card, "allowed")
    pane.waits(CARD_SECONDS)
    assert (pane.card.show.answered_by, pane.refusals, pane.pressed) == ("pane", 1, [])


def test_a_dialog_that_was_handed_back_gets_no_other_card_but_the_next_does(pane):
    pane.decides(card_for(pane), "handed back")
    pane.shows("touch one")
    pane.waits(LONG)
    assert (pane.state.phase, pane.pending) == (Phase.SETTLED, [])
    pane.sees(WORKING)
    pane.waits(LONG)
    assert card_for(pane, "rm other").offers_key


def test_another_call_replaces_the_card(pane):
    first = card_for(pane, readable=True)
    second = card_for(pane, "rm other", readable=True)
    assert (first.reason, second.show.use.command) == ("its agent has asked for something else", "rm other")


@pytest.mark.parametrize(("typed", "offers_key"), [(False, True), (True, False)])
def test_a_readable_dialog_is_known_again_after_a_small_pane_hid_it(pane, typed, offers_key):
    card_for(pane, readable=True)
    if typed:
        pane.types()
    pane.sees(WORKING)
    pane.waits(LONG)
    pane.shows("touch one")
    pane.waits(LONG)
    assert pane.card.offers_key == offers_key


def test_calls_are_forgotten_when_they_end_when_the_turn_does_and_beyond_a_number(pane):
    for number in range(2 * KEPT_CALLS):
        pane.announces(f"touch {number}")
    pane.ends(f"touch {2 * KEPT_CALLS - 1}")
    assert len(pane.state.calls) == KEPT_CALLS
    pane.sees(IDLE)
    assert pane.state.calls == ()


@pytest.mark.parametrize("meanwhile", [lambda pane: pane.ends("touch one"), lambda pane: pane.sees(UNKNOWN)])
def test_a_card_is_not_raised_from_detail_that_has_gone_stale(meanwhile):
    pane = Simulation(delayed=True)
    pane.announces("touch one")
    pane.shows("touch one")
    pane.waits(CARD_SECONDS)
    pane.deliver()
    assert pane.state.phase is Phase.PREPARING
    meanwhile(pane)
    pane.deliver_all()
    assert (pane.cards, pane.state.phase, list(pane.timers)) == ({}, Phase.UNCARDED, ["card"])


@pytest.mark.parametrize("obstacle", ["cards_on", "queue_has_room"])
@pytest.mark.parametrize(("typed", "record"), [(True, [("permission", "answered in the pane")]), (False, [])])
def test_an_answer_to_a_dialog_with_no_card_is_recorded(pane, obstacle, typed, record):
    setattr(pane, obstacle, False)
    pane.sees(BLOCKED)
    pane.waits(LONG)
    if typed:
        pane.types()
    pane.sees(WORKING)
    pane.waits(LONG)
    assert (pane.cards, pane.record) == ({}, record)


# "Always allow".


@pytest.mark.parametrize(
    ("readable", "shown", "typed", "pressed"),
    [
        (True, "touch one", False, [ALLOW_KEY]),
        (True, "touch…", False, []),
        (True, "touch one", True, []),
        (False, "touch one", False, []),
    ],
)
def test_a_grant_presses_a_key_only_in_a_dialog_that_is_read_whole(pane, readable, shown, typed, pressed):
    pane.granted = True
    pane.announces("touch one", readable)
    pane.shows(shown)
    if typed:
        pane.types()
    pane.waits(CARD_SECONDS)
    assert (pane.pressed, len(pane.record), bool(pane.cards)) == (pressed, len(pressed), not pressed)


def test_a_card_offers_always_only_where_that_would_have_an_effect(pane):
    assert not card_for(pane).show.offers_always
    assert card_for(Simulation(), readable=True).show.offers_always
    pane.sees(WORKING)
    pane.hangs_up(pane.asks("ls"))
    assert card_for(pane, "rm other").show.offers_always


def test_a_grant_answers_a_hook_at_once(pane):
    pane.granted = True
    pane.asks("touch one")
    assert (pane.replies, pane.cards, pane.record) == (["allow"], {}, [("touch one", GRANT)])


# A hook that waits.


@pytest.mark.parametrize(
    ("mode", "status", "reply"),
    [
        ("shown", "allowed", "allow"),
        ("shown", "denied", "deny"),
        ("shown", "handed back", "none"),
        ("hidden", "handed back", "none"),
        ("gate", "expired", "expired"),
    ],
)
def test_a_hooks_card_is_its_dialogs_only_card(pane, mode, status, reply):
    pane.asks("touch one", mode)
    pane.shows("touch one")
    pane.waits(LONG)
    pane.decides(pane.card, status)
    pane.waits(LONG)
    assert (pane.replies, len(pane.cards), pane.pressed) == ([reply], 1, [])


def test_a_dialog_that_is_drawn_before_its_hook_is_heard_has_one_card(pane):
    pane.shows("touch one")
    pane.waits(CARD_SECONDS - MOMENT)
    pane.asks("touch one")
    pane.waits(LONG)
    assert [card.show.answered_by for card in pane.cards.values()] == ["shown"]


@pytest.mark.parametrize(("turn_ends", "cards"), [(False, 1), (True, 2)])
def test_a_dialog_that_is_drawn_after_its_hooks_card_ended_gets_none_in_that_turn(pane, turn_ends, cards):
    pane.asks("touch one")
    pane.decides(pane.card, "handed back")
    assert pane.state.phase is Phase.WAIVED
    if turn_ends:
        pane.sees(IDLE)
    pane.shows("touch one")
    pane.waits(LONG)
    assert len(pane.cards) == cards


@pytest.mark.parametrize("status", ["expired", "withdrawn"])
def test_a_dialog_that_was_kept_back_gets_a_key_card_when_it_appears(pane, status):
    pane.asks("touch one", "hidden")
    pane.decides(pane.card, status)
    pane.shows("touch one")
    pane.waits(CARD_SECONDS)
    assert (pane.replies, pane.card.offers_key) == (["none"], True)


@pytest.mark.parametrize("watched_at_first", [False, True])
def test_no_dialog_is_kept_back_while_nobody_would_see_its_card(watched_at_first):
    pane = Simulation(delayed=True)
    pane.watched = watched_at_first
    pane.asks("touch one", "hidden")
    pane.watched = False
    pane.deliver_all()
    assert (pane.replies, pane.cards, len(pane.state.calls)) == (["none"], {}, 1)


def test_a_gate_has_a_card_even_with_cards_turned_off(pane):
    pane.cards_on = False
    pane.asks("touch one")
    pane.asks("rm other", "gate")
    assert (pane.replies, pane.card.show.answered_by) == (["none", None], "gate")


def test_a_full_queue_or_an_agent_that_has_exited_leaves_a_hook_with_no_decision():
    full, exited = Simulation(), Simulation(delayed=True)
    full.queue_has_room = False
    full.asks("touch one", "gate")
    exited.asks("touch one", "gate")
    exited.sees(Judgement("exited"), runs=False)
    exited.deliver_all()
    assert full.replies == exited.replies == ["none"]


def test_the_end_of_a_call_takes_down_only_its_own_hooks_card(pane):
    pane.asks("touch one")
    pane.asks("rm other")
    pane.ends("rm other")
    assert (pane.replies, pane.card.show.use.command) == ([None, "none"], "touch one")


@pytest.mark.parametrize(("typed", "cards"), [(False, 2), (True, 1)])
def test_a_dialog_that_outlives_its_hook_gets_a_card_unless_it_was_answered(pane, typed, cards):
    hook = pane.asks("touch one")
    pane.shows("touch one")
    pane.waits(LONG)
    if typed:
        pane.types()
    pane.hangs_up(hook)
    pane.waits(LONG)
    assert (len(pane.cards), len(pane.pending), hook.reply) == (cards, cards - 1, None)


def test_a_dialog_with_no_hook_gets_a_card_after_one_whose_hook_outlived_it(pane):
    pane.asks("touch one")
    pane.shows("touch one")
    pane.types()
    pane.sees(WORKING)
    pane.waits(LONG)
    pane.sees(Judgement("blocked", "question"))
    pane.waits(LONG)
    assert (pane.replies, len(pane.pending)) == (["none"], 1)


def test_a_decision_counts_though_the_dialog_goes_before_the_machine_hears_of_it():
    pane = Simulation(delayed=True)
    pane.asks("touch one")
    pane.shows("touch one")
    pane.deliver_all()
    pane.decides(pane.card, "allowed")
    pane.sees(WORKING)
    pane.waits(LONG)
    pane.deliver_all()
    assert pane.replies == ["allow"]
