"""What the card for an agent's own dialog says, and how far a yes reaches. A shell stands in for the agent."""

import json
import os
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.agents import hooks
from covey.agents.catalog import Catalog
from covey.agents.detect.screen_dialog import read_dialog
from covey.agents.hooks._tools import normalize_call
from covey.agents.hooks.requests import PermissionRequest, ToolCallNotice
from covey.agents.hooks.tool_call import AgentToolCall
from tests.lab.page import open_page
from tests.lab.panes import Shell, listed, only_card
from tests.lab.waiting import eventually

SECRET = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("tool", "arguments", "shown"),
    [
        ("Bash", {"command": "a\nb", "dangerouslyDisableSandbox": True}, "a\nb\n\ndangerouslyDisableSandbox: true"),
        ("Write", {"file_path": "old", "content": "one\n2\n"}, "--- /old\n+++ /old\n@@ -1,2 +1,2 @@\n one\n-two\n+2"),
        ("write", {"path": "new", "content": "x"}, "--- /dev/null\n+++ /new\n@@ -0,0 +1 @@\n+x"),
        ("write", {"path": "pipe", "content": ""}, "--- /pipe (all of it, which cannot be shown)\n+++ /pipe"),
        (
            "Edit",
            {"file_path": "old", "old_string": "two", "new_string": "2", "replace_all": True},
            "--- /old\n+++ /old\n@@\n-two\n+2\n\nreplace_all: true",
        ),
        ("edit", {"path": "old", "edits": [{"oldText": "a", "newText": "b"}]}, "--- /old\n+++ /old\n@@\n-a\n+b"),
        ("NotebookEdit", {"notebook_path": "n", "new_source": "x"}, "notebook_path: n\nnew_source: x"),
        ("mcp__db__write", {"path": "old", "content": ["x"]}, 'path: old\ncontent: ["x"]'),
    ],
)
def test_every_argument_is_shown(tool, arguments, shown, tmp_path):
    (tmp_path / "old").write_text("one\ntwo\n")
    os.mkfifo(tmp_path / "pipe")
    assert normalize_call(tool, arguments, str(tmp_path)).detail().replace(str(tmp_path), "") == shown


NAMES = st.sampled_from("command path file_path content edits oldText newText questions question diff options".split())  # noqa: SIM905
JSON = st.recursive(
    st.none() | st.booleans() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=4),
)


@given(st.sampled_from(["Bash", "Edit", "apply_patch", "AskUserQuestion", "other"]), JSON)
def test_arguments_of_any_shape_make_a_request(tool, arguments):
    payload = {"hook_event_name": "PermissionRequest", "tool_name": tool, "tool_input": arguments, "cwd": "/nowhere"}
    (asking,) = hooks.load("claude").news(payload)
    assert isinstance(asking, PermissionRequest) and isinstance(asking.use.detail(), str)
    assert asking.allow([["Yes"]] * len(asking.use.questions))["hookSpecificOutput"]["decision"]["behavior"] == "allow"


def announced(tool, truncated=False, **arguments):
    payload = {"hook_event_name": "PreToolUse", "toolName": tool, "toolInput": arguments, "cwd": "/p"}
    _, using = hooks.load("grok").news(payload | {"toolInputTruncated": truncated})
    assert isinstance(using, ToolCallNotice)
    return using


def dialog(*rows, yes="Yes, proceed", keys="1/4:select  │  Tab:next option", above=""):
    """As Grok 1.0.41 draws it."""
    options = ["1 (●) Yes, and don't ask again for anything", "2 (○) Always", f"3 (○) {yes}", "4 (○) No, reject"]
    return "\n".join([above, "", *(f"  ┃  {row}" for row in ["", *rows, "", *options, ""]), "", f"  {keys}", ""])


HINT, FOLDED = "← → narrow scope  ·  e edit pattern", "... Ctrl-F to expand"
SHELL, OTHER = (announced("run_terminal_command", command=command) for command in ("make a-long-name", "make"))
EDIT = announced("write", file_path="/p/deep/a.txt", content="")
# Grok draws no invisible character.
HIDING = announced("monitor", command="make\u200b")
MCP = announced("my-db_one__drop_table", tool_name="my-db_one__drop_table", tool_input={"name": "é"})
LABEL = "(My-db One) Drop Table"
WHOLE, START, NO_KEY = ("3", True), ("3", False), (None, False)


@pytest.mark.parametrize(
    ("calls", "screen", "read"),
    [
        ([SHELL], dialog("Build", "make a-long", "-name", HINT), WHOLE),
        ([SHELL, OTHER, EDIT, MCP, announced("list_dir")], dialog("Build", "make a-long-name"), WHOLE),
        ([SHELL], dialog("Build", "make a", FOLDED, HINT), START),
        ([EDIT, SHELL, MCP], dialog("Allow Edit to /p/deep/a.txt?", yes="Yes"), WHOLE),
        ([EDIT], dialog("Allow Edit to /p/de", yes="Yes"), START),
        ([EDIT], dialog("Allow Edit to /p/de", yes="Yes", above="Creating a.txt"), WHOLE),
        (
            [MCP, EDIT],
            dialog(f"Allow {LABEL}?", LABEL, "{", '  "name": "é"', "}", "← → narrow scope", yes="Yes"),
            WHOLE,
        ),
        ([announced("monitor", command="make")], dialog("Build", "make"), WHOLE),
        # Another hook has rewritten the call, or the dialog is for one whose hook was not heard.
        ([SHELL], dialog("Build", "make a-long-name && rm x"), NO_KEY),
        ([SHELL], dialog("Build", "make a"), NO_KEY),
        ([SHELL], dialog("make a-long-name", "rm x", above="make a-long-name"), NO_KEY),
        ([EDIT], dialog("Allow Edit to /p/b.txt?", yes="Yes", above="Creating a.txt"), NO_KEY),
        ([EDIT], dialog("Allow Edit to /p/deep/a.txt?", HINT), NO_KEY),
        ([MCP], dialog(f"Allow {LABEL}?", LABEL, '{"name": "all"}', yes="Yes"), NO_KEY),
        ([OTHER], dialog("Build", "make", "", "1 (○) Yes, proceed", "rm x"), NO_KEY),
        # A model can give any tool a `command`.
        ([announced("write", file_path="a", command="make"), HIDING], dialog("Build", "make"), NO_KEY),
        # Its plain Yes is out of view, and the one above is the model's own text.
        ([EDIT], dialog("Allow Edit to /p/deep/a.txt?", yes="Later", above="  ┃  1 (○) Yes"), NO_KEY),
        # The pane is too low for the command, or a digit would go elsewhere.
        ([SHELL], dialog("Build", HINT), NO_KEY),
        ([OTHER], dialog("Build", "make", keys="Tab/Space:permission"), NO_KEY),
        ([OTHER], dialog("Build", "make", keys="Enter:send  │  Esc:back"), NO_KEY),
        ([OTHER], "", NO_KEY),
        # It could be either.
        ([HIDING, OTHER], dialog("Build", "make"), None),
        ([EDIT, OTHER], dialog("Build", "make"), None),
        ([OTHER, announced("monitor", command="make")], dialog("Build", "make"), None),
        ([EDIT, announced("write", truncated=True)], dialog("Allow Edit to /p/deep/a.txt?", yes="Yes"), None),
    ],
)
def test_a_key_is_pressed_only_for_the_call_that_the_dialog_shows(calls, screen, read):
    assert read_dialog(Catalog().named("grok"), calls[::-1], screen) == (read and (calls[0], *read))


def test_with_no_such_reading_the_screen_must_hold_the_whole_command():
    codex, screen = Catalog().named("codex"), "  $ touch a-long\n-name\n› 1. Yes, proceed (y)"
    uses = AgentToolCall("bash", "touch a-long-name"), AgentToolCall("bash", "touch another"), AgentToolCall("fetch")
    assert [read_dialog(codex, [ToolCallNotice(use)], screen).key for use in uses] == ["y", None, None]


class StandIn(Shell):
    def __init__(self, covey):
        super().__init__(covey, "--agent", "stand-in")

    def asks(self, command, tool="bash", dialog="shown"):
        file = self.covey.root / f"payload-{os.urandom(4).hex()}"
        file.write_text(json.dumps({"event": "asking", "dialog": dialog, "tool": tool, "input": {"command": command}}))
        return self.begin(f"covey hook < {shlex.quote(str(file))}")


def test_how_far_a_yes_reaches(stopped_covey):
    covey = stopped_covey
    (covey.home / "agents").mkdir(parents=True)
    definition = 'name = "Stand-in"\nexecutables = ["stand-in"]\nfolders = ["."]\nhooks = "covey"\nnever_asks = true'
    (covey.home / "agents/stand-in.toml").write_text(definition)
    (program := covey.user_home / "stand-in").write_text("#!/bin/sh\nexec bash\n")
    program.chmod(0o755)
    covey.start()
    one, two = StandIn(covey), StandIn(covey)

    def cards(count):
        return eventually(lambda: len(found := covey.json("approvals")["approvals"]) == count and found)

    # The card is exact, and what leaves it is masked, even where it is cut in the middle of the secret.
    with open_page(covey) as page:
        page.socket.send(json.dumps({"type": "looking", "attentive": False, "visible": True, "tab": None, "panes": []}))
        page.state()
        reply = one.asks(command := f"echo {'x' * 55} {SECRET}", dialog="hidden")
        card = only_card(covey)
        assert (card["detail"], listed(covey, one.id)["state"]) == (command, "blocked")
        body = page.state(lambda view: view["alert"])["alert"]["body"]
        assert ("[redacted]" in body, "ghp_" in body + covey.run("activity").stdout) == (True, False)
        assert two.run("covey approvals --json").json["approvals"] == []
        assert one.run("covey approvals --json").json["approvals"] == []
    assert reply().out == ""

    # The same call twice is two decisions, and what is too long to show takes no yes.
    first, second, long = one.asks("ls"), one.asks("ls"), one.asks("x" * 30_000)
    cut, *same = sorted(cards(3), key=lambda card: not card["warning"])
    assert "no choice 'allow'" in covey.json("approve", cut["id"], code=2)["error"]
    covey.json("approve", same[0]["id"])
    elsewhere = two.asks("ls")
    cards(3)
    covey.json("approve", same[1]["id"], "--here")
    covey.json("deny", cut["id"])
    assert [done().json["decision"] for done in (first, second, long, one.asks("pwd"))] == [
        "allow",
        "allow",
        "deny",
        "allow",
    ]
    covey.json("approve", only_card(covey)["id"], "--always")
    assert [done().json["decision"] for done in (elsewhere, StandIn(covey).asks("ls"))] == ["allow", "allow"]
    covey.json("policy", "off")
    paused = one.asks("ls")
    card = only_card(covey)
    assert f"--here: Always allow bash in {card['caller']}" in covey.run("approvals").stdout
    covey.json("deny", card["id"])
    assert paused().json["decision"] == "deny"
    covey.json("policy", "on")
    other_tool = one.asks("ls", tool="powershell")
    only_card(covey)
    covey.json("restart")
    assert ("decision" in other_tool().out, covey.json("policy")["pairs"]) == (False, [])

    covey.json("settings", "agent_cards", "false")
    assert one.asks("ls")().out == ""

    # An edit by hand puts the gate up at once, and takes it down only on the owner's word.
    def gate():
        return one.run("""echo '{"event": "tool"}' | covey hook""").json["gate"]

    covey.json("settings", "gate", "false")
    assert gate() == 0
    (covey.home / "config.toml").write_text("gate = true\n")
    eventually(gate)
    (covey.home / "config.toml").write_text("gate = false\n")
    assert (only_card(covey)["detail"], gate()) == ("-gate = true\n+gate = false", 600)
