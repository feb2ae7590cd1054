"""A real agent's own permission prompts in the page: on a card, in its pane and in its chat view."""

from pathlib import Path

from playwright.sync_api import Browser, Locator, expect

from tests.lab.agent_panes import start
from tests.lab.browser.app import PHONE, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.host import Lab
from tests.lab.model import ToolCall
from tests.lab.waiting import eventually

PATCH = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: notes.txt\n+one\n+++ two\n*** End Patch\nEOF"


def apart(one: Locator, other: Locator) -> bool:
    a, b = one.bounding_box(), other.bounding_box()
    assert a and b
    across = a["x"] + a["width"] <= b["x"] or b["x"] + b["width"] <= a["x"]
    return across or a["y"] + a["height"] <= b["y"] or b["y"] + b["height"] <= a["y"]


def test_a_prompt_is_answered_in_the_pane_on_the_card_and_in_the_chat(lab: Lab, chromium: Browser, out: Path) -> None:
    covey, model = lab.covey, lab.model

    def ask(call: ToolCall) -> None:
        model.say(tool=call, when=(words := f"Job {len(model.requests)}"))
        covey.json("prompt", pane.id, words, "--no-wait")

    with page(chromium, covey) as app:
        pane = app.pane(start(lab, "codex", "--", "--sandbox", "read-only"))
        ask(lab.codex.shell("touch one"))
        bar = pane.section.get_by_role("group", name="Waiting for you")
        expect(bar).to_contain_text("touch one")
        expect(app.page).to_have_title("(1) blocked · Covey")
        eventually(lambda: apart(app.card, pane.section))
        expect(bar.get_by_role("button", name="Allow")).to_be_enabled()
        app.page.screenshot(path=out / "dialog.png")
        expect_accessible(app, ".held-dialog")
        bar.get_by_role("button", name="Allow").click()
        eventually((covey.folder / "one").exists)

        covey.json("wait", pane.id, "--state", "idle")
        app.page.set_viewport_size(PHONE)
        app.page.emulate_media(color_scheme="dark")
        ask(ToolCall("exec_command", {"cmd": PATCH}))
        expect(app.card.locator("[data-change=added]")).to_have_text(["+one", "+++ two"])
        eventually(lambda: apart(app.card, pane.section))
        expect(bar.get_by_role("button", name="Allow")).to_have_count(0)
        app.page.screenshot(path=out / "dialog-phone.png")
        app.decide("Deny")

        covey.json("wait", pane.id, "--state", "idle")
        app.command("Show as a chat")
        ask(lab.codex.shell("touch two"))
        inline = pane.section.locator(".chat-cards")
        expect(inline).to_contain_text("touch two")
        expect(app.card).to_be_hidden()
        app.page.screenshot(path=out / "dialog-chat.png")
        inline.get_by_role("button", name="Answer in the pane").click()
        expect(pane.keyboard).to_be_focused()
        expect(pane.terminal).to_contain_text("Yes, proceed")
        assert not (covey.folder / "two").exists()
