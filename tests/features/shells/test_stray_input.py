"""`run` runs exactly its command or nothing, whatever has reached the shell's line before it."""

import os
import random

import pytest

from tests.lab.clients import attached
from tests.lab.panes import listed
from tests.lab.waiting import eventually

VI_KEYS = {"bash": "set -o vi", "bash3": "set -o vi", "zsh": "bindkey -v", "fish": "fish_vi_key_bindings"}
MARKED = ["bash", "bash3", "zsh", "fish"]
EMACS = [*MARKED, "dash", "bash-unmarked", "zsh-unmarked", "fish-unmarked"]
VI = ["bash-vi", "bash3-vi", "zsh-vi", "fish-vi", "bash-vi-unmarked", "zsh-vi-unmarked", "fish-vi-unmarked"]
QUERIES = {
    "primary attributes": b"\x1b[c",
    "secondary attributes": b"\x1b[>c",
    "tertiary attributes": b"\x1b[=c",
    "status": b"\x1b[5n",
    "cursor position": b"\x1b[6n",
    "background": b"\x1b]11;?\x1b\\",
    "palette": b"\x1b]4;1;?\a",
    "light or dark": b"\x1b[?996n",
    "mode": b"\x1b[?2004$p",
    "setting": b"\x1bP$qm\x1b\\",
    "keyboard protocol": b"\x1b[?u",
    "size": b"\x1b[18t",
    "version": b"\x1b[>q",
}
# Prints a file, waits until the host has answered it, and ends without reading the answer.
ASK = 'cat "$1"; until [ -e "$1.seen" ]; do sleep 0.005; done; rm "$1.seen"'
# readline loses a Ctrl-C that comes while it echoes a key. This relay makes that moment last half a second.
BUSY_EDITOR_RELAY = r"""
import os, pty, sys, time

last_output = 0

def output(fd):
    global last_output
    last_output = time.monotonic()
    return os.read(fd, 65536)

def keys(fd):
    data = os.read(fd, 65536)
    return data.replace(b"\x03", b"^C") if time.monotonic() - last_output < 0.5 else data

pty.spawn(sys.argv[1:], output, keys)
"""
# A busy zsh can keep a Ctrl-C for later. This one keeps the first until it has drawn the prompt after the second.
LATE_INTERRUPT = r"""
TRAPINT() { unfunction TRAPINT; first=kept; return 0 }
keep_until_key() {
    [[ $first == kept ]] || return 0
    first=late
    zle -R
    zmodload zsh/zselect && zselect -r 0 </dev/tty
    kill -INT $$
}
zle -N keep_until_key
add_last() { add-zle-hook-widget line-init keep_until_key }
preexec_functions+=(add_last)
"""


@pytest.fixture
def shell(host, request):
    kind, *options = request.param.split("-")
    editor = "export VISUAL='sh -c \"echo editing; exec sleep 600\"'\n"
    shell = host.shell(kind, editor + VI_KEYS[kind] if "vi" in options else "", marks="unmarked" not in options)
    (shell.home / "ask").write_text(ASK)
    (shell.home / "sub").mkdir()
    shell.kind = request.param
    return shell


def on(kinds):
    return pytest.mark.parametrize("shell", kinds, indirect=True)


def begin_printing(shell, data):
    """Returns a function that lets the command end."""
    (shell.home / "data").write_bytes(data + b"\r\nprinted\r\n")
    ran = shell.run("cd ~; sh ask data", no_wait=True)
    eventually(lambda: "printed" in shell.call("read", since=ran["cursor"])["text"])

    def end():
        (shell.home / "data.seen").touch()
        assert shell.call("wait", command=ran["command"], timeout=8)["exit_code"] == 0, shell.screen

    return end


def leave_unread(shell, data):
    begin_printing(shell, data)()


def assert_runs_exactly(shell, why=None):
    assert shell.outcome("cd ~/sub; pwd") == (f"{shell.home}/sub\n", 0), (why, shell.screen)


@on(EMACS)
def test_no_unread_answer_joins_the_next_command(shell):
    for name, query in QUERIES.items():
        leave_unread(shell, query)
        assert_runs_exactly(shell, name)


@on(VI)
def test_no_unread_answer_joins_it_when_vi_keys_take_that_for_commands(shell):
    """Many of these cost a wait for an echo that never comes. ALL_QUERIES=1 tries the rest."""
    every = [name for name in QUERIES if name != "version"]
    for name in every if os.environ.get("ALL_QUERIES") else ["primary attributes"]:
        leave_unread(shell, QUERIES[name])
        assert_runs_exactly(shell, name)


def test_an_answer_is_cleared_from_an_editor_that_loses_ctrl_c_whenever_it_is_busy(host):
    shell = host.relayed_shell("bash", BUSY_EDITOR_RELAY, marks=False)
    (shell.home / "ask").write_text(ASK)
    (shell.home / "sub").mkdir()
    leave_unread(shell, QUERIES["version"])
    assert_runs_exactly(shell)


def test_a_ctrl_c_that_takes_effect_late_does_not_end_the_next_command(host):
    shell = host.shell("zsh", "bindkey -e" + LATE_INTERRUPT)
    (shell.home / "ask").write_text(ASK)
    (shell.home / "sub").mkdir()
    leave_unread(shell, QUERIES["version"])
    assert_runs_exactly(shell)
    assert shell.outcome("echo $first") == ("late\n", 0)


@on(["bash-vi", "bash-vi-unmarked"])
def test_nothing_is_typed_into_an_editor_that_an_answer_has_started(shell):
    """In vi's command mode, the `v` of the terminal's name starts one."""
    leave_unread(shell, QUERIES["version"])
    shell.see("editing")
    assert "Nothing was typed" in shell.refusal()


@on(["bash", "zsh", "fish", "dash"])
def test_after_a_binary_file_a_command_runs_exactly(shell):
    chance = random.Random(1)
    pieces = [chance.randbytes(3000) + query for query in QUERIES.values()]
    # The shifts and the reset of styles keep the closing word legible.
    leave_unread(shell, b"".join(pieces) + b"\x18\x0f\x1b(B\x1b[m")
    assert_runs_exactly(shell)


@on(["bash", "zsh-vi", "fish", "dash", "bash-unmarked"])
def test_a_late_answer_to_a_background_job_does_not_join_it(shell):
    os.mkfifo(shell.home / "late")
    shell.run("sh -c '(cat ~/late; : >~/asked) &'")
    shell.see(r"\$ ?\z")
    cursor = shell.call("read")["cursor"]
    (shell.home / "late").write_bytes(b"\x1b[c")
    # The cursor alone would not tell, since zsh writes its mark after the prompt.
    eventually((shell.home / "asked").exists)
    eventually(lambda: shell.call("read")["cursor"] > cursor)
    assert_runs_exactly(shell)


@on(["bash", "zsh", "fish", "dash", "bash-vi"])
def test_reports_of_the_focus_and_mouse_do_not_join_it(shell):
    leave_unread(shell, b"\x1b[?1004;1000;1006h")
    shell.see(r"\$ ?\z")
    with attached(shell.host.covey, shell.id, size=(120, 40)) as outer:
        outer.expect("printed")
        cursor = shell.call("read")["cursor"]
        os.write(outer.fd, b"\x1b[I\x1b[<0;12;7M\x1b[<0;12;7m\x1b[M #$")
        eventually(lambda: shell.call("read")["cursor"] > cursor)
    assert_runs_exactly(shell)


@on(["bash", "zsh", "fish"])
def test_an_answer_that_was_read_costs_neither_a_new_prompt_nor_the_last_exit_code(shell):
    shell.run(r"""sh -c 'stty raw -echo; printf "\033[5n"; head -c 4 >/dev/null; stty sane; exit 3'""")
    assert shell.outcome("echo " + ("$status" if "fish" in shell.kind else "$?")) == ("3\n", 0)
    assert "^C" not in shell.screen


@on([*EMACS, "bash-vi", "zsh-vi"])
def test_a_half_typed_line_beside_an_unread_answer_is_kept(shell):
    end = begin_printing(shell, b"" if "vi" in shell.kind else QUERIES["status"])
    shell.call("send", text=f"; touch {shell.home}/half")
    end()
    assert "unsent text" in shell.refusal()
    assert "half" in shell.screen.rpartition("printed")[2]
    assert not (shell.home / "half").exists()


@on(EMACS)
def test_a_line_typed_ahead_is_kept_whole(shell):
    end = begin_printing(shell, b"")
    shell.call("send", text="echo half")
    end()
    assert "unsent text" in shell.refusal()
    shell.call("send", text="-done", enter=True)
    shell.see("half-done\n(.|\n)*^half-done$|^half-done$")


@on(["bash", "zsh", "fish", "bash-unmarked"])
def test_whole_lines_typed_ahead_are_not_taken_for_the_command(shell):
    end = begin_printing(shell, b"")
    for line in "echo first", "false":
        shell.call("send", text=line, enter=True)
    end()
    assert_runs_exactly(shell)


@pytest.mark.parametrize(
    ("shell", "hook"),
    [
        ("bash", "PS0='$(sleep 0.3)'$PS0"),
        ("zsh", "zmodload zsh/zselect; preexec() { zselect -t 30 }"),
    ],
    indirect=["shell"],
)
def test_lines_typed_ahead_are_waited_for_where_a_slow_hook_comes_before_each_command(shell, hook):
    shell.run(hook)
    test_whole_lines_typed_ahead_are_not_taken_for_the_command(shell)


@on(["bash"])
def test_a_jobs_output_is_not_taken_for_a_line_typed_ahead_where_there_is_no_line_editor(shell):
    shell.run("set +o emacs; set +o vi")
    shell.enter("(until [ -e ~/go ]; do sleep 0.01; done; echo noi''se) &")
    eventually(lambda: len(shell.log) == 2 and shell.log[-1]["exit_code"] == 0)
    shell.see(r"\$ ?\z")
    (shell.home / "go").touch()
    shell.see("noise")
    assert shell.outcome("cd ~/sub; pwd")[0].startswith(f"{shell.home}/sub\n")


@pytest.mark.parametrize(
    ("shell", "keys"),
    [
        *((kind, ["Escape"]) for kind in ("bash", "bash3-vi", "zsh-vi-unmarked", "fish-vi")),
        ("bash", ["C-x"]),
        ("zsh", ["C-v"]),
    ],
    indirect=["shell"],
)
def test_a_key_that_changes_only_the_editors_mode_does_not_change_the_command(shell, keys):
    shell.run("true")
    shell.see(r"\$ ?\z")
    shell.call("key", keys=keys)
    assert_runs_exactly(shell)


@on(["bash", "zsh"])
def test_a_draft_that_looks_like_a_right_hand_prompt_is_kept(shell):
    shell.run("true")
    shell.see(r"\$ ?\z")
    shell.call("send", text=" " * 10 + "echo kept")
    shell.call("key", keys=["C-a"])
    assert "Nothing was typed" in shell.refusal()
    shell.call("key", keys=["Enter"])
    shell.see("^kept$")


@pytest.mark.parametrize("kind", ["bash", "zsh", "dash"])
def test_an_answer_left_by_a_start_up_file_does_not_join_the_first_command(host, kind):
    shell = host.shell(kind, r"printf '\033[c'; sleep 0.1")
    assert shell.outcome("echo first") == ("first\n", 0)


def test_such_an_answer_does_not_join_the_line_that_resumes_an_agent_after_a_reboot(covey):
    """The agent is a stand-in that only says that it runs."""
    (folder := covey.root / "bin").mkdir()
    (folder / "aider").write_text("#!/bin/sh\necho started $((6 * 7)); cat\n")
    (folder / "aider").chmod(0o755)
    covey.stop()
    covey.env["PATH"] = f"{folder}:{covey.env['PATH']}"
    (covey.user_home / ".bash_profile").write_text(f"export PATH={covey.env['PATH']}\n")
    (covey.user_home / ".bashrc").write_text(f"PS1='$ '; PATH=$PATH:{covey.exe.parent}")
    covey.start()
    pane = covey.json("new")["pane"]
    covey.json("run", pane, "aider", "--no-wait")
    covey.json("wait", pane, "--text", "started 42")
    eventually(lambda: listed(covey, pane)["agent"] == "aider")
    covey.cut_power()
    with (covey.user_home / ".bashrc").open("a") as rc:
        rc.write(r"; printf '\033[c'; sleep 0.2")
    covey.start()
    covey.json("wait", pane, "--text", "started 42", "--timeout", 20)


@on(["fish-unmarked"])
def test_a_slow_prompt_is_not_interrupted_to_clear_an_answer(shell):
    shell.run("function fish_prompt; sleep 0.4; printf '$ '; end")
    leave_unread(shell, QUERIES["primary attributes"])
    assert_runs_exactly(shell)
