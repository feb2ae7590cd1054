"""The command line: help, arguments, errors and exit codes."""

import json
import subprocess
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey import wire
from covey.access.policy.policy import Group
from covey.base.errors import ERRORS_BY_CODE, UsageError
from covey.features.registry import COMMANDS
from covey.server.cli.arguments import CommandLine, parse
from tests.lab.waiting import eventually

MISTAKES = [
    (["read", "99"], 1, "There is no pane '99'"),
    (["read", "9" * 150], 1, "There is no pane"),
    (["prompt", "nobody", "hi"], 1, "There is no pane 'nobody'"),
    (["prompt", "1", "hi"], 1, "shell-1 is not running an agent"),
    (["new", "--agent", "claude"], 1, "npm install -g @anthropic-ai/claude-code"),
    (["new", "--agent", "hal"], 1, "There is no agent 'hal'; Covey knows aider, amp"),
    (["new", "--cwd", "missing"], 1, "There is no folder"),
    (["new", "--cwd", "/dev/null"], 1, "is not a folder"),
    (["new", "--", "no-such-program"], 1, "There is no program 'no-such-program'"),
    (["new", "--workspace", "other"], 1, "There is no workspace 'other'"),
    (["new", "--name", "shell-7"], 2, "reserved"),
    (["new", "--name", "Owner"], 2, "reserved"),
    (["new", "--name", "12"], 2, "is no number"),
    (["new", "--name", "a] b"], 2, "A name has"),
    (["new", "--prompt", "hi"], 2, "only with an agent"),
    (["raed", "1"], 2, "did you mean `read`?"),
    (["read"], 2, "`read` needs PANE."),
    (["read", "1", "2"], 2, "did not expect '2'"),
    (["read", "1", "--lines"], 2, "--lines needs a value"),
    (["read", "1", "--lines", "many"], 2, "a whole number as --lines"),
    (["read", "1", "--lines", "0"], 2, "at least 1 as --lines"),
    (["read", "1", "--lines", "1", "--lines", "2"], 2, "given twice"),
    (["read", "1", "--since", "999999"], 1, "not a cursor of shell-1"),
    (["read", "1", "--colour"], 2, "has no option '--colour'"),
    (["wait", "1"], 2, "exactly one of"),
    (["wait", "1", "--exit", "--text", "x"], 2, "exactly one of"),
    (["wait", "1", "--regex", "("], 2, "not valid RE2"),
    (["wait", "1", "--state", "asleep"], 2, "idle, working"),
    (["wait", "1", "--exit", "--timeout", "nan"], 2, "a finite number as --timeout"),
    (["wait", "--turn", "5"], 1, "There is no turn 5"),
    (["wait", "--turn", "9" * 30], 2, "as --turn"),
    (["prompt", "1"], 2, "needs either the text"),
    (["prompt", "1", "  "], 2, "is empty"),
    (["prompt", "1", "x" * 100_001], 2, "over the limit of 100,000"),
    (["prompt", "1", "a\x1b[201~b"], 2, "U+001B"),
    (["claim", "a/" * 2049], 2, "at most 4,096 characters as PATHS"),
    (["team", "save", "many", *["shell"] * 51], 2, "at most 50 items as MEMBERS"),
    (["send", "1", "\x03"], 2, "press keys with `key`"),
    (["send", "1", "caf\udce9"], 2, "not UTF-8"),
    (["key", "1", "Ennter"], 2, "Ennter"),
    (["approve", "4"], 1, "There is no approval 4"),
    (["policy", "set", "url", "allow"], 2, "No policy can be set for 'url'"),
    (["policy", "set", "read", "maybe"], 2, "allow, ask or off"),
    (["explain", "--agent", "claude", "--cast", "none.cast"], 1, "There is no file"),
    (["help", "nothing"], 2, "There is no command 'nothing'"),
]


def test_each_mistake_gets_one_sentence_and_its_exit_code(host):
    host.json("new")
    for args, code, words in MISTAKES:
        done = host.run(*args)
        sentence, *notes = done.stderr.splitlines()
        assert (done.returncode, done.stdout) == (code, ""), (args[:3], done.stderr)
        assert [note.partition(":")[0] for note in notes] in ([], ["Usage", "Example"])
        assert words in sentence
        failure = host.json(*args, code=code)
        assert ERRORS_BY_CODE[failure.pop("code")].exit_code == code
        assert failure == {"error": sentence.removeprefix("covey: ")}
    assert len(host.json("panes")["panes"]) == 1


def test_with_no_host(stopped_covey):
    for command in "status", "mcp", "stop", "restart":
        assert "not running" in stopped_covey.json(command, code=3)["error"]
    hook = stopped_covey.run("hook", stdin="{}")
    assert (hook.returncode, hook.stdout, hook.stderr) == (0, "", "")
    assert not stopped_covey.home.exists()


def test_help_names_the_actions_that_have_a_stricter_rule_than_their_command(host):
    general, stricter = host.json("help", "task")["help"].splitlines()[-2:]
    assert general.endswith("For agents: allow by default.")
    assert stricter == "For agents' `run`, `resume`, `land`, `retry`, `cancel`: always ask."


def test_help_is_the_same_with_and_without_a_host(stopped_covey):
    ways = [["help"], ["--help"], ["help", "prompt"], ["prompt", "-h"]]
    without = [stopped_covey.run(*args).stdout for args in ways]
    stopped_covey.start()
    assert [stopped_covey.run(*args).stdout for args in ways] == without
    assert without[2].startswith("covey prompt PANE [TEXT] [--timeout S] [--no-wait]")
    for tool in COMMANDS.values():
        assert (f"\n  {tool.name}  " in without[0]) == (tool.group is not Group.PAGE)
        assert stopped_covey.json("help", tool.name)["help"].count(f"covey {tool.name}")


def test_text_from_standard_input_and_after_the_dashes(covey):
    pane = covey.json("new", "--", "sh", "-c", "stty -echo; echo ready; cat")["pane"]
    covey.json("wait", pane, "--text", "ready")
    covey.json("send", pane, "-", "--enter", stdin="\ufeffsaved on Windows\r\n")
    covey.json("send", pane, "--enter", "--", "--json")
    covey.json("send", pane, "--enter", "--", "-")
    covey.json("wait", pane, "--regex", "^-$")
    assert covey.json("read", pane)["text"] == "ready\nsaved on Windows\n--json\n-"


def test_a_call_imports_nothing_but_the_client(covey):
    def imported(code):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-c", code, "status"], env=covey.env, capture_output=True
        )
        return {line.rpartition(b"|")[2].strip().decode() for line in done.stderr.splitlines()}

    added = imported("from covey.client import main; main()") - imported("pass")
    assert {name for name in added if not name.startswith("covey")} <= {"_socket"}


@pytest.mark.linux
def test_the_hook_that_waits_for_mail_asks_the_next_host_if_this_one_dies_before_reading_it(covey):
    host = covey.host()
    host.suspend()
    hook = covey.popen("hook", "wake")
    process = psutil.Process(hook.pid)
    eventually(lambda: process.net_connections("unix") and process.status() == psutil.STATUS_SLEEPING)
    host.kill()
    assert hook.communicate(timeout=60) == ("", "")


def test_a_recording_that_is_not_one(host):
    (host.folder / "bad.cast").write_text(json.dumps({"width": 80, "height": 24}) + "\r\n\r\n[1, 2]\r\n")
    error = host.json("explain", "--agent", "codex", "--cast", "bad.cast", code=1)["error"]
    assert error.endswith("bad.cast, line 3: this is not an asciicast v2 recording.")


words = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]))


@given(st.lists(words), st.dictionaries(words.filter(lambda name: "=" not in name), words))
def test_a_request_survives_the_wire(argv, env):
    entries = [f"{name}={value}".encode() for name, value in env.items()]
    assert wire.unpack_request(wire.pack_request("1", "py", "/", argv, entries)) == ("1", "py", "/", argv, env)


@given(words)
def test_anything_after_the_dashes_is_literal(text):
    line = CommandLine.split(["send", "1", "--", text])
    parsed = parse(COMMANDS["send"], line)
    assert (parsed.arguments, parsed.from_stdin, line.json, line.help) == (
        {"pane": "1", "text": text},
        None,
        False,
        False,
    )


@pytest.mark.parametrize("tool", ["new", "wait", "key"])
@given(st.lists(st.sampled_from(["-", "--", "--text", "--exit", "--name=", "- x", "-=", "", " ", "1"]) | words))
def test_any_command_line_is_parsed_or_refused_in_a_sentence(tool, argv):
    try:
        assert set(parse(COMMANDS[tool], CommandLine.split([tool, *argv])).arguments) <= set(
            COMMANDS[tool].default.args.model_fields
        )
    except UsageError as error:
        assert str(error).endswith(".")
