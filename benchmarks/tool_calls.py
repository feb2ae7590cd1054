"""A call of each tool, in a scene of `tool_scene`. Making its arguments is not timed, and prepares what it needs."""

import itertools
from collections.abc import Callable
from pathlib import Path

from benchmarks import workloads
from benchmarks.tool_scene import CONVERSATION, Scene

Arguments = Callable[[Scene], dict[str, object]]
_numbers = itertools.count()


def _none(scene: Scene) -> dict[str, object]:
    return {}


def _question(scene: Scene) -> int:
    return scene.ask_as_pane("ask", question=f"Why {next(_numbers)}?", timeout=0)["approval"]


def _request(scene: Scene) -> int:
    return scene.ask_as_pane("attach", pane="log", timeout=0)["approval"]


def _work_to_finish(scene: Scene) -> dict[str, object]:
    made = scene.ask("worktree", action="new", name=(name := f"work-{next(_numbers)}"))
    (Path(made["path"]) / f"{name}.txt").write_text("Work\n")
    return {"name": name, "message": "Work"}


def _held_mail(scene: Scene) -> int:
    return scene.ask("message", to="first", text=f"Mail {next(_numbers)}", wake=True)["id"]


# A pane makes these over MCP and by command, and the owner through the browser's API.
SHARED: dict[str, Arguments] = {
    "action": _none,
    "ask": lambda scene: {"question": "Why?", "timeout": 0},
    "claim": lambda scene: {"paths": ["notes.txt"]},
    "close": lambda scene: {"pane": scene.ask("new", command=["cat"])["pane"]},
    "commands": lambda scene: {"pane": "shell"},
    "diff": _none,
    "digest": _none,
    "focus": lambda scene: {"pane": "shell"},
    "inbox": _none,
    "key": lambda scene: {"pane": "sink", "keys": ["Enter"]},
    "message": lambda scene: {"to": "shell", "text": f"Message {next(_numbers)}"},
    "move": lambda scene: {"pane": "sink", "beside": "shell"},
    "new": lambda scene: {"name": "spare", "command": ["cat"]},
    "note": lambda scene: {"key": "port", "value": str(next(_numbers))},
    "notify": lambda scene: {"text": f"Notice {next(_numbers)}"},
    "open": lambda scene: {"target": "notes.txt"},
    "panes": _none,
    "peers": _none,
    "read": lambda scene: {"pane": "log", "lines": 200},
    "rename": lambda scene: {"pane": "1", "name": f"name-{next(_numbers)}"},
    "run": lambda scene: {"pane": "shell", "command": "echo hi"},
    "send": lambda scene: {"pane": "sink", "text": "Some words", "enter": True},
    "status": _none,
    "tab": _none,
    "task": lambda scene: {"action": "list"},
    "transcript": _none,
    "turns": _none,
    "wait": lambda scene: {"pane": "log", "text": workloads.LAST_LINE},
    "workspace": _none,
    "workspaces": _none,
    "worktree": lambda scene: {"action": "list"},
}
# The owner makes these, by command and through the browser's API.
OWNERS: dict[str, Arguments] = {
    "activity": lambda scene: {"last": 100},
    "needs": _none,
    "agents": lambda scene: {"quick": True},
    "answer": lambda scene: {"id": _question(scene), "answers": ["Because"]},
    "approvals": _none,
    "approve": lambda scene: {"id": _request(scene)},
    "connect": lambda scene: {"agent": "gemini", "dry_run": True},
    "decide": lambda scene: {"id": _request(scene), "choice": "allow"},
    "deliver": lambda scene: _held_mail(scene) and {"pane": "first", "dismiss": True},
    "deny": lambda scene: {"id": _request(scene)},
    "devices": _none,
    "explain": lambda scene: {"pane": "shell"},
    "finish": _work_to_finish,
    "herdr": _none,
    "isolate": lambda scene: {"state": "off"},
    "languages": _none,
    "limits": _none,
    "machine": _none,
    "mode": lambda scene: {"mode": "ask"},
    "pair": lambda scene: {"url": "https://covey.example"},
    "pass": lambda scene: {"source": "first", "pane": "second"},
    "policy": _none,
    "review": lambda scene: {"action": "add", "note": "file-0.txt:1", "text": "Why?"},
    "room": lambda scene: {"action": "read", "name": "project"},
    "settings": _none,
    "ssh": lambda scene: {"target": "box", "name": "spare"},
    "switch": lambda scene: {"pane": scene.ask("new", name="spare", command=["cat"])["pane"], "agent": "shell"},
    "table": lambda scene: {"panes": ["first", "second"], "topic": "Why?", "no_wait": True},
    "team": _none,
    "tmux": _none,
    "token": _none,
    "trust": _none,
    "url": _none,
    "wake": lambda scene: {"pane": "first", "message": _held_mail(scene), "timeout": 0},
    "interrupt": _none,
}
PAGES: dict[str, Arguments] = {
    "chat": lambda scene: {"id": CONVERSATION, "cwd": str(scene.covey.folder)},
    "chat_changes": lambda scene: {"page": "one", "stamps": {str(scene.agent): "earlier"}},
    "chat_compose": lambda scene: {"pane": scene.agent, "action": "draft", "text": f"Draft {next(_numbers)}"},
    "chat_sent": lambda scene: {"turn": scene.ask("prompt", pane="first", text="Why?", timeout=0)["turn"]},
    "chat_show": lambda scene: {"pane": scene.agent, "chat": next(_numbers) % 2 == 0},
    "document": lambda scene: {"pane": scene.ask("open", target="notes.txt")["pane"], "action": "load"},
    "folder": lambda scene: {"path": str(scene.covey.folder)},
    "news": _none,
    "scrollback": lambda scene: {"pane": "log"},
    "resize": lambda scene: {"tab": scene.split_tab, "path": [], "sizes": [0.4, 0.6][:: next(_numbers) % 2 or -1]},
}
# These need a command's own folder, terminal or process. A host does not outlast the last two.
COMMANDS: dict[str, Arguments] = {
    "attach": lambda scene: {"pane": "log"},
    "launch": lambda scene: {"command": ["true"]},
    "start": _none,
    "restart": _none,
    "stop": lambda scene: scene.covey.start() or {},
}
ELSEWHERE = {
    "prompt": "receipt",
    "lsp": "lsp",
    "lsp_rename": "lsp",
    "undo": "checkpoints",
    "pr": "pulls",
    "race": "board",
    "sleep": "sleep",
    "events": "events",
    "usage": "usage",
    "ui": "ui",
}
"""Tools that need a real agent, a server or a stream, and the benchmark that has one."""
# The owner has no claims and is nobody's peer.
MEMBERS = {"claim", "digest", "peers"}
# What puts the scene back after a call.
AFTERWARDS: dict[str, Callable[[Scene], object]] = {
    **dict.fromkeys(("new", "ssh", "switch"), lambda scene: scene.ask("close", pane="spare")),
    **dict.fromkeys(("pass", "deliver", "interrupt"), Scene.reset_agents),
    "table": lambda scene: scene.ask("table", stop=scene.ask("table")["tables"][-1]["table"]),
}
