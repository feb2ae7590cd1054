"""Real agents have the same state, and take prompts, whoever has the keyboard."""

from playwright.sync_api import Browser, expect

from tests.lab.agent_panes import prompts_seen, start, with_agents
from tests.lab.browser.app import page
from tests.lab.clients import attached
from tests.lab.host import Lab
from tests.lab.waiting import eventually

FOCUS_OUT = b"\x1b[O"


def expect_idle(lab: Lab, pane: int, box: str) -> None:
    """Wait until the agent is idle, with its input box in this condition."""
    # The pause lets it draw its unfocused look. It may draw again later, and is `unknown` part-way through that.
    lab.covey.run("wait", pane, "--quiet", 0.4, "--timeout", 2)

    def is_idle() -> bool:
        explained = lab.covey.json("explain", pane)
        return (explained["state"], explained["evidence"]["input box"]) == ("idle", box)

    eventually(is_idle)


@with_agents("gemini")
def test_an_agent_takes_prompts_while_another_pane_has_the_keyboard(lab: Lab, chromium: Browser, agent: str) -> None:
    covey = lab.covey
    with page(chromium, covey) as app:
        pane = app.pane(start(lab, agent))
        shell = app.new_pane()

        def click_away() -> None:
            pane.terminal.click()
            expect(pane.keyboard).to_be_focused()
            shell.terminal.click()
            expect(shell.keyboard).to_be_focused()

        click_away()
        expect_idle(lab, pane.id, "empty")
        lab.model.say("Heard from afar.")
        assert covey.json("prompt", pane.id, "Are you there")["reply"] == "Heard from afar."
        expect(shell.keyboard).to_be_focused()

        covey.json("send", pane.id, "half a thought")
        expect(pane.terminal).to_contain_text("half a thought")
        click_away()
        expect_idle(lab, pane.id, "draft")
        assert prompts_seen(lab) == ["Are you there"]


@with_agents("qwen")
def test_an_agent_takes_prompts_after_an_attached_terminal_loses_the_focus(lab: Lab, agent: str) -> None:
    covey = lab.covey
    pane = start(lab, agent)
    with attached(covey, pane) as outer:
        outer.until(lambda: outer.screen.text().strip())
        outer.type(FOCUS_OUT)
        expect_idle(lab, pane, "empty")

        step = lab.model.say("Done unseen.", hold="before")
        turn = covey.json("prompt", pane, "Work on", "--no-wait")["turn"]
        assert step.seen.wait(30)
        outer.type(FOCUS_OUT)
        eventually(lambda: covey.json("explain", pane)["state"] == "working")
        step.release.set()
        assert covey.json("wait", "--turn", turn)["reply"] == "Done unseen."
        expect_idle(lab, pane, "empty")
