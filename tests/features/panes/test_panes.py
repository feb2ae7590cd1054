"""Panes, most of them on real terminals."""

import hashlib
import json
import os
import sys

import psutil
import pytest

from tests.lab.coders import Coder, install_coder
from tests.lab.host import running
from tests.lab.panes import Shell, listed, python_pane, report
from tests.lab.waiting import eventually

RAW = "import os, sys, time, tty; tty.setraw(0); "


def test_a_pane_keeps_its_last_words_and_exit_code(covey):
    for script, code in ("exit 0", 0), ("exit 3", 3), ("kill -9 $$", 137):
        pane = covey.json("new", "--", "sh", "-c", f"seq 5000; printf last; {script}")["pane"]
        assert covey.json("wait", pane, "--exit")["exit_code"] == code
        assert covey.json("read", pane, "--lines", 2)["text"] == "5000\nlast"
        assert listed(covey, pane)["state"] == "exited"
        assert "has exited" in covey.json("send", pane, "x", code=1)["error"]
        assert f"exited with code {code}" in covey.json("wait", pane, "--text", "never", code=1)["error"]


def test_a_program_that_cannot_start_leaves_no_pane(covey):
    (program := covey.folder / "broken").write_text("#!/no/such/interpreter\n")
    program.chmod(0o755)
    assert "Could not start ./broken: No such file" in covey.json("new", "--", "./broken", code=1)["error"]
    assert covey.json("panes")["panes"] == []


@pytest.mark.parametrize("exited", [False, True])
def test_closing_ends_the_whole_tree_and_no_other(covey, exited):
    stubborn = "sh -c 'trap \"\" HUP TERM; echo $$ >>{0}; exec sleep 600'"
    jobs = [stubborn, f"nohup {stubborn}"]
    if sys.platform == "linux":
        jobs += [f"setsid {stubborn}", f"(env -i PATH=$PATH setsid {stubborn} &)"]

    def spawn(name):
        shell, pids = Shell(covey), covey.folder / name
        covey.json("send", shell.id, " & ".join(jobs).format(name) + " &", "--enter")
        eventually(lambda: pids.exists() and len(pids.read_text().split()) == len(jobs))
        return shell, [psutil.Process(int(pid)) for pid in pids.read_text().split()]

    (doomed, ended), (_, spared) = spawn("doomed"), spawn("spared")
    if exited:
        psutil.Process(listed(covey, doomed.id)["pid"]).kill()
        covey.json("wait", doomed.id, "--exit")
    covey.json("close", doomed.id)
    assert not any(map(running, ended))
    assert all(map(running, spared))


@pytest.mark.linux
def test_closing_ends_a_program_whose_first_thread_has_ended(covey):
    script = (
        "import ctypes, signal, threading, time; signal.signal(signal.SIGHUP, signal.SIG_IGN); "
        "threading.Thread(target=time.sleep, args=[600]).start(); ctypes.CDLL(None).pthread_exit(0)"
    )
    pane = covey.json("new", "--", sys.executable, "-c", script)["pane"]
    program = psutil.Process(listed(covey, pane)["pid"])
    eventually(lambda: program.status() == psutil.STATUS_ZOMBIE)
    assert running(program)
    covey.json("close", pane)
    assert not running(program)


def test_ids_and_handles_are_never_used_again_and_names_are_unique(host):
    host.json("close", host.json("new")["pane"])
    assert host.json("new")["handle"] == "shell-2"
    assert host.json("new", "--name", "Über <b>")["pane"] == 3
    assert host.json("read", "über <B>")["pane"] == 3
    assert "already named" in host.json("new", "--name", "ÜBER <b>", code=1)["error"]


def test_a_pane_gets_its_workspaces_environment_without_outer_markers(stopped_covey):
    covey = stopped_covey
    outer = {
        "CLAUDECODE": "1",
        "CLAUDE_CODE_CHILD_SESSION": "1",
        "CODEX_THREAD_ID": "7",
        "TMUX": "x",
        "TERM_PROGRAM": "y",
    }
    covey.env |= outer
    covey.json("start", "--as-owner", env={"FIRST": "1"})
    (second := covey.root / "second").mkdir()
    covey.json("start", cwd=second, env={"CLAUDE_CODE_USE_BEDROCK": "1", "http_proxy": "http://proxy.invalid"})
    code = "import json, os; json.dump(dict(os.environ), open('env', 'w'))"
    covey.json("wait", covey.json("new", "--", sys.executable, "-c", code, cwd=second)["pane"], "--exit")
    env = json.loads((second / "env").read_text())
    assert not {"FIRST", *outer} & env.keys()
    assert (env["CLAUDE_CODE_USE_BEDROCK"], env["no_proxy"], env["COVEY_PANE"]) == ("1", "127.0.0.1", "1")
    assert env["COVEY_MCP_URL"] == covey.json("status")["mcp_url"]


def test_after_a_stop_a_workspace_gets_a_login_shells_environment(covey):
    with (covey.user_home / ".bash_profile").open("a") as profile:
        profile.write("echo noise; export FROM_LOGIN='two\nlines'\n")
    covey.stop()
    (second := covey.root / "second").mkdir()
    covey.json("start", cwd=second, env={"STARTER": "1"})
    assert Shell(covey).run('echo "$FROM_LOGIN $STARTER"').out == "two\nlines \n"


def test_a_program_inherits_no_descriptor_and_no_ignored_signal(covey):
    Shell(covey)
    pane = covey.json("new", "--", "sleep", "600")["pane"]
    program = psutil.Process(listed(covey, pane)["pid"])
    # It opens libraries as it starts.
    eventually(lambda: program.num_fds() == 3)
    covey.json("key", pane, "C-c")
    assert covey.json("wait", pane, "--exit")["exit_code"] == 130


def test_input_waits_in_order_for_a_program_that_is_not_reading(covey):
    code = RAW + (
        "import hashlib; print('ready', flush=True); open('go').read(); "
        "print(hashlib.md5(sys.stdin.buffer.read(3_600_000)).hexdigest(), flush=True); time.sleep(600)"
    )
    os.mkfifo(covey.folder / "go")
    pane = python_pane(covey, code)
    parts = [letter * 900_000 for letter in "abcd"]
    for part in parts:
        covey.json("send", pane, "-", stdin=part)
    assert "not reading its input" in covey.json("send", pane, "-", stdin="e" * 900_000, code=1)["error"]
    (covey.folder / "go").write_text("")
    covey.json("wait", pane, "--text", hashlib.md5("".join(parts).encode()).hexdigest())


def test_text_that_would_be_cut_or_run_early_is_refused(covey):
    pane = covey.json("new", "--", "cat")["pane"]
    assert "lines of at most" in covey.json("send", pane, "x" * 5000, code=1)["error"]
    assert "one line at a time" in covey.json("send", pane, "a\nb", code=1)["error"]


def test_keys_follow_the_programs_modes_and_queries_are_answered(covey):
    code = (
        RAW
        + "print('\\x1b[?1h\\x1b[6n\\x1b]7501;?\\x07ready', flush=True); "
        + "print(sys.stdin.buffer.read(20)); time.sleep(600)"
    )
    pane = python_pane(covey, code)
    covey.json("key", pane, "Up", "Ctrl+C")
    assert covey.json("wait", pane, "--text", "b'")["match"].strip() == repr(b"\x1b[1;1R\x1b]7501;?\x1b\\\x1bOA\x03")


def test_a_flood_holds_nobody_else_up_and_memory_stays_flat(covey):
    host, shell = covey.host(), Shell(covey)
    flood = covey.json("new", "--", "yes", "x" * 100)["pane"]

    def after(megabytes):
        eventually(lambda: covey.json("read", flood)["cursor"] > megabytes << 20, seconds=90)
        return host.memory_info().rss

    early = after(40)
    assert shell.run("echo alive").out == "alive\n"
    assert after(160) - early < 20 << 20


def test_reading_the_screen_the_history_and_what_is_new(covey):
    shell = Shell(covey)
    cursor = covey.json("send", shell.id, "seq 100", "--enter")["cursor"]
    covey.json("wait", shell.id, "--regex", r"^100\n\$")
    numbers = [str(n) for n in range(1, 101)]
    assert covey.json("read", shell.id)["text"].split() == [*numbers[-39:], "$"]
    assert covey.json("read", shell.id, "--lines", 61)["text"].split() == [*numbers[-60:], "$"]
    new = covey.json("read", shell.id, "--since", cursor)
    assert new["text"].split("\n")[1:] == [*numbers, "$"]
    assert covey.json("read", shell.id, "--since", new["cursor"])["text"] == ""


def test_the_screen_is_not_read_in_the_middle_of_a_frame(host):
    pane = host.json("new", "--", "cat")["pane"]
    host.program(pane).print("\x1b[?2026h\x1b[2Jready")
    host.json("wait", pane, "--text", "ready")
    reading = host.begin("read", pane, "--json")
    host.advance(0.5)
    host.program(pane).print(" and whole\x1b[?2026l")
    assert json.loads(reading().stdout)["text"] == "ready and whole"


def test_any_program_can_report_its_state(host):
    pane = host.json("new", "--", "cat")["pane"]
    assert listed(host, pane)["state"] == "unknown"
    for body, state in ("working", "working"), ("blocked:kind=auth", "blocked"), ("done", "idle"), ("clear", "unknown"):
        waiting = host.begin("wait", pane, "--state", state)
        report(host, pane, f"state={body}")
        assert waiting().returncode == 0


def test_closed_panes_give_their_memory_back_though_old_cards_name_them(covey):
    guest = {"COVEY_TOKEN": Shell(covey).token}
    host = covey.host()
    before = host.memory_info().rss
    panes = [covey.json("new", "--", "sh", "-c", "seq 20000; cat")["pane"] for _ in range(4)]
    for pane in panes:
        covey.json("wait", pane, "--text", "20000")
        assert covey.json("send", pane, "x", "--timeout", 0, env=guest, code=4)["status"] == "pending"
        covey.json("close", pane)
    # Each history takes 10 MB.
    eventually(lambda: host.memory_info().rss < before + (9 << 20))


def test_a_failed_turn_is_listed_as_a_failure_and_not_as_done(stopped_host):
    install_coder(stopped_host)
    stopped_host.start()
    coder = Coder(stopped_host)
    with coder.turn(how="failed"):
        stopped_host.advance(30)
    row = stopped_host.run("panes").stdout.splitlines()[1]
    assert "  failed (idle, unseen" in row
    assert "done" not in row
    assert listed(stopped_host, coder.id)["state"] == "idle"
