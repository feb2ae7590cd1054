"""The dialog state machine keeps its promises however hooks, screens, decisions and timers are ordered.

The simulation checks what must never happen at every step. What must happen in the end is checked here.
"""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from covey.access.agent_dialogs import events
from covey.access.agent_dialogs.machine import CARD_SECONDS, GONE_SECONDS, PRESS_SECONDS, Phase
from covey.agents.detect.state import Judgement
from tests.access.agent_dialogs.simulation import BLOCKED, IDLE, UNKNOWN, WORKING, Simulation, dialog_for

COMMANDS = ["touch secret-one", "rm secret-two"]
JUDGEMENTS = [
    *(WORKING, IDLE, UNKNOWN, Judgement("working")),
    *(Judgement("blocked", "permission", "empty"), Judgement("blocked", "question"), Judgement("blocked", "trust")),
]
LONG = 2 * PRESS_SECONDS


def decide(pane, status, index=0):
    """Decide one of the cards that are up, if it can end that way."""
    if not pane.pending:
        return
    card = pane.pending[index % len(pane.pending)]
    if status == "expired":
        possible = card.show.answered_by in ("hidden", "gate")
    elif status == "withdrawn":
        possible = card.show.answered_by == "hidden"
    else:
        possible = status == "handed back" or card.is_hooks or card.offers_key
    if possible:
        pane.decides(card, status)


def hang_up(pane, index=0):
    if pane.hooks:
        pane.hangs_up(pane.hooks[index % len(pane.hooks)])


def deliver(pane, index):
    if pane.in_flight:
        pane.deliver(index % len(pane.in_flight))


def deliver_again(pane, index):
    if pane.delivered:
        pane.in_flight.append(pane.delivered[index % len(pane.delivered)])


def fire_stopped_timer(pane, timer):
    if timer not in pane.timers:
        pane.send(events.TimerFired(timer))


def toggle(pane, name):
    setattr(pane, name, not getattr(pane, name))


def swap_dialog(pane, command):
    """Draw another dialog between two looks, so that the pane's status never changes."""
    if pane.judgement.state == "blocked":
        pane.screen = dialog_for(command)


def wait_and_deliver(pane):
    pane.waits(CARD_SECONDS)
    pane.deliver_all()


DISTURBANCES = [
    *((Simulation.shows, command) for command in [*COMMANDS, "touch…"]),
    *((swap_dialog, command) for command in COMMANDS),
    *((Simulation.sees, judgement, dialog_for(COMMANDS[0])) for judgement in JUDGEMENTS),
    (Simulation.sees, UNKNOWN, "", False, False),
    *((Simulation.announces, command, readable) for command in COMMANDS for readable in (False, True)),
    *((Simulation.ends, command) for command in COMMANDS),
    *((Simulation.asks, COMMANDS[0], mode) for mode in ("shown", "hidden", "gate")),
    *((decide, status, 1) for status in ("allowed", "denied", "handed back", "expired", "withdrawn")),
    *((action, index) for action in (hang_up, deliver, deliver_again) for index in (0, -1)),
    *((Simulation.waits, seconds) for seconds in (0.1, GONE_SECONDS, CARD_SECONDS, PRESS_SECONDS)),
    *((fire_stopped_timer, timer) for timer in ("card", "gone")),
    *((toggle, name) for name in ("watched", "granted", "cards_on", "queue_has_room")),
    (Simulation.types,),
    (Simulation.types,),
    (wait_and_deliver,),
]


def story(rng):
    """Return the steps of one call as some agent makes it, from its first hook to its end."""
    command = rng.choice(COMMANDS)
    draw = [(Simulation.shows, command), (Simulation.waits, CARD_SECONDS), (deliver, 0), (Simulation.deliver_all,)]
    answer = [(decide, rng.choice(["allowed", "allowed", "denied", "handed back"])), (Simulation.deliver_all,)]
    if rng.random() < 0.2:
        answer = [(Simulation.types,), (hang_up, -1)]
    begin = rng.choice(
        [
            [(Simulation.announces, command, False)],
            [(Simulation.announces, command, True)],
            [(Simulation.asks, command, rng.choice(["shown", "hidden", "gate"]))],
            [(Simulation.asks, command, "hidden"), (Simulation.deliver_all,), (decide, "expired"), (deliver, 0)],
        ]
    )
    return [*begin, *draw, *answer, (Simulation.sees, WORKING), (Simulation.ends, command), (wait_and_deliver,)]


def scrambled(rng):
    """Return a few stories, with steps moved, dropped, repeated and added."""
    steps = [step for _ in range(rng.randint(1, 4)) for step in story(rng)]
    for _ in range(rng.randint(0, len(steps) // 2)):
        index = rng.randrange(len(steps))
        nearby = max(0, index + rng.randint(-3, 3))
        match rng.choice(["move", "drop", "repeat", "add", "add"]):
            case "move":
                steps.insert(nearby, steps.pop(index))
            case "drop":
                del steps[index]
            case "repeat":
                steps.insert(nearby, steps[index])
            case "add":
                steps.insert(index, rng.choice(DISTURBANCES))
    return steps[: rng.randint(len(steps) // 2, len(steps))]


def played(steps, granted=False):
    pane = Simulation(delayed=True)
    pane.granted = granted
    for action, *arguments in steps:
        action(pane, *arguments)
    return pane


def settle(pane):
    for _ in range(3):
        pane.deliver_all()
        pane.waits(LONG)
    assert not (pane.timers or pane.in_flight), "the machine never comes to rest"


def check_ending(pane):
    """However things stand, each hook has a card or a reply, all cards go with the dialog, and the next gets one."""
    pane.queue_has_room = pane.cards_on = True
    settle(pane)
    waiting = [hook.card for hook in pane.hooks if not (hook.reply or hook.is_gone)]
    assert waiting == sorted(card.show.card for card in pane.pending if card.is_hooks)

    pane.sees(IDLE)
    settle(pane)
    # A hook's dialog may be yet to come, so its card stays for as long as the hook waits.
    assert all(card.is_hooks for card in pane.pending)
    for card in pane.pending:
        pane.decides(card, "denied")
    settle(pane)
    assert all(hook.reply or hook.is_gone for hook in pane.hooks)

    pane.sees(WORKING)
    pane.sees(IDLE)
    assert (pane.state.phase, pane.state.hooks, pane.state.calls) == (Phase.ABSENT, (), ())
    pane.sees(BLOCKED)
    settle(pane)
    assert pane.card.show.answered_by == "pane"


# Hypothesis takes far longer to draw a step than the machine does to take it, so it draws only the seeds here.
@settings(max_examples=100)
@given(st.integers(0, 2**32))
def test_real_stories_with_their_steps_moved_dropped_repeated_and_delayed(seed):
    rng = random.Random(seed)
    for _ in range(15):
        check_ending(played(scrambled(rng), granted=rng.random() < 0.2))


@settings(max_examples=150)
@given(st.lists(st.sampled_from(DISTURBANCES), min_size=8, max_size=40))
def test_any_events_in_any_order(steps):
    check_ending(played(steps))


def test_the_scrambled_stories_reach_every_outcome():
    rng = random.Random(0)
    panes = [played(scrambled(rng)) for _ in range(300)]
    assert {pane.state.phase for pane in panes} == set(Phase)
    assert {reply for pane in panes for reply in pane.replies} >= {"allow", "deny", "none"}
    assert len({key for pane in panes for key in pane.pressed}) == 2
    assert any(pane.refusals for pane in panes)
