"""The chat view and the History panel, with a real agent."""

from pathlib import Path

from playwright.sync_api import Browser, expect

from tests.lab.agent_panes import answer_dialog, prompts_seen, start
from tests.lab.browser.app import MARKUP, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.browser.file_drops import copy_image
from tests.lab.host import Lab
from tests.lab.panes import listed
from tests.lab.transcript_samples import write_turns
from tests.lab.waiting import eventually

ANSWER = f"""## Made it

It is **there** now. {MARKUP} ![chart](https://example.invalid/c.png) [trap](javascript:alert(1))

```sh
ls made.txt
```

| File | Size |
|---|---|
| `made.txt` | 0 |
"""


def test_a_conversation_in_the_chat_view_and_then_in_the_history(lab: Lab, chromium: Browser, out: Path) -> None:
    covey, model = lab.covey, lab.model
    with page(chromium, covey) as app:
        pane = app.pane(start(lab, "claude"))
        log, box = pane.section.get_by_role("log"), pane.section.get_by_role("textbox", name="Message")
        pane.keyboard.focus()
        terminal = pane.terminal.element_handle()
        app.command("Show as a chat")
        expect(box).to_be_focused()
        expect(log).to_contain_text("No messages yet")

        # Unsent text holds other prompts back, and outlasts a reload.
        box.press_sequentially("Make it")
        box.press("Shift+Enter")
        box.press_sequentially("now")
        box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
        copy_image(app)
        box.press("ControlOrMeta+V")
        expect(pane.section.get_by_role("button", name="Remove image.png")).to_be_visible()
        eventually(lambda: app.page.evaluate("() => !Object.keys(sessionStorage).some((key) => /draft/.test(key))"))
        held = covey.json("prompt", pane.id, "From outside", "--no-wait")
        assert "unsent text in its chat view" in held["reason"]
        assert [one["held_by_chat"] for one in listed(covey, pane.id)["prompts"]] == [True]
        covey.json("prompt", pane.id, "--cancel", held["turn"])
        assert terminal.evaluate("(element) => element.isConnected")
        app.page.reload()
        expect(box).to_have_value("Make it\nnow")
        expect(box).to_be_focused()

        model.say("I will make it.", lab.claude.shell("touch made.txt"), when="Make it")
        answer = model.say(ANSWER, hold="before")
        box.press("Enter")
        expect(pane.section.get_by_role("status")).to_contain_text("is asking for permission")
        assert Path(prompts_seen(lab)[0].split("`")[1]).read_bytes().startswith(b"\x89PNG")
        answer_dialog(covey, pane.id, "Enter")
        expect(log).to_contain_text("Working")

        # A message that waits its turn is not held by the next one being written.
        long = model.say("A long answer.\n\n", hold="after", when="Go on")
        box.fill("Go on")
        box.press("Enter")
        box.fill("Unsent")
        eventually(lambda: len(listed(covey, pane.id)["prompts"]) == 2)
        answer.release.set()
        expect(log.locator("strong")).to_have_text("there")
        expect(log.locator(".code-block")).to_have_text("ls made.txt")
        expect(log).to_contain_text(MARKUP)
        expect(log.locator("img, a[href^=javascript]")).to_have_count(0)
        expect(pane.section.locator(".chat")).to_contain_text("15 tokens")
        log.locator("summary", has_text="touch made.txt").click()
        expect(log.locator("details")).to_contain_text("no output")
        assert long.seen.wait(30)
        covey.json("wait", pane.id, "--text", "A long answer.")
        expect(app.pane_list).not_to_contain_text("It is there now.")
        app.page.screenshot(path=out / "chat.png")
        pane.section.get_by_role("button", name="Stop").click()
        expect(log).to_contain_text("Interrupted.")
        expect_accessible(app, ".chat")
        first = covey.json("transcript", pane.id, "--last")
        assert first["text"] == ANSWER

        box.fill("/clear")
        box.press("Enter")
        expect(log).not_to_contain_text("Make it")
        pane.section.get_by_title("Switch the model").click()
        app.page.get_by_role("menuitem", name="haiku").click()
        switched = model.say("After the switch.", when="Which")
        box.fill("¿Which model?")
        box.press("Enter")
        expect(log).to_contain_text("After the switch.")
        expect(app.page.locator(".pane-row-detail")).to_contain_text("After the switch.")
        assert "[from the owner] ¿Which" in prompts_seen(lab)[-1]
        expect(log.locator("[data-kind=user]").last).to_have_text("Prompt: ¿Which model?")
        assert "haiku" in switched.request.body["model"]
        app.command("Show the terminal")
        expect(box).to_have_count(0)
        expect(pane.keyboard).to_be_focused()

        write_turns(covey.user_home, covey.folder, "long", [(f"Question {n}", f"Answer {n}") for n in range(50)])
        app.lead("h")
        expect(app.dialog.get_by_role("option")).to_have_count(3)
        app.dialog.get_by_role("option", name="Question 0").click()
        expect(app.dialog.get_by_text("Answer 49")).to_be_in_viewport()
        expect(app.dialog.locator(".message")).to_have_count(60)
        app.dialog.get_by_role("button", name="Show earlier messages").click()
        expect(app.dialog.locator(".message")).to_have_count(100)
        expect(app.dialog.get_by_text("Answer 20")).to_be_in_viewport()
        app.dialog.get_by_role("option", name="open").click()
        expect(app.dialog.get_by_role("button", name=f"Go to claude-{pane.id}")).to_be_visible()
        app.dialog.get_by_role("combobox").fill("make NOW")
        expect(app.dialog.get_by_role("option")).to_have_count(1)
        expect(app.dialog.get_by_role("log")).to_contain_text("It is there now.")
        app.page.screenshot(path=out / "history.png")
        expect_accessible(app, ".history")
        app.page.keyboard.press("Enter")
        resumed = app.focused_pane(f"claude-{pane.id + 1}")
        covey.json("wait", resumed.id, "--text", "A long answer.")
