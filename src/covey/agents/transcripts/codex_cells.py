"""Follow the JavaScript cells and the commands from which Codex calls Covey. No I/O.

Codex gives control back to the model while either still runs. The result is kept until the model asks for it, which it
need never do.
"""

import re
from collections.abc import Iterable

from covey.agents.json_access import text_at
from covey.agents.transcripts.entries import Entry, Fate, ToolResult, ToolUse

_RUNNING_CELL = re.compile(r"Script running with cell ID (\w+)")
# The first form is a command's result as a cell prints it, and the second is from a model that has no cells.
_RUNNING_COMMAND = re.compile(r'"session_id":\s*\d|^Process running with session ID', re.M)


def fate_of_calls(entries: Iterable[Entry]) -> Fate:
    """Return what has become of the calls to Covey among these entries, which come oldest first."""
    awaited: set[str] = set()
    left_cells: set[str] = set()
    left_for_good = False
    for entry in entries:
        if isinstance(entry, ToolUse):
            cell = text_at(entry.input, "cell_id")
            if cell in left_cells or "covey" in f"{entry.name} {entry.input}".lower():
                left_cells.discard(cell)
                awaited.add(entry.id)
        elif isinstance(entry, ToolResult) and entry.id in awaited:
            awaited.remove(entry.id)
            if running := _RUNNING_CELL.match(entry.text):
                left_cells.add(running[1])
            elif entry.text.startswith(("Script terminated", "aborted")) or _RUNNING_COMMAND.search(entry.text):
                left_for_good = True
    if left_cells or left_for_good:
        return "left"
    return "awaited" if awaited else "collected"
