"""Every tool in the registry obeys the one policy, through every door that a caller other than the owner has."""

import json
import re

import pytest

from covey.access.policy.rules import DEFAULTS, Group
from covey.features.registry import COMMANDS
from tests.features.pull_requests.hosted_project import HostedProject
from tests.lab import stand_in_coder
from tests.lab.clients import Web, command_words, rpc
from tests.lab.forges.github import GitHubLab
from tests.lab.languages import provide
from tests.lab.panes import Shell

# The caller is pane 1. These are in its workspace, as is the file notes.txt:
SHELL, AGENT = "shell-2", "shell-3"
# For each tool that can ask, arguments that pass its own checks and are not a listing form. None is ever carried out.
SAMPLES: dict[str, dict[str, object]] = {
    "action": {"name": "maximise"},
    "ask": {"question": "Why?"},
    "attach": {"pane": SHELL},
    "claim": {"paths": ["notes.txt"]},
    "close": {"pane": SHELL},
    "commands": {"pane": SHELL},
    "connect": {"agent": "gemini"},
    "deliver": {"pane": AGENT},
    "events": {},
    "explain": {"pane": SHELL},
    "finish": {"name": "spare"},
    "focus": {"pane": SHELL},
    "isolate": {"state": "off"},
    "inbox": {"timeout": 5},
    "key": {"pane": SHELL, "keys": ["Enter"]},
    "languages": {"action": "stop", "language": "python"},
    "lsp": {"operation": "symbols", "file": "notes.py"},
    "lsp_rename": {"file": "notes.py:1:1", "new_name": "other"},
    "machine": {"action": "add", "name": "box", "target": "box"},
    "message": {"to": SHELL, "text": "Hello"},
    "mode": {"mode": "ask"},
    "move": {"pane": SHELL, "beside": AGENT},
    "note": {"key": "port", "value": "80"},
    "notify": {"text": "Hello"},
    "open": {"target": "notes.txt"},
    "pass": {"source": AGENT, "pane": "shell-4"},
    "pr": {"name": "spare"},
    "prompt": {"pane": AGENT, "text": "Hello"},
    "race": {"prompt": "Build", "agents": ["coder", "coder"]},
    "read": {"pane": SHELL},
    "rename": {"pane": SHELL, "name": "other"},
    "review": {"action": "add", "note": "notes.txt:1", "text": "Why?"},
    "room": {"action": "new", "name": "review"},
    "run": {"pane": SHELL, "command": "true"},
    "send": {"pane": SHELL, "text": "x"},
    "ssh": {"target": "box"},
    "sleep": {"pane": [SHELL]},
    "switch": {"pane": SHELL, "agent": "shell"},
    "tab": {"action": "new"},
    "table": {"panes": [AGENT, "shell-4"]},
    "task": {"action": "add", "title": "Build"},
    "team": {"action": "start", "name": "pair", "members": ["shell"]},
    "trust": {"state": "on"},
    "undo": {"pane": "shell-5"},
    "usage": {},
    "wait": {"pane": SHELL, "text": "never"},
    "wake": {"pane": AGENT},
    "workspace": {"action": "rename", "workspace": "project", "name": "other"},
    "worktree": {"action": "new"},
}
# Their samples are `Risk.harmless`, so they raise no card. They are still refused like the others.
HARMLESS = {"launch", "ssh", "wake"}
TOOLS = list(COMMANDS.values())
CAN_ASK = [tool for tool in TOOLS if tool.group in DEFAULTS or tool.group is Group.HOST]


class Door:
    def __init__(self, covey, name, token):
        self.covey, self.name, self.token, self.web = covey, name, token, Web(covey)
        self.tools = [tool for tool in TOOLS if tool.over_mcp or not name.startswith("mcp")]
        if name == "mcp-http":
            self.session = self.web.mcp_session(token)
        elif name == "mcp-stdio":
            self.relay = self.popen("mcp")
            hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
            self.say(rpc("initialize", hello))
            self.relay.stdout.readline()

    def popen(self, *args):
        self.covey.env["COVEY_TOKEN"] = self.token
        child = self.covey.popen(*args)
        del self.covey.env["COVEY_TOKEN"]
        return child

    def say(self, message):
        self.relay.stdin.write(json.dumps(message) + "\n")
        self.relay.stdin.flush()

    def call(self, tool):
        """The text of the answer."""
        sample = SAMPLES.get(tool.name, {} if tool.default else {"action": tool.actions[0]})
        message = rpc("tools/call", {"name": tool.name, "arguments": sample})
        if self.name == "command":
            return "".join(self.popen(tool.name, *command_words(tool, sample)).communicate())
        if self.name == "mcp-stdio":
            self.say(message)
            return self.relay.stdout.readline()
        if self.name == "mcp-http":
            return str(self.web.request("/mcp", message, self.token, **self.session)[1])
        return str(self.web.request(f"/api/tools/{tool.name}", sample, self.token)[1])


@pytest.fixture
def hosted(stopped_covey, tmp_path):
    with GitHubLab(tmp_path / "github") as github:
        stand_in_coder.install(stopped_covey)
        yield HostedProject.start(stopped_covey, github, {"notes.txt": ""})


def test_every_tool_obeys_the_policy_through_every_door(hosted):
    covey = hosted.covey
    token, _ = Shell(covey).token, Shell(covey)
    hosted.worktree("spare")
    (covey.folder / "notes.py").write_text("note = 1")
    provide(covey, "ty")
    answer = json.dumps({"hook_event_name": "Stop", "last_assistant_message": "Done"})
    (covey.folder / "codex").write_text(f"echo '{answer}' | covey hook; echo ready; cat")
    for _ in range(2):
        covey.json("wait", covey.json("new", "--", "sh", "codex")["pane"], "--text", "ready")
    # An agent that has changed a file in its one turn, and has gone.
    start = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Note it"})
    (covey.root / "codex").write_text(f"echo '{start}' | covey hook; echo noted > notes.txt")
    covey.json("wait", covey.json("new", "--", "sh", covey.root / "codex")["pane"], "--exit")
    doors = [Door(covey, name, token) for name in ("command", "http", "mcp-http", "mcp-stdio")]
    web = Web(covey)
    signed_in = web.sign_in()

    def owner(tool, **arguments):
        status, answer = web.request(f"/api/tools/{tool}", arguments, signed_in)
        assert status == 200, answer
        return answer

    def calls(tools):
        return [(door, tool) for door in doors for tool in door.tools if tool in tools]

    def refused(tools, why):
        for door, tool in calls(tools):
            answer = door.call(tool)
            assert re.search(why, answer), f"`{tool.name}` by {door.name}: {answer}"

    def set_every_group(rule):
        for group in DEFAULTS:
            owner("policy", action="group", name=group.key, rule=rule)

    # Left unanswered, a card is denied at once, and so each call returns by itself.
    owner("settings", key="limits.approval_seconds", value="0.001")
    set_every_group("ask")
    for door, tool in calls([tool for tool in CAN_ASK if tool.name not in HARMLESS]):
        answer = door.call(tool)
        (entry,) = owner("activity", caller="shell-1", last=1)["activity"] or [{}]
        # Only a command has a current folder to open.
        if (tool.name, door.name) != ("start", "http") and (entry.get("tool"), entry.get("outcome")) != (
            tool.name,
            "no answer",
        ):
            pytest.fail(
                f"`{tool.name}` raised no card by {door.name}. If it is a new tool, add arguments that pass its checks "
                f"to SAMPLES in {__file__}. It answered: {answer}"
            )

    set_every_group("allow")
    refused([tool for tool in TOOLS if tool not in CAN_ASK], "Only the owner can use")
    set_every_group("off")
    refused([tool for tool in TOOLS if tool.group in DEFAULTS], "The owner has turned `.*` off")
    owner("policy", action="preset", name="read-only")
    refused([tool for tool in CAN_ASK if tool.group is not Group.READING], "with the preset read-only")
    owner("policy", action="preset", name="default")
    owner("policy", action="off")
    refused(CAN_ASK, "turned Covey off")
    (covey.home / "config.toml").write_text("\n[policy]\nenable = true")
    refused(TOOLS, "line 3, at policy.enable")
    assert "ran" not in {entry["outcome"] for entry in owner("activity", caller="shell-1")["activity"]}
