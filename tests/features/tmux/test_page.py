"""tmux's and herdr's sessions in the app."""

import os
import re

from playwright.sync_api import expect

from tests.lab.browser.app import MARKUP, page
from tests.lab.herdr import Herdr
from tests.lab.tmux import Tmux


def test_a_click_opens_what_tmux_and_herdr_host(chromium, stopped_covey, out):
    covey = stopped_covey
    (program := covey.root / "bin/herdr").parent.mkdir()
    program.write_text('#!/bin/sh\necho "$* at ${HERDR_SOCKET_PATH##*/}"; read _\n')
    program.chmod(0o755)
    covey.env |= {"TMUX_TMPDIR": str(covey.root), "PATH": f"{program.parent}{os.pathsep}{covey.env['PATH']}"}
    covey.start()
    with (
        Tmux(covey.root, covey.env, covey.folder) as tmux,
        Herdr(covey.user_home / ".config/herdr/herdr.sock") as herdr,
        page(chromium, covey) as app,
    ):
        herdr.listen()
        app.excuse("status of 4")
        app.page.get_by_role("button", name="Settings").click()
        app.dialog.get_by_role("tab", name="tmux").click()
        app.dialog.get_by_role("button", name="Link").click()
        expect(app.dialog.get_by_role("alert")).to_contain_text("No tmux server runs")
        tmux.session("work", size=(70, 15))
        (covey.folder / "codex").write_text(r"read _; printf '\033]7501;state=working\033\\'; cat")
        tmux("new-window", "-d", "-t", "work:", "sh", "codex")
        app.dialog.get_by_role("button", name="Link").click()
        expect(app.dialog).to_contain_text("2 panes")
        app.page.screenshot(path=out / "links-settings.png")
        app.page.keyboard.press("Escape")
        tmux.type("work:1", "Go")
        expect(app.pane_list.get_by_role("list", name="Agents")).to_contain_text(re.compile("work:1.0codex.*working"))

        app.pane_list.get_by_role("list", name="tmux").get_by_role("button", name="tmux:work:0.0").click()
        pane = app.focused_pane("tmux:work:0.0")
        pane.run("stty size")
        expect(pane.line("15 70")).to_be_visible()

        herdr.start_agent("w1:p1", "claude", "blocked", title=MARKUP)
        row = app.pane_list.get_by_role("button", name="via herdr")
        expect(row).to_contain_text("blocked")
        expect(row).to_contain_text(MARKUP)
        app.page.screenshot(path=out / "links.png")
        pane.header.get_by_role("button", name="Put away").click()
        expect(app.shown).to_have_count(0)
        assert tmux.ask("work:0", "#{pane_dead} #{pane_width}") == "0 70"

        row.dblclick()
        expect(app.shown).to_have_count(1)
        expect(app.shown).to_contain_text("terminal attach term_1 at herdr.sock")
        app.shown.locator("textarea").press("Enter")
        expect(app.shown).to_have_count(0)

        app.choose(app.pane_list.get_by_role("button", name="tmux:work:1.0"), "Close in tmux")
        app.page.get_by_role("button", name="Close it").click()
        expect(app.pane_list).not_to_contain_text("tmux:work:1.0")
        assert tmux("list-windows", "-F", "#{window_index}") == "0"

        app.page.get_by_role("button", name="Settings").click()
        app.dialog.get_by_role("tab", name="tmux").click()
        app.dialog.get_by_role("button", name="Unlink").click()
        expect(app.page.locator(".pane-list")).not_to_contain_text("tmux:")
