"""Copies of the person's files in the state folder go when they are no longer needed."""

import os
import time

from covey.features.uploads.uploads import KEPT_SECONDS
from tests.lab.files import write
from tests.lab.waiting import eventually

# `cat` stands in for an agent that is given the person's settings with Covey's added.
AGENT = """name = "Cat"
executables = ["cat"]

[launch.add_to.CAT_SETTINGS]
holds = "path"
usual_paths = ["$HOME/cat.json"]
settings.covey = "{mcp_url}"
"""


def test_an_upload_expires_without_another_upload(stopped_covey):
    uploads = stopped_covey.home / "uploads"
    for name, seconds_left in {"old": -1, "due": 3, "new": 1000}.items():
        write(uploads, {f"{name}/picture.png": name})
        stored = time.time() - KEPT_SECONDS + seconds_left
        os.utime(uploads / name, (stored, stored))
    stopped_covey.start()
    eventually(lambda: os.listdir(uploads) == ["new"])


def test_the_copy_of_an_agents_settings_lasts_only_while_it_may_run(stopped_covey):
    covey = stopped_covey
    write(covey.home, {"agents/cat.toml": AGENT})

    def copies():
        return [path.read_text() for path in covey.home.glob("agents/cat/*")]

    write(covey.user_home, {"cat.json": '{"key": "first"}'})
    covey.start()
    covey.json("new", "--agent", "cat")
    covey.json("restart")
    assert ["first" in text for text in copies()] == [True]
    covey.cut_power()
    write(covey.user_home, {"cat.json": '{"key": "second"}'})
    covey.start()
    eventually(lambda: ["second" in text for text in copies()] == [True])
    covey.stop()
    assert copies() == []
    assert (covey.home / "agents/cat.toml").exists()
