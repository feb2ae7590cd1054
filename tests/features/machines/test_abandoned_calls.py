"""An answer from another machine reaches an agent that has walked away from the call which waited for it."""

from covey.features.rooms.waking import NOTICE
from tests.lab.abandoned_calls import LONG, leave_in_a_cell, start_codex, times_heard
from tests.lab.agent_panes import start
from tests.lab.agents import Claude
from tests.lab.host import Lab
from tests.lab.isolation import PROGRAMS


def test_the_answer_to_a_far_prompt_that_codex_left_in_a_cell_comes_as_mail(stopped_lab, other_machine):
    lab, near, model = stopped_lab, stopped_lab.covey, stopped_lab.model
    far = other_machine(near, "box.test", PROGRAMS).far
    claude = Claude(far.user_home, far.folder, model.url)
    claude.configure()
    far.env |= claude.env
    for covey in near, far:
        covey.start()
        covey.json("policy", "set", "prompt", "allow")
    near.json("machine", "add", "box", "box.test", "--as", "laptop")
    start(Lab(far, model, {}), "claude")
    slow = model.say("It is forty-two.", hold="before", when="Slow job")
    call = lab.codex.mcp("prompt", {"pane": "box:claude-1", "text": "Slow job", **LONG})
    end_turn = leave_in_a_cell(lab, start_codex(lab), call)
    assert slow.seen.wait(30)
    end_turn()
    woken = model.say("Thanks.", when=NOTICE)
    slow.release.set()
    assert woken.seen.wait(30)
    assert times_heard(lab, "It is forty-two.") == 1
