"""The failures that the command prints by itself have the same JSON as a host's."""

import pytest


@pytest.mark.parametrize(
    ("words", "exit_code", "code"),
    [
        (["panes"], 3, "no_host"),
        (["stop"], 3, "no_host"),
        (["doctor", "everything"], 2, "usage"),
        (["help", "no-such-command"], 2, "usage"),
    ],
)
def test_a_failure_without_a_host_has_its_code(stopped_covey, words, exit_code, code):
    failure = stopped_covey.json(*words, code=exit_code)
    assert (set(failure), failure["code"]) == ({"error", "code"}, code)


def test_a_state_folder_that_cannot_be_made_is_a_file_error(stopped_covey):
    stopped_covey.home.touch()
    assert stopped_covey.json("start", code=1)["code"] == "file"


def test_the_failures_that_the_command_finds_as_it_talks_to_a_host_have_codes(covey):
    pane = covey.json("new")["pane"]
    assert covey.json("attach", pane, code=1)["code"] == "unsupported"
    assert covey.json("send", pane, "-", stdin="x" * ((16 << 20) + 1), code=2)["code"] == "usage"
