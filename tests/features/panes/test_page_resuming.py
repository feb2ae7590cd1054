"""Undoing a close after its conversation has been resumed in another pane."""

from pathlib import Path

from playwright.sync_api import Browser, expect

from tests.lab.agent_panes import start
from tests.lab.browser.app import page
from tests.lab.host import Lab
from tests.lab.panes import listed
from tests.lab.waiting import eventually


def test_undo_leads_to_the_pane_that_has_taken_up_the_conversation(lab: Lab, chromium: Browser, out: Path) -> None:
    covey, first = lab.covey, start(lab, "claude")
    covey.json("prompt", first, "Remember the aardvark")
    conversation = eventually(lambda: listed(covey, first)["conversation"])
    covey.json("close", first)
    covey.json("new", "--agent", "claude", "--resume", conversation)
    with page(chromium, covey) as app:
        app.new_pane()
        app.command("Reopen claude-1")
        expect(app.page.get_by_text("That conversation is already open in claude-2")).to_be_visible()
        app.focused_pane("claude-2")
        app.page.screenshot(path=out / "undo-of-a-resumed-conversation.png")
    assert [pane["handle"] for pane in covey.json("panes")["panes"]] == ["claude-2", "shell-3"]
