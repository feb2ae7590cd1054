"""Notifications on a Linux desktop, with no page open."""

import os
import signal
import sys

import pytest
from playwright.sync_api import expect

from tests.lab.browser.app import App
from tests.lab.browser.stand_ins import become, stand_in
from tests.lab.waiting import eventually

# As the real one does, it waits, prints the action on a click, and closes the notification on SIGINT.
NOTIFY_SEND = """#!/usr/bin/env python3
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, signals := {signal.SIGINT, signal.SIGUSR1})
assert "--action=default=Show" in sys.argv
os.symlink(str(os.getpid()), banner := os.path.expanduser(f"~/{sys.argv[-2]}"))
if signal.sigwait(signals) == signal.SIGUSR1:
    print("default")
os.remove(banner)
"""


@pytest.mark.linux
def test_one_is_withdrawn_when_the_need_passes_and_a_click_leads_to_the_pane(app: App) -> None:
    covey, home = app.covey, app.covey.user_home
    app.page.goto("about:blank")
    (programs := covey.root / "desktop").mkdir()
    for name, text in ("notify-send", NOTIFY_SEND), ("browser", '#!/bin/sh\nln -s "$1" ~/opened'):
        (programs / name).write_text(text.replace("/usr/bin/env python3", sys.executable))
        (programs / name).chmod(0o755)
    covey.json("start", env={"PATH": f"{programs}:{covey.env['PATH']}", "BROWSER": str(programs / "browser")})
    app.new_pane()
    one, two = stand_in(app, "one"), stand_in(app, "two")
    eventually(lambda: "once the app is open" in covey.json("focus", 1)["done"])

    become(app, one, "blocked")
    eventually((banner := home / "Covey: one needs you").is_symlink)
    become(app, one, "working")
    eventually(lambda: not banner.is_symlink())

    become(app, two, "blocked")
    eventually((banner := home / "Covey: two needs you").is_symlink)
    os.kill(int(os.readlink(banner)), signal.SIGUSR1)
    eventually((home / "opened").is_symlink)
    app.page.goto(os.readlink(home / "opened"))
    expect(two.keyboard).to_be_focused()
    assert app.page.url == f"http://{app.address}/"
