"""A phone behind a real HTTPS proxy, beside the computer's own page, with a real agent."""

from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, expect

from tests.lab.agent_panes import prompts_seen, start
from tests.lab.browser.app import HOST_AWAY, MARKUP, PHONE, App, page
from tests.lab.browser.axe import expect_accessible
from tests.lab.host import Lab
from tests.lab.panes import Shell, listed
from tests.lab.proxy import https_proxy
from tests.lab.waiting import eventually


def test_a_phone_is_paired_sees_who_is_blocked_approves_replies_and_is_revoked(
    lab: Lab, chromium: Browser, out: Path
) -> None:
    covey, model = lab.covey, lab.model
    with (
        https_proxy(covey) as url,
        page(chromium, covey) as desk,
        chromium.new_context(viewport=PHONE, is_mobile=True, has_touch=True, ignore_https_errors=True) as context,
    ):
        phone = App(context.new_page(), covey)
        phone.address, screen = urlsplit(url).netloc, phone.page
        phone.excuse(f"{HOST_AWAY}|status of (401|409)")
        shell, agent = Shell(covey), start(lab, "claude")
        handle = listed(covey, agent)["handle"]

        def button(name: str) -> None:
            screen.get_by_role("button", name=name).tap()

        desk.page.get_by_role("button", name="Settings").click()
        desk.dialog.get_by_role("tab", name="Devices").click()
        desk.dialog.get_by_label("Public address").fill(url)
        desk.page.keyboard.press("Enter")
        desk.dialog.get_by_role("button", name="Pair a device").click()
        expect(desk.dialog.get_by_role("img", name="QR code for phone")).to_be_visible()
        desk.page.screenshot(path=out / "phone-pairing.png")
        expect_accessible(desk, "[role=dialog]")
        sizes = {pane["pane"]: (pane["cols"], pane["rows"]) for pane in covey.json("panes")["panes"]}
        screen.goto(desk.dialog.locator(".pairing-code code").inner_text())
        rights = desk.dialog.get_by_role("group", name="phone")
        expect(rights).to_contain_text("Connected")
        expect(desk.dialog.get_by_role("img", name="QR code")).to_have_count(0)

        # It may only watch at first.
        model.say(f"I will **make** it. {MARKUP}", lab.claude.shell("touch made.txt"), when="Make it")
        model.say("It is there now.")
        covey.json("prompt", agent, "Make it", "--no-wait")
        needing = screen.get_by_role("list", name="Needs you").get_by_role("button")
        expect(needing).to_contain_text("blocked: permission")
        expect(screen.get_by_role("list", name="Rooms")).to_have_count(0)
        needing.tap()
        log = screen.get_by_role("log")
        expect(log).to_contain_text(f"I will make it. {MARKUP}")
        expect(screen.get_by_role("textbox")).to_have_count(0)
        expect(screen.get_by_role("button", name="Allow")).to_have_count(0)

        for right in "Approve", "Type", "Manage rooms":
            rights.get_by_role("switch", name=right).click()
            expect(rights.get_by_role("switch", name=right)).to_be_checked()
        box = screen.get_by_role("textbox", name=f"Message {handle}")
        expect(box).to_be_visible()
        expect(screen.get_by_role("button", name="Allow", exact=True)).to_be_enabled()
        screen.screenshot(path=out / "phone-chat.png")
        button("Back")
        expect(phone.card).to_contain_text("touch made.txt")
        expect(phone.card.get_by_role("checkbox")).to_have_count(0)
        expect(screen.get_by_role("list", name="Rooms")).to_be_visible()
        expect_accessible(phone, "main")
        screen.screenshot(path=out / "phone-home.png")
        button("Allow")
        eventually((covey.folder / "made.txt").exists)

        # A reply leaves the computer's unsent text alone.
        screen.get_by_role("listitem").filter(has_text="It is there now.").tap()
        compose = "async ([pane, action, text]) => (await fetch('/api/tools/chat_compose', {method: 'POST', "
        compose += "headers: {Authorization: `Bearer ${localStorage['covey.token']}`}, "
        compose += "body: JSON.stringify({pane, action, text})})).json()"
        desk.page.evaluate(compose, [agent, "draft", "Half a thought"])
        model.say("Glad to help.", when="Thank you")
        box.fill("Thank you")
        button("Send")
        expect(log).to_contain_text("Glad to help.")
        assert "Thank you" in prompts_seen(lab)
        assert desk.page.evaluate(compose, [agent, "load", ""])["draft"] == "Half a thought"
        screen.emulate_media(color_scheme="dark")
        screen.get_by_role("radio", name="terminal").tap()
        expect(screen.locator(".xterm-rows")).to_contain_text("Glad to help.")
        screen.screenshot(path=out / "phone-terminal.png")

        screen.go_back()
        screen.get_by_role("list", name="Terminals").get_by_role("button").tap()
        screen.get_by_role("textbox", name="Type into").fill("echo $((6*7))")
        button("Send")
        expect(screen.locator(".xterm-rows")).to_contain_text("42")

        button("Back")
        shell.run("covey message owner 'The build is green.'")
        screen.get_by_role("list", name="Rooms").get_by_role("button").tap()
        expect(log).to_contain_text("The build is green.")
        button("Wake idle agents")
        screen.get_by_role("textbox").fill("Ship it")
        button("Send")
        expect(log).to_contain_text("Ship it")
        screen.get_by_role("group", name="Members").get_by_role("button", name=handle).tap()
        screen.get_by_role("menuitem", name="Make coordinator").tap()
        expect(screen.get_by_role("img", name="Coordinator")).to_be_visible()
        screen.screenshot(path=out / "phone-room.png")

        assert sizes == {pane["pane"]: (pane["cols"], pane["rows"]) for pane in covey.json("panes")["panes"]}
        assert listed(covey, agent)["chat"] is None
        record = covey.json("activity", "--caller", "device:phone")["activity"]
        assert [(one["tool"], one["outcome"]) for one in record if one["tool"] != "pair"] == [
            (tool, "ran") for tool in ("chat_compose", "send", "message", "room")
        ]

        assert covey.json("activity", "--only", "asked")["activity"][-1]["reason"] == "by device:phone"

        rights.get_by_role("button", name="Revoke").click()
        expect(screen.get_by_role("heading", name="Pair this device")).to_be_visible()
        assert not phone.unexcused()
