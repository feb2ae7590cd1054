"""The owner's news, in `digest` and in the terminal UI."""

import pytest

from covey.features.catching_up.summary import LISTED, Summary
from covey.features.events import log
from tests.features.board.bench import Bench
from tests.features.terminal_ui.person import ESC, Person
from tests.lab.coders import install_coder, prompted_coder
from tests.lab.panes import Shell
from tests.lab.spending import converse, request


@pytest.fixture
def coder(stopped_host):
    install_coder(stopped_host)
    stopped_host.start()
    return prompted_coder(stopped_host)


def titles(news):
    return {name: [one["title"] for one in news[name]["latest"]] for name in ("finished", "failed", "landed")}


def test_the_owner_is_told_once_what_finished_failed_and_landed_and_what_it_cost(stopped_host):
    bench = Bench.start(host := stopped_host)
    converse(host, request(1, ago=60), request(50, ago=2 * 86400))
    bench.add("Parse", "Print")
    bench.run("--land", "merge", "--tries", 0)
    bench.does(1, answer="It parses.")
    bench.until(1, "done")
    bench.does(2, {"bad": "work"})
    bench.until(2, "stuck")

    assert Shell(host).run("covey digest --json").json["news"] is None
    news = host.json("digest")["news"]
    assert titles(news) == {
        "finished": ["Task 1 (Parse) is done"],
        "failed": ["Task 2 (Print) got stuck"],
        "landed": ["task-1-parse landed on main"],
    }
    assert (news["usage"]["cost"], news["is_whole"]) == (1, True)

    host.crash()
    host.advance(10)
    converse(host, request(2))
    assert "nothing has finished, failed or landed.\n  Cost: $2.00 for 400,000 tokens" in host.run("digest").stdout
    assert titles(host.json("digest", "--since", "1h")["news"]) == titles(news)
    assert "Only the owner's digest" in Shell(host).run("covey digest --since 1h --json").json["error"]


def test_an_agents_turns_are_one_line_and_each_failure_has_its_own(coder, monkeypatch):
    host = coder.host
    for how in "answered", "answered", "failed":
        with coder.turn(how=how):
            pass
    host.settled()
    assert titles(host.json("digest", "--since", "1h")["news"]) == {
        "finished": ["coder-1 finished 2 turns, and last said"],
        "failed": ["Turn 3 of coder-1 failed"],
        "landed": [],
    }
    monkeypatch.setattr(log, "KEPT", 1)
    monkeypatch.setattr(log, "TRIM_EVERY", 1)
    host.json("new")
    assert "no longer kept" in host.run("digest").stdout


def test_a_section_lists_its_latest_and_counts_the_rest():
    summary = Summary()
    for number in range(LISTED + 5):
        details = {"state": "merged", "number": number, "worktree": "fix", "url": str(number)}
        summary.add({"id": number, "time": number, "kind": "pull_request.changed", "pane": None, "details": details})
    landed = summary.sections()["landed"]
    assert (landed.count, len(landed.latest)) == (LISTED + 5, LISTED)
    assert landed.latest[0].title == f"Pull request {LISTED + 4} of fix was merged"


def test_the_terminal_ui_shows_the_news_and_the_usage(coder):
    host = coder.host
    with coder.turn():
        converse(host, request(3))
    person = Person(host, size=(60, 24))
    person.command("C")
    person.until("coder-1 finished a turn")
    assert "Cost: $3.00" in person.text
    person.type(ESC)
    person.command("U")
    person.type("model 7 days\r")
    person.until("Usage by model")
    assert any("claude-opus-4-5" in row and "$3.00" in row for row in person.rows)
