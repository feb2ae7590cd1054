"""Each figure in docs/limits.md is the code's."""

import re
from importlib import import_module
from operator import attrgetter
from pathlib import Path

from covey.features.registry import COMMANDS

PAGE = Path(__file__).parents[1] / "docs/limits.md"
UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "minutes": 60, "days": 86400}
# For each row, where its figures come from: a module's constants, or a tool's arguments.
SOURCES = {
    "A request, or standard input": "wire MAX_PAYLOAD",
    "Its arguments and the items of its lists, together": "api.argument_limits MAX_ITEMS",
    "A path or URL": "open: target",
    "A pane's address": "read: pane",
    "Other text, unless listed below": "finish: message",
    "`--timeout`": "wait: timeout",
    "Panes": "workspace.panes MAX_PANES, workspace.tabs MAX_TAB_PANES",
    "A team": "team: members",
    "`close --grace`": "close: grace",
    "One `send`": "send: text",
    "Input that waits for a program which is not reading": "terminal.pty.writer LIMIT",
    "One `key`": "key: keys",
    "A command for `run`": "run: command",
    "The text or regex for `wait`": "wait: regex",
    "`read --lines`, `--skip`": "read: lines",
    "Linked tmux servers": "features.tmux.links MAX_LINKS",
    "A pane's size": "terminal.terminal MIN_SIZE MAX_SIZE",
    "History": "terminal.screen.screen HISTORY_ROWS",
    "The reach of `--since`": "terminal.pty.recent_output KEPT",
    "One `read`": "terminal.screen.excerpt MAX_TEXT",
    "A command's output in one answer": "terminal.screen.excerpt MAX_TEXT",
    "A pane's command log": "terminal.shell.command_log MAX_COMMANDS MAX_BYTES",
    "A command's line in an answer": "features.shells.views SHOWN_LINE, features.shells.tools.commands LISTED_LINE",
    "Output while there is no host": "keeper.backlog LIMIT",
    "Closed panes for undo": "workspace.closing UNDO_COUNT HISTORY_LINES UNDO_SECONDS",
    "Values of [secret variables](security.md#secret-variables)": "workspace.secret_variables MAX_VALUES",
    "Any plain answer to an agent": "api.answer MAX_PLAIN",
    "A prompt": "agents.delivery.prompt_text MAX_PROMPT",
    "Prompts queued for one pane": "agents.delivery.queue MAX_QUEUED",
    "Helpers": "features.panes.helpers MAX_EACH MAX_DEPTH MAX_IN_ALL",
    "Keys that wait for an agent to wake": "features.sleep.held_keys MAX_HELD",
    "The wait for a waking agent's input box": "features.sleep.waking READY_SECONDS",
    "The text on that card": "features.sleep.failures MAX_KEPT_TEXT",
    "A chat's unsent text": "chat_compose: text",
    "`transcript --search`": "transcript: search",
    "A recording for `explain`": "agents.detect.recording MAX_RECORDING",
    "A settings file for `connect`": "agents.launch.connect.document MAX_BYTES",
    "A turn": "agents.delivery.turns KEPT_SECONDS",
    "A restart's wait for prompts that are being typed": "agents.delivery.queue FINISH_SECONDS",
    "Presses of the key for one interrupt": "agents.delivery.interrupting ATTEMPTS",
    "The answer to `--once`": "agents.launch.headless MAX_ANSWER",
    "Subagents in the sidebar": "agents.detect.subagents MAX_SHOWN",
    "One `transcript`": "features.chat.tools.transcript LISTED LIMITS.page, terminal.screen.excerpt MAX_TEXT",
    "A message in `transcript`": "features.chat.tools.transcript LIMITS.message, agents.transcripts.paging LINE_LENGTH",
    "A line of an agent's record": "agents.transcripts.entries MAX_LINE",
    "A tool call in the chat": "features.chat.tools.chat LIMITS.detail",
    "Rooms": "features.rooms.rooms MAX_ROOMS",
    "A message": "features.rooms.messages MAX_TEXT",
    "Unread in one inbox, yours included": "features.rooms.mail MAX_UNREAD",
    "One agent's wakes, and its messages to all": "features.rooms.wake_limits PER_MINUTE",
    "One `room read`": "room: limit",
    "Claims": "features.rooms.claims MAX_EACH",
    "Tasks that are not done": "features.rooms.tasks MAX_OPEN",
    "Tasks that one task follows": "task: after",
    "Notes": "features.rooms.notes MAX_NOTES",
    "A task's title, body or result, a note's value": "note: value",
    "A note's key": "note: key",
    "A round table": "features.round_tables.rules MAX_SEATS, table: turns",
    "One `inbox`": "features.rooms.mail BATCH_CHARACTERS",
    "An agent's list of tasks, or a plain list of notes": "features.rooms.listing PAGE",
    "Mail through a hook": "features.rooms.hook_delivery HOOK_CHARACTERS",
    "What a speaker at a table is handed": (
        "features.round_tables.rules RECORD_MESSAGES RECORD_CHARACTERS POST_CHARACTERS"
    ),
    "One caller's cards": "access.approvals.queue MAX_PENDING MAX_CHARACTERS",
    "`ask`": "ask: question options",
    "`notify`": "notify: text",
    "Paired devices": "access.identity.devices MAX_DEVICES",
    "`config.toml`": "store.settings_file MAX_BYTES",
    "An agent's or a language's file, or `.worktreeinclude`": "store.text_file MAX_BYTES",
    "An agent's own permission request": "access.agent_dialogs.cards MAX_DETAIL MAX_QUESTIONS",
    "Decided cards that `wait --approval` knows": "access.approvals.queue KEPT_DECIDED",
    "The record of activity": "access.activity KEPT",
    "A sentence in the record": "access.activity MAX_TEXT",
    "A file in the editor, or for a language server": "features.editor.documents MAX_DOCUMENT",
    "A dropped, pasted or attached file": "features.uploads.uploads MAX_UPLOAD",
    "`.covey.toml`": "features.worktrees.commands MAX_BYTES",
    "Files that `.worktreeinclude` matches": "features.worktrees.worktreeinclude MAX_FILES",
    "Review notes": "features.review.notes MAX_NOTES MAX_TEXT, git.snapshots.snapshots LARGEST",
    "Checks in one `finish`, while the base keeps moving": "features.landing.batch MAX_ATTEMPTS",
    "Worktrees in one `finish`": "finish: name",
    "Hand-overs in one `finish`": (
        "features.landing.hand_over MAX_HAND_OVERS, features.landing.hand_over_prompt EXCERPT_LENGTH"
    ),
    "Squashed and rebased commits that are remembered as landed": "git.replayed KEPT_COMMITS",
    "The log of a check": "features.landing.check_run LOG_START_BYTES LOG_END_BYTES",
    "Logs of checks that are kept": "features.landing.check_run KEPT_LOGS KEPT_LOG_BYTES",
    "Runs of the check in one search for worktrees that break together": "features.landing.breaks MAX_RUNS",
    "Files in `finish --allow`": "finish: allow",
    "A file that `finish` searches for conflict markers and secrets": "git.snapshots.snapshots LARGEST",
    "The output of a failed check or set-up command": "base.output_tail KEPT_BYTES",
    "One git command": "git.program LIMIT_SECONDS",
    "Folders in a language server's project": "base.file_watching.folder_changes MAX_FOLDERS",
    "A symbol's name for `lsp` or `lsp_rename`": "lsp: symbol",
    "`lsp --limit`": "lsp: limit",
    "Files that one `lsp_rename` changes": "features.lsp.renaming MAX_FILES",
    "A folder in the explorer": "features.editor.tools.folder MAX_ENTRIES",
    "Files in a diff": "git.diff MAX_FILES",
    "A file that a diff shows at once": "git.diff FILE_LINES FILE_BYTES BUDGET_LINES BUDGET_BYTES",
    "A file that a diff can show": "git.diff ASKED_LINES, git.snapshots.snapshots LARGEST",
    "A line in a diff": "git.diff LINE_LENGTH",
    "Earlier versions of files in `snapshots/`": "git.snapshots.store SPARE_BYTES",
    "One `review send`": "features.review.note_prompt MAX_NOTES_BYTES",
    "The text of `lsp hover`": "features.lsp.views HOVER_LENGTH",
    "Projects in one `lsp search` or `diagnostics`": "features.lsp.tools.lsp MAX_PROJECTS",
    "Running language servers": "features.lsp.pool MAX_RUNNING",
    "A pull request's title and body": "features.pull_requests.opening.description MAX_TITLE MAX_BODY",
    "A template for pull requests": "features.pull_requests.opening.template MAX_TEMPLATE_BYTES",
    "Commits or files that a card for a push lists": "features.pull_requests.tools.answers LISTED",
    "A look at a remote's branches": "features.pull_requests.transfer LOOKUP_SECONDS",
    "Checks of a pull request": "features.pull_requests.forge_text MAX_CHECKS",
    "Comments of a pull request": "features.pull_requests.forges.interface MAX_COMMENTS",
    "Comments that are notes at one time": "features.pull_requests.following.comment_notes MAX_FROM_FORGE MAX_HELD",
    "Logs for one fix": (
        "features.pull_requests.fixing.prompts LOG_LENGTH, features.pull_requests.fixing.logs LOGS_READ, "
        "features.pull_requests.forges.interface MAX_LOG_BYTES"
    ),
    "Files or issues in one `task import`": "task: sources",
    "A Markdown list": "store.text_file MAX_BYTES",
    "A task's attachments": "features.board.attachments MAX_ATTACHMENTS MAX_UPLOAD",
    "A task's text in a prompt": "features.board.prompts MAX_TEXT_BYTES",
    "The results of earlier tasks in a prompt": "features.board.prompts RESULTS_LENGTH",
    "A review's notes in a prompt": "features.board.steps.reviewing MAX_NOTES_LENGTH",
    "`task run --parallel`": "task: parallel",
    "`task run --tries`": "task: tries",
    "`task run --max-waiting`": "task: max_waiting",
    "Tasks in a run that an agent asks for": "features.board.tools.running MAX_ON_CARD MAX_CARD_LENGTH",
    "The text of `task retry`": "features.board.tools.deciding MAX_REPLY",
    "Entries in a race": "features.board.races MAX_ENTRIES",
    "The diffs that a judge is shown": "features.board.judging MAX_DIFFS_BYTES",
    "Commits for a task on another machine, compressed": "features.uploads.uploads MAX_UPLOAD, wire MAX_PAYLOAD",
    "Machines, those that link to this one included": "features.machines.machines MAX_MACHINES",
    "Unsent messages for one machine": "features.rooms.mail MAX_UNREAD",
    "One answer": "wire MAX_PAYLOAD",
    "Calls open at once on one link": "features.machines.channel MAX_OPEN",
    "A machine's list of panes and cards": "wire MAX_PAYLOAD",
    "Ids on a linked machine": "api.numbering SPAN",
    "Data that the other end has not read": "features.machines.channel MAX_UNSENT",
}


def in_code(source):
    where, *names = source.split()
    for name in names:
        if where.endswith(":"):
            field = COMMANDS[where[:-1]].takers(name)[0].args.model_json_schema()["properties"][name]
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
