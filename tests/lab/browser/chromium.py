"""The browser that scripts/setup fetched, or else the system's."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

BROWSERS = Path(__file__).parents[3] / ".tools/browsers"


def _find(playwright: Playwright) -> Path | str | None:
    downloaded = Path(playwright.chromium.executable_path)
    return downloaded if downloaded.exists() else shutil.which("chromium")


def _playwright() -> AbstractContextManager[Playwright]:
    os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(BROWSERS)
    return sync_playwright()


@cache
def executable() -> Path | str | None:
    with _playwright() as playwright:
        return _find(playwright)


@contextmanager
def launched() -> Iterator[Browser]:
    with _playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        with closing(playwright.chromium.launch(executable_path=_find(playwright), args=flags)) as browser:
            yield browser


class SharedChromium(ExitStack):
    """One browser for many tests.

    Playwright's sync API leaves its event loop marked as running in the thread, which forbids every other loop there.
    So that mark is set only while a test has the browser.
    """

    def __init__(self) -> None:
        super().__init__()
        self._browser = self.enter_context(launched())
        self._loop = asyncio.get_running_loop()
        self.callback(asyncio._set_running_loop, self._loop)
        asyncio._set_running_loop(None)

    @contextmanager
    def lent(self) -> Iterator[Browser]:
        asyncio._set_running_loop(self._loop)
        try:
            yield self._browser
            for context in self._browser.contexts:
                context.close()
        finally:
            asyncio._set_running_loop(None)
