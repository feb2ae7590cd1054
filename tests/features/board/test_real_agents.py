"""A backlog goes to main with real agents of three vendors, while the host is killed. SEED chooses other moments."""

import json
import os
import random
import re
import time

import pytest
from playwright.sync_api import expect

from tests.features.landing.finishing import CountedCheck
from tests.lab.agent_panes import start
from tests.lab.browser.app import page
from tests.lab.clients import crash
from tests.lab.model import Step
from tests.lab.panes import only_card
from tests.lab.repos import POEM, project
from tests.lab.waiting import eventually

BACKLOG = """\
- Write the first part
- Build on the first part (after 1)
- Build on both (after 1, 2)
- Say three
- Say drei
- Go left
- Go right
- Fail once
- Never pass
- Add ten
- Add eleven
- Add twelve
"""
TOGETHER = "if test -e left -a -e right; then echo 'FAILED: left and right'; exit 1; fi"
KEEP_BOTH = "git add -A && git commit -qm 'Task {0}' && git merge -q -X ours main && echo {1} >> poem.txt"
# For each task: its agent's first command, and the one for a problem.
COMMANDS = {
    2: ("cp task-1 from-1", None),
    3: ("cat task-1 task-2 > from-both", None),
    4: ("sed -i 's/line 3$/three/' poem.txt", KEEP_BOTH.format(4, "drei")),
    5: ("sed -i 's/line 3$/drei/' poem.txt", KEEP_BOTH.format(5, "three")),
    6: ("touch left", "mv left mended"),
    7: ("touch right", "mv right mended"),
    8: ("touch bad-8", "rm bad-8"),
    9: ("touch bad-9", "echo again >> bad-9"),
}
QUIET_SECONDS = 90
KILLS = int(os.environ.get("KILLS", 6))


def respond(lab, request):
    (task,) = map(int, set(re.findall(r"Do task (\d+) of", json.dumps(request.body))))
    if request.prompt is None:
        return Step(f"Task {task} is finished.")
    first, mend = COMMANDS.get(task, ("true", None))
    command = f"{first} && echo {task} >> task-{task}" if "Do task" in request.prompt else mend
    return Step("", lab.agent(request.agent).shell(command))


def standing(covey):
    return "".join(covey.run(*words).stdout for words in (["task", "list"], ["panes"], ["approvals"], ["turns"]))


def allow_what_agents_ask(covey):
    for card in json.loads(covey.run("approvals", "--json").stdout or "{}").get("approvals", []):
        # A dialog that has outlasted its host, or that no hook has told of, is answered in its pane.
        if card["kind"] == "permission" and covey.run("approve", card["id"]).returncode:
            covey.run("key", card["pane"], "Enter")


@pytest.mark.timeout(600)
def test_twelve_tasks_go_to_main_with_one_command_and_main_is_never_red(lab):
    covey = lab.covey
    chance = random.Random(int(os.environ.get("SEED", 1)))
    repo = project(covey, {"poem.txt": POEM, "TODO.md": BACKLOG})
    first = repo.git("rev-parse", "main")
    (covey.user_home / ".gemini/trustedFolders.json").write_text(json.dumps({str(covey.root): "TRUST_FOLDER"}))
    covey.json("close", start(lab, "codex"))
    check = CountedCheck(covey, before=TOGETHER)
    covey.json("isolate", "--check", check.command)
    covey.json("task", "import", "TODO.md")
    # So that the two which conflict, and the two which break together, begin from the same base.
    for task in 7, 6, 5, 4:
        covey.json("task", "move", task, "--first")
    lab.model.respond = lambda request: respond(lab, request)

    run = covey.popen("task", "run", "--agents", "claude,codex,gemini", "--parallel", 4, "--land", "merge", "--json")
    eventually(lambda: len(covey.json("panes")["panes"]) == 4, 60)
    kills = sorted(chance.sample(range(2, 30), KILLS))
    progress = 0, time.monotonic()
    while run.poll() is None:
        if len(lab.model.requests) > progress[0]:
            progress = len(lab.model.requests), time.monotonic()
        assert time.monotonic() < progress[1] + QUIET_SECONDS, standing(covey)
        allow_what_agents_ask(covey)
        if kills and len(lab.model.requests) >= kills[0]:
            kills.pop(0)
            time.sleep(chance.uniform(0, 0.5))
            crash(covey)
            covey.start()
        time.sleep(0.3)

    tasks = {one["task"]: one for one in json.loads(run.communicate()[0])["tasks"]}
    reasons = {number: one["reason"] for number, one in tasks.items() if one["status"] != "done"}
    assert list(reasons) == [9], reasons
    assert re.fullmatch(r"The check exited with 1.* Its agent has had 3 turns to mend its work.", reasons[9])
    landed = [number for number in range(1, 13) if number != 9]
    assert ([number for number in sorted(tasks) if tasks[number]["status"] == "done"], kills) == (landed, [])
    assert [repo.read(f"task-{number}") for number in landed] == [f"{number}\n" for number in landed]
    assert (repo.read("from-both"), check.passed_all_of(repo, first)) == ("1\n2\n", True)
    assert {"three", "drei"} < set(repo.read("poem.txt").split())
    assert len({"left", "right", "mended", "bad-8", "bad-9"}.intersection(repo.git("ls-files").split())) == 2
    assert "Task 9 (Never pass) is stuck" in only_card(covey)["sentence"]
    assert [pane["handle"] for pane in covey.json("panes")["panes"]] == ["task-9-never-pass"]

    attempts = [attempt for number in landed for attempt in covey.json("task", "show", number)["attempts"]]
    assert (len(attempts), {one["agent"] for one in attempts}) == (11, {"claude", "codex", "gemini"})
    for attempt in {one["agent"]: one for one in attempts}.values():
        task = attempt["task"]
        assert attempt["spending"]["output"] > 0
        assert f"[agent] Task {task} is finished." in covey.json("task", "transcript", task)["text"]
        assert f"+{task}" in covey.run("task", "diff", task).stdout


def test_a_lead_asks_for_a_reviewed_run_over_mcp_with_one_card(lab, chromium, out):
    covey, model = lab.covey, lab.model
    repo = project(covey, {"poem.txt": POEM})
    lead = start(lab, "claude", "--name", "lead")
    model.say(tool=lab.claude.mcp("task", {"action": "add", "task": "Greet", "body": "In a file"}), when="Plan it")
    model.say(tool=lab.claude.mcp("task", {"action": "run", "agents": ["pi"], "review": "claude"}), when="[open]")
    model.say("", lab.agent("pi").shell("echo hello > greeting"), when="Do task 1")
    model.say("VERDICT: approve", when="Review the changes")
    told = model.say("It waits for you.", when="ready to land")
    turn = covey.json("prompt", lead, "Plan it", "--no-wait")["turn"]
    card = only_card(covey)
    assert card["sentence"] == "lead wants to have new agents do 1 task of the board."
    covey.json("approve", card["id"])
    assert covey.json("wait", "--turn", turn, "--timeout", 90)["reply"] == "It waits for you."
    assert "1 [ready] Greet" in told.request.tool_result
    assert covey.json("task", "land", 1)["status"] == "done"
    assert [member["unread"] for room in covey.json("room", "list")["rooms"] for member in room["members"]] == [0]
    assert (repo.read("greeting"), covey.json("task", "show", 1)["attempts"][0]["review"]) == ("hello\n", "approved")

    with page(chromium, covey) as app:
        app.lead("L")
        app.page.locator('[data-task="1"]').click()
        app.page.get_by_role("radio", name="conversation").click()
        said = app.page.get_by_role("group", name="Conversation")
        expect(said).to_contain_text("echo hello > greeting")
        said.get_by_label("Whose conversation").select_option(label="2. claude")
        expect(said).to_contain_text("[agent] VERDICT: approve")
        app.page.screenshot(path=out / "board-conversation.png")
