"""What Covey knows of a shell's line from the input that it has sent, and the line that it types without marks."""

import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.terminal.shell import command_keys
from covey.terminal.shell.typed_input import InputLog

KEYS = {"a": b"a", "é": "é".encode(), "backspace": b"\x7f", "enter": b"\r", "kill": b"\x15", "left": b"\x1b[D"}
REPORTS = {"focus": b"\x1b[I", "click": b"\x1b[<0;3;4M", "old click": b"\x1b[M #$"}


@given(st.lists(st.sampled_from([*KEYS, *REPORTS])))
def test_keys_make_the_unsent_text_and_reports_are_stray_until_a_line_ends(names):
    inputs = InputLog()
    text = ""
    stray = 0
    for name in names:
        inputs.add((KEYS | REPORTS)[name], offset=0)
        if name in REPORTS:
            stray += 1
        elif name == "enter":
            text = ""
            stray = 0
        elif name == "kill":
            text = ""
        elif name == "backspace":
            text = text[:-1]
        elif name != "left":
            text += name
    assert (inputs.unsent().decode(), inputs.stray) == (text, stray)
    assert (inputs.typed is None) == all(name in REPORTS for name in names)


@pytest.mark.parametrize("shell", ["bash", "zsh", "dash", "fish"])
@pytest.mark.parametrize("ahead", ["", "touch draft", "\x1b[?62;22c", "touch draft; x"])
@pytest.mark.usefixtures("system_programs")
def test_a_line_without_marks_runs_nothing_if_unseen_text_is_ahead_of_it(tmp_path, tmp_path_factory, shell, ahead):
    keys = command_keys.wrapped("touch command", "n", shell == "fish", 2, 80)
    line = ahead + keys.decode().removesuffix("\r")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("home"))}
    subprocess.run([shell, "-c", line], cwd=tmp_path, env=env, capture_output=True)
    assert [path.name for path in tmp_path.iterdir()] == ([] if ahead else ["command"])
