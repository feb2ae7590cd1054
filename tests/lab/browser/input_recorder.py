"""A program that records what the page's terminal sends it."""

import sys

from playwright.sync_api import expect

from tests.lab.browser.app import App, Pane

# Prints its argument, then records its raw input up to a full stop.
RECORDER = r"""
import os, sys, tty
tty.setraw(0)
os.write(1, b"waiting\r\n")
os.read(0, 1)
os.write(1, sys.argv[1].encode() + b"ready\r\n")
got = b""
while not got.endswith(b"."):
    got += os.read(0, 4096)
open("input", "wb").write(got[:-1])
os.write(1, b"recorded\r\n")
"""


def start_recorder(app: App, output: str = "") -> Pane:
    """The output comes only once the page is watching, so that it arrives live and not as part of a screen."""
    pane = app.new_pane("--", sys.executable, "-c", RECORDER, output)
    expect(pane.line("waiting")).to_be_visible()
    pane.keyboard.press("g")
    expect(pane.line("ready")).to_be_visible()
    return pane


def saved_input(app: App) -> bytes:
    return (app.covey.folder / "input").read_bytes()


def recorded(app: App, pane: Pane) -> bytes:
    pane.keyboard.press(".")
    expect(pane.line("recorded")).to_be_visible()
    return saved_input(app)
