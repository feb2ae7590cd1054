"""A command that waits on a real terminal: its status line, and the cards that it puts to the person."""

import re
import shlex
import signal
import termios

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.client.card_prompt import CardPrompt, Decided
from covey.client.status_line import fitted
from covey.terminal.screen.screen import Screen
from tests.lab import stand_in_coder
from tests.lab.agent_panes import each_agent, start
from tests.lab.clients import Outer, crash
from tests.lab.panes import only_card

ASKS = 'Ask.\n$ "$COVEY_BIN" ask "Which store?" Postgres SQLite'


@pytest.fixture
def coder(stopped_covey):
    """A running Covey with an agent named builder."""
    stand_in_coder.install(stopped_covey)
    stopped_covey.start()
    stopped_covey.json("new", "--agent", "coder", "--name", "builder")
    stopped_covey.json("wait", "builder", "--state", "idle")
    return stopped_covey


def on_terminal(covey, *args, **options):
    return Outer([covey.exe, *args], covey.env, **options)


def test_a_prompt_offers_its_agents_question_which_keys_typed_earlier_do_not_answer(coder):
    with on_terminal(coder, "prompt", "builder", ASKS) as terminal:
        terminal.type(b"1\n1")
        terminal.expect("3  Decide later")
        terminal.expect("then Enter):")
        assert "Which store?\n- Postgres\n- SQLite\n  1  Dismiss\n  2  Answer\n" in terminal.screen.text()
        terminal.type(b"\n2\n")
        terminal.expect("A number, or your own words:")
        terminal.type(b"2\n")
        assert terminal.wait() == 0
        assert terminal.screen.text().split("\n")[-1] == "SQLite"
        assert termios.tcgetattr(terminal.tty) == terminal.modes

    with on_terminal(coder, "prompt", "builder", ASKS) as terminal:
        terminal.expect("then Enter):")
        terminal.process.send_signal(signal.SIGCONT)
        terminal.until(lambda: terminal.screen.text().count("then Enter):") == 2)
        terminal.type(b"1")
        terminal.expect("then Enter): 1")
        coder.json("answer", only_card(coder)["id"], "Redis")
        assert terminal.wait() == 0
        assert terminal.screen.text().endswith("Card 2 was answered elsewhere.\nRedis")


@pytest.mark.parametrize("line", ["{} | cat", "{} </dev/null", "set -m; {} & wait"])
def test_a_pipe_and_a_background_job_are_told_once_and_never_asked(coder, line):
    command = shlex.join([str(coder.exe), "prompt", "builder", ASKS])
    with Outer(["sh", "-c", line.format(command)], coder.env, size=(200, 30)) as terminal:
        terminal.expect("covey: This waits for you: builder asks: Which store?")
        coder.json("answer", only_card(coder)["id"], "Redis")
        assert terminal.wait() == 0
        assert (terminal.received.count(b"This waits"), b"Your choice" in terminal.received) == (1, False)
        assert "&" not in line or b"\x1b" not in terminal.received


def test_a_command_whose_standard_error_has_closed_ends_and_is_not_run_again(coder):
    command = coder.popen("prompt", "builder", ASKS)
    command.stderr.close()
    assert command.wait(30) == 141


def test_the_status_line_fits_outlasts_a_crash_and_leaves_nothing_behind(coder):
    with on_terminal(coder, "prompt", "builder", "Rest.\n$ sleep 1000", size=(30, 10)) as terminal:
        terminal.until(lambda: re.fullmatch(r"Waiting for builder …? ?\(\d s\)", terminal.screen.text()))
        crash(coder)
        terminal.until(lambda: not terminal.screen.text())
        terminal.expect("Waiting for builder")
        terminal.type(b"\x03")
        assert (terminal.wait(), terminal.screen.text()) == (130, "")
    piped = coder.run("wait", "--turn", 1, "--timeout", 0.7)
    assert (piped.returncode, piped.stderr) == (4, "")


@given(st.text("a 漢é\u0301🙂", max_size=60), st.integers(0, 200_000), st.integers(1, 80))
def test_the_status_line_never_wraps(words, seconds, columns):
    screen = Screen(columns, 3)
    screen.feed(fitted(words, seconds, columns).encode())
    assert screen.cursor[1] == 0


def question(*labels, multiple=False, free=True):
    return {"text": "Which?", "options": [{"label": one} for one in labels], "multiple": multiple, "free": free}


def card(*questions):
    choices = [
        {"id": "deny", "label": "Deny", "verdict": "denied"},
        {"id": "answer", "label": "Answer", "verdict": "answered"},
    ]
    return CardPrompt({"id": 1, "lines": [], "choices": choices, "questions": questions})


@pytest.mark.parametrize(
    ("questions", "lines", "decided"),
    [
        ([], ["", "y", "0", "4", "1 2", "git status", " Deny "], Decided("deny", [])),
        ([], ["3"], Decided(None, [])),
        ([question("a", "b", free=False)], ["2", "", "c", "3", "1,2", "2"], Decided("answer", [["b"]])),
        ([question("a", "b", multiple=True), question()], ["2", "2, 1", "1"], Decided("answer", [["b", "a"], ["1"]])),
        ([question("a", "b")], ["answer", "1 or else, 2"], Decided("answer", [["1 or else, 2"]])),
    ],
)
def test_only_the_last_of_some_lines_decides(questions, lines, decided):
    prompt = card(*questions)
    assert not any(isinstance(prompt.take(line), Decided) for line in lines[:-1])
    assert prompt.take(lines[-1]) == decided


@each_agent
def test_a_real_agents_permission_prompt_is_allowed_from_the_command_that_waits_for_it(lab, agent):
    pane = start(lab, agent)
    lab.model.say("", lab.agent(agent).shell("touch made"), when="Make it")
    lab.model.say("It is made.")
    with on_terminal(lab.covey, "prompt", pane, "Make it") as terminal:
        terminal.until(lambda: "then Enter):" in terminal.screen.text(), 60)
        assert "| touch made" in terminal.screen.text()
        terminal.type(b"allow\n")
        assert terminal.wait() == 0
    assert (lab.covey.folder / "made").exists()
