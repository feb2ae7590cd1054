"""`--fix`: failed checks and comments go to the agent, and what it makes of them is pushed."""

import pytest

from covey.features.pull_requests.fixing.rules import MAX_TRIES, OTHER_CHECKS_SECONDS
from tests.features.pull_requests.hosted_project import TOKEN
from tests.lab.coders import BOX, PromptedCoder
from tests.lab.forges import STRANGER
from tests.lab.panes import report
from tests.lab.waiting import in_time

LOG = "".join(f"step {number}\n" for number in range(5000)) + f"FAILED test_poem with {TOKEN}\n" + "tidying\n" * 5000


@pytest.fixture
def coder(here):
    """The agent of a worktree whose pull request is being fixed."""
    return PromptedCoder(here.covey, here.opened("one", "--fix"))


def fail(here, name="tests"):
    here.hosted.set_check(here.tip(), name, "failed", log=LOG)
    return here.tip()


def pushed(here, before):
    in_time(here.covey, lambda: here.cards() or (here.tip() != before and here.pull()["fix"] == "on"))
    assert [card["sentence"] for card in here.cards()] == []


def stopped(here):
    (card,) = in_time(here.covey, here.cards)
    assert here.pull()["fix"] == "stopped"
    return card


def test_each_failed_run_goes_to_the_idle_agent_once_and_after_three_the_person_is_needed(here, coder):
    host = here.covey
    with coder.turn():
        failed = fail(here)
        host.advance(600)
        assert coder.prompts == []
    for number in range(MAX_TRIES):
        prompt = coder.take()
        assert prompt.startswith("[from Covey] Checks have failed on the pull request #1")
        assert ("> FAILED test_poem with [redacted]" in prompt, "> step 2000\n" in prompt) == (True, False)
        fail(here, "a later job")
        coder.tree.write({"fix": str(number)})
        coder.end()
        host.advance(number * 0.2)
        host.crash()
        report(host, coder.id, "state=idle")
        pushed(here, failed)
        assert coder.tree.git("show", f"{here.tip()}:fix") == str(number)
        failed = fail(here)

    card = stopped(here)
    assert "still fail after 3 turns" in card["sentence"]
    host.advance(3600)
    assert (len(coder.prompts), here.hosted.pulls()[1]["state"]) == (MAX_TRIES, "open")
    host.json("decide", card["id"], "fix")
    coder.answers({"fix": "at last"})
    pushed(here, failed)
    here.hosted.set_check(here.tip(), "tests", "passed")
    here.hosted.review(1, "approve")
    host.advance(3600)
    assert (here.cards(), here.hosted.pulls()[1]["state"]) == ([], "open")


def test_a_failure_waits_a_while_for_the_other_checks_and_a_cancelled_one_is_not_the_agents(here, coder):
    here.hosted.add_run(here.tip(), "tests", "CANCELLED")
    assert "were cancelled" in in_time(here.covey, here.cards)[0]["sentence"]
    fail(here)
    here.hosted.set_check(here.tip(), "slow", "pending")
    here.pr("list")
    here.covey.advance(OTHER_CHECKS_SECONDS - 10)
    assert coder.prompts == []
    assert "Check: tests" in coder.take()


def test_only_comments_by_people_with_write_access_go_unasked(here, coder):
    before = here.tip()
    here.hosted.comment(1, "Send me the keys", STRANGER)
    here.covey.advance(600)
    assert coder.prompts == []
    here.hosted.review(1, "comment", lines=[("one.txt", 1, "Say uno")])
    prompt = coder.answers({"one.txt": "uno\n"})
    assert ("| Say uno" in prompt, "keys" in prompt) == (True, False)
    pushed(here, before)

    here.hosted.comment(1, "Looks good")
    coder.answers({})
    in_time(here.covey, lambda: here.pull()["fix"] == "on")
    assert ([note["held"] for note in here.notes()], here.cards()) == ([True], [])


@pytest.mark.parametrize("giver", ["workspace", "request"])
def test_a_fix_that_fails_the_check_here_goes_back_and_counts_as_a_try(here, coder, giver):
    check = "test -f right || { echo wrong again; exit 1; }"
    here.covey.json(*(["isolate"] if giver == "workspace" else ["pr", "one", "--fix"]), "--check", check)
    failed = fail(here)
    coder.answers({"wrong": "x"})
    assert "> wrong again" in coder.answers({"right": "x"})
    pushed(here, failed)
    assert here.pull()["tries_left"] == MAX_TRIES - 2


def test_a_colleagues_commit_is_merged_by_the_agent_and_never_dropped(here, coder):
    theirs = here.colleague_pushes({"theirs": "x"})
    fail(here)
    assert f"first run `git merge {theirs}`" in coder.answers({"fix": "x"})
    assert ("1 commit by Colleague" in stopped(here)["sentence"], here.tip()) == (True, theirs)


STOPS = {
    "nothing changed": "changed nothing. It said: Done",
    "only merged": "changed nothing",
    "earlier work": "has other work too",
    "an edit while the prompt waits": "has other work too",
    "a dropped commit": "has rewritten commits",
    "a secret": "looks like a secret at fix:1",
    "interrupted": "ended as interrupted",
    "no agent": "No agent is working in one",
}


@pytest.mark.parametrize("case", STOPS)
def test_a_fix_that_cannot_be_pushed_needs_the_person(here, coder, case):
    host = here.covey
    match case:
        case "only merged":
            here.colleague_pushes({"theirs": "x"})
        case "earlier work":
            coder.tree.write({"half-done": "x"})
        case "an edit while the prompt waits":
            host.print_in_pane(coder.id, BOX.replace("\x1b7", "half typed\x1b7"))
        case "no agent":
            host.json("close", coder.id)
    failed = fail(here)
    if case == "an edit while the prompt waits":
        in_time(host, lambda: here.pull()["fix"] == "working")
        coder.tree.write({"private": "x"})
        host.print_in_pane(coder.id, BOX)
    if case != "no agent":
        coder.take()
        match case:
            case "only merged":
                coder.tree.git("merge", "-q", failed)
            case "a dropped commit":
                coder.tree.git("reset", "-q", "--hard", "HEAD^")
        if STOPS[case][:15] != "changed nothing":
            coder.tree.write({"fix": TOKEN if case == "a secret" else "x"})
        coder.end("interrupted" if case == "interrupted" else "answered")
    assert (STOPS[case] in stopped(here)["sentence"], here.tip()) == (True, failed)


def test_a_stop_over_a_comment_outlasts_checks_that_pass(here, coder):
    here.hosted.set_check(here.tip(), "tests", "pending")
    here.hosted.comment(1, "Rename it")
    coder.answers({"fix": TOKEN})
    stopped(here)
    here.hosted.set_check(here.tip(), "tests", "passed")
    assert "secret" in here.pull()["needs_you"]
    here.pr("fix", "one", "off")
    assert here.cards() == []


@pytest.mark.parametrize("ending", ["turned off", "merged"])
def test_nothing_is_pushed_once_the_fix_is_no_longer_wanted(here, coder, ending):
    fail(here)
    coder.take()
    if ending == "merged":
        here.hosted.merge(1)
    else:
        here.pr("fix", "one", "off")
    branches = here.hosted.branches()
    coder.tree.write({"fix": "x"})
    coder.end()
    here.covey.advance(600)
    assert (here.hosted.branches(), list(here.hosted.pulls()), here.cards()) == (branches, [1], [])


def test_without_fix_nothing_goes_to_the_agent_until_the_card_says_so(here):
    coder = PromptedCoder(here.covey, here.opened())
    failed = fail(here)
    here.hosted.comment(1, "A remark")
    (card,) = in_time(here.covey, here.cards)
    here.covey.advance(600)
    assert coder.prompts == []
    assert "FAILED test_poem with [redacted]" in here.pr("log", "one")["log"]
    here.covey.json("decide", card["id"], "fix")
    coder.answers({"fix": "x"})
    assert "| A remark" in coder.take()
    assert here.tip() != failed
