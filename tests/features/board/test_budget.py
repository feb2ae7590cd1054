"""`task run --budget`, with stand-in agents whose transcripts the tests write."""

import os
import time

import pytest

from tests.features.board.bench import Bench, install_agents
from tests.lab.coders import DEFINITION
from tests.lab.files import write
from tests.lab.repos import project
from tests.lab.spending import OPUS, converse, request
from tests.lab.waiting import in_time


@pytest.fixture
def bench(stopped_host):
    install_agents(stopped_host)
    write(stopped_host.home, {"agents/coder.toml": f'transcript = "claude"\n{DEFINITION}'})
    repo = project(stopped_host, {"a": "a"})
    stopped_host.start()
    return Bench(stopped_host, repo)


def spends(bench, task, dollars, model=OPUS):
    path = converse(bench.host, request(dollars, model), folder=bench.coder(task).tree.path)
    os.utime(path, (time.time(), time.time()))


def pause_of(bench):
    def found():
        return [one for one in bench.host.json("needs")["needs"] if "The board has paused" in one["detail"]]

    (need,) = in_time(bench.host, found)
    return need


def test_a_run_pauses_once_its_tasks_have_spent_the_budget_and_goes_on_with_as_much_again(bench):
    host = bench.host
    bench.add("One", "Two", "Three", "Four")
    assert "once it has spent $5.00" in bench.run("--budget", 5, "--parallel", 2, "--land", "merge")["note"]
    spends(bench, 1, 2)
    spends(bench, 2, 4)
    bench.does(1)
    assert "spent about $6.00 of its budget of $5.00. Going on allows $5.00 more." in pause_of(bench)["detail"]
    bench.until(1, "done")
    assert bench.standing() == {1: "done", 2: "working", 3: "open", 4: "open"}
    rows = host.json("usage", "--by", "task")["rows"]
    assert [(row["name"], row["detail"], row["cost"]) for row in rows] == [("2", "Two", 4), ("1", "One", 2)]

    host.crash()
    assert "has spent $6.00 already" in host.json("task", "resume", "--budget", 6, code=2)["error"]
    host.json("task", "resume")
    spends(bench, 3, 5)
    bench.does(3)
    assert "$11.00 of its budget of $11.00" in pause_of(bench)["detail"]
    host.json("task", "resume", "--budget", 20)
    bench.until(4, "working")


@pytest.mark.parametrize(("model", "why"), [("homemade", "no known price"), (None, "no record of task 1's tokens")])
def test_a_cost_that_is_unknown_pauses_the_run_once(bench, model, why):
    bench.add("One", "Two", "Three")
    bench.run("--budget", 5, "--parallel", 1)
    if model:
        spends(bench, 1, 1, model)
    bench.does(1)
    assert why in pause_of(bench)["detail"]
    bench.host.json("task", "resume")
    bench.does(2)
    bench.until(3, "working")


def test_a_budget_is_refused_for_an_agent_that_records_no_tokens(bench):
    bench.add("One")
    refusal = bench.host.json("task", "run", "--agents", "other", "--budget", 5, code=2)
    assert refusal["error"].startswith("Other does not record its tokens")
