"""Drives Covey's page as a person would."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Page, ViewportSize, expect

from tests.lab.host import Covey

LAPTOP: ViewportSize = {"width": 1440, "height": 900}
PHONE: ViewportSize = {"width": 390, "height": 844}
MARKUP = "<img src=x onerror=alert(1)><b>bold"
HOST_AWAY = "WebSocket|ERR_CONNECTION|ERR_EMPTY_RESPONSE|ERR_SOCKET_NOT_CONNECTED"

# Only a failing test waits this long, and a passing one may share its cores with many others.
expect.set_options(timeout=20_000)


class Pane:
    """One pane's section of the page."""

    def __init__(self, page: Page, pane: int) -> None:
        self.id = pane
        self.section = page.locator(f'section[data-pane="{pane}"]')
        self.header = self.section.locator("header")
        self.terminal = self.section.locator(".xterm")
        self.keyboard = self.terminal.locator("textarea")
        self.rows = self.section.locator(".xterm-rows > div")

    def line(self, text: str) -> Locator:
        """The rows that hold just this text, which leaves out the command that printed it."""
        words = r"\s+".join(map(re.escape, text.split()))
        return self.rows.filter(has_text=re.compile(rf"^\s*{words}\s*$"))

    def lines(self) -> list[str]:
        return [row.replace("\xa0", " ").rstrip() for row in self.rows.all_text_contents()]

    def run(self, command: str) -> None:
        """Type a command at a shell's prompt, and press Enter."""
        expect(self.line("$").last).to_be_visible()
        self.keyboard.focus()
        self.section.page.keyboard.insert_text(command)
        self.keyboard.press("Enter")


class App:
    """One browser profile with one tab. `problems` collects console errors and requests to anywhere but the host."""

    def __init__(self, page: Page, covey: Covey) -> None:
        self.page = page
        self.covey = covey
        self.card = page.get_by_role("alertdialog")
        self.dialog = page.get_by_role("dialog")
        self.pane_list = page.get_by_role("navigation", name="Panes")
        self.tabs = page.get_by_role("navigation", name="Tabs").locator(".tab-title")
        self.workspaces = page.get_by_role("navigation", name="Workspaces").locator(".sidebar-row")
        self.notices = page.locator(".notices")
        self.shown = page.locator("section[data-pane]:visible")
        self.problems: list[str] = []
        self._excuses: list[str] = []
        self.address = urlsplit(covey.json("status")["mcp_url"]).netloc
        page.on("console", lambda message: self.problems.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", lambda request: self._check_address(request.url))
        page.on("websocket", lambda socket: self._check_address(socket.url))

    def link(self) -> str:
        return str(self.covey.json("url")["url"])

    def sign_in(self, link: str | None = None) -> None:
        self.page.goto(link or self.link())
        expect(self.page.get_by_role("button", name="New pane")).to_be_visible()

    def pane(self, pane: int) -> Pane:
        return Pane(self.page, pane)

    def new_pane(self, *args: object) -> Pane:
        """Start a pane with `covey new ARGS`."""
        return self.pane(self.covey.json("new", *args)["pane"])

    def focused_pane(self, title: str) -> Pane:
        """The pane of that name, once it has the keyboard."""
        section = self.page.locator("section[data-pane]:focus-within")
        expect(section.get_by_role("heading")).to_have_text(title)
        return self.pane(int(section.get_attribute("data-pane") or 0))

    def lead(self, key: str) -> None:
        """Press the leader, then a key."""
        self._shortcut("Control+Shift+X")
        self.page.keyboard.press(key)

    def command(self, words: str) -> None:
        """Run the palette's best match."""
        self._shortcut("Control+Shift+Space")
        self.dialog.get_by_role("combobox").fill(words)
        expect(self.dialog.get_by_role("option", selected=True)).to_contain_text(words)
        self.page.keyboard.press("Enter")

    def choose(self, target: Locator, item: str) -> None:
        """Right-click, and choose from the menu."""
        target.click(button="right")
        self.page.get_by_role("menuitem", name=item).click()

    def answer(self, text: str) -> None:
        """Fill a dialog's only field, and press Enter."""
        self.dialog.get_by_role("textbox").fill(text)
        self.page.keyboard.press("Enter")

    def decide(self, button: str) -> None:
        """Click "Allow" or "Deny" on the card."""
        self.card.get_by_role("button", name=button).click()

    def excuse(self, pattern: str) -> None:
        """Allow problems that the test causes on purpose. Chromium logs each refused request, in its own time."""
        self._excuses.append(pattern)

    def unexcused(self) -> list[str]:
        return [problem for problem in self.problems if not any(re.search(one, problem) for one in self._excuses)]

    def _shortcut(self, keys: str) -> None:
        # A dialog swallows shortcuts, and it closes on its call's answer, which can come after the call's effect.
        expect(self.page.locator("[role=dialog], [role=menu]")).to_have_count(0)
        self.page.keyboard.press(keys)

    def _check_address(self, url: str) -> None:
        if urlsplit(url).netloc != self.address:
            self.problems.append(f"A request to {url}")


@contextmanager
def signed_out_page(browser: Browser, covey: Covey, viewport: ViewportSize = LAPTOP) -> Iterator[App]:
    """A blank tab in a fresh profile. Leaving the block fails if the page had any problems."""
    with browser.new_context(viewport=viewport) as context:
        app = App(context.new_page(), covey)
        yield app
        assert not app.unexcused(), app.unexcused()


@contextmanager
def page(browser: Browser, covey: Covey, viewport: ViewportSize = LAPTOP) -> Iterator[App]:
    """The same, signed in to `covey`."""
    with signed_out_page(browser, covey, viewport) as app:
        app.sign_in()
        yield app
