"""The app in Chromium: from a key to its echo, from a click on a tab to its terminals, and the size of the bundle."""

import gzip
import itertools
import re
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from playwright.sync_api import Browser, Page

from benchmarks import workloads
from benchmarks.hosts import CoveyHost, running_covey, scratch
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from covey.server.http.app import STATIC
from scripts.toolchain import CHECKOUT
from tests.lab.browser.app import LAPTOP, App, page
from tests.lab.browser.chromium import launched

FRAME_MS = 1000 / 60
SWITCH_LIMIT_MS = 100
BUNDLE_LIMIT_KB = 400
PANES, PANES_PER_TAB = 50, 5
# About a thousand lines, and more than the history holds.
HISTORIES = {"1,000 lines each": 100_000, "full histories": 1_500_000}
BARE = "bare xterm.js and PTY"

# Leaves in `window.took` the time from an event to the end of the first frame in which every element shows its text.
STOPWATCH = """([event, wanted]) => {
    const shows = ([selector, text]) => {
        const rows = document.querySelector(selector);
        return rows?.checkVisibility({ visibilityProperty: true }) && rows.textContent.includes(text);
    };
    window.took = new Promise((resolve) => addEventListener(event, ({ timeStamp }) => {
        // A message posted from a frame arrives once that frame is painted, and before the rows can change again.
        const { port1, port2 } = new MessageChannel();
        const look = () => requestAnimationFrame(() => port2.postMessage(0));
        port1.onmessage = () => (wanted.every(shows) ? resolve(performance.now() - timeStamp) : look());
        look();
    }, { once: true, capture: true }));
}"""
MOVED_ON = "([terminal, before]) => terminal.textContent !== before"
TOOK = "Promise.race([window.took, new Promise((resolve) => setTimeout(resolve, 20000, null))])"

_random = Random(workloads.SEED)


def elapsed(tab: Page) -> float:
    milliseconds = tab.evaluate(TOOK)
    expect(milliseconds is not None, "The page never showed what was expected.")
    return float(milliseconds)


class Typist:
    """Types into a terminal whose PTY echoes."""

    def __init__(self, tab: Page, within: str) -> None:
        self._tab, self._rows, self._line = tab, f"{within} .xterm-rows", ""
        self._keyboard = tab.locator(f"{within} textarea")
        self._numbers = itertools.count()

    def key_to_paint(self) -> float:
        self._keyboard.focus()
        if not 0 < len(self._line) < 40:
            self._line = f"line{next(self._numbers)}:"
            self._tab.keyboard.press("Control+u")
            self._tab.keyboard.type(self._line)
            self._tab.locator(self._rows, has_text=self._line).wait_for()
        self._line += "x"
        self._tab.evaluate(STOPWATCH, ["keydown", [[self._rows, self._line]]])
        # Keys come at any moment of a frame.
        self._tab.wait_for_timeout(_random.uniform(1, 2) * FRAME_MS)
        self._tab.keyboard.press("x")
        return elapsed(self._tab)


@contextmanager
def bare_page(browser: Browser) -> Iterator[Page]:
    with socket.create_server(("127.0.0.1", 0)) as listener, browser.new_context(viewport=LAPTOP) as context:
        command = [sys.executable, "-m", "benchmarks.browser_bare", str(listener.fileno())]
        with subprocess.Popen(command, cwd=CHECKOUT, pass_fds=[listener.fileno()]) as server:
            try:
                tab = context.new_page()
                tab.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/")
                yield tab
            finally:
                server.terminate()


def typing_rows(browser: Browser, rounds: int) -> Iterator[Row]:
    with running_covey() as covey, page(browser, covey) as app, bare_page(browser) as bare, scratch() as folder:
        typists = {"covey": Typist(app.page, f'[data-pane="{covey.open("cat")}"]'), BARE: Typist(bare, "body")}

        def compare(measure: str) -> Iterator[Row]:
            samplers = {name: typist.key_to_paint for name, typist in typists.items()}
            figures = interleaved(samplers, rounds, turns=4, burst=5, warm_up=3)
            yield Row(measure, "ms", figures["covey"], figures[BARE], BARE)
            behind = [ours - theirs for ours, theirs in zip(figures["covey"], figures[BARE], strict=True)]
            yield Row(f"{measure}, over the bare page", "ms", behind, limit=round(FRAME_MS, 1))

        yield from compare("Key to paint")
        workloads.write(log := folder / "log", workloads.log_lines, workloads.UNIQUE_BYTES)
        flood = app.new_pane("--", "sh", "-c", 'while cat "$1"; do :; done', "sh", log)
        flood.rows.filter(has_text=re.compile(r"\d")).first.wait_for()
        yield from compare("Key to paint beside a flood")
        app.page.wait_for_function(MOVED_ON, arg=[flood.terminal.element_handle(), flood.terminal.text_content()])


class Tabs:
    """Tabs full of panes. Each pane has printed a log, and echoes what it is sent."""

    def __init__(self, app: App, covey: CoveyHost, history: int) -> None:
        self._app, self._covey, self._visits = app, covey, itertools.count()
        workloads.write(log := covey.root / "log", workloads.log_lines, history)
        command = ["--", "sh", "-c", 'cat "$1"; exec cat', "sh", log]
        self._panes: dict[str, list[int]] = {}
        for number in range(PANES // PANES_PER_TAB):
            tab = covey.json("tab", "new", name := f"tab{number}")["tab"]
            self._panes[name] = [covey.json("new", "--tab", tab, *command)["pane"] for _ in range(PANES_PER_TAB)]
        covey.json("wait", self._panes[name][-1], "--text", workloads.LAST_LINE)
        covey.json("tab", "open", name)
        self._order = itertools.cycle(self._panes.items())

    def switch(self) -> float:
        """Every pane gets new output while hidden, so that a screen left from the last visit does not count."""
        name, panes = next(self._order)
        news = f"visit{next(self._visits)}."
        for pane in panes:
            self._covey.json("send", pane, news, "--enter")
        self._covey.json("wait", panes[-1], "--quiet", 0.2)
        self._app.page.evaluate(STOPWATCH, ["click", [[f'[data-pane="{pane}"] .xterm-rows', news] for pane in panes]])
        self._app.tabs.filter(has_text=name).click()
        return elapsed(self._app.page)


def switching_rows(browser: Browser, rounds: int) -> Iterator[Row]:
    for label, history in HISTORIES.items():
        with running_covey() as covey, page(browser, covey) as app:
            app.page.goto("about:blank")
            tabs = Tabs(app, covey, history)
            app.sign_in()
            first = [tabs.switch() for _ in range(PANES // PANES_PER_TAB - 1)]
            yield Row(f"First visit to a tab, {PANES} panes, {label}", "ms", first)
            [figures] = interleaved({"covey": tabs.switch}, rounds, burst=5, warm_up=1).values()
            yield Row(f"Switching tabs, {PANES} panes, {label}", "ms", figures, limit=SWITCH_LIMIT_MS)


def bundle_row(browser: Browser) -> Row:
    """Whatever the page fetches to show a terminal."""
    with running_covey() as covey, page(browser, covey) as app:
        app.new_pane().line("$").wait_for()
        paths = app.page.evaluate("performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname)")
    files = {STATIC / "index.html", *(STATIC / path[1:] for path in paths if path.startswith("/assets/"))}
    contents = [file.read_bytes() for file in files]
    expect(any(b"xterm-rows" in content for content in contents), "The page's script was not counted.")
    expect(not any(b"cm-announced" in content for content in contents), "The editor was loaded with no file open.")
    kilobytes = sum(len(gzip.compress(content)) for content in contents) / 1000
    return Row("Main bundle, gzip", "kB", [kilobytes], limit=BUNDLE_LIMIT_KB)


def rows(rounds: int) -> Iterator[Row]:
    with launched() as browser:
        yield from typing_rows(browser, rounds)
        yield from switching_rows(browser, rounds)
        yield bundle_row(browser)
