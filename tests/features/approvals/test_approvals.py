"""Allow, ask and off, and the life of a card."""

import asyncio
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.access.approvals.cards import ANSWER, IN_PANE, Card, Option, Question, spelled_out
from covey.access.approvals.queue import Approvals
from covey.access.identity.callers import OWNER
from covey.base.errors import CoveyError, UsageError
from covey.base.signals import until
from covey.store.database import Database, migrations
from covey.store.settings_file import SettingsFile
from tests.lab.panes import Shell, listed, only_card, report


def cat(host):
    return host.json("new", "--", "cat")["pane"]


def test_ask_allow_and_off_apply_to_the_next_call_and_are_kept(host):
    shell, target = Shell(host), cat(host)
    finish = shell.begin(f"covey send {target} 'one \u202etwo'")
    card = only_card(host)
    assert (card["tool"], card["pane"], card["detail"]) == ("send", target, "one ⟨U+202E⟩two")
    assert host.json("read", target)["text"] == ""
    host.json("approve", card["id"])
    assert finish().code == 0
    assert "already allowed" in host.json("deny", card["id"], code=1)["error"]

    host.json("policy", "set", "send", "allow")
    assert shell.run(f"covey send {target} three").code == 0
    host.json("policy", "set", "send", "off")
    host.json("restart")
    assert shell.run(f"covey send {target} four") == (1, "covey: The owner has turned `send` off.\n")
    assert shell.run(f"covey send {target} four --json").json["code"] == "not_allowed"
    host.json("send", target, "five")
    assert host.json("wait", target, "--text", "five")["match"].endswith("twothreefive")


def test_a_call_answers_pending_and_the_card_outlives_it(host):
    shell, stranger, target = Shell(host), Shell(host), cat(host)
    host.json("policy", "set", "wait", "ask")
    asked = [shell.run(f"covey wait {target} --text hello --timeout 0.1 --json") for _ in range(2)]
    card = only_card(host)
    assert [(ran.code, ran.json["status"], ran.json["approval"]) for ran in asked] == [(4, "pending", card["id"])] * 2
    assert "another caller's" in stranger.run(f"covey wait --approval {card['id']}").out
    assert stranger.run("covey approvals --json").json["approvals"] == []
    host.json("approve", card["id"])
    host.json("send", target, "hello")
    assert shell.run(f"covey wait --approval {card['id']} --json").json["match"] == "hello"


def test_a_card_that_nobody_answers_is_denied(stopped_host):
    host = stopped_host
    (host.home / "config.toml").write_text("[limits]\napproval_seconds = 30")
    host.start()
    finish = Shell(host).begin("covey new --json")
    host.advance(29)
    assert only_card(host)["tool"] == "new"
    ran = finish()
    assert (ran.code, ran.json["status"]) == (1, "denied")
    late = host.json("approve", ran.json["approval"], code=1)
    assert "already expired" in late["error"]
    assert late["code"] == "not_approved"
    assert len(host.json("panes")["panes"]) == 1


def test_a_card_goes_with_its_pane_or_its_host_and_its_id_is_not_used_again(host):
    shell, target = Shell(host), cat(host)
    finish = shell.begin(f"covey key {target} Enter")
    only_card(host)
    host.json("close", target)
    assert "withdrawn" in finish().out

    finish = shell.begin("covey new")
    old = only_card(host)["id"]
    host.json("restart")
    assert finish().code == 3
    shell.begin("covey new")
    assert only_card(host)["id"] > old
    assert "no longer known" in host.json("approve", old, code=1)["error"]


def test_the_card_for_a_launch_shows_the_exact_command(host):
    finish = Shell(host).begin("covey new --json -- sh -c 'echo \"a b\"'")
    card = only_card(host)
    assert card["detail"] == "sh -c 'echo \"a b\"'"
    host.json("approve", card["id"])
    assert finish().json["command"] == card["detail"]
    assert listed(host, 2)["started_by"] == "shell-1"


@pytest.mark.parametrize("typing", ["send {} y", "key {} y"])
def test_typing_into_a_dialog_always_asks_and_a_yes_is_for_that_dialog_only(host, typing):
    shell, target = Shell(host), cat(host)
    command = f"covey {typing.format(target)}"

    def approve_after(*reports):
        finish, card = shell.begin(command), only_card(host)
        for body in reports:
            report(host, target, body)
        host.run("approve", card["id"])
        return card["warning"], finish()

    warning, ran = approve_after("state=blocked:kind=permission")
    assert (warning, ran.code) == (None, 1)
    assert "has changed since you asked" in ran.out

    host.json("policy", "set", typing.split()[0], "allow")
    warning, ran = approve_after("state=working", "state=blocked:kind=permission")
    assert ran.code == 1
    assert host.json("read", target)["text"] == ""

    warning, ran = approve_after()
    assert ("blocked (permission)" in warning, ran.code) == (True, 0)
    assert host.json("wait", target, "--text", "y")["match"] == "y"


def test_an_agent_in_an_unknown_state_is_not_typed_into_or_prompted(host):
    (host.folder / "codex").write_text("echo some new menu; cat")
    shell, target = Shell(host), host.json("new", "--", "sh", "codex")["pane"]
    host.json("wait", target, "--text", "menu")
    host.json("policy", "set", "send", "allow")
    shell.begin(f"covey send {target} y")
    assert "cannot tell" in only_card(host)["warning"]
    held = host.json("prompt", target, "Hello", "--no-wait")
    assert (held["status"], held["reason"]) == ("queued", "shell-2 is in an unknown state")
    assert "only they or the owner" in shell.run(f"covey prompt {target} --cancel {held['turn']}").out
    assert "Only the owner" in shell.run(f"covey prompt {target} --raw /quit").out


def test_a_prompt_that_is_held_too_long_expires(host):
    (host.home / "config.toml").write_text("limits.queue_seconds = 0.2")
    (host.folder / "codex").write_text("echo some new menu; cat")
    host.json("wait", host.json("new", "--", "sh", "codex")["pane"], "--text", "menu")
    expired = host.json("prompt", 1, "Hello", code=1)
    assert expired["reason"] == "it expired after 0.2 s, while shell-1 is in an unknown state"
    assert host.json("read", 1)["text"] == "some new menu"


def test_a_pane_cannot_act_on_itself(host):
    shell = Shell(host)
    for command in "send 1 x", "key 1 Enter", "close 1", "prompt 1 hello":
        assert "is your own pane" in shell.run(f"covey {command}").out


def test_a_yes_is_for_the_program_that_the_card_named(covey):
    shell, target = Shell(covey), Shell(covey)
    finish, card = shell.begin(f"covey send {target.id} 'rm -r build' --enter"), only_card(covey)
    assert (card["program"], card["heavy"], card["caller_pane"]) == ("bash", True, shell.id)
    # The line comes from `cat` itself, so by then it has replaced the shell.
    (covey.folder / "sign").write_text("started\n")
    covey.json("send", target.id, "exec cat sign -", "--enter")
    covey.json("wait", target.id, "--text", "started")
    assert "ran bash when this was asked, and it now runs cat" in covey.json("approve", card["id"], code=1)["error"]
    assert finish().code == 1
    assert "build" not in covey.json("read", target.id)["text"]


def test_a_pair_is_remembered_until_it_is_revoked_or_either_closes(host):
    shell, first, second = Shell(host), cat(host), cat(host)
    finishes = [shell.begin(f"covey send {pane} {text}") for pane, text in [(first, "a"), (first, "b"), (second, "x")]]
    waiting = host.json("approvals")["approvals"]
    assert len(waiting) == 3
    host.json("approve", waiting[1]["id"], "--pair")
    assert [finish().code for finish in finishes[:2]] == [0, 0]
    host.json("decide", only_card(host)["id"], "pair")
    assert finishes[2]().code == 0
    host.json("restart")
    assert shell.run(f"covey send {first} c").code == 0
    assert host.json("wait", first, "--text", "c")["match"] == "abc"
    assert shell.run(f"covey key {first} d --timeout 0").code == 4

    report(host, first, "state=blocked:kind=permission")
    host.json("wait", first, "--state", "blocked")
    warned = shell.run(f"covey send {first} y --timeout 0 --json").json["approval"]
    assert "it offers deny, allow" in host.json("approve", warned, "--always", code=2)["error"]

    assert f"send:1:{second}  shell-1 may use send on shell-{second}" in host.run("policy").stdout
    host.json("close", first)
    assert [pair["name"] for pair in host.json("policy")["pairs"]] == [f"send:1:{second}"]
    host.json("policy", "forget", f"send:1:{second}")
    assert shell.run(f"covey send {second} z --timeout 0").code == 4


def test_always_and_all_at_once_leave_what_must_be_read(host):
    shell, target, blocked = Shell(host), cat(host), cat(host)
    report(host, blocked, "state=blocked:kind=permission")
    host.json("wait", blocked, "--state", "blocked")
    asks = [
        f"send {target} a",
        f"send {blocked} y",
        f"send {target} b",
        f"key {target} c",
        "ask Why",
        f"key {target} d",
    ]
    shell.run("; ".join(f"covey {ask} --timeout 0" for ask in asks))

    host.json("approve", 1, "--always")
    assert host.json("policy")["tools"]["send"] == "allow"
    assert host.json("approve", "--all", 5)["done"].endswith("These must be decided one by one: 2, 5.")
    assert host.json("wait", target, "--text", "c")["match"] == "abc"
    assert host.json("deny", "--all")["done"].count("Denied: ") == 2
    assert only_card(host)["id"] == 5
    assert host.json("read", blocked)["text"] == ""


def test_a_question_is_answered_by_an_option_or_in_words_or_dismissed(host):
    shell = Shell(host)
    finish, card = shell.begin("covey ask 'Which database?' Postgres SQLite"), only_card(host)
    assert "shell-1 asks: Which database?\n   - Postgres\n   - SQLite\n" in host.run("approvals").stdout
    assert "it offers dismiss, answer" in host.json("approve", card["id"], code=2)["error"]
    assert "needs one answer" in host.json("answer", card["id"], " ", code=2)["error"]
    host.json("answer", card["id"], "SQLite")
    assert finish() == (0, "SQLite\n")

    pending = shell.run("covey ask 'What name?' --timeout 0 --json")
    assert (pending.code, pending.json["status"]) == (4, "pending")
    host.json("answer", pending.json["approval"], "Neither, thanks")
    assert shell.run(f"covey wait --approval {pending.json['approval']} --json").json["answer"] == "Neither, thanks"

    finish = shell.begin("covey ask 'Go on?'")
    host.json("deny", only_card(host)["id"])
    assert finish() == (1, "dismissed: The owner chose not to answer.\n")
    host.json("settings", "limits.approval_seconds", 0.05)
    assert shell.run("covey ask Hello --json").json["status"] == "unanswered"
    assert "at most 4" in shell.run("covey ask Which a b c d e").out
    outcomes = [entry["outcome"] for entry in host.json("activity")["activity"] if entry["tool"] == "ask"]
    assert outcomes == ["answered", "answered", "dismissed", "no answer", "failed"]


def test_a_card_may_have_several_questions_or_hand_its_question_back(tmp_path):
    colours = Question("Colours?", (Option("red"), Option("bl\u200bue")), multiple=True, free=False)
    card = Card(
        OWNER, "Ask", "It asks.", kind="permission", choices=(IN_PANE, ANSWER), questions=(colours, Question("Why?"))
    )
    ran = []

    async def act():
        ran.append(True)

    async def check(approvals):
        asked = approvals.ask(card, act)
        for answers, words in (
            (["red"], "takes 2 answers"),
            (["green", "so"], "not an option"),
            (["red", ["a", "b"]], "one"),
        ):
            with pytest.raises(UsageError, match=words):
                approvals.decide(asked, "answer", answers)
        approvals.decide(asked, "pane")
        assert (asked.status, asked.finished, ran) == ("handed back", True, [])

        asked = approvals.ask(card, act)
        approvals.decide(asked, "answer", ["red, bl⟨U+200B⟩ue", "a, b"])
        await until(lambda: asked.finished, approvals.changed, timeout=30)
        assert (asked.answers, ran) == ([["red", "bl\u200bue"], ["a, b"]], [True])

        asked = approvals.ask(replace(card, choices=()))
        with pytest.raises(UsageError, match="answer it in its pane"):
            approvals.decide(asked, "allow")
        approvals.withdraw(asked, "it was answered in the pane")
        assert not approvals.pending

        for _ in range(18):
            approvals.withdraw(long := approvals.ask(replace(card, detail="x" * 1_000_000)), "it is long")
        assert approvals.get(long.id - 16).status == "withdrawn"
        with pytest.raises(CoveyError, match="no longer known"):
            approvals.get(long.id - 17)

    with closing(Database(str(tmp_path / "db"), migrations())) as database:
        asyncio.run(check(Approvals(database, SettingsFile(str(tmp_path), (), ()))))


@given(st.text())
def test_nothing_hides_on_a_card(text):
    assert spelled_out(text).replace("\n", "").replace("\t", "").isprintable()
