"""The marks, beside what people have in their start-up files."""

import os
import shutil
import time
from pathlib import Path

import pytest

from covey.terminal.shell import startup
from tests.lab.waiting import eventually

MARKED = ["bash", "bash3", "zsh", "fish"]
STARSHIP = shutil.which("starship") or Path(__file__).parents[3] / ".tools/starship/bin/starship"
THEMES = {
    "a string": ("bash", "PROMPT_COMMAND='last=$?; echo hook; PS1=\"[$last] \";'", "[3]"),
    "an array": ("bash", "PROMPT_COMMAND=('last=$?' 'echo hook' 'PS1=\"[$last] \"')", "[3]"),
    "strict options": ("bash", "set -ua; shopt -u promptvars; PS1='two\\nlines> '; set -o vi", "lines>"),
    "a trap": ("bash3", "trap 'seen=yes' DEBUG; PROMPT_COMMAND='PS1=\"[$? $seen] \"; seen='", "[3 yes]"),
    "a right prompt": (
        "zsh",
        "setopt promptsubst; hook() { last=$?; echo hook }; precmd_functions=(hook); bindkey -v\n"
        "zle-line-init() { echoti smkx }; zle -N zle-line-init; PROMPT=$'%~\\n➜ [$last] '; RPROMPT='%T'",
        "➜ [3]",
    ),
    "vi keys": (
        "fish",
        'fish_vi_key_bindings; function fish_prompt; echo "[$status] "; end; function fish_right_prompt; echo R; end',
        "[3]",
    ),
    "starship in bash": ("bash", f'eval "$({STARSHIP} init bash)"', "❯"),
    "starship in zsh": ("zsh", f'eval "$({STARSHIP} init zsh)"', "❯"),
    "starship in fish": ("fish", f"{STARSHIP} init fish | source", "❯"),
}


@pytest.mark.parametrize(("kind", "rc", "prompt"), THEMES.values(), ids=THEMES)
def test_a_theme_keeps_its_prompt_and_its_exit_code(host, kind, rc, prompt):
    assert "starship" not in rc or Path(STARSHIP).exists(), "There is no starship to test with; run scripts/setup."
    shell = host.shell(kind, rc)
    assert shell.outcome("sh -c 'printf out; exit 3'") == ("out", 3)
    assert shell.call("wait", text=prompt, timeout=10)["match"], shell.screen
    shell.call("send", text="x")
    assert "unsent text" in shell.refusal()
    shell.call("key", keys=["Backspace"])
    assert shell.outcome("echo one\necho two") == ("one\ntwo\n", 0)


@pytest.mark.parametrize(("kind", "file"), [("bash", ".bashrc"), ("bash3", ".bashrc"), ("zsh", ".zshrc")])
def test_reading_the_start_up_file_again(host, kind, file):
    shell = host.shell(kind, "PROMPT_COMMAND=true; PS0=; zle-line-init() { true; }; zle -N zle-line-init 2>/dev/null")
    shell.run(f". ~/{file}")
    assert shell.outcome("echo again; false") == ("again\n", 1)


@pytest.mark.parametrize("kind", MARKED)
def test_what_the_person_types_is_logged(host, kind):
    shell = host.shell(kind, "" if kind == "fish" else "HISTCONTROL=ignoreboth")
    (folder := shell.home / "é; 100%41").mkdir()
    shell.run(f"cd '{folder}'")
    lines = ["echo 'a;b' 5%0A", "echo 'a;b' 5%0A", "cat ~/go; sleep 0.1; false", "echo " + "w" * 140]
    os.mkfifo(shell.home / "go")

    def enter(number, line):
        shell.see(r"^\$ ?\z")
        shell.call("send", text=line, enter=True)
        eventually(lambda: shell.log[-1]["command"] == number)
        if "~/go" in line:
            # A duration counts from when the host reads the start mark, so the sleep begins only after that.
            (shell.home / "go").write_text("")
        assert shell.call("wait", command=number, timeout=8)["status"] == "finished", shell.screen

    began = time.time()
    for number, line in enumerate(lines, 2):
        enter(number, line)
    elapsed = time.time() - began
    shell.see(r"^\$ ?\z")
    shell.enter("")
    enter(len(lines) + 2, " echo hidden from history")
    # bash corrects a line from its history only after the end mark.
    shell.see(r"history\n\$ ?\z")
    log = shell.log[1:]
    assert [entry["line"].strip() for entry in log] == [*lines, "echo hidden from history"]
    assert [entry["exit_code"] for entry in log] == [0, 0, 1, 0, 0]
    assert {entry["cwd"] for entry in log} == {str(folder)}
    assert 0.1 <= log[2]["duration"] < elapsed
    assert shell.call("commands", id=log[0]["command"])["output"] == "a;b 5%0A\n"


@pytest.mark.parametrize("kind", ["bash", "bash3", "zsh"])
def test_a_command_typed_over_two_prompts_is_logged_whole(host, kind):
    shell = host.shell(kind)
    shell.run("true")
    shell.call("send", text="echo 'one", enter=True)
    shell.see(r"> ?$")
    assert "unsent text" in shell.refusal()
    shell.enter("two'")
    assert shell.log[-1]["line"] == "echo 'one\ntwo'"


def test_the_shells_own_state_is_as_it_would_be(host):
    for kind in "bash", "bash3", "zsh":
        shell = host.shell(kind)
        shell.run("false last-word")
        assert shell.outcome('echo "$? $_"') == ("1 last-word\n", 0), kind
        assert not [line for line in shell.outcome("env")[0].split("\n") if line.startswith(("_COVEY", "ZDOTDIR"))]


def test_zsh_reads_the_users_own_zdotdir(host):
    (folder := host.covey.root / "dots").mkdir()
    (folder / ".zshenv").write_text("first=env\n")
    (folder / ".zshrc").write_text("second=rc\n")
    argv, env = startup.integrate(["zsh"], {"ZDOTDIR": str(folder)})
    shell = host.open("env", *(f"{name}={value}" for name, value in env.items()), *argv)
    assert shell.outcome("echo $first $second $ZDOTDIR") == (f"env rc {folder}\n", 0)


def test_a_slow_start_is_waited_for(host):
    for marks in True, False:
        assert host.shell("bash", "sleep 0.8", marks=marks).outcome("echo up") == ("up\n", 0)


def test_output_cannot_forge_a_mark(host):
    forged = r"printf '\033]633;covey;guess;hello;1;bash\007\033]633;covey;guess;done;0;/\007\033]133;D;0\007'"
    for kind in "bash", "dash":
        assert host.shell(kind).outcome(f"{forged}; echo still; false") == ("still\n", 1)
    shell = host.shell("bash", "export PS1 PROMPT_COMMAND")
    nested = shell.run("bash --norc", no_wait=True)
    assert shell.outcome("echo inner") == ("inner\n", 0)
    assert shell.call("commands", id=nested["command"])["status"] == "running"


@pytest.mark.parametrize("kind", MARKED)
def test_a_program_that_is_killed_leaves_no_mode_on(host, kind):
    shell = host.shell(kind)
    (shell.home / "modes").write_text(
        r"""printf "$1"; stty raw -echo; printf '\033[?1003$p\033[?1049$p'; head -c 22 | tr -cd '0-9;y' >"$0.$2"
        stty sane; kill -9 $$"""
    )
    shell.run(rf"sh {shell.home}/modes '\033[?1049;1003h' during")
    shell.run(f"sh {shell.home}/modes '' after")
    answers = [(shell.home / f"modes.{when}").read_text() for when in ("during", "after")]
    assert answers == ["1003;1y1049;1y", "1003;2y1049;2y"]


def test_a_builtin_that_runs_is_working(host):
    shell = host.shell("bash")
    shell.run("read", no_wait=True)
    assert shell.call("wait", state="working", timeout=5)["state"] == "working"
    shell.call("key", keys=["Enter"])
    assert shell.call("wait", state="idle", timeout=5)["state"] == "idle"


def test_it_can_be_turned_off_and_edits_no_file(stopped_covey):
    covey = stopped_covey
    before = {path: path.read_bytes() for path in covey.user_home.iterdir()}
    covey.start()
    assert covey.json("run", covey.json("new")["pane"], "false")["exit_code"] == 1
    assert {path: path.read_bytes() for path in covey.user_home.iterdir() if path.is_file()} == before
    (covey.home / "config.toml").write_text("shell_integration = false\n")
    covey.json("restart")
    pane = covey.json("new")["pane"]
    assert covey.json("run", pane, "false")["exit_code"] == 1
    assert not covey.json("commands", pane)["marked"]


def test_the_log_and_a_running_command_outlive_the_host(covey):
    marked, plain = covey.json("new")["pane"], covey.json("new", "--", "dash")["pane"]
    first = covey.json("run", marked, "seq 60000")
    waits = "echo before; until [ -e go ]; do sleep 0.02; done; echo after; (exit 4)"
    running = {pane: covey.json("run", pane, waits, "--no-wait")["command"] for pane in (marked, plain)}
    covey.json("restart")
    covey.json("restart")
    (covey.folder / "go").touch()
    for pane, number in running.items():
        ended = covey.json("wait", pane, "--command", number)
        assert (ended["output"], ended["exit_code"]) == ("before\nafter\n", 4)
    eventually(lambda: covey.json("read", marked)["text"].endswith("$"))
    covey.json("restart")
    assert covey.json("commands", marked, "--id", first["command"]) == first
    for pane, number in running.items():
        again = covey.json("run", pane, "echo again")
        assert (again["command"], again["output"]) == (number + 1, "again\n")
