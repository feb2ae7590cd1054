"""The page's terminal with real agents in it."""

from playwright.sync_api import Browser, expect

from tests.lab.agent_panes import each_agent, start
from tests.lab.browser.app import page
from tests.lab.browser.file_drops import copy_image
from tests.lab.browser.picture import expect_a_reload_to_change_nothing
from tests.lab.host import Lab


@each_agent
def test_a_prompt_with_two_lines_and_an_image_survives_a_reload(lab: Lab, chromium: Browser, agent: str) -> None:
    with page(chromium, lab.covey) as app:
        pane = app.pane(start(lab, agent))
        answer = lab.model.say("Seen, **with 日本語** and `code`.", when="second line")

        def type_line(text: str) -> None:
            pane.keyboard.press_sequentially(text)
            expect(pane.terminal).to_contain_text(text)
            # Keys that come in a burst are taken for a paste.
            lab.covey.json("wait", pane.id, "--quiet", 0.3)

        type_line("first line")
        pane.keyboard.press("Shift+Enter")
        type_line("second line")
        expect_a_reload_to_change_nothing(app, pane)
        pane.keyboard.press("Shift+Enter")
        copy_image(app)
        pane.keyboard.press("Control+Shift+V")
        expect(pane.terminal).to_contain_text("[Image #1]")
        type_line("third line")
        pane.keyboard.press("Enter")

        expect(pane.terminal).to_contain_text("Seen, with 日本語")
        assert any("first line\nsecond line\n" in given.text for given in answer.request.inputs)
        assert "iVBORw0KGgo" in str(answer.request.body)  # how a PNG starts, in base64
        lab.covey.json("wait", pane.id, "--state", "idle")
        expect_a_reload_to_change_nothing(app, pane)
