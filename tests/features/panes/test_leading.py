"""What a lead may do with its own helpers, and what still needs a card."""

import pytest

from tests.lab.callers import Member
from tests.lab.clients import Web
from tests.lab.coders import Coder, PromptedCoder, install_coder
from tests.lab.panes import listed, only_card
from tests.lab.repos import project, worktree, worktree_named


@pytest.fixture
def host(stopped_host):
    install_coder(stopped_host)
    stopped_host.start()
    return stopped_host


@pytest.fixture
def lead(host):
    return Member(Web(host), "lead")


def begin(lead, tool, **arguments):
    """Make a call that raises a card, and return that card."""
    host = lead.web.covey
    connection = lead.web.open(f"/api/tools/{tool}", arguments, lead.token)
    host.settled()
    lead.calls = [*getattr(lead, "calls", []), connection]
    return host.json("approvals")["approvals"][-1]


def offers(card):
    return [choice["id"] for choice in card["choices"]]


def remembered(host):
    return {pair["name"]: pair["sentence"] for pair in host.json("policy")["pairs"]}


def handles(host):
    return [pane["handle"] for pane in host.json("panes")["panes"]]


def argv(host, opened):
    return host.program(opened["pane"]).process.argv[1:]


def test_one_card_starts_four_helpers_and_no_more_even_if_more_wait(host, lead):
    cards = [begin(lead, "new", agent="coder", name=name) for name in "abcde"]
    assert cards[0]["choices"][2]["label"] == "Let lead start 4 helpers: this one and 3 more"
    host.json("approve", cards[1]["id"], "--helpers")
    assert only_card(host)["id"] == cards[4]["id"]
    assert (sorted(handles(host)), remembered(host)) == ([*"abcd", "lead"], {})


def test_an_allowance_counts_down_across_a_crash_and_closing_gives_none_back(host, lead):
    host.json("approve", begin(lead, "new", agent="coder")["id"], "--helpers")
    lead("close", pane=lead("new", agent="coder", model="small")["pane"])
    host.crash()
    assert remembered(host) == {"helpers:1": "lead may start 2 more helpers"}
    lead("new", agent="coder")
    lead("new", agent="coder")
    assert "helpers" in offers(begin(lead, "new", agent="coder"))


def test_an_allowance_covers_only_that_panes_plain_helpers(host, lead, tmp_path):
    host.json("policy", "helpers", "lead", 3)
    (tmp_path / "outside").mkdir()
    for arguments in (
        {},
        {"command": ["sh"]},
        {"agent": "coder", "command": ["--config", "theirs"]},
        {"agent": "coder", "cwd": str(tmp_path / "outside")},
    ):
        assert "helpers" not in offers(begin(lead, "new", **arguments))
    assert begin(Member(lead.web, "other"), "new", agent="coder")["caller"] == "other"
    host.json("policy", "set", "new", "off")
    assert "turned `new` off" in lead.refused("new", agent="coder")
    host.json("policy", "set", "new", "allow")
    lead("new", agent="coder")
    assert remembered(host) == {"helpers:1": "lead may start 3 more helpers"}


@pytest.mark.parametrize(
    "ending", ["policy forget helpers:1", "policy helpers 1 0", "policy preset default", "close 1"]
)
def test_an_allowance_is_revoked_or_ends_with_its_pane(host, lead, ending):
    host.json("policy", "helpers", "lead")
    assert remembered(host)
    host.json(*ending.split())
    host.settled()
    assert remembered(host) == {}


def test_the_model_and_the_base_are_on_the_card_and_the_model_outlasts_a_stop(host, lead):
    project(host, {"a.txt": "a\n"}).git("branch", "next")
    host.json("policy", "set", "new", "ask")
    card = begin(lead, "new", agent="coder", name="a", model="small", base="next")
    assert f"start Coder (small) named a in a new worktree of {host.folder}, from next," in card["sentence"]
    host.json("approve", card["id"])
    assert argv(host, listed(host, 2)) == ["--model", "small"]
    host.cut_power()
    host.start()
    assert argv(host, listed(host, 2)) == ["--model", "small"]


def test_an_agent_starts_in_a_named_worktree(host):
    project(host, {"src/a.txt": "a\n"})
    host.json("isolate", "on")
    tree = worktree(host, "fix")
    first = host.json("new", "--agent", "coder", "--in-worktree", "fix")
    second = host.json("new", "--in-worktree", first["handle"], "--cwd", "src")
    assert (first["cwd"], second["cwd"]) == (str(tree.path), str(tree.path / "src"))
    assert len(host.json("worktree", "list")["worktrees"]) == 1
    assert host.run("complete", "--", "new", "--in-worktree", "").stdout.split() == ["fix", "covey/fix"]
    for words, complaint in [
        ("--in-worktree nope", "There is no worktree 'nope'"),
        ("--in-worktree fix --cwd ..", "is not in the worktree fix"),
        ("--in-worktree fix --worktree", "for a worktree that exists"),
        ("--worktree=fix", "names one that exists"),
        ("--model small", "only with an agent"),
        ("--agent coder --model=--yes", "is no model's name"),
        ("--agent coder --model small -- --model=big", "given twice"),
    ]:
        assert complaint in host.run("new", *words.split()).stderr


def test_several_panes_close_and_come_back_together_or_not_at_all(host, lead):
    for name in "abc":
        host.json("new", "--name", name)
    assert "There is no pane 'nope'" in host.run("close", "a", "nope").stderr
    assert host.json("close", "a", 3, "a", "--grace", 5)["done"] == "Closed a, b."
    assert host.json("close", "a", "b", "--undo")["done"] == "Brought back pane 2 (a), pane 3 (b)."
    card = begin(lead, "close", pane=["a", "b"])
    assert card["sentence"] == "lead wants to close a, b and end everything in them."
    host.json("close", "b")
    assert "Nothing was closed: b has changed" in host.run("approve", card["id"]).stderr
    assert sorted(handles(host)) == ["a", "c", "lead"]


def test_a_lead_interrupts_and_closes_its_own_helpers_with_no_card(host, lead):
    host.json("policy", "helpers", "lead")
    own, idle = (Coder(host, opened=lead("new", agent="coder")) for _ in range(2))
    theirs = Coder(host)
    own.begin()
    theirs.begin()
    host.program(own.id).on_keys = lambda keys: host.program(own.id).print("\x1b]7501;state=idle\x1b\\")
    lead("prompt", pane=own.id, text="And then this", no_wait=True)
    assert lead("interrupt", pane=[own.id, idle.id])["done"] == "Agents interrupted: 1. Queued prompts cancelled: 1."
    assert listed(host, theirs.id)["state"] == "working"
    assert "your own pane" in lead.refused("interrupt", pane="lead")
    assert "runs no agent" in host.run("interrupt", "lead").stderr
    for tool in "interrupt", "close":
        assert begin(lead, tool, pane=[own.id, theirs.id])["tool"] == tool
    host.json("policy", "set", "interrupt", "allow")
    assert "every workspace" in begin(lead, "interrupt")["warning"]
    assert lead("close", pane=[own.id, idle.id])["done"] == f"Closed {own.handle}, {idle.handle}."


def test_a_lead_reads_a_helpers_commits_and_sends_its_own_notes_with_no_card(host, lead):
    project(host, {"a.txt": "a\n"})
    host.json("policy", "helpers", "lead")
    opened = lead("new", agent="coder", name="fix", worktree=True)
    helper = PromptedCoder(host, worktree_named(host, "fix"), opened)
    helper.tree.commit({"a.txt": "b\n"})
    assert host.run("diff", "fix").stdout.splitlines() == [
        "Nothing differs from HEAD.",
        "Its commits since main are left out; `--against base` shows all.",
    ]
    assert lead("diff", worktree="fix", against="base")["commits_since"] is None
    lead("review", action="add", worktree="fix", note="a.txt:1", text="Why b?")
    lead("review", action="send", worktree="fix")
    assert "Why b?" in helper.answers({})

    host.json("review", "add", "a.txt:1", "The person's draft", "--worktree", "fix")
    assert offers(begin(lead, "review", action="send", worktree="fix")) == ["deny", "allow"]
    worktree(host, "theirs")
    note = {"action": "add", "worktree": "theirs", "note": "a.txt:1", "text": "Why a?"}
    host.json("approve", begin(lead, "review", **note)["id"], "--always")
    assert lead("review", **note)["done"].startswith("Added note")


def test_a_tasks_title_goes_in_title_or_in_task(host, lead):
    given = [{"title": "One"}, {"task": "Two"}, {"title": "Three", "task": 0}]
    assert [lead("task", action="add", **one)["title"] for one in given] == ["One", "Two", "Three"]
    assert "needs `title`" in lead.refused("task", action="add")
