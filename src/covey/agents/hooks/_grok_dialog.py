"""Which call Grok's permission dialog is about. Its hooks tell of every call, and never of the one that it asks for."""

import json
import re
from dataclasses import dataclass

from covey.agents.detect.screen_dialog import without_frames
from covey.agents.hooks.requests import Showing
from covey.agents.hooks.tool_call import AgentToolCall
from covey.agents.json_access import Record, text_at

_FRAME = "┃"
_FIRST_OPTION = re.compile(r"1 \([●○]\) ")
_PLAIN_YES = re.compile(r"\d \([●○]\) Yes(, proceed)?")
# With the focus in the scrollback, or in the words of a refusal, its last row names other keys.
_TAKES_DIGITS = re.compile(r" *\d/\d:select")
_HINTS = ("← → ", "e edit pattern")
_FOLDED = "... Ctrl-F to expand"


@dataclass(frozen=True)
class _Dialog:
    """Grok's permission dialog, as it is read off the screen."""

    title: str
    """The dialog's first row, which the pane's width may have cut."""
    body: str
    """The command or the arguments. It is empty for an edit, and in a pane that is too low for it."""
    folded: bool
    for_command: bool


def _read(screen: str) -> _Dialog | None:
    """Return the dialog, if one is in view from its top to its plain Yes and listens to keys."""
    *rows, keys = screen.rstrip().split("\n")
    while rows and not rows[-1].strip():
        rows.pop()
    framed: list[str] = []
    while rows and rows[-1].strip().startswith(_FRAME):
        framed.insert(0, rows.pop().strip().removeprefix(_FRAME).strip(" █"))
    # A command can look like an option too, but the options come last.
    options = max((index for index, row in enumerate(framed) if _FIRST_OPTION.match(row)), default=0)
    yes = next(filter(None, map(_PLAIN_YES.fullmatch, framed[options:])), None)
    if options < 3 or framed[0] or framed[options - 1] or not yes or not _TAKES_DIGITS.match(keys):
        return None
    title, *body = framed[1 : options - 1]
    if body and body[-1].startswith(_HINTS):
        body.pop()
    folded = body[-1:] == [_FOLDED]
    if folded:
        body.pop()
    return _Dialog(without_frames(title), without_frames("".join(body)), folded, for_command=bool(yes[1]))


def _body_shows(dialog: _Dialog, text: str) -> Showing:
    if dialog.body == without_frames(text):
        return "whole"
    if not dialog.body:
        return "unsure"
    return "start" if dialog.folded and without_frames(text).startswith(dialog.body) else "another"


def _label(tool: str) -> str:
    """Return Grok's label for an MCP tool: `my_db__drop_table` is "(My Db) Drop Table"."""
    server, _, name = tool.partition("__")
    return "".join(word[:1].upper() + word[1:] for word in f"(_{server}_)_{name}".split("_"))


def showing(payload: Record, use: AgentToolCall, screen: str) -> Showing:
    """Return what the dialog on the screen shows of an announced call."""
    arguments = payload.get("toolInput")
    dialog = _read(screen)
    if dialog is None or payload.get("toolInputTruncated") or not isinstance(arguments, dict):
        return "unsure"
    if dialog.for_command:
        # Its title is the model's own words, so it proves nothing.
        command = text_at(arguments, "command")
        shown = _body_shows(dialog, command) if command else "another"
        # The model can add a `command` to the arguments of a tool that runs none.
        return shown if use.command or use.tool == "monitor" or shown == "another" else "unsure"
    if use.paths and not use.command:
        path = text_at(arguments, "file_path")
        if dialog.body or not without_frames(f"Allow Edit to {path}?").startswith(dialog.title):
            return "another"
        return "whole" if without_frames(path.rpartition("/")[2]) in without_frames(screen) else "start"
    label = _label(use.tool)
    if "__" in use.tool and without_frames(f"Allow {label}?").startswith(dialog.title):
        given = arguments.get("tool_input")
        return _body_shows(dialog, label + (json.dumps(given, ensure_ascii=False) if given else ""))
    return "another"
