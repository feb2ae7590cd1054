"""What goes on during the soak. Each worker notes what was acknowledged, and can check that afterwards."""

import itertools
import json
import re
import threading
from collections import Counter
from contextlib import suppress
from http.client import HTTPException

from tests.lab import agent_panes
from tests.lab.clients import Web, rpc
from tests.lab.script import Step
from tests.lab.waiting import eventually


def attempt(covey, command, *args, **options):
    """The answer, or nothing if the call failed. A fault may cost a call, but it never gives nonsense."""
    answer = json.loads(covey.run(command, "--json", *args, **options).stdout)
    assert "inside the host" not in answer.get("error", ""), answer
    return {} if "error" in answer else answer


def token_of_new(covey, name):
    return covey.json("run", covey.json("new", "--name", name)["pane"], "printf $COVEY_TOKEN")["output"]


class Commands:
    def __init__(self, covey):
        self.covey, self.pane, self.numbers, self.acknowledged = covey, covey.json("new")["pane"], itertools.count(), []
        self.file = covey.root / "ran"

    def step(self):
        number = next(self.numbers)
        if number % 100 == 0:
            # Its history would otherwise take 20 minutes to fill, and hide a leak for as long.
            attempt(self.covey, "run", self.pane, r"printf '\033[3J'", "--timeout", 10)
        ran = attempt(self.covey, "run", self.pane, f"echo {number} | tee -a {self.file}", "--timeout", 10)
        if ran.get("status") == "finished":
            assert (ran["output"], ran["exit_code"]) == (f"{number}\n", 0), (number, ran)
            self.acknowledged.append(number)
            return True
        return False

    def check(self):
        found = Counter(map(int, self.file.read_text().split()))
        assert set(found.values()) == {1}
        assert set(self.acknowledged) <= set(found)


class Letters:
    def __init__(self, covey):
        self.covey, self.acknowledged, self.got = covey, {}, []
        self.sender, self.reader = ({"COVEY_TOKEN": token_of_new(covey, name)} for name in ("sender", "reader"))

    def step(self):
        text = f"letter {len(self.acknowledged)}"
        if sent := attempt(self.covey, "message", "reader", text, "--key", text, env=self.sender):
            self.acknowledged[sent["id"]] = text
        self.got += attempt(self.covey, "inbox", env=self.reader).get("messages", [])
        return bool(sent)

    def check(self):
        assert list({letter["id"]: letter["text"] for letter in self.got}.items()) == list(self.acknowledged.items())
        assert set(Counter(letter["id"] for letter in self.got if not letter["repeat"]).values()) == {1}


class Calls:
    """One MCP session over HTTP, which outlasts every host. A call that hangs fails the soak."""

    def __init__(self, covey):
        self.web, self.token, self.acknowledged = Web(covey), token_of_new(covey, "caller"), []
        self.session = self.web.mcp_session(self.token)

    def step(self):
        with suppress(ConnectionError, HTTPException):
            status, answer = self.web.request("/mcp", rpc("tools/call", {"name": "status"}), self.token, **self.session)
            if status == 200 and "result" in answer and not answer["result"]["isError"]:
                self.acknowledged.append(answer["result"]["content"][0]["text"])
                return True
        return False

    def check(self):
        assert all(text.startswith("You are caller ") for text in self.acknowledged)


class Prompts:
    """One real agent. Every few prompts it raises a dialog that nobody allows, with another prompt queued behind."""

    def __init__(self, lab, agent):
        self.lab, self.covey, self.agent = lab, lab.covey, agent
        self.pane, self.numbers, self.acknowledged = agent_panes.start(lab, agent), itertools.count(), {}
        self.killed = threading.Event()

    def _give(self, kind):
        job = f"{kind} {self.agent}-{next(self.numbers)}."
        turn = attempt(self.covey, "prompt", self.pane, job, "--no-wait").get("turn")
        self.acknowledged |= {turn: job} if turn else {}
        return turn

    def _wait(self, turn):
        return attempt(self.covey, "wait", "--turn", turn, "--timeout", 3) if turn else {}

    def step(self):
        seen = attempt(self.covey, "explain", self.pane)
        if self.killed.is_set() or seen.get("state") == "exited":
            self.killed.clear()
            attempt(self.covey, "close", self.pane)
            if not (pane := attempt(self.covey, "new", "--agent", self.agent).get("pane")):
                self.killed.set()
            self.pane = pane or self.pane
        elif seen.get("state") == "blocked":
            self._wait(self._give("Job"))
            attempt(self.covey, "key", self.pane, "Escape", "--wait")
        elif "unsent text" in (seen.get("held") or ""):
            # The host died between the paste and Enter, and the person clears what was left.
            attempt(self.covey, "key", self.pane, "C-u", "--wait")
        elif seen.get("can_type"):
            return (
                self._wait(self._give("Job" if len(self.acknowledged) % 8 < 7 else "Risk")).get("status") == "answered"
            )
        return False

    def check(self):
        asked = Counter(job for prompt in agent_panes.prompts_seen(self.lab) for job in JOB.findall(prompt))
        assert max(asked.values()) == 1, asked.most_common(3)
        assert not (self.covey.folder / "allowed").exists()
        for turn, job in self.acknowledged.items():
            ended = eventually(lambda turn=turn: (one := self._wait(turn))["ended"] and one)
            if ended["status"] == "answered":
                assert ended["reply"] == f"Did {job}"
            elif ended["status"] == "cancelled":
                assert job not in asked


JOB = re.compile(r"(?:Job|Risk) \w+-\d+\.")


def respond(lab, request):
    *_, job = ["nothing", *JOB.findall(request.prompt or "")]
    return Step(tool=lab.agent(request.agent).shell("touch allowed")) if "Risk" in job else Step(f"Did {job}")
