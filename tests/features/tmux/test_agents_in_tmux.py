"""A real agent in tmux, where it has no hooks and reports nothing."""

from tests.lab.agent_panes import until_ready
from tests.lab.tmux import Tmux


def test_an_agent_in_tmux_has_a_state_and_takes_a_prompt(lab):
    covey, pane = lab.covey, "tmux:work:0.0"
    with Tmux(covey.root, covey.env, covey.folder) as tmux:
        tmux.session("work", size=(100, 30))
        tmux.type("work:", "claude")
        tmux.shows("work:", "for shortcuts")
        covey.json("tmux", "link", tmux.socket)
        until_ready(covey, pane)
        assert [(one["agent"], one["state"]) for one in covey.json("panes")["panes"]] == [("claude", "idle")]

        step = lab.model.say("Seen from tmux.", hold="before")
        turn = covey.json("prompt", pane, "Two\nlines", "--no-wait")["turn"]
        covey.json("wait", pane, "--state", "working")
        step.release.set()
        assert covey.json("wait", "--turn", turn)["reply"] == "Seen from tmux."
        assert step.request.prompt == "Two\nlines"

        started = covey.json("new", "--tab", "tmux:work", "--agent", "claude")
        assert "mcp" not in started["command"]
        until_ready(covey, started["handle"])
