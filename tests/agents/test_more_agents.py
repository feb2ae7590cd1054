"""Gemini CLI, OpenCode, Qwen Code and pi, for real. They start slowly, so each test is a whole day's work."""

import json

import pytest

from covey.agents.catalog import Catalog
from tests.lab.agent_panes import check_spending, prompts_seen
from tests.lab.model import Step
from tests.lab.panes import listed
from tests.lab.waiting import eventually

pytestmark = pytest.mark.timeout(400)

FIRST = 'Say "hello" and\nmore'
LARGE = "Large " + " ".join(f"word{n:03}" for n in range(1000))
PROMPTS = [
    "\n".join(f"línea {row} 你好" for row in range(20)),
    "!touch ran.txt",
    "/clear it",
    "It ends in a mention of @nobody",
    "The same words",
    "The same words",
]


class Pane:
    def __init__(self, lab, name, *args):
        self.lab, self.covey, self.model, self.agent = lab, lab.covey, lab.model, lab.agent(name)
        self.definition = Catalog().named(name)
        self.opened = self.covey.json("new", "--agent", name, *args)
        self.id = self.opened["pane"]

    def explain(self):
        return self.covey.json("explain", self.id)

    def begin(self, text):
        return self.covey.json("prompt", self.id, "-", "--no-wait", stdin=text)["turn"]

    def end(self, turn):
        def ended():
            result = json.loads(self.covey.run("wait", "--json", "--turn", turn, "--timeout", 10).stdout)
            return result["ended"] and result

        try:
            result = eventually(ended, 90)
        except AssertionError:
            pytest.fail(f"Turn {turn} goes on.\n{self.explain()}\n{self.covey.json('read', self.id)['text']}")
        return result["status"], result["reason"] if result["reply"] is None else result["reply"]

    def ask(self, text):
        return self.end(self.begin(text))

    def press_until(self, key, done, presses=1):
        """A dialog is drawn before it listens to keys, and gives no sign when it does."""

        def pressed():
            self.covey.json("key", self.id, *[key] * presses)
            return self.covey.run("wait", self.id, *done, "--timeout", 3).returncode == 0

        eventually(pressed, 60)

    def until_blocked(self, reason):
        eventually(lambda: (found := self.explain())["state"] == "blocked" and found["reason"] == reason, 60)

    def erase_draft(self):
        self.covey.json("key", self.id, "C-e", "C-u")


def check_prompts_arrive_whole(pane):
    before = len(prompts_seen(pane.lab))
    pane.model.respond = lambda request: Step(f"Reply {len(prompts_seen(pane.lab)) - before}.")
    for number, text in enumerate(PROMPTS, 1):
        assert pane.ask(text) == ("answered", f"Reply {number}.")
    labelled = [text if text[0].isalnum() else f"[from the owner] {text}" for text in PROMPTS]
    assert [prompt.strip() for prompt in prompts_seen(pane.lab)[before:]] == labelled
    assert not (pane.covey.folder / "ran.txt").exists()

    # An input box shows a long paste as a label, and there is a receipt all the same.
    step = pane.model.say("Got it.", hold="before")
    turn = pane.begin(LARGE)
    eventually(lambda: [one["status"] for one in listed(pane.covey, pane.id)["prompts"]] == ["submitted"])
    step.release.set()
    assert (pane.end(turn), step.request.prompt.strip()) == (("answered", "Got it."), LARGE)


def check_clearing(pane):
    first = eventually(lambda: listed(pane.covey, pane.id)["conversation"])
    pane.covey.json("prompt", pane.id, "--raw", "/new")
    eventually(lambda: "First answer." not in pane.covey.json("read", pane.id)["text"])
    pane.model.say("A fresh start.")
    assert pane.ask("Start again") == ("answered", "A fresh start.")
    assert listed(pane.covey, pane.id)["conversation"] != first


def check_tools(pane):
    pane.model.say("Let me look.", pane.agent.mcp("panes"))
    last = pane.model.say("I am alone.")
    assert pane.ask("Who is here?") == ("answered", "I am alone.")
    assert f"{pane.agent.name}-1" in last.request.tool_result


def check_dialogs(pane):
    covey, model = pane.covey, pane.model
    model.say("I will.", pane.agent.shell("touch made"))
    last = model.say("It is made.", hold="before")
    model.say(tool=pane.agent.shell("touch refused"), when="Zebra")
    first = pane.begin("Make a file")
    pane.until_blocked("permission")
    second = pane.begin("Zebra crossing")
    assert covey.json("wait", "--turn", first, "--timeout", 0.3, code=4)["status"] == "blocked"
    assert "Zebra" not in covey.json("read", pane.id)["text"]
    assert not (covey.folder / "made").exists()
    pane.press_until("Enter", ["--state", "working"])
    last.release.set()
    assert pane.end(first) == ("answered", "It is made.")
    assert (covey.folder / "made").exists()

    pane.until_blocked("permission")
    pane.press_until("Escape", ["--state", "idle"])
    assert pane.end(second)[0] == "interrupted"
    assert not (covey.folder / "refused").exists()


def check_bad_ends(pane):
    covey, model = pane.covey, pane.model
    model.say(error=400, when="This fails")
    status, reason = pane.ask("This fails")
    assert status == "failed"
    assert "scripted failure" in reason

    model.say("Half an answer.\n\nAnd\n", hold="after", when="Take your time")
    turn = pane.begin("Take your time")
    covey.json("wait", pane.id, "--text", "Half an answer.")
    covey.json("wait", pane.id, "--state", "working")
    pane.press_until(pane.definition.interrupt, ["--state", "idle"], pane.definition.interrupt_presses)
    assert pane.end(turn)[0] == "interrupted"


def check_draft_holds(pane):
    covey = pane.covey
    covey.json("send", pane.id, "my own words")
    covey.json("wait", pane.id, "--text", "my own words")
    covey.json("key", pane.id, "C-a")
    pane.model.say("After you.", when="Held back")
    held = covey.json("prompt", pane.id, "Held back", "--timeout", 0.3, code=4)
    assert "unsent text" in held["reason"]
    pane.erase_draft()
    assert pane.end(held["turn"]) == ("answered", "After you.")
    assert "my own words" not in str(prompts_seen(pane.lab))


def check_subagent(pane):
    model = pane.model
    model.say(tool=pane.agent.subagent("Count the geese"), when="Delegate")
    model.say(tool=pane.agent.shell("expr 6000 + 789"), when="Count the geese")
    child = model.say("Twelve geese.", hold="before", when="6789")
    model.say("There are twelve.", when="Twelve geese")
    model.respond = lambda request: Step("I am waiting.")
    turn = pane.begin("Delegate")
    assert child.seen.wait(90)
    (row,) = eventually(lambda: [one for one in listed(pane.covey, pane.id)["subagents"] if one["tool"]])
    assert (row["kind"].startswith("general"), row["tool"]) == (True, pane.agent.shell("").name)
    child.release.set()
    assert pane.end(turn) == ("answered", "There are twelve.")
    eventually(lambda: not listed(pane.covey, pane.id)["subagents"])


def check_resumed_without_approvals(pane):
    covey, model = pane.covey, pane.model
    if pane.agent.asks:
        covey.json("switch", pane.id, "--skip-approvals")
    else:
        covey.stop()
        covey.start()
    model.say(tool=pane.agent.shell("env > variables"), when="Recall")
    last = model.say("Recalled.")
    assert pane.ask("Recall") == ("answered", "Recalled.")
    assert [text in json.dumps(last.request.body) for text in ("First answer.", "A fresh start.")] == [False, True]
    assert [prompt for prompt in prompts_seen(pane.lab) if "hello" in prompt] == [FIRST]
    variables = {line.partition("=")[0] for line in (covey.folder / "variables").read_text().splitlines()}
    assert pane.definition.markers[0] in variables
    # That holds for pi too, as the lab has its gate off.
    assert "skips approvals" in covey.run("panes").stdout


def check_switching_model(pane):
    other = "gemini-2.5-pro" if pane.agent.name == "gemini" else "other-model"
    pane.covey.json("prompt", pane.id, "--raw", pane.definition.switch_model.format(model=other))
    step = pane.model.say("Switched.")
    assert pane.ask("And now") == ("answered", "Switched.")
    assert step.request.body["model"] == other


def check_once(lab, name):
    step = lab.model.say("Only this.", when="Just once")
    helper = Pane(lab, name, "--once", "--prompt", "Just once")
    assert helper.end(helper.opened["turn"]) == ("answered", "Only this.")
    assert step.request.prompt.strip('"') == "Just once"


@pytest.mark.parametrize("name", ["gemini", "opencode", "qwen", "pi"])
def test_a_day_of_work(lab, name):
    lab.model.say("First answer.", when="hello")
    pane = Pane(lab, name, "--prompt", FIRST)
    assert pane.end(pane.opened["turn"]) == ("answered", "First answer.")
    check_spending(lab, name)
    check_clearing(pane)
    check_prompts_arrive_whole(pane)
    if pane.agent.asks:
        check_dialogs(pane)
    check_bad_ends(pane)
    check_draft_holds(pane)
    if name == "gemini":
        lab.covey.json("connect", "gemini")
    check_resumed_without_approvals(pane)
    assert pane.explain()["evidence"]["hook"] == "finished"
    check_tools(pane)
    if name in ("opencode", "qwen"):
        check_subagent(pane)
    if pane.definition.switch_model:
        check_switching_model(pane)
    check_once(lab, name)


def test_a_turn_that_no_frame_shows_is_followed_into_a_new_conversation(lab):
    """Gemini can answer between two frames. These rules make every turn look like that."""
    rule = '[[rules]]\nname = "{}"\nstate = "idle"\nregion = "title"\npattern = "."\n'
    blind = [rule.format(one.name) for one in Catalog().named("gemini").rules if one.state == "working"]
    lab.covey.stop()
    (lab.covey.home / "agents").mkdir()
    (lab.covey.home / "agents/gemini.toml").write_text("".join(blind))
    lab.covey.start()
    lab.model.say("First answer.", when="hello")
    pane = Pane(lab, "gemini", "--prompt", FIRST)
    assert pane.end(pane.opened["turn"]) == ("answered", "First answer.")
    check_clearing(pane)
