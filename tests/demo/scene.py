"""The demo itself, inside the isolation: a small project, three agents, a shell, and the script that they follow."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.demo.bridge import forward
from tests.lab.agent_panes import start
from tests.lab.agents import Claude, Codex
from tests.lab.browser.app import page
from tests.lab.host import Covey, Lab
from tests.lab.isolation import require_isolation
from tests.lab.model import Model, Request, Step
from tests.lab.panes import only_card

NOTICE = """\
This is a demo. Claude Code and Codex are the real programs, but the model behind them is a short script,
so they can only play one scene: tell `lead` to ask `reviewer` for a review.
They have no network and none of your files."""
CODE = '''def average(values):\n    """The arithmetic mean."""\n    return sum(values) / len(values)\n'''
TEST = """import unittest

from stats import average


class Average(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(average([1, 2, 6]), 3)
"""
TASK = "Review stats.py. Reply with any bug that you find."
FINDING = "One bug: average([]) divides by zero. Raise ValueError for an empty list."
OTHERWISE = "I am a script, not a model. Tell lead: Ask reviewer for a review."


def reply(lab: Lab, request: Request) -> Step:
    prompt, result = request.prompt or "", request.tool_result or ""
    if TASK in prompt:
        return Step(FINDING)
    if FINDING in result:
        return Step("The reviewer found one bug: average([]) divides by zero.")
    if result:
        return Step(f"The tool said: {result.strip().splitlines()[-1]}")
    if "review" in prompt.lower():
        call = lab.agent(request.agent).mcp("prompt", {"pane": "reviewer", "text": TASK})
        return Step("I will hand this to the reviewer.", call)
    if "changelog" in prompt.lower():
        return Step("I will start the file.", lab.agent(request.agent).shell("touch CHANGELOG.md"))
    return Step(OTHERWISE)


def set_up(lab: Lab) -> None:
    covey = lab.covey
    (covey.folder / "stats.py").write_text(CODE)
    (covey.folder / "test_stats.py").write_text(TEST)
    subprocess.run(["git", "init", "-q", "-b", "main", covey.folder], check=True)
    for agent in lab.claude, lab.codex:
        agent.configure()
        covey.env |= agent.env
    lab.model.respond = lambda request: reply(lab, request)
    covey.start()
    covey.json("workspace", "rename", "project", "demo (scripted model)")
    for name, agent in ("lead", "claude"), ("reviewer", "codex"), ("docs", "claude"):
        start(lab, agent, "--name", name)
    covey.json("new", "--name", "tests")
    covey.json("prompt", "docs", "Start a changelog", "--no-wait")
    covey.json("run", "tests", "python -m unittest -v")


def ask_for_review(covey: Covey) -> int:
    return covey.json("prompt", "lead", "Ask reviewer for a review of stats.py", "--no-wait")["turn"]


def take_picture(covey: Covey, file: Path) -> None:
    """One review is done, and the card for a second is up."""
    covey.json("decide", only_card(covey)["id"], "pane")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with page(browser, covey) as app:
            app.page.emulate_media(color_scheme="dark")
            turn = ask_for_review(covey)
            app.decide("Allow")
            covey.json("wait", "--turn", turn)
            covey.json("prompt", "lead", "Get a second review", "--no-wait")
            expect(app.card.get_by_role("button", name="Allow")).to_be_enabled()
            app.page.screenshot(path=file, animations="disabled")


def main(shared: str, picture: str = "") -> None:
    require_isolation()
    with Model() as model, tempfile.TemporaryDirectory(prefix="demo-") as root, contextlib.suppress(KeyboardInterrupt):
        covey = Covey(Path(root), [Path(folder) for folder in os.get_exec_path()])
        with contextlib.closing(covey):
            agents = {agent.name: agent(covey.user_home, covey.folder, model.url) for agent in (Claude, Codex)}
            set_up(Lab(covey, model, agents))
            link = covey.json("url")["url"]
            if picture:
                take_picture(covey, Path(shared, "picture.png"))
            else:
                ask_for_review(covey)
                os.chdir(shared)
                forward("page.sock", ("127.0.0.1", urlsplit(link).port))
            print(link, flush=True)
            sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
