"""Each figure in docs/limits.md is the code's, and what is cut says so."""

import re
from functools import partial
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

from covey.agents.events import Subagent
from covey.agents.subagents import MAX_SHOWN, Subagents
from covey.rooms import agenda
from covey.rooms.messages import Sender, said
from covey.tools.registry import TOOLS
from tests.lab.callers import Member
from tests.lab.clients import Web
from tests.lab.panes import python_pane

PAGE = Path(__file__).parents[1] / "docs/limits.md"
UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "minutes": 60, "days": 86400}
# For each row, where its figures come from: a module's constants, or a tool's arguments.
SOURCES = {
    "A request, or standard input": "wire MAX_PAYLOAD",
    "Its arguments and the items of its lists, together": "tools.bulk MAX_ITEMS",
    "A path or URL": "open: target",
    "A pane's address": "read: pane",
    "Other text, unless listed below": "finish: message",
    "`--timeout`": "wait: timeout",
    "Panes": "workspace.panes MAX_PANES, workspace.tabs MAX_TAB_PANES",
    "A team": "team: members",
    "`close --grace`": "close: grace",
    "One `send`": "send: text",
    "Input that waits for a program which is not reading": "terminal.writer LIMIT",
    "One `key`": "key: keys",
    "A command for `run`": "run: command",
    "The text or regex for `wait`": "wait: regex",
    "`read --lines`, `--skip`": "read: lines",
    "Linked tmux servers": "tmux.links MAX_LINKS",
    "A pane's size": "terminal.stream MIN_SIZE MAX_SIZE",
    "History": "terminal.screen HISTORY_ROWS",
    "The reach of `--since`": "terminal.recent KEPT",
    "One `read`": "terminal.excerpt MAX_TEXT",
    "A command's output in one answer": "terminal.excerpt MAX_TEXT",
    "A pane's command log": "terminal.commands MAX_COMMANDS MAX_BYTES",
    "A command's line in an answer": "tools.panes.outcomes SHOWN_LINE, tools.panes.run LISTED_LINE",
    "Output while there is no host": "keeper.service BACKLOG_LIMIT",
    "Closed panes for undo": "workspace.closing UNDO_COUNT HISTORY_LINES UNDO_SECONDS",
    "Any plain answer to an agent": "tools.answer MAX_PLAIN",
    "A prompt": "agents.prose MAX_PROMPT",
    "Prompts queued for one pane": "agents.queue MAX_QUEUED",
    "Helpers": "tools.agents.helpers MAX_EACH MAX_DEPTH MAX_IN_ALL",
    "A chat's unsent text": "chat_compose: text",
    "`transcript --search`": "transcript: search",
    "A recording for `explain`": "agents.recording MAX_RECORDING",
    "A settings file for `connect`": "agents.connect.document MAX_BYTES",
    "A turn": "agents.turns KEPT_SECONDS",
    "The answer to `--once`": "agents.headless MAX_ANSWER",
    "Subagents in the sidebar": "agents.subagents MAX_SHOWN",
    "One `transcript`": "tools.agents.transcript LISTED LIMITS.page, terminal.excerpt MAX_TEXT",
    "A message in `transcript`": "tools.agents.transcript LIMITS.message, agents.transcripts.paging LINE_LENGTH",
    "A line of an agent's record": "agents.transcripts.entries MAX_LINE",
    "A tool call in the chat": "tools.agents.chat LIMITS.detail",
    "Rooms": "rooms.rooms MAX_ROOMS",
    "A message": "rooms.messages MAX_TEXT",
    "Unread in one inbox, yours included": "rooms.mail MAX_UNREAD",
    "One agent's wakes, and its messages to all": "rooms.loops PER_MINUTE",
    "One `room read`": "room: limit",
    "Claims": "rooms.claims MAX_EACH",
    "Tasks that are not done": "rooms.tasks MAX_OPEN",
    "Tasks that one task follows": "task: after",
    "Notes": "rooms.notes MAX_NOTES",
    "A task's title or result, a note's value": "note: value",
    "A note's key": "note: key",
    "A round table": "rooms.agenda MAX_SEATS, table: turns",
    "One `inbox`": "rooms.mail BATCH_CHARACTERS",
    "An agent's list of tasks, or a plain list of notes": "tools.rooms.entries PAGE",
    "Mail through a hook": "rooms.courier HOOK_CHARACTERS",
    "What a speaker at a table is handed": "rooms.agenda RECORD_MESSAGES RECORD_CHARACTERS POST_CHARACTERS",
    "One caller's cards": "access.approvals MAX_PENDING MAX_CHARACTERS",
    "`ask`": "ask: question options",
    "`notify`": "notify: text",
    "Paired devices": "access.devices MAX_DEVICES",
    "`config.toml`": "store.settings_file MAX_BYTES",
    "An agent's own permission request": "access.dialog_cards MAX_DETAIL MAX_QUESTIONS",
    "Decided cards that `wait --approval` knows": "access.approvals KEPT_DECIDED",
    "The record of activity": "access.activity KEPT",
    "A sentence in the record": "access.activity MAX_TEXT",
    "A file in the editor, or for a language server": "workspace.documents MAX_DOCUMENT",
    "A dropped, pasted or attached file": "server.uploads MAX_UPLOAD",
    "`.covey.toml`": "git.commands MAX_BYTES",
    "Files that `.worktreeinclude` matches": "git.including MAX_FILES",
    "Review notes": "git.review MAX_NOTES MAX_TEXT, git.snapshots LARGEST",
    "One git command": "git.program LIMIT_SECONDS",
    "Folders in a language server's project": "store.folder_changes MAX_FOLDERS",
    "A symbol's name for `lsp` or `lsp_rename`": "lsp: symbol",
    "`lsp --limit`": "lsp: limit",
    "Files that one `lsp_rename` changes": "lsp.renaming MAX_FILES",
    "A folder in the explorer": "tools.app.editor MAX_ENTRIES",
    "Files in a diff": "git.diff MAX_FILES",
    "A file that a diff shows at once": "git.diff FILE_LINES FILE_BYTES BUDGET_LINES BUDGET_BYTES",
    "A file that a diff can show": "git.diff ASKED_LINES, git.snapshots LARGEST",
    "A line in a diff": "git.diff LINE_LENGTH",
    "One `review send`": "agents.prose MAX_PROMPT",
    "The text of `lsp hover`": "tools.lsp.answers HOVER_LENGTH",
    "Projects in one `lsp search` or `diagnostics`": "tools.lsp.lsp MAX_PROJECTS",
    "Running language servers": "lsp.pool MAX_RUNNING",
    "Machines, those that link to this one included": "remote.machines MAX_MACHINES",
    "Unsent messages for one machine": "rooms.mail MAX_UNREAD",
    "One answer": "wire MAX_PAYLOAD",
    "Calls open at once on one link": "remote.channel MAX_OPEN",
    "A machine's list of panes and cards": "wire MAX_PAYLOAD",
    "Ids on a linked machine": "remote.numbering SPAN",
    "Data that the other end has not read": "remote.channel MAX_UNSENT",
}


def in_code(source):
    where, *names = source.split()
    for name in names:
        if where.endswith(":"):
            field = next(tool for tool in TOOLS if tool.name == where[:-1]).args.model_json_schema()["properties"][name]
            given = field.get("anyOf", [field])[0]
            yield given.get("maxLength") or given.get("maxItems") or given["maximum"]
        else:
            value = attrgetter(name)(import_module(f"covey.{where}"))
            yield from value if isinstance(value, tuple) else [value]


def test_the_figures_on_the_page_are_the_codes():
    stated = {
        what: [
            int(n.replace(",", "")) * UNITS[unit]
            for n, unit in re.findall(r"(\d[\d,]*) ?(KiB|MiB|minutes|days)?", limit)
        ]
        for what, limit in re.findall(r"^\| (.+?) \| (.+?) \|", PAGE.read_text(), re.MULTILINE)
    }
    real = {
        what: [one for source in sources.split(", ") for one in in_code(source)] for what, sources in SOURCES.items()
    }
    assert {what: stated[what][: len(figures)] for what, figures in real.items()} == real


def test_subagents_past_the_limit_are_left_out_and_make_way():
    subagents = Subagents()
    for number in range(10_000):
        subagents.hear(Subagent(str(number)))
    assert list(subagents.running) == list(map(str, range(MAX_SHOWN)))
    subagents.hear(Subagent("0", ended=True))
    subagents.hear(Subagent("9999", tool="Bash"))
    assert (len(subagents.running), subagents.running["9999"].tool) == (MAX_SHOWN, "Bash")


@pytest.mark.parametrize(
    ("count", "length", "handed", "cut"),
    [(40, 10, 40, False), (41, 10, 40, False), (3, 8000, 2, False), (1, 8001, 1, True), (5000, 60_000, 2, True)],
)
def test_a_speaker_gets_the_latest_and_is_told_what_is_missing(count, length, handed, cut):
    saying = partial(said, Sender("x", "pane 9", "pane"), kind="turn")
    record = agenda.record([*[saying("w" * length)] * (count - 1), saying("z" * length)])
    assert (record.count("--- x"), "left out" in record, "more characters]" in record) == (handed, handed < count, cut)
    assert "zzz" in record.rpartition("---")[2] and len(record) < agenda.RECORD_CHARACTERS + 200


def test_an_agent_is_told_of_each_limit_that_it_meets(covey):
    web = Web(covey)
    agent, other = Member(web, "agent"), Member(web, "other")

    assert "takes at most 10,000 arguments and items" in agent.refused("new", command=[{}] * 100_000)
    assert "takes at most 10,000 arguments and items" in agent.refused(
        "status", **dict.fromkeys(map(str, range(10_001)))
    )
    assert "at most 200 characters" in agent.refused("key", pane=other.id, keys=["C-" * 100 + "x"])
    assert "members for `team` have no field 'colour'" in agent.refused("team", members=[{"colour": "red"}])

    reader = python_pane(covey, "import sys, tty; tty.setraw(0); print('ready'); sys.stdin.read()")
    for letter in "漢字かな":
        assert agent("send", pane=reader, text=letter * 1_000_000, timeout=0)["status"] == "pending"
    assert "over 4,000,000 characters" in agent.refused("send", pane=reader, text="x", timeout=0)
    assert other("send", pane=reader, text="x", timeout=0)["status"] == "pending"

    sent = [f"{number:02}{'x' * 998}" for number in range(40)]
    for text in sent:
        other("message", to="agent", text=text)
    first, rest = agent("inbox"), agent("inbox")
    assert (first["more"], rest["more"]) == (len(rest["messages"]), 0) != (0, 0)
    assert [one["text"] for one in first["messages"] + rest["messages"]] == sent

    agent("note", key="long", value="x" * 65_536)
    assert agent.shell.run("covey note long").out.endswith("characters. The `covey` command with --json gives all.]\n")
    assert len(agent("note", key="long")["value"]) == 65_536

    line = agent("commands", pane=agent.id, id=covey.json("run", agent.id, f": {'x' * 1999}")["command"])["line"]
    assert line == f": {'x' * 1998}…"
