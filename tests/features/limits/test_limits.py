"""An account at its usage limit: the hold, the reset, and handing the work over."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.features.limits.going_on import GO_ON, LEFT_SECONDS, MARGIN_SECONDS
from covey.features.limits.stops import Stop, next_step
from covey.wire import WAKE
from tests.features.board.bench import Bench, install_agents
from tests.features.sleep.test_sleep import open_agent
from tests.features.terminal_ui.panel_keys import narrow
from tests.lab import coders
from tests.lab.coders import DEFINITION, PromptedCoder
from tests.lab.files import write
from tests.lab.panes import report
from tests.lab.repos import POEM, project
from tests.lab.waiting import in_time

HOUR = 3600
LIMIT = "You've hit your usage limit. Try again in 2 hours."
NO_CREDIT = "Credit balance is too low"
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def bench(stopped_host):
    install_agents(stopped_host)
    signs = 'account_variables = ["CODER_HOME"]\nusage_limit.goes_on = "Continuing"\n'
    write(stopped_host.home, {"agents/coder.toml": DEFINITION + signs})
    repo = project(stopped_host, {"poem.txt": POEM})
    stopped_host.start()
    return Bench(stopped_host, repo)


def open_coder(bench):
    return PromptedCoder(bench.host, bench.repo)


def queue(coder, text):
    return coder.host.json("prompt", coder.id, text, "--timeout", 0, code=4)


def hit_limit(coder, error=LIMIT, text="Build it"):
    queue(coder, text)
    coder.take()
    coder.end("failed", error)
    coder.host.settled()


def limits(host):
    return host.json("limits")["limits"]


def kinds(host):
    return [need["kind"] for need in host.json("needs")["needs"]]


def test_all_of_the_accounts_work_waits_for_the_reset_and_the_failed_turn_is_not_sent_unasked(bench):
    host = bench.host
    first, second = open_coder(bench), open_coder(bench)
    other = PromptedCoder(host, bench.repo, host.json("new", "--agent", "other"))
    hit_limit(first)
    assert "Coder is at its usage limit until" in queue(second, "Test it")["reason"]
    launched = host.json("new", "--agent", "coder", "--prompt", "Later")["pane"]
    assert "Later" not in host.program(launched).process.argv
    queue(other, "Not held")
    assert other.take() == "Not held"
    host.crash()
    (limit,) = limits(host)
    assert (limit["resets"], limit["held"]) == (pytest.approx(time.time() + 2 * HOUR, abs=60), 2)
    host.advance(limit["resets"] - time.time())
    assert (second.prompts, kinds(host)) == ([], ["limit", "failed"])
    host.advance(MARGIN_SECONDS + 1)
    assert (second.prompts, first.prompts, kinds(host)) == (["Test it"], ["Build it"], ["failed"])


def test_another_account_of_the_same_agent_is_not_held(bench):
    first, second = open_coder(bench), open_coder(bench)
    second.env["CODER_HOME"] = "/elsewhere"
    hit_limit(first)
    queue(second, "Test it")
    assert second.take() == "Test it"


def test_with_the_setting_the_turn_goes_on_once_before_the_held_prompts(bench):
    host = bench.host
    host.json("settings", "resume_after_limit", "true")
    coder, interrupted = open_coder(bench), open_coder(bench)
    for one in coder, interrupted:
        queue(one, "Build it")
        one.take()
    queue(coder, "Test it")
    for one in coder, interrupted:
        one.end("failed", LIMIT)
    host.json("interrupt", interrupted.id)
    host.crash()
    host.advance(3 * HOUR - 3570)
    host.crash()
    taken = coder.answers({})
    assert (taken.startswith(GO_ON), "Build it" in taken, coder.answers({})) == (True, True, "Test it")
    host.advance(HOUR)
    assert (len(coder.prompts), interrupted.prompts) == (3, ["Build it"])


def test_with_no_stated_reset_only_the_person_or_an_answer_ends_the_hold(bench):
    host = bench.host
    first, second = open_coder(bench), open_coder(bench)
    hit_limit(first, NO_CREDIT)
    assert queue(second, "Test it")["reason"] == "Coder is at its usage limit, and has not said until when"
    host.advance(48 * HOUR)
    assert (second.prompts, "not stated" in host.run("limits").stdout) == ([], True)
    assert "No account of 'other'" in host.json("limits", "--release", "other", code=1)["error"]
    host.json("limits", "--release", "coder")
    second.take()
    second.end("failed", NO_CREDIT)
    host.advance(5)
    assert len(limits(host)) == 1
    with first.turn("By hand"):
        pass
    host.advance(5)
    assert limits(host) == []


def test_mail_wakes_no_agent_of_the_account_until_the_hold_ends(bench):
    host = bench.host
    first, second = open_coder(bench), open_coder(bench)
    hit_limit(first, NO_CREDIT)
    woken = host.begin("hook", "wake", env=second.env)
    host.json("message", second.handle, "Look at this", "--wake")
    host.advance(60)
    assert bench.panes()[1]["held"]["reason"].startswith("Coder is at its usage limit")
    host.json("limits", "--release", "coder")
    assert (woken().returncode, second.prompts) == (WAKE, [])


def test_the_timer_outlasts_a_loss_of_power(bench):
    host = bench.host
    host.json("settings", "resume_after_limit", "true")
    coder = open_coder(bench)
    hit_limit(coder)
    host.cut_power()
    host.json("start")
    host.advance(10)
    coder = PromptedCoder(host, bench.repo, coder.opened)
    host.advance(HOUR)
    assert coder.prompts == []
    host.advance(HOUR + MARGIN_SECONDS)
    assert coder.take().startswith(GO_ON)


def test_a_task_that_is_released_during_a_limit_does_not_go_on(bench):
    bench.add("Parser")
    bench.run("--no-check")
    coder = bench.coder(1)
    coder.take()
    coder.end("failed", LIMIT)
    bench.host.advance(10)
    bench.host.json("task", "pause")
    bench.host.json("task", "release", 1)
    bench.host.advance(3 * HOUR)
    assert len(coder.prompts) == 1


def test_an_overload_holds_no_account(bench):
    hit_limit(open_coder(bench), "Request rejected (429): 30,000 input tokens per minute")
    assert limits(bench.host) == []


def promise_to_go_on(coder):
    coder.host.print_in_pane(coder.id, coders.BOX.replace("---\x1b8", "---\nContinuing automatically\x1b8"))
    report(coder.host, coder.id, "state=idle")


def go_on_by_itself(coder):
    coder.begin("The limit has reset.", automatic=True)


@pytest.mark.parametrize("keeps_promise", [True, False])
def test_an_agent_that_says_it_will_go_on_is_left_to_do_that(bench, keeps_promise):
    host = bench.host
    bench.add("Parser")
    bench.run("--no-check")
    coder = bench.coder(1)
    coder.take()
    coder.end("failed", LIMIT)
    promise_to_go_on(coder)
    host.advance(2 * HOUR + 70)
    assert (len(coder.prompts), limits(host)) == (1, [])
    if keeps_promise:
        go_on_by_itself(coder)
        coder.tree.write({"parser.py": "parse\n"})
        coder.end()
    host.advance(LEFT_SECONDS)
    if not keeps_promise:
        assert coder.answers({"parser.py": "parse\n"}).startswith(GO_ON)
    bench.until(1, "ready")
    assert len(coder.prompts) == (1 if keeps_promise else 2)


def test_a_retry_that_waits_is_taken_back_when_the_agent_goes_on_by_itself(bench):
    coder = open_coder(bench)
    hit_limit(coder)
    retry = bench.host.json("prompt", coder.id, "--retry", "--no-wait")["turn"]
    go_on_by_itself(coder)
    assert "went on by itself" in bench.host.json("wait", "--turn", retry, code=1)["reason"]


def test_a_run_waits_out_two_limits_and_a_crash_and_lands_its_work(bench):
    host = bench.host
    bench.add("Parser", "Printer")
    bench.run("--no-check", "--land", "merge", "--parallel", 1)
    coder = bench.coder(1)
    for _ in range(2):
        assert coder.take().count("Do task 1") == 1
        coder.end("failed", LIMIT)
        host.advance(10)
        host.crash()
        host.advance(10)
        assert bench.standing() == {1: "working", 2: "open"}
        assert "is at its usage limit until" in bench.show(1)["reason"]
        host.advance(2 * HOUR)
    assert bench.does(1).count(GO_ON) == 1
    bench.until(1, "done")
    assert "Printer" in bench.does(2)


def test_a_run_hands_its_work_over_if_asked_and_starts_the_rest_with_that_agent(bench):
    bench.add("Parser", "Printer")
    bench.run("--no-check", "--land", "merge", "--parallel", 1, "--handoff", "other")
    coder = bench.coder(1)
    coder.take()
    coder.tree.write({"half.py": "half\n"})
    coder.hook(event="ended", how="failed", text=NO_CREDIT)
    bench.host.program(coder.id).print("\x1b]7501;state=error\x1b\\")
    in_time(bench.host, lambda: bench.attempt(1)["agent"] == "other")
    bench.host.crash()
    brief = PromptedCoder(bench.host, coder.tree, {"pane": coder.id}).answers({"rest.py": "rest\n"})
    assert ("You take over from Coder" in brief, "Parser" in brief, "?? half.py" in brief) == (True, True, True)
    bench.until(1, "done")
    bench.does(2)
    assert (bench.repo.read("half.py"), bench.attempt(2)["agent"]) == ("half\n", "other")


def test_a_handoff_carries_the_task_a_recap_the_files_and_then_the_held_prompts(bench):
    host = bench.host
    coder = open_coder(bench)
    queue(coder, "Write a parser")
    coder.answers({"parser.py": "parse\n"}, f"I used the key {SECRET}")
    queue(coder, "Add errors")
    coder.take()
    held = queue(coder, "Test it")["turn"]
    coder.end("failed", LIMIT)
    for args, refusal in ([], "needs the agent"), (["shell"], "needs the agent"), (["coder"], "runs Coder already"):
        assert refusal in host.run("switch", coder.id, *args, "--handoff").stderr
    turn = host.json("switch", coder.id, "other", "--handoff")["turn"]
    other = PromptedCoder(host, bench.repo, {"pane": coder.id})
    brief = other.answers({}, "Taken over")
    for part in "The task was:\nWrite a parser", "> Agent: I used the key [redacted]", "?? parser.py":
        assert part in brief
    assert "did not finish was:\nAdd errors" in brief
    assert (other.answers({}), host.json("wait", "--turn", turn)["reply"]) == ("Test it", "Taken over")
    assert host.json("wait", "--turn", held)["handle"] == "other-1"
    assert "failed" not in kinds(host)


def test_a_handoff_in_the_middle_of_a_turn_leaves_no_failure(bench):
    coder = open_coder(bench)
    queue(coder, "Write a parser")
    coder.take()
    queue(coder, "Test it")
    bench.host.json("switch", coder.id, "other", "--handoff")
    other = PromptedCoder(bench.host, bench.repo, {"pane": coder.id})
    assert ("Write a parser" in other.answers({}), other.answers({})) == (True, "Test it")
    assert "failed" not in kinds(bench.host)


def test_a_sleeping_agent_is_handed_over_from_its_transcript(bench):
    host = bench.host
    pane, _ = open_agent(host)
    host.json("sleep", pane)
    host.json("switch", pane, "other", "--handoff")
    brief = PromptedCoder(host, bench.repo, {"pane": pane}).take()
    assert ("The task was:\ncreate a.txt" in brief, "> Agent called " in brief) == (True, True)


def test_the_terminal_ui_offers_the_ways_on(bench):
    coder = open_coder(bench)
    hit_limit(coder, NO_CREDIT)
    ui = narrow(bench.host)
    ui.until("held: limit")
    ui.command("a")
    ui.until("Hand the work to another agent")
    ui.type("release\r")
    assert kinds(bench.host) == ["failed"]
    ui.command("a")
    ui.until("has a failed turn")
    ui.type("again\r")
    assert coder.take() == "Build it"
    coder.end("failed", "Overloaded")
    bench.host.settled()
    ui.command("a")
    ui.type("hand\r")
    ui.until("Other")
    ui.type("\r")
    ui.until("Hand the work to Other?")
    ui.type("y")
    in_time(bench.host, lambda: bench.panes()[0]["agent"] == "other")


@given(st.builds(Stop, left_until=st.floats(0, 100)), st.floats(0, 100), st.booleans(), st.booleans())
def test_nothing_is_sent_unasked_or_twice(stop, now, is_wanted, has_gone_on):
    if next_step(stop, now, is_wanted, has_gone_on) in ("prompt", "press"):
        assert is_wanted or stop.is_unattended
        assert not (has_gone_on or stop.is_over or (stop.by_itself and now < stop.left_until))
