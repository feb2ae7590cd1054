"""`run`, on every shell: with marks of the shell's own, and with marks typed around the command."""

import shutil
import sys

import pytest

from covey.base.errors import WAIT_RAN_OUT
from tests.lab.panes import Shell
from tests.lab.waiting import eventually

MARKED = ["bash", "bash3", "zsh", "fish"]
POSIX = ["bash", "bash3", "zsh", "dash", "bash-unmarked", "zsh-unmarked"]
ALL = [*POSIX, "fish", "fish-unmarked"]


@pytest.fixture
def shell(host, request):
    kind, _, unmarked = request.param.partition("-")
    return host.shell(kind, marks=not unmarked)


def on(kinds):
    return pytest.mark.parametrize("shell", kinds, indirect=True)


def test_run_can_exit_with_the_code_of_its_command_even_across_a_restart(covey):
    shell = Shell(covey)
    assert covey.json("run", shell.id, "sh -c 'exit 7'")["exit_code"] == 7
    assert covey.json("run", shell.id, "true", "--exit-code")["exit_code"] == 0
    failed = covey.json("run", shell.id, "sh -c 'exit 7'", "--exit-code", code=7)
    assert covey.json("commands", shell.id, "--id", failed["command"], "--exit-code", code=7)["exit_code"] == 7
    running = covey.popen("run", shell.id, "echo be''gun; read line; false", "--exit-code")
    covey.json("wait", shell.id, "--text", "begun")
    covey.json("restart")
    covey.json("key", shell.id, "Enter")
    assert "exit 1]" in running.communicate()[0]
    assert running.returncode == 1
    assert covey.json("run", shell.id, "cat", "--exit-code", "--timeout", 0.3, code=WAIT_RAN_OUT)["timed_out"]


@on(ALL)
def test_output_and_exit_code_are_exact(shell):
    long = "x" * 6000
    for command, output, code in [
        ("echo hi", "hi\n", 0),
        ("printf 'no newline'", "no newline", 0),
        ("true", "", 0),
        ("sh -c 'echo out; echo err >&2; exit 7'", "out\nerr\n", 7),
        ("echo one\necho two\nfalse", "one\ntwo\n", 1),
        (r"printf 'a\tb  \n\n\n'", "a\tb  \n\n\n", 0),
        ("printf '%s' 'a\tb'", "a\tb", 0),
        (r"printf '10%%\r50%%\r100%%\ndone\n'", "100%\ndone\n", 0),
        (r"printf '\033[31mred\033[0m\n'", "red\n", 0),
        ("echo \"wow!really\" 'é 日本' 100% # a comment", "wow!really é 日本 100%\n", 0),
        (f"echo {long}", long + "\n", 0),
        ("cd /usr", "", 0),
        ("pwd", "/usr\n", 0),
    ]:
        assert shell.outcome(command) == (output, code), command
    assert shell.log[-1]["cwd"] == "/usr"


@on(POSIX)
def test_heredocs_subshells_and_blocks(shell):
    assert shell.outcome("x=1\ncat <<EOF\n\tit's $x!\n\nEOF") == ("\tit's 1!\n\n", 0)
    assert shell.outcome("(echo sub; exit 3)") == ("sub\n", 3)
    assert shell.outcome("for i in a b; do echo $i; done | sort -r") == ("b\na\n", 0)
    assert shell.outcome("{ echo kept; } >$HOME/file") == ("", 0)
    assert (shell.home / "file").read_text() == "kept\n"
    assert shell.outcome("# nothing") == ("", 0)


@on(ALL)
def test_a_command_that_does_not_parse_fails_and_leaves_an_empty_prompt(shell):
    for command in "echo )", "echo 'unclosed", "if true":
        output, code = shell.outcome(command)
        assert code > 0, command
        assert output.strip(), command
        assert shell.outcome("echo fine") == ("fine\n", 0)
    assert len(shell.log) == 6


@on(ALL)
def test_a_running_command_is_waited_for_refused_over_and_interrupted(shell):
    ran = shell.run("sh -c 'echo begun; exec sleep 600'", no_wait=True)
    assert (ran["status"], ran["exit_code"], ran["timed_out"]) == ("running", None, False)
    # The terminal driver passes on a line and its end separately.
    eventually(lambda: shell.call("commands", id=ran["command"])["output"].endswith("\n"))
    waited = shell.call("wait", command=ran["command"], timeout=0)
    assert (waited["timed_out"], waited["output"]) == (True, "begun\n")
    assert f"is running command {ran['command']}" in shell.refusal()
    assert not shell.call("wait", state="working", timeout=5)["timed_out"]
    shell.call("key", keys=["C-c"])
    assert shell.call("wait", command=ran["command"], timeout=10)["exit_code"] == 130, shell.screen
    assert shell.outcome("echo after") == ("after\n", 0)


@on(ALL)
def test_exit_gives_the_shells_code(shell):
    assert shell.outcome("exit 5")[1] == 5
    assert "has exited" in shell.refusal()


@on([*MARKED, "dash", "bash-unmarked"])
def test_nothing_but_the_command_shows(shell):
    shell.run("echo hi")
    shell.run("echo there")
    shell.see(r"^there\n\$")
    assert [line.rstrip() for line in shell.screen.split("\n")] == ["$ echo hi", "hi", "$ echo there", "there", "$"]


@on(ALL)
def test_a_draft_is_left_alone(shell):
    shell.run("true")
    shell.see(r"^\$ ?\z")
    shell.call("send", text="rm -rf precious")
    assert "unsent text" in shell.refusal()
    shell.call("key", keys=["C-a"])
    assert "unsent text" in shell.refusal()
    shell.call("key", keys=["C-c"])
    assert shell.outcome("echo clear") == ("clear\n", 0)


@on(MARKED)
def test_keys_typed_ahead_are_a_draft_and_keys_that_a_program_took_are_not(shell):
    taking = shell.run("sh -c 'stty raw; echo ready; head -c1; stty sane'", no_wait=True)
    shell.see("^ready")
    shell.call("key", keys=["q"])
    shell.call("wait", command=taking["command"])
    assert shell.outcome("echo free") == ("free\n", 0)
    waiting = shell.run("mkfifo ~/go; cat ~/go", no_wait=True)
    shell.call("send", text="ahead")
    shell.host.shell("dash").run(f"until [ -p {shell.home}/go ]; do :; done; : >{shell.home}/go")
    shell.call("wait", command=waiting["command"])
    assert "unsent text" in shell.refusal()


@on(["bash", "zsh"])
def test_a_builtin_that_asks_is_no_prompt_and_a_background_jobs_output_no_draft(shell):
    asking = shell.run("printf '$ '; read answer", no_wait=True)
    assert "is running command" in shell.refusal()
    shell.call("key", keys=["Enter"])
    shell.call("wait", command=asking["command"])
    shell.run("mkfifo ~/go; (cat ~/go &)")
    (shell.home / "go").write_text("noise")
    shell.see("noise")
    assert shell.outcome("echo hi") == ("hi\n", 0)


def test_other_programs_are_refused(host):
    repl = host.open(sys.executable, "-q")
    repl.see(">>>")
    for pane in repl, host.open("sh", "-c", "printf '$ '; read line"):
        assert "not at an empty shell prompt" in pane.refusal()
        assert "typed" not in pane.screen


@on(["bash", "zsh"])
def test_a_shell_opened_from_a_marked_one(shell):
    outer = shell.run("dash", no_wait=True)
    assert shell.outcome("echo $0; (exit 4)") == ("dash\n", 4)
    assert shell.outcome("exit 6")[1] == 6
    assert shell.call("commands", id=outer["command"])["exit_code"] == 6
    shell.run("exec dash", no_wait=True)
    assert shell.outcome("echo $0") == ("dash\n", 0)


def test_a_shell_behind_another_terminal(host):
    """Like ssh, this relay puts its own terminal in raw mode, and the shell behind it is out of sight."""
    (relay := host.covey.root / "ssh").symlink_to(sys.executable)
    shell = host.shell("bash")
    shell.run(f"""{relay} -c 'import pty; pty.spawn(["bash", "--norc"])'""", no_wait=True)
    assert shell.outcome("echo far; (exit 9)") == ("far\n", 9)
    shell.enter(f"{sys.executable} -q")
    shell.see(">>>")
    assert "not at an empty shell prompt" in shell.refusal()


def test_an_agent_and_the_callers_own_pane_are_refused(host):
    (lookalike := host.covey.root / "claude").symlink_to(shutil.which("cat"))
    shell = host.shell("bash")
    shell.run(str(lookalike), no_wait=True)
    eventually(lambda: "running an agent" in shell.refusal())
    own = Shell(host.covey)
    assert "your own pane" in own.run(f"covey run {own.id} true").out


def test_the_command_line(host):
    covey = host.covey
    pane = covey.json("new")["pane"]
    done = covey.run("run", pane, "-", stdin="echo hi; (exit 3)\n")
    assert (done.returncode, done.stdout) == (0, "hi\n[command 1: exit 3]\n")
    assert covey.json("commands", pane)["marked"]
    assert "has no command 9" in covey.json("wait", pane, "--command", 9, code=1)["error"]
    assert "is empty" in covey.json("run", pane, " ", code=2)["error"]
    assert "control character" in covey.json("run", pane, "a\x1bb", code=2)["error"]
    assert f"`wait {pane} --command 2`" in covey.json("run", pane, "sleep 600", "--timeout", 0.05, code=4)["note"]
    waiting = covey.popen("wait", pane, "--command", 2)
    covey.json("close", pane)
    assert waiting.wait() == 1
