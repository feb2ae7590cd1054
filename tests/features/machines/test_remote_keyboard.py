"""What is typed for a pane on another machine, or in tmux, never reaches a pane that took its place."""

import pytest
from playwright.sync_api import expect

from tests.features.machines.links import BOX
from tests.lab.browser.app import HOST_AWAY, page
from tests.lab.panes import Shell
from tests.lab.tmux import Tmux

NO_KEYBOARD = "No pane has the keyboard"


@pytest.fixture
def app(stopped_covey, box, chromium):
    """A page with a shell on each machine. The far one has the keyboard."""
    Shell(stopped_covey, "--name", "near")
    Shell(box.far, "--name", "far")
    with page(chromium, stopped_covey) as app:
        app.excuse(HOST_AWAY)
        app.focused_pane("near")
        app.workspaces.last.click()
        app.focused_pane("box:far")
        yield app


def type_line(app, line):
    app.page.keyboard.type(line)
    app.page.keyboard.press("Enter")


def expect_no_keyboard(app, reason):
    expect(app.notices).to_contain_text(f"{NO_KEYBOARD}{reason}")
    type_line(app, "touch stray")
    expect(app.page.locator("section[data-pane]:focus-within")).to_have_count(0)


def expect_nothing_typed_here(app):
    assert app.covey.json("run", "near", "ls")["output"] == ""


def test_a_restart_of_this_host_leaves_the_keyboard_on_the_other_machine(app, box):
    app.covey.json("restart")
    box.far.json("run", "far", "echo after the restart")
    expect(app.pane(BOX + 1).line("after the restart")).to_be_visible()
    app.focused_pane("box:far")
    type_line(app, "touch made; ls")
    expect(app.pane(BOX + 1).line("made")).to_be_visible()
    expect(app.notices).not_to_contain_text(NO_KEYBOARD)
    expect_nothing_typed_here(app)


def test_the_keyboard_waits_for_a_machine_that_is_slow_to_come_back(app, box, out):
    box.cut()
    app.covey.json("restart")
    expect_no_keyboard(app, "box:far cannot be reached")
    app.page.screenshot(path=out / "machines-no-keyboard.png")
    app.page.reload()
    expect_no_keyboard(app, "box:far cannot be reached")

    box.mend()
    app.covey.json("machine", "reconnect", "box")
    app.focused_pane("box:far")
    expect(app.notices).not_to_contain_text(NO_KEYBOARD)
    expect_nothing_typed_here(app)


def test_a_pane_that_the_person_chose_meanwhile_keeps_the_keyboard(app, box):
    box.cut()
    app.covey.json("restart")
    app.notices.get_by_role("button", name="Type here instead").click()
    app.focused_pane("near")
    box.mend()
    app.covey.json("machine", "reconnect", "box")
    expect(app.workspaces).to_have_count(2)
    type_line(app, "echo still here")
    expect(app.pane(1).line("still here")).to_be_visible()


def test_neither_an_agent_nor_a_removal_takes_the_keyboard_to_another_machine(app):
    app.covey.json("run", "near", "covey focus near")
    expect_no_keyboard(app, "box:far is no longer shown")
    app.notices.get_by_role("button", name="Back to box:far").click()
    app.focused_pane("box:far")

    app.covey.json("machine", "remove", "box")
    expect_no_keyboard(app, "box:far is no longer shown")
    expect_nothing_typed_here(app)


def test_a_restart_leaves_the_keyboard_in_a_tmux_pane(stopped_covey, chromium):
    covey = stopped_covey
    covey.env["TMUX_TMPDIR"] = str(covey.root)
    covey.start()
    Shell(covey, "--name", "near")
    with Tmux(covey.root, covey.env, covey.folder) as tmux, page(chromium, covey) as app:
        app.excuse(HOST_AWAY)
        tmux.session("work")
        covey.json("tmux", "link")
        app.pane_list.get_by_role("button", name="tmux:work:0.0").click()
        pane = app.focused_pane("tmux:work:0.0")
        covey.json("restart")
        tmux.type("work:0", "echo after the restart")
        expect(pane.line("after the restart")).to_be_visible()
        app.focused_pane("tmux:work:0.0")
