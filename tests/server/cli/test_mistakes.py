"""A mistake on the command line is told in the words that were typed, with the nearest that would do."""

import pytest

from covey.base.suggestions import nearest
from tests.lab.panes import Shell

MISTAKES = {
    "ls": "There is no command 'ls'; did you mean `panes`?",
    "list": "There is no command 'list'; did you mean `panes`?",
    "merge": "There is no command 'merge'; did you mean `finish`?",
    "logs": "There is no command 'logs'; did you mean `read` or `transcript`?",
    "kill": "There is no command 'kill'; did you mean `close`?",
    "checkout": "There is no command 'checkout'; did you mean `pr checkout`?",
    "hlep": "There is no command 'hlep'; did you mean `help`?",
    "chat_sen": "There is no command 'chat_sen'; `covey help` lists them.",
    "worktree rm one": "`worktree` has no action 'rm'; did you mean `remove`?",
    "task lst": "`task` has no action 'lst'; did you mean `list`?",
    "task ad": "`task` has no action 'ad'; did you mean `add`?",
    "events --kind crad": "There is no kind of event 'crad'; did you mean `card`?",
    "new --agnet claude": "`new` has no option '--agnet'; did you mean --agent?",
    "new --skip_approvals": "`new` has no option '--skip_approvals'; did you mean --skip-approvals?",
    "panes -a": "`panes` has no option '-a'; did you mean --all?",
    "panes all": "`panes` did not expect 'all'; did you mean --all?",
    "read --pane 1": "`read` has no option '--pane'; give PANE without one.",
    "send 1 -5": "`send` has no option '-5'; put `--` before words that begin with a dash.",
    "focus a b": "`focus` did not expect 'b'; it takes one PANE.",
    "rename 1 a b": "`rename` did not expect 'b'; quote text that holds spaces.",
    "new --split rigth": "`new` takes right, down, left or up as --split, not 'rigth'; did you mean `right`?",
    "read 1 --lines x": "`read` takes a whole number as --lines, not 'x'.",
    "tab move 1": "`tab move` needs --position.",
    "new --agent cluade": "There is no agent 'cluade'; did you mean `claude`?",
    "read bulder": "There is no pane 'bulder'; did you mean `builder`?",
    "panes --workspace porject": "There is no workspace 'porject'; did you mean `project`?",
    "settings app.them dark": "app.them: there is no such setting; did you mean app.theme?",
    "settings theme": "theme: there is no such setting; did you mean app.theme?",
    "settings app.theme drak": "app.theme: it should be system, light or dark; did you mean dark?",
    "settings public_url https://a:b": "public_url: its host or port is not valid.",
    "settings app.font_size 99": "app.font_size: it should be at most 32.",
}


def test_each_mistake_leads_to_what_was_meant(host):
    host.json("new", "--name", "builder")
    said = {line: host.run(*line.split()).stderr.splitlines()[0].removeprefix("covey: ") for line in MISTAKES}
    assert said == MISTAKES


def test_a_missing_argument_shows_the_usage_and_an_example_but_not_to_a_script(host):
    assert host.run("worktree", "restore").stderr.splitlines() == [
        "covey: `worktree restore` needs NAME.",
        "Usage:   covey worktree restore NAME [--workspace WORKSPACE]",
        "Example: covey worktree restore cart",
    ]
    assert host.run("worktree", "restore", "--json").stderr == "covey: `worktree restore` needs NAME.\n"


def test_a_pane_is_told_only_of_handles_that_it_could_list(host, tmp_path):
    shell = Shell(host)
    host.json("new", "--name", "builder")
    host.json("workspace", "new", tmp_path, "other")
    host.json("new", "--name", "merger", "--workspace", "other")
    assert "did you mean `builder`?" in shell.run("covey read bulder").out
    assert "merger" not in shell.run("covey read mergr").out
    assert "other" not in shell.run("covey panes --workspace othr").out
    host.json("policy", "set", "panes", "off")
    assert "builder" not in shell.run("covey read bulder").out


@pytest.mark.parametrize(
    ("word", "choice"), [("ls", "lsp"), ("list", "digest"), ("merge", "message"), ("logs", "close")]
)
def test_another_word_is_not_taken_for_a_typing_mistake(word, choice):
    assert nearest(word, [choice]) == []


def test_a_mistyped_command_is_told_with_no_host_too(stopped_covey):
    assert stopped_covey.json("ls", code=2)["error"] == MISTAKES["ls"]
    assert "Covey is not running" in stopped_covey.json("panes", code=3)["error"]
