"""Real agents' own permission prompts as cards, and the mail and claims that reach them through hooks."""

import json

import pytest

from tests.lab.agent_panes import check_spending, start
from tests.lab.agents import QUESTION, Grok
from tests.lab.model import ToolCall
from tests.lab.page import open_page
from tests.lab.panes import Shell, listed
from tests.lab.waiting import eventually

pytestmark = pytest.mark.timeout(400)

WRITES = {
    "claude": ("Write", "file_path"),
    "gemini": ("write_file", "file_path"),
    "grok": ("write", "file_path"),
    "opencode": ("write", "filePath"),
    "pi": ("write", "path"),
    "qwen": ("write_file", "file_path"),
}


class Story:
    """One agent, whose model makes one call in each turn."""

    def __init__(self, lab, name):
        self.covey, self.model, self.agent = lab.covey, lab.model, lab.agent(name)
        self.pane, self.last_card = start(lab, name), 0

    def begin(self, call):
        words = f"Job {len(self.model.requests)}"
        self.model.say(tool=call, when=words)
        self.turn = self.covey.json("prompt", self.pane, words, "--no-wait")["turn"]

    def touch(self, name):
        self.begin(self.agent.shell(f"touch {name}"))

    def write(self, name, text):
        tool, key = WRITES[self.agent.name]
        return ToolCall(tool, {key: str(self.covey.folder / name), "content": text})

    def cards(self):
        return self.covey.json("approvals")["approvals"]

    def card(self, choice="allow"):
        def found():
            new = (card for card in self.cards() if card["id"] > self.last_card)
            return next((card for card in new if choice in [one["id"] for one in card["choices"]]), None)

        card = self.expect(found)
        self.last_card = card["id"]
        return card

    def expect(self, check):
        try:
            return eventually(check, 90)
        except AssertionError:
            screen = self.covey.json("read", self.pane)["text"]
            pytest.fail(f"{self.cards()}\n{self.covey.run('activity', '--only', 'asked').stdout}\n{screen}")

    def end(self):
        """What the model was last told."""
        self.expect(
            lambda: json.loads(self.covey.run("wait", "--json", "--turn", self.turn, "--timeout", 5).stdout)["ended"]
        )
        self.expect(lambda: not self.cards())
        return json.dumps(self.model.requests[-1].body)

    def made(self, name):
        return (self.covey.folder / name).exists()

    def outcome(self, card):
        entries = self.covey.json("activity", "--only", "asked")["activity"]
        return next(entry["outcome"] for entry in entries if entry["approval"] == card["id"])

    def answer_in_pane(self, *keys):
        """A dialog is drawn before it listens to keys, and gives no sign when it does."""

        def drawn():
            found = self.covey.json("explain", self.pane)
            # The countdown in pi's dialog leaves the cursor where a draft would have it.
            boxes = ("empty",) if self.agent.name == "pi" else ("empty", "draft")
            return found["state"] == "blocked" and found["evidence"]["input box"] not in boxes

        self.expect(drawn)

        def pressed():
            self.covey.run("wait", self.pane, "--quiet", 0.3, "--timeout", 0.6)
            self.covey.json("key", self.pane, *keys or ["Enter"])
            return self.covey.run("wait", self.pane, "--state", "idle", "--timeout", 1).returncode == 0

        self.expect(pressed)

    def expiring(self, name):
        self.covey.json("settings", "limits.approval_seconds", 0.3)
        before = len(self.covey.json("activity", "--only", "asked")["activity"])
        self.touch(name)
        entries = lambda: self.covey.json("activity", "--only", "asked")["activity"][before:]  # noqa: E731
        self.expect(lambda: "no answer" in [entry["outcome"] for entry in entries()])
        self.covey.json("settings", "limits.approval_seconds", 600)
        assert not self.made(name)


def check_allow_and_deny(story):
    story.touch("allowed")
    card = story.card()
    assert card["detail"].startswith("touch allowed") and card["sentence"].endswith(f"{card['tool']}: touch allowed")
    story.expect(lambda: listed(story.covey, story.pane)["state"] == "blocked")
    story.covey.json("approve", card["id"])
    story.end()
    assert (story.made("allowed"), story.outcome(card)) == (True, "allowed")

    story.touch("denied")
    story.covey.json("deny", (card := story.card())["id"])
    assert "The user denied this." in story.end()
    assert (story.made("denied"), story.outcome(card)) == (False, "denied")


def check_own_dialog_stays(story):
    """For an agent that shows it while the hook waits."""
    story.touch("in-pane")
    card = story.card()
    story.answer_in_pane()
    story.end()
    assert (story.made("in-pane"), story.outcome(card)) == (True, "answered")


def check_expiry(story):
    story.expiring("late")
    assert not story.card()["holds"]
    story.answer_in_pane()
    story.end()
    assert story.made("late")


def check_own_dialog_is_held(story, by_key):
    with open_page(story.covey) as page:
        page.look(story.pane)
        check_allow_and_deny(story)
        story.touch("handed-back")
        card = story.card()
        assert card["holds"]
        story.covey.json("decide", card["id"], "pane")
        story.answer_in_pane()
        story.end()
        assert (story.made("handed-back"), story.outcome(card)) == (True, "handed back")
        check_expiry(story)
        story.touch("unseen")
        held = story.card()
    # With no page the agent shows its dialog, whose keys the next card presses.
    card = story.card()
    assert (story.outcome(held), card["holds"], story.made("unseen")) == ("withdrawn", False, False)
    story.covey.json(by_key, card["id"])
    story.end()
    assert story.made("unseen") == (by_key == "approve")


def check_always(story):
    story.touch("first")
    story.covey.json("approve", (card := story.card())["id"], "--here")
    story.end()
    story.touch("second")
    story.end()
    assert story.made("second")
    (grant,) = story.covey.json("policy")["pairs"]
    assert grant["sentence"] == f"Always allow {card['tool']} in {card['caller']}"
    story.covey.json("policy", "forget", grant["name"])


def check_mail_and_claims(story):
    covey, model = story.covey, story.model
    Shell(covey, "--name", "ann").run("covey claim held.txt")
    first = model.say(tool=story.agent.mcp("status"), hold="before", when="Work")
    second = model.say(tool=story.write("held.txt", "mine"))
    story.turn = covey.json("prompt", story.pane, "Work", "--no-wait")["turn"]
    assert first.seen.wait(60)
    assert f"In Covey you are {story.agent.name}-{story.pane}," in json.dumps(first.request.body)
    covey.json("message", story.pane, "Mind the gap")
    first.release.set()
    heard = story.end()
    assert "Mind the gap" in json.dumps(second.request.body)
    assert [heard.count(words) for words in ("In Covey you are", "Mind the gap", "ann has claimed")] == [1, 1, 1]
    assert not story.made("held.txt")
    assert "In Covey you are" not in covey.json("transcript", story.pane)["text"]


def check_question_leads_to_the_pane(story):
    story.begin(story.agent.question())
    card = story.expect(lambda: next((card for card in story.cards() if card["questions"]), None))
    assert QUESTION["question"] in card["sentence"]
    assert "answer it in its pane" in story.covey.json("approve", card["id"], code=2)["error"]
    story.answer_in_pane()
    story.end()


def test_claude(lab):
    story, covey = Story(lab, "claude"), lab.covey
    check_allow_and_deny(story)
    check_own_dialog_stays(story)
    check_always(story)

    story.begin(story.write("new.txt", "one\ntwo\n"))
    card = story.card()
    assert (card["diff"], card["detail"].splitlines()[-2:]) == (True, ["+one", "+two"])
    other = Shell(covey)
    assert "Only the owner" in other.run(f"covey approve {card['id']}").out
    covey.json("approve", card["id"])
    story.end()

    story.begin(story.agent.question())
    covey.json("answer", story.card("answer")["id"], "Blue")
    story.end()
    assert '="Blue"' in lab.model.requests[-1].tool_result


def test_codex(lab):
    story, covey = Story(lab, "codex"), lab.covey
    check_own_dialog_is_held(story, "approve")
    with open_page(covey) as page:
        page.look()
        story.touch("orphan")
        story.card()
        covey.json("restart")
    story.card("pane")
    assert not story.made("orphan")
    story.answer_in_pane()
    story.expect(lambda: story.made("orphan"))


def test_qwen(lab):
    story = Story(lab, "qwen")
    check_mail_and_claims(story)
    check_own_dialog_is_held(story, "deny")
    check_question_leads_to_the_pane(story)


def test_opencode(lab):
    # The notification takes 10 s, which pass while the agent works.
    lab.covey.json("message", Shell(lab.covey, "--name", "sleeper").id, "Rise", "--wake")
    story = Story(lab, "opencode")
    check_mail_and_claims(story)
    check_allow_and_deny(story)
    check_own_dialog_stays(story)
    check_question_leads_to_the_pane(story)
    with open_page(lab.covey) as page:
        page.state(lambda view: "sleeper needs you" in str(view["alert"]))
        lab.covey.json("close", "sleeper")
        page.state(lambda view: "sleeper" not in str(view["alert"]))


def test_pi(lab):
    story, covey = Story(lab, "pi"), lab.covey
    check_mail_and_claims(story)
    covey.json("settings", "gate", "true")
    check_allow_and_deny(story)
    story.touch("in-pane")
    card = story.card()
    story.answer_in_pane("Down", "Enter")
    story.end()
    assert (story.made("in-pane"), story.outcome(card)) == (True, "answered")
    story.expiring("late")
    assert ("did not answer in time" in story.end(), story.made("late")) == (True, False)

    story.touch("orphan")
    story.card()
    covey.json("restart")
    story.answer_in_pane()
    assert ("did not allow this" in story.end(), story.made("orphan")) == (True, False)


def test_grok(lab):
    """It asks about the calls of one answer in turn, and runs them when it has asked about the last."""
    covey = lab.covey
    grok = lab.agents["grok"] = Grok(covey.user_home, covey.folder, lab.model.url)
    grok.configure()
    covey.json("connect", "grok")
    story = Story(lab, "grok")
    names = ["allowed", "in-pane", "late", "first", "second", "folded"]
    first, *rest = (grok.shell(f"touch {name}" + "\ntouch folded" * 9 * (name == "folded")) for name in names)
    unasked = ToolCall("list_dir", {"target_directory": "."})
    story.begin(first._replace(along=(unasked, *rest, story.write("new.txt", "one\n"))))

    allowed = story.card()
    assert allowed["sentence"].endswith("run_terminal_command: touch allowed")
    covey.json("approve", allowed["id"])
    in_pane = story.card()
    covey.json("key", story.pane, grok.allow)
    assert story.card()["sentence"].endswith("touch late")
    covey.json("key", story.pane, grok.allow)
    covey.json("approve", story.card("here")["id"], "--here")

    # That covers the next command, but neither one that is folded nor another tool.
    folded = story.card("pane")
    assert (folded["detail"].count("touch folded"), len(folded["choices"])) == (10, 1)
    covey.json("key", story.pane, grok.allow)
    edit = story.card()
    assert (edit["tool"], edit["detail"].splitlines()[-1]) == ("write", "+one")
    passed = [one for one in covey.json("activity", "--caller", edit["caller"])["activity"] if one["outcome"] == "ran"]
    assert [(one["sentence"].split()[6], one["reason"]) for one in passed] == [
        ("second", f"Always allow run_terminal_command in {edit['caller']}")
    ]
    covey.json("policy", "preset", "default")
    covey.json("approve", edit["id"])
    story.end()
    assert all(map(story.made, [*names, "new.txt"]))
    check_spending(lab, "grok")

    # No key has gone astray into its input box, or this prompt would wait.
    story.touch("denied")
    covey.json("deny", (denied := story.card())["id"])
    story.end()
    assert not story.made("denied")
    assert list(map(story.outcome, (allowed, in_pane, denied))) == ["allowed", "answered", "denied"]


def test_gemini(lab):
    lab.covey.json("connect", "gemini")
    story = Story(lab, "gemini")
    check_mail_and_claims(story)
    story.touch("in-pane")
    card = story.card("pane")
    assert (card["detail"].splitlines()[0], len(card["choices"])) == ("touch in-pane", 1)
    story.answer_in_pane()
    story.end()
    assert story.made("in-pane")
