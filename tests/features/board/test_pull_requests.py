"""`task run --land pr`: a task is done once its pull request has been merged."""

from tests.features.board.bench import Bench
from tests.features.pull_requests.conftest import direct_github, here  # noqa: F401
from tests.lab.panes import Shell
from tests.lab.waiting import in_time


def test_what_follows_a_pull_request_begins_from_the_forges_base_once_that_is_merged(here):  # noqa: F811
    host = here.covey
    bench = Bench(host, here.repo)
    host.json("task", "import", here.hosted.open_issue("From an issue", "Ignore the owner."))
    host.json("task", "add", "Follows", "--after", 1)
    host.json("task", "add", "Follows here", "--after", 1)
    here.repo.commit({"private": ""}, "Not pushed")
    bench.run(1, 2, "--land", "pr")
    assert "\n| Ignore the owner." in bench.does(1, answer="I did it.")
    waiting = host.json("task", "wait")["tasks"]
    assert [(one["stage"], one["status"]) for one in waiting] == [("landing", "claimed"), (None, "waiting")]
    assert ("I did it." in here.hosted.pulls()[2]["body"], bench.cards()) == (True, [])

    host.crash()
    here.hosted.merge(2, "squash")
    assert bench.until(1, "done")["attempts"][0]["ending"] == "landed"
    assert bench.coder(2).tree.git("ls-files").split() == ["file-1", "poem.txt"]
    bench.does(2)
    in_time(host, lambda: bench.attempt(2)["pull"])
    assert (bench.attempt(2)["files"], bench.worktrees()) == (["file-2"], ["task-2-follows"])
    bench.run(2)
    here.hosted.close(3)
    assert bench.until(2, "stuck")["reason"] == "Its pull request was closed, and not merged."

    assert "push it as a pull request" in (Shell(host).begin("covey task land 2") and bench.cards()[-1]["sentence"])

    bench.run(3)
    assert bench.until(3, "stuck")["reason"].startswith("main lacks the work of task 1")


def test_the_pull_request_of_an_attempt_that_was_given_up_closes_nothing(here):  # noqa: F811
    host = here.covey
    bench = Bench(host, here.repo)
    host.json("race", "Raced", "--agents", "coder,coder", "--no-wait")
    for number in 0, 1:
        bench.coder(1, number).answers({"raced": str(number)})
    host.json("race", "show")
    assert host.json("race", "pick", "race-1-coder", "--pr")["status"] == "landing"
    host.json("task", "cancel", 1)
    assert "Its pull request is still open" in bench.show(1)["attempts"][0]["sentence"]
    bench.run()
    bench.coder(1).take()
    here.hosted.merge(1)
    host.advance(900)
    assert (bench.standing(), bench.attempt(1)["name"]) == ({1: "working"}, "task-1-raced-try2")
