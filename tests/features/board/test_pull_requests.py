"""`task run --land pr`: a task is done once its pull request has been merged."""

from tests.features.board.bench import Bench
from tests.features.pull_requests.conftest import direct_github, here  # noqa: F401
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
    here.hosted.close(3)
    assert bench.until(2, "stuck")["reason"] == "Its pull request was closed, and not merged."

    bench.run(3)
    assert bench.until(3, "stuck")["reason"].startswith("main lacks the work of task 1")
