"""`pass` pastes by the same rules as a prompt."""

from tests.lab.agent_panes import start
from tests.lab.waiting import eventually


def test_an_answer_is_passed_only_into_an_empty_box(lab):
    covey = lab.covey
    pane = start(lab, "claude")
    lab.model.say("Tabs are better.")
    covey.json("prompt", pane, "Tabs or spaces?")
    other = start(lab, "claude")
    covey.json("send", other, "half a thought")
    covey.json("wait", other, "--text", "half a thought")

    assert "claude-2 has unsent text in its input box" in covey.json("pass", pane, other, code=1)["error"]
    assert "Tabs are better." not in covey.json("read", other)["text"]

    covey.json("key", other, "C-u")
    eventually(lambda: covey.json("explain", other)["can_type"])
    covey.json("pass", pane, other)
    assert "Tabs are better." in covey.json("read", other)["text"]
