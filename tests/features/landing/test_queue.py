"""The landing queue: stacks, culprits, waiting, and what becomes of an entry that nobody waits for."""

import psutil
import pytest

from tests.features.landing.finishing import (
    CountedCheck,
    Gate,
    agent_in,
    answer_of,
    queue,
    scratch_left,
    statuses,
    with_one_file_each,
)
from tests.lab.clients import crash
from tests.lab.events import events, fields_of
from tests.lab.host import running
from tests.lab.panes import Shell, only_card, report
from tests.lab.repos import POEM, project, worktree
from tests.lab.waiting import eventually


@pytest.fixture
def repo(covey):
    return project(covey, {"poem.txt": POEM})


def test_a_stack_is_checked_once_and_a_culprit_is_left_out(covey, repo):
    start = repo.git("rev-parse", "main")
    check = CountedCheck(covey)
    with_one_file_each(covey, "a", "b", "c")
    assert set(statuses(covey.json("finish", "a", "b", "c", "--check", check.command)).values()) == {"merged"}
    assert (check.runs, repo.git("ls-files").split()) == (1, ["a", "b", "c", "poem.txt"])

    trees = with_one_file_each(covey, "d", "bad", "e", "f")
    names = "d", "bad", "e", "f", "a"
    tried = covey.json("finish", *names, "--check", check.command, "--dry-run", code=1)
    assert statuses(tried) == {"d": "ready", "bad": "check failed", "e": "ready", "f": "ready", "a": "nothing"}
    assert (check.runs, repo.git("ls-files", "d")) == (5, "")
    answer = covey.json("finish", *names, "--check", check.command, code=1)
    assert statuses(answer) == {"d": "merged", "bad": "check failed", "e": "merged", "f": "merged", "a": "nothing"}
    assert (answer["results"][1]["output"], check.runs, check.passed_all_of(repo, start)) == ("bad", 9, True)
    assert ([tree.status() for tree in trees], queue(covey)) == (["", "?? bad", "", ""], [])


def test_work_that_conflicts_only_with_a_culprit_still_lands(covey, repo):
    trees = with_one_file_each(covey, "bad", "second", "third")
    for tree in trees:
        tree.edit("poem.txt", "line 3\n", f"{tree.path.name}\n")
    answer = covey.json("finish", "bad", "second", "third", "--check", CountedCheck(covey).command, code=1)
    assert statuses(answer) == {"bad": "check failed", "second": "merged", "third": "conflict"}
    assert answer["results"][2]["files"] == ["poem.txt"]


def test_a_base_that_fails_by_itself_is_named_and_its_cure_lands(covey, repo):
    repo.commit({"bad": ""})
    *_, cure = with_one_file_each(covey, "a", "b", "c", "cure")
    (cure.path / "bad").unlink()
    check = CountedCheck(covey)
    answer = covey.json("finish", "a", "b", "c", "--check", check.command, code=1)
    assert ["main fails it by itself too" in one["done"] for one in answer["results"]] == [False, True, True]
    assert set(statuses(covey.json("finish", "a", "cure", "--check", check.command)).values()) == {"merged"}


def test_one_that_is_in_the_way_of_the_persons_files_does_not_stop_the_others(covey, repo):
    with_one_file_each(covey, "a", "b")
    answer = covey.json("finish", "a", "b", "--check", f"echo mine > {repo.path}/a", code=1)
    assert (statuses(answer), answer["results"][0]["code"]) == ({"a": "failed", "b": "merged"}, "wrong_state")
    assert repo.read("a") == "mine\n"


def test_each_entry_says_what_it_waits_for_and_can_be_taken_out(covey, repo):
    gate = Gate(covey)
    with_one_file_each(covey, "a", "b", "c", "d")
    covey.json("isolate", "--check", gate.command)
    assert statuses(covey.json("finish", "a", "b", "--no-wait")) == {"a": "queued", "b": "queued"}
    first = psutil.Process(int(gate.arrivals()[0][0]))
    waiting = covey.popen("finish", "c")
    assert waiting.stderr.readline() == "c: It waits behind a, b.\n"
    covey.json("finish", "d", "--no-wait")
    assert [(one["status"], one["sentence"]) for one in queue(covey)[:3]] == [
        ("checking", "Its check runs, with b."),
        ("checking", "Its check runs, with a."),
        ("queued", "It waits behind a, b."),
    ]
    # Asking again shares the entry, and leaves its check running.
    covey.json("finish", "b", "--no-wait")
    assert running(first)
    assert statuses(covey.json("finish", "--cancel", "a")) == {"a": "cancelled"}
    assert not running(first)
    gate.arrivals(2)
    covey.json("worktree", "remove", "d", "--force")
    gate.open()
    assert "merged c into main" in waiting.communicate()[0]
    assert (repo.git("ls-files").split(), scratch_left(covey)) == (["b", "c", "poem.txt"], [])
    assert "is not in the queue" in covey.json("finish", "--cancel", "a", code=1)["error"]
    gate.close()
    covey.json("finish", "a", "--no-wait")
    assert statuses(covey.json("finish", "--cancel", "b", "a")) == {"b": "merged", "a": "cancelled"}
    assert "Removed the worktree b" in covey.json("finish", "b", "--remove")["done"]


def test_a_newer_finish_takes_the_place_of_one_with_other_files(covey, repo):
    gate = Gate(covey)
    [tree] = with_one_file_each(covey, "a")
    older = covey.popen("finish", "a", "--json", "--check", gate.command)
    gate.arrivals()
    tree.write({"a": "newer\n"})
    covey.json("finish", "a", "--no-wait", "--check", gate.command)
    assert answer_of(older)["status"] == "cancelled"
    gate.open()
    eventually(lambda: not queue(covey))
    assert [covey.json("finish", "a")["status"] for _ in range(2)] == ["merged", "nothing"]
    assert repo.read("a") == "newer\n"


def test_a_stop_that_nobody_waited_for_needs_the_person_until_it_is_dealt_with(covey, repo):
    [tree] = with_one_file_each(covey, "bad")
    covey.json("isolate", "--check", "ls bad; false")
    covey.json("finish", "bad", "--no-wait", "--message", "Mend it")
    assert "bad was not merged. The check exited with 1" in only_card(covey)["sentence"]
    crash(covey)
    covey.start()
    card = only_card(covey)
    assert (card["detail"], card["expires"], [one["needs_you"] for one in queue(covey)]) == ("bad", None, [True])
    assert fields_of(covey.json("needs")["needs"], "kind", "worktree", "approval") == [("landing", "bad", card["id"])]
    (tree.path / "bad").rename(tree.path / "good")
    covey.json("isolate", "--check", "ls good")
    covey.json("decide", card["id"], "retry")
    assert covey.json("finish", "bad", "--follow")["status"] == "merged"
    assert (repo.git("log", "-1", "--format=%s"), covey.json("approvals")["approvals"]) == ("Mend it", [])
    assert fields_of(events(covey, "--kind", "landing"), "kind", "status", "commit") == [
        ("landing.queued", None, None),
        ("landing.ended", "check failed", None),
        ("landing.queued", None, None),
        ("landing.ended", "merged", repo.git("rev-parse", "HEAD")),
    ]


def test_the_message_and_the_files_are_kept_while_the_repositorys_check_waits_for_its_card(covey, repo):
    repo.commit({".covey.toml": "[worktree]\ncheck = 'true'\n"})
    [tree] = with_one_file_each(covey, "a")
    assert covey.json("finish", "a", code=4)["status"] == "pending"
    covey.json("deny", only_card(covey)["id"])
    assert covey.json("finish", "a", "--follow", code=1)["code"] == "not_approved"
    assert covey.json("finish", "a", "--message", "As typed", "--no-wait", code=4)["status"] == "pending"
    tree.write({"later": ""})
    crash(covey)
    covey.start()
    covey.json("approve", only_card(covey)["id"])
    assert covey.json("finish", "a", "--follow")["status"] == "merged"
    assert (repo.git("log", "-1", "--format=%s"), tree.status()) == ("As typed", "?? later")


def test_output_is_shown_as_it_comes_and_the_log_is_kept_past_the_time_limit(covey, repo):
    with_one_file_each(covey, "a")
    gate = Gate(covey)
    finishing = covey.popen("finish", "a", "--check", f"printf '\\033[1mfirst\\n'; {gate.command}; seq 9000; exit 3")
    assert [finishing.stderr.readline()[:18] for _ in range(2)] == ["Checking a on main", "first\n"]
    gate.open()
    numbers = "".join(f"{number}\n" for number in range(1, 9001))
    assert finishing.stderr.read() == numbers
    assert covey.run("finish", "a", "--log").stdout == f"first\n{numbers}"

    covey.json("settings", "limits.check_seconds", "0.5")
    late = covey.json("finish", "a", "--check", "echo begun; sleep 600", code=1)
    assert (late["status"], "time limit" in late["done"], repo.git("ls-files", "a")) == ("check failed", True, "")
    assert covey.json("finish", "a", "--log")["log"] == "begun"


def test_a_shell_in_a_pane_is_shown_the_output_without_its_secrets(covey, repo):
    [tree] = with_one_file_each(covey, "a")
    (script := covey.root / "check.sh").write_text(
        "printf ghp_Zq7Lm2Xv9; sleep 0.1; echo Zq7Lm2Xv9Zq7Lm2Xv9Zq7Lm2Xv9 x"
    )
    finishing = Shell(covey).begin(f"covey finish a --check 'sh {script}'")
    covey.json("approve", only_card(covey)["id"])
    assert "\n[redacted] x\n" in finishing().out
    assert tree.status() == ""


def test_remove_takes_a_landed_worktree_and_its_idle_panes_but_never_work(covey, repo):
    idle, edited, busy = with_one_file_each(covey, "idle", "edited", "busy")
    Shell(covey, "--cwd", idle.path)
    report(covey, agent_in(covey, busy), "state=working")
    answer = covey.json(
        "finish", "idle", "edited", "busy", "--remove", "--force", "--check", f"touch {edited.path}/new"
    )
    assert set(statuses(answer).values()) == {"merged"}
    assert [tree.path.exists() for tree in (idle, edited, busy)] == [False, True, True]
    assert ["is kept" in one["done"] for one in answer["results"]] == [False, True, True]
    assert len(covey.json("panes")["panes"]) == 1


def test_a_lead_lands_work_without_a_card_only_with_every_guard_in_place(covey, repo):
    with_one_file_each(covey, "a", "b", "c")
    covey.json("isolate", "--check", "true")
    lead = Shell(covey)
    first = lead.begin("covey finish a")
    card = only_card(covey)
    covey.json("decide", card["id"], "lead")
    assert (first().code, lead.run("covey finish b --squash").code) == (0, 0)
    assert [pair["sentence"] for pair in covey.json("policy")["pairs"]] == ["shell-1 may land work whose check passes"]
    for override in "--no-check", "--check true", "--force", "--allow c", "--into main", "--remove":
        asked = lead.begin(f"covey finish c {override}")
        card = only_card(covey)
        assert [choice["id"] for choice in card["choices"]] == ["deny", "allow"]
        covey.json("deny", card["id"])
        assert asked().code == 1
    other = Shell(covey)
    asked = other.begin("covey finish c")
    covey.json("deny", only_card(covey)["id"])
    assert asked().code == 1

    covey.json("policy", "lead", other.id)
    covey.json("isolate", "--check", (gate := Gate(covey)).command)
    finishing = other.begin("covey finish c")
    gate.arrivals()
    covey.json("policy", "off")
    gate.open()
    assert ("turned Covey off" in finishing().out, repo.git("ls-files").split()) == (True, ["a", "b", "poem.txt"])


def test_a_request_that_makes_no_sense_is_refused_whole(covey, repo):
    with_one_file_each(covey, "a", "b")
    for words, said in {
        "": "needs the name",
        "a --squash --rebase": "only one of --squash or --rebase",
        "a b --message Both": "message only with one worktree",
        "--list --force": "with --list does not take --force",
        "a --dry-run --remove": "only one of --dry-run or --remove",
    }.items():
        assert said in covey.json("finish", *words.split(), code=2)["error"]
    assert covey.json("finish", "a", "typo", code=1)["code"] == "not_found"
    assert repo.git("ls-files") == "poem.txt"


def test_the_strategy_comes_from_the_command_then_the_workspace_then_the_repository(covey, repo):
    repo.commit({".covey.toml": "[worktree]\nstrategy = 'Squash'\n"})
    tree = worktree(covey, "one")
    for number in 3, 4:
        tree.edit("poem.txt", f"line {number}\n", f"{number}\n")
        tree.commit(message=f"Spell {number}")
    repo.commit({"b.txt": "b\n"})
    assert covey.json("finish", "one")["strategy"] == "squash"
    assert repo.git("log", "-1", "--format=%p|%B").split("|")[1] == "Finish one\n\n* Spell 3\n* Spell 4"
    assert covey.json("finish", "one")["status"] == "nothing"

    # Git would take the squashed lines for the base's own change, and find a conflict.
    covey.json("isolate", "--strategy", "rebase")
    tree.edit("poem.txt", "\n3\n", "\nthree\n")
    crash(covey)
    covey.start()
    assert covey.json("worktree", "conflicts")["conflicts"] == []
    assert covey.json("finish", "one", "--message", "Spell it out")["strategy"] == "rebase"
    assert (repo.git("log", "-1", "--format=%s"), repo.git("rev-list", "--merges", "main")) == ("Spell it out", "")
    assert repo.read("poem.txt") == tree.read("poem.txt")
    tree.write({"c.txt": ""})
    assert covey.json("finish", "one", "--merge", "--remove")["strategy"] == "merge"
    assert (len(repo.git("log", "-1", "--format=%p").split()), repo.branches()) == (2, ["main"])
