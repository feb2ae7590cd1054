"""Worktrees that merge cleanly and fail the check together."""

from tests.features.landing.finishing import CountedCheck, Gate, agent_in, state, with_one_file_each
from tests.lab.panes import Shell, only_card, report
from tests.lab.repos import project
from tests.lab.waiting import eventually

TOGETHER = "if test -e renames && ls calls*; then exit 1; fi"


def names(found):
    return sorted(one["worktrees"] for one in found)


def test_each_set_that_breaks_is_named_apart_from_conflicts_and_lone_failures(covey):
    repo = project(covey, {"a.txt": "a\n"})
    trees = with_one_file_each(covey, "calls", "calls-too", "docs", "renames", "bad")
    # The second caller is never in one merge with the first.
    for tree in trees[:2]:
        tree.write({"a.txt": tree.path.name})
    assert "isolate --check" in covey.json("worktree", "conflicts", "--check", code=1)["error"]
    covey.json("isolate", "--check", CountedCheck(covey, before=TOGETHER).command)
    before = state(repo, *trees)
    found = covey.json("worktree", "conflicts", "--check")
    assert names(found["breaks"]) == [["calls", "renames"], ["calls-too", "renames"]]
    assert (names(found["failing"]), names(found["conflicts"])) == ([["bad"]], [["calls", "calls-too"]])
    assert ({one["output"] for one in found["breaks"]}, state(repo, *trees)) == ({"calls", "calls-too"}, before)
    covey.json("worktree", "remove", "calls-too", "--force")
    assert "calls and renames merge cleanly, and fail" in covey.run("worktree", "conflicts").stdout
    shell = Shell(covey)
    assert "fail the check together:\n  calls and renames\n" in shell.run("covey digest").out

    repo.commit({"bad-base": ""})
    found = covey.json("worktree", "conflicts", "--check")
    assert (found["failing"], "main fails the check by itself" in found["unseen"][0]) == ([], True)

    covey.json("policy", "set", "worktree", "allow")
    asked = shell.begin("covey worktree conflicts --check")
    covey.json("deny", only_card(covey)["id"])
    assert asked().code == 1


def test_the_switch_checks_when_an_agent_comes_to_rest_and_a_removal_ends_that_check(covey):
    project(covey, {"a.txt": "a\n"})
    calls, _, _ = with_one_file_each(covey, "calls", "renames", "docs")
    pane = agent_in(covey, calls)
    report(covey, pane, "state=working")
    covey.json("wait", pane, "--state", "working")
    gate = Gate(covey)
    covey.json("isolate", "--check", f"ls > {covey.root}/seen; {gate.command}; {TOGETHER}", "--check-together")
    gate.arrivals()
    assert (covey.root / "seen").read_text().split() == ["a.txt", "docs", "renames"]
    covey.json("worktree", "remove", "docs", "--force")
    gate.arrivals(2)
    gate.open()
    report(covey, pane, "state=idle")
    assert names(eventually(lambda: covey.json("worktree", "conflicts")["breaks"])) == [["calls", "renames"]]
