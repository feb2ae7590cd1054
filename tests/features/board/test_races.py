"""`race`: several agents at one task."""

import pytest

from covey.features.board.judging import read_verdict
from tests.lab.waiting import in_time


def test_entries_are_compared_and_judged_and_the_others_are_saved_once_the_pick_has_landed(bench):
    host = bench.host
    host.json("race", "Make it faster\n\nIn any way", "--agents", "coder,other,coder", "--judge", "other", "--no-wait")
    coders = [bench.coder(1, number) for number in range(3)]
    assert "Make it faster\n\nIn any way" in coders[0].answers({"slow": "one\ntwo\n", "fast": "other\n"})
    coders[1].answers({"fast": "one\n"})
    coders[2].answers({"bad": ""})
    (pane,) = in_time(host, lambda: bench.panes()[3:])
    asked = host.program(pane["pane"]).process.argv[-1]
    assert ("=== Entry B. Its check: passed." in asked, "+two" in asked, "coder" in asked) == (True, True, False)
    judge = bench.in_pane(pane["pane"])
    judge.begin(asked)
    judge.end(answer="B is smaller.\n**WINNER:** B")

    race = host.json("race", "show")
    assert [(one["name"], one["check"], one["files"]) for one in race["entries"]] == [
        ("race-1-coder", "passed", ["fast", "slow"]),
        ("race-1-other", "passed", ["fast"]),
        ("race-1-coder-2", "failed", ["bad"]),
    ]
    assert (race["verdict"]["winner"], len(coders[2].prompts)) == ("race-1-other", 1)
    assert [card["sentence"] for card in bench.cards()] == [
        "The race for task 1 has finished. The judge chose race-1-other."
    ]
    assert host.json("worktree", "conflicts")["conflicts"] == []
    assert "is not one entry" in host.json("race", "pick", "coder", code=1)["error"]
    assert "is in a race" in host.json("task", "land", 1, code=1)["error"]

    host.json("race", "pick", "race-1-coder-2", "--no-wait")
    coders[2].answers({})
    assert (host.json("race", "show")["status"], len(bench.worktrees())) == ("finished", 3)
    host.crash()
    picked = host.json("race", "pick", "other")
    assert [one["ending"] for one in picked["entries"]] == ["cancelled", "landed", "cancelled"]
    assert (bench.subjects(), bench.repo.git("ls-files").split()) == (["Make it faster"], ["fast", "poem.txt"])
    assert (bench.standing(), bench.worktrees(), bench.panes(), bench.cards()) == ({1: "done"}, [], [], [])
    restored = bench.repo.at(host.json("worktree", "restore", "race-1-coder")["path"])
    assert restored.read("slow") == "one\ntwo\n"


def test_a_race_for_a_task_is_given_up_as_a_whole(bench):
    bench.add("Known")
    assert "at least two agents" in bench.host.run("race", "--task", 1, "--agents", "coder").stderr
    bench.host.json("race", "--task", 1, "--agents", "coder,other", "--no-wait")
    assert "No task is free" in bench.host.run("task", "run").stderr
    bench.coder(1, 0).take()
    bench.host.json("task", "cancel", 1)
    assert bench.host.json("race", "show", 1)["status"] == "over"
    assert (bench.standing(), bench.worktrees(), bench.panes()) == ({1: "open"}, [], [])


@pytest.mark.parametrize(
    ("answer", "winner"),
    [("Fine.\nWinner: entry b.", 1), ("WINNER: A\nWINNER: none", None), ("WINNER: C", None), ("The winner is A", None)],
)
def test_a_verdict_counts_only_if_it_names_an_entry(answer, winner):
    assert read_verdict(answer, 2)[0] == winner
