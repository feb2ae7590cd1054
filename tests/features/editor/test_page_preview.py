"""Web pages in preview panes."""

import os
import threading
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.lab.browser.app import App
from tests.lab.browser.axe import expect_accessible

PUSHY = """<!doctype html><html lang="en"><title>Pushy</title><main><h1>Pushy</h1><input aria-label="Field"><p></p>
<script>
const refused = (attempt) => { try { return !attempt(); } catch { return true; } };
const tries = [() => top.localStorage, () => (top.location = "/other.html"), () => open("/other.html")];
document.querySelector("p").textContent = `refused ${tries.filter(refused).length}`;
document.querySelector("input").focus();
window.grabbed = true;
</script></main>"""


@pytest.fixture
def site(app: App) -> Iterator[str]:
    """The address of a server for the project's folder."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=app.covey.folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"127.0.0.1:{server.server_port}"
        try:
            yield address
        finally:
            server.shutdown()
        app.excuse(f"A request to http://{address}/")


def test_the_address_the_reload_and_the_new_tab(app: App, site: str) -> None:
    def write(name: str, heading: str) -> None:
        (app.covey.folder / name).write_text(f'<html lang="en"><title>Page</title><main><h1>{heading}</h1></main>')
        os.utime(app.covey.folder / name, (1e9, 1e9))  # The browser trusts its cache of a file this old.

    write("a.html", "First")
    write("b.html", "Second")
    section = app.pane(app.covey.json("open", f"http://{site}/a.html?<b>")["pane"]).section
    heading, address = section.frame_locator("iframe").locator("h1"), section.get_by_role("textbox", name="Address")
    expect(heading).to_have_text("First")
    expect(address).to_have_value(f"http://{site}/a.html?<b>")
    expect_accessible(app, ".preview-view")

    address.fill(f"{site}/b.html")
    address.press("Enter")
    expect(heading).to_have_text("Second")
    write("b.html", "Edited")
    section.get_by_role("button", name="Reload").click()
    expect(heading).to_have_text("Edited")

    address.fill("javascript://%0Aalert(1)")
    address.press("Enter")
    expect(app.page.get_by_text("needs an http or https address")).to_be_visible()
    with app.page.context.expect_page() as opened:
        section.get_by_role("button", name="Open in a new tab").click()
    expect(opened.value).to_have_url(f"http://{site}/b.html")


def test_a_page_that_an_agent_opens_stays_in_its_frame_and_leaves_the_keyboard(app: App, site: str) -> None:
    (app.covey.folder / "pushy.html").write_text(PUSHY)
    shell = app.new_pane()
    shell.run(f"covey open http://{site}/pushy.html")
    frame = app.page.frame_locator("iframe")
    expect(frame.locator("p")).to_have_text("refused 3")
    app.excuse("sandbox")
    app.page.frames[1].wait_for_function("window.grabbed")
    expect(shell.keyboard).to_be_focused()
    app.page.keyboard.type("echo still mine\n")
    expect(shell.line("still mine")).to_be_visible()

    app.page.locator(".preview-view").hover()
    frame.get_by_role("textbox").click()
    app.page.keyboard.type("given")
    expect(frame.get_by_role("textbox")).to_have_value("given")
