"""The demo itself, inside the isolation: a small project, a lead that fills the board, and the agents' script."""

import contextlib
import json
import os
import re
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.demo.backlog import BACKLOG, CHECK, FILES, TODO
from tests.demo.bridge import forward
from tests.lab.agent_panes import set_for_claude, start
from tests.lab.agents import Claude, Codex
from tests.lab.browser.app import page
from tests.lab.host import Covey, Lab
from tests.lab.isolation import require_isolation
from tests.lab.model import Model, Request, Step, ToolCall
from tests.lab.panes import only_card
from tests.lab.repos import project
from tests.lab.waiting import eventually

NOTICE = """\
This is a demo. Claude Code and Codex are the real programs, but the model behind them is a short script,
so they can only play one scene. Allow the card of `lead` and open the board: ten tasks go to main, or get stuck.
The agents skip their own approvals here. They have no network and none of your files."""
OTHERWISE = "I am a script, not a model. Tell lead: Run the backlog."
THINKING_SECONDS = 2
Pause = Callable[[int, str], object]
"""What the model does before it answers for a task: about the `work`, its `mending` or its `review`."""


def as_lead(lab: Lab, request: Request, land: str) -> Step:
    result = request.tool_result or ""
    if "backlog" in (request.prompt or "").lower():
        return Step("I will put it on the board.", lab.claude.mcp("task", {"action": "import", "sources": ["TODO.md"]}))
    if "1 [open] Add the median" in result and "Of 10 tasks" not in result:
        run = {"action": "run", "agents": ["claude", "codex"], "parallel": 4, "review": "claude", "land": land}
        return Step("", lab.claude.mcp("task", run))
    return Step("The board has the backlog now." if result else OTHERWISE)


def reply(lab: Lab, request: Request, land: str, pause: Pause) -> Step:
    said = json.dumps(request.body)
    if "Review the changes" in (request.prompt or ""):
        pause(next(number for number, work in enumerate(BACKLOG, 1) if f"test_{work.name}.py" in said), "review")
        return Step("It is correct, and tested.\nVERDICT: approve")
    if not (found := re.search(r"Do task (\d+) of", said)) or int(found[1]) > len(BACKLOG):
        return as_lead(lab, request, land)
    work = BACKLOG[int(found[1]) - 1]
    if request.prompt is None:
        return Step(f"I added {work.name}(), with a test.")
    is_first = "Do task" in request.prompt
    pause(int(found[1]), "work" if is_first else "mending")
    if is_first and work.question:
        return Step(work.question)
    call = lab.agent(request.agent).shell(work.command(is_first))
    # Where it skips its approvals, Codex refuses a call that asks for one.
    return Step("", ToolCall(call.name, {"cmd": call.arguments["cmd"]}) if request.agent == "codex" else call)


def set_up(lab: Lab) -> None:
    covey = lab.covey
    project(covey, FILES | {"TODO.md": TODO})
    for agent in lab.claude, lab.codex:
        agent.configure()
        covey.env |= agent.env
    set_for_claude(lab, skipDangerousModePermissionPrompt=True)
    covey.start()
    covey.json("workspace", "rename", "project", "demo (scripted model)")
    covey.json("isolate", "--check", CHECK)
    covey.json("close", start(lab, "codex"))
    start(lab, "claude", "--name", "lead")
    covey.json("mode", "skip")
    covey.json("prompt", "lead", "Run the backlog in TODO.md", "--no-wait")


def take_picture(lab: Lab, file: Path) -> None:
    """Three tasks have landed, and one is at each of most stages. The model holds back the rest."""
    covey = lab.covey
    held = {(5, "mending"), (7, "review"), (9, "work")}
    never = threading.Event()
    lab.model.respond = lambda request: reply(lab, request, "ask", lambda *step: step in held and never.wait())
    set_up(lab)
    covey.json("approve", only_card(covey)["id"])

    def until(task: int, stage: str) -> None:
        reached = eventually(
            lambda: (shown := covey.json("task", "show", task))["stage"] in (stage, "stuck") and shown, 60
        )
        assert reached["stage"] == stage, reached

    for task in 1, 2, 3:
        until(task, "ready")
        covey.json("task", "land", task)
    for task, stage in (4, "stuck"), (6, "ready"), (7, "review"), (9, "working"):
        until(task, stage)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with page(browser, covey) as app:
            app.page.emulate_media(color_scheme="dark")
            app.page.set_viewport_size({"width": 1440, "height": 600})
            app.command("Show the board")
            expect(app.page.get_by_text("Add z-scores")).to_be_visible()
            app.page.screenshot(path=file, animations="disabled")
    never.set()


def main(shared: str, picture: str = "") -> None:
    require_isolation()
    with Model() as model, tempfile.TemporaryDirectory(prefix="demo-") as root, contextlib.suppress(KeyboardInterrupt):
        covey = Covey(Path(root), [Path(folder) for folder in os.get_exec_path()])
        with contextlib.closing(covey):
            agents = {agent.name: agent(covey.user_home, covey.folder, model.url) for agent in (Claude, Codex)}
            lab = Lab(covey, model, agents)
            if picture:
                take_picture(lab, Path(shared, "picture.png"))
            else:
                model.respond = lambda request: reply(lab, request, "merge", lambda *_: time.sleep(THINKING_SECONDS))
                set_up(lab)
            link = covey.json("url")["url"]
            if not picture:
                os.chdir(shared)
                forward("page.sock", ("127.0.0.1", urlsplit(link).port))
            print(link, flush=True)
            sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
