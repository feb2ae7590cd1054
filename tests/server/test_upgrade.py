"""A released Covey that is in use is upgraded with `covey restart`, and everything in it is whole afterwards."""

import json
from dataclasses import dataclass

import psutil
import pytest

from scripts.toolchain import RELEASES
from tests.lab.agent_panes import start
from tests.lab.callers import Caller, Device, Member, Owner
from tests.lab.clients import Web, crash
from tests.lab.host import EXE, Covey, running
from tests.lab.panes import listed, python_pane
from tests.lab.release import start_released, upgrade
from tests.lab.repos import POEM, Repo, project, worktree
from tests.lab.waiting import eventually

pytestmark = pytest.mark.parametrize("release", RELEASES)

LISTINGS = [
    "workspaces",
    "panes --all",
    "read ann --lines 5000",
    "commands ann",
    "room list",
    "room read project",
    "task list",
    "note",
    "note plan",
    "claim",
    "worktree list --work",
    "diff feature",
    "review list --worktree feature",
    "isolate",
    "team list",
    "devices",
    "policy",
]
# Each host has its own: when a pane last printed or changed state, its notice of new mail, and counters of changes.
NOT_STORED = {"activity", "active", "since", "arrival", "revision"}
COUNTER = """
import itertools, os, time
print("ready")
input()
for number in itertools.takewhile(lambda _: not os.path.exists("../enough"), itertools.count()):
    print(number, flush=True)
    time.sleep(0.02)
print("counted", number + 1)
input()
"""


def missing(before, after, path=""):
    """Where `after` differs from `before`. A later version may add fields, and drop one that held nothing."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before.keys() - NOT_STORED:
            yield from missing(before[key], after.get(key), f"{path}/{key}")
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from missing(*pair, f"{path}/{index}")
    elif before != after:
        yield f"{path} was {before!r}, and is {after!r}"


@dataclass
class InUse:
    """A Covey with something of every kind in it, and the callers that it knows."""

    covey: Covey
    repo: Repo
    owner: Caller
    ann: Member
    bob: Member
    phone: Device

    @classmethod
    def fill(cls, covey):
        repo = project(covey, {"poem.txt": POEM})
        web = Web(covey)
        ann = Member(web, "ann")
        bob = Member(web, "bob", cwd=covey.folder)
        covey.json("tab", "new", "second")
        covey.json("open", "poem.txt")
        covey.json("run", "ann", r"seq 3000; printf '\e[31m日本語\e[0m\n'; (exit 3)")

        ann("message", to="bob", text="Read before")
        assert bob.mail() == [("ann", "Read before")]
        ann("message", to="bob", text="Still unread")
        first = ann("task", action="add", task="Write the parser")["task"]
        ann("task", action="add", task="Test the parser", after=[first])
        bob("task", action="claim", task=str(first))
        ann("note", key="plan", value="Parser first,\nthen its tests.")
        ann("claim", paths=["poem.txt"])

        feature = worktree(covey, "feature")
        feature.commit({"new.txt": "committed\n"})
        feature.edit("poem.txt", "line 2\n", "line two\n")
        covey.json("review", "add", "poem.txt:2", "Use digits", "--worktree", "feature")
        covey.json("isolate", "--check", "test -f new.txt")
        covey.json("team", "save", "pair", "claude", "codex")

        covey.json("policy", "set", "run", "allow")
        covey.json("policy", "set", "close", "off")
        return cls(covey, repo, Owner(covey), ann, bob, Device(web, "phone", "watch"))

    def listings(self):
        found = {words: self.covey.json(*words.split()) for words in LISTINGS}
        # A later version has more tools, and other words for them. Each earlier one has to keep its rule.
        del found["policy"]["summary"]
        for group in found["policy"]["groups"]:
            group["tools"] = {tool["name"]: tool | {"description": None} for tool in group["tools"]}
        return found

    def assert_stored_things_work(self):
        assert self.owner("status")["caller"] == "owner"
        assert "ann" in [pane["name"] for pane in self.phone.call("panes")["panes"]]
        assert self.phone.refused("send", pane="ann", text="x")
        assert self.covey.json("finish", "feature", "--message", "Add the feature")["status"] == "merged"
        assert (self.repo.read("new.txt"), self.repo.read("poem.txt")[:16]) == ("committed\n", "line 1\nline two\n")


def test_a_live_upgrade_keeps_what_is_stored_and_who_may_do_what(stopped_covey, release):
    covey = stopped_covey
    start_released(covey, release)
    used = InUse.fill(covey)
    before = used.listings()
    record = covey.json("activity")["activity"]

    upgrade(covey)
    assert list(missing(before, used.listings())) == []
    assert list(missing(record, covey.json("activity")["activity"][: len(record)])) == []
    # This host has written its own journals, under the released keeper.
    crash(covey)
    assert list(missing(before, used.listings())) == []

    assert used.bob.mail() == [("ann", "Still unread")]
    assert used.ann("run", pane="bob", command="expr 6 '*' 7")["output"].startswith("42\n")
    assert "off" in used.ann.refused("close", pane="bob")
    assert json.loads(used.ann.shell.run("covey status --json").out)["caller"] == "pane"
    used.assert_stored_things_work()


def test_programs_run_through_a_live_upgrade_and_lose_no_output(stopped_covey, release):
    covey = stopped_covey
    start_released(covey, release)
    counter = python_pane(covey, COUNTER)
    # Only now may it count, since that scrolls "ready" off the screen within a second.
    covey.json("key", counter, "Enter")
    shell = covey.json("new")["pane"]
    waiting = "echo before; until [ -e ../enough ]; do sleep 0.05; done; echo after; (exit 7)"
    command = covey.json("run", shell, waiting, "--no-wait")["command"]
    programs = [psutil.Process(listed(covey, pane)["pid"]) for pane in (counter, shell)]

    upgrade(covey)
    (covey.root / "enough").touch()

    assert [listed(covey, pane)["pid"] for pane in (counter, shell)] == [program.pid for program in programs]
    covey.json("wait", counter, "--text", "counted")
    _, *numbers, _, count = covey.json("read", counter, "--lines", 10000)["text"].split()
    assert numbers == [str(number) for number in range(int(count))]
    ended = covey.json("wait", shell, "--command", command)
    assert (ended["exit_code"], ended["output"]) == (7, "before\nafter\n")
    assert covey.json("run", covey.json("new")["pane"], "echo new")["output"] == "new\n"
    covey.stop()
    eventually(lambda: not any(map(running, programs)))


def test_what_a_stopped_release_stored_opens_whole(stopped_covey, release):
    covey = stopped_covey
    start_released(covey, release)
    used = InUse.fill(covey)
    before = used.listings()
    covey.stop()

    covey.exe = EXE
    covey.start()

    eventually(lambda: len(covey.json("panes")["panes"]) == len(before["panes --all"]["panes"]))
    after = used.listings()
    kept = ["note plan", "diff feature", "review list --worktree feature", "team list", "policy"]
    assert list(missing({words: before[words] for words in kept}, after)) == []
    said = before["room read project"]["messages"]
    assert list(missing(said, after["room read project"]["messages"][: len(said)])) == []
    assert [task["title"] for task in after["task list"]["tasks"]] == ["Write the parser", "Test the parser"]
    assert "Still unread" in covey.json("run", "bob", "covey inbox")["output"]
    used.assert_stored_things_work()


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_an_agent_finishes_its_turn_and_takes_its_queue_after_a_live_upgrade(stopped_lab, release, agent):
    lab, covey = stopped_lab, stopped_lab.covey
    start_released(covey, release)
    pane = start(lab, agent)
    asking = lab.model.say(tool=lab.agent(agent).mcp("status", {}), hold="before", when="Who are you")
    told = lab.model.say("First answer.", when="You are")
    lab.model.say("Second answer.", when="And then")
    turns = [covey.json("prompt", pane, text, "--no-wait")["turn"] for text in ("Who are you?", "And then?")]
    assert asking.seen.wait(30)

    upgrade(covey)
    asking.release.set()

    assert [covey.json("wait", pane, "--turn", turn)["reply"] for turn in turns] == ["First answer.", "Second answer."]
    assert f"You are {agent}-{pane}" in told.request.tool_result
