"""Splits, tabs and workspaces."""

import json
from typing import Any

from playwright.sync_api import expect

from tests.lab.browser.app import App, Pane
from tests.lab.waiting import eventually


def layout(app: App) -> Any:
    return app.covey.json("workspaces")["workspaces"][0]["tabs"][0]["layout"]


def width(pane: Pane) -> int:
    return int(pane.section.evaluate("section => section.offsetWidth"))


def test_splits_resize_and_drag_without_rebuilding_a_terminal(app: App) -> None:
    left, right = app.new_pane("--name", "left"), app.new_pane("--name", "right")
    right.terminal.click()
    terminal, half = right.terminal.element_handle(), width(left)
    divider = app.page.get_by_role("separator")
    divider.hover()
    app.page.mouse.down()
    app.page.mouse.move(550, 400, steps=3)
    app.page.mouse.up()
    eventually(lambda: round(layout(app)["sizes"][0], 2) == 0.25)
    assert abs(width(left) - half / 2) < 5
    expect(right.keyboard).to_be_focused()
    divider.press("ArrowRight")
    eventually(lambda: round(layout(app)["sizes"][0], 2) == 0.28)
    divider.dblclick()
    eventually(lambda: layout(app)["sizes"] == [0.5, 0.5])

    right.header.drag_to(left.section, steps=3)
    eventually(lambda: layout(app)["children"] == [right.id, left.id])
    app.page.wait_for_function("terminal => terminal.getBoundingClientRect().left < 300", arg=terminal)
    right.header.drag_to(left.section, target_position={"x": half / 2, "y": 800}, steps=3)
    expect(divider).to_have_attribute("aria-orientation", "horizontal")
    assert layout(app)["children"] == [left.id, right.id]

    app.lead("r")
    app.dialog.get_by_role("radio", name="Shell").press("Enter")
    third = app.focused_pane("shell-3")
    assert layout(app)["children"][1]["children"] == [right.id, third.id]
    app.lead("ArrowLeft")
    expect(right.keyboard).to_be_focused()
    app.lead("Shift+ArrowUp")
    eventually(lambda: layout(app)["children"][0] == right.id)
    app.lead("v")
    eventually(lambda: layout(app)["children"] == [right.id, left.id, third.id])
    assert terminal.evaluate("terminal => terminal.isConnected")


def test_tabs_and_workspaces(app: App) -> None:
    first, mover = app.new_pane("--name", "first"), app.new_pane("--name", "mover")
    app.page.get_by_role("button", name="New tab").click()
    third = app.focused_pane("shell-3")
    app.tabs.last.dblclick()
    app.answer("build")
    expect(app.tabs).to_have_text(["first+1", "build"])
    app.tabs.last.drag_to(app.tabs.first, steps=3)
    expect(app.tabs).to_have_text(["build", "first+1"])

    app.lead("2")
    expect(first.keyboard).to_be_focused()
    mover.header.drag_to(app.tabs.first, steps=3)
    expect(third.section).to_be_visible()
    expect(mover.keyboard).to_be_focused()
    app.page.reload()
    expect(mover.keyboard).to_be_focused()

    other = app.covey.root / "other"
    other.mkdir()
    app.covey.json("start", cwd=other)
    expect(app.page.get_by_role("heading", name="No panes in other")).to_be_visible()
    app.lead("k")
    expect(mover.keyboard).to_be_focused()
    app.lead("m")
    app.dialog.get_by_role("option", name="other").click()
    expect(app.tabs).to_have_text(["mover"])
    expect(mover.keyboard).to_be_focused()

    app.choose(app.workspaces.last, "Rename workspace")
    app.answer("site")
    expect(app.workspaces).to_have_text(["project", "site"])
    app.workspaces.last.drag_to(app.workspaces.first, steps=3)
    expect(app.workspaces).to_have_text(["site", "project"])
    app.choose(app.workspaces.first, "Close workspace")
    expect(app.workspaces).to_have_text(["project"])
    expect(third.keyboard).to_be_focused()
    app.command("site")
    expect(app.workspaces).to_have_text(["site", "project"])
    expect(mover.keyboard).to_be_focused()


def test_only_shown_panes_are_streamed(visitor: App) -> None:
    app, sent = visitor, []
    app.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    app.sign_in()
    first, second = app.new_pane(), app.new_pane()
    elsewhere = app.new_pane("--tab", app.covey.json("tab", "new")["tab"])

    def watched() -> set[int]:
        app.page.evaluate("0")
        messages = (json.loads(frame) for frame in sent if isinstance(frame, str))
        latest = {message["pane"]: message["on"] for message in messages if message["type"] == "watch"}
        return {pane for pane, on in latest.items() if on}

    expect(app.tabs).to_have_text(["shell-1+1", "shell-3"])
    eventually(lambda: watched() == {first.id, second.id})
    first.header.get_by_role("button", name="Maximise").click()
    eventually(lambda: watched() == {first.id})
    app.covey.json("send", second.id, "echo meanwhile", "--enter")
    app.page.keyboard.press("Control+Shift+.")
    eventually(lambda: watched() == {elsewhere.id})
    app.page.keyboard.press("Control+Shift+,")
    first.header.get_by_role("button", name="Show all panes").click()
    expect(second.line("meanwhile")).to_be_visible()
