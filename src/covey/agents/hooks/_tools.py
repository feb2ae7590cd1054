"""Agents' tools. Their makers copy one another's names and arguments, so one reading serves every dialect."""

import os
import re

from covey.agents.hooks.tool_call import AgentToolCall, FileChange
from covey.agents.json_access import Record, records_at

_SHELLS = {"bash", "powershell", "run_shell_command", "run_terminal_command"}
_EDITORS = {"edit", "multiedit", "notebookedit", "notebook_edit", "replace", "search_replace", "write", "write_file"}
_ASKERS = {"askuserquestion", "ask_user", "ask_user_question", "question", "request_user_input"}
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.M)


def _take(arguments: Record, *names: str) -> str | None:
    """Remove and return the first of these arguments that is a string."""
    name = next((name for name in names if isinstance(arguments.get(name), str)), None)
    return arguments.pop(name) if name else None


def _change(path: str, arguments: Record) -> FileChange | None:
    """Return the change that some arguments describe, and remove from them the ones that it shows."""
    rest = dict(arguments)
    old = _take(rest, "old_string", "oldString", "oldText")
    new = _take(rest, "content") if old is None else _take(rest, "new_string", "newString", "newText")
    if new is None:
        return None
    for name in arguments.keys() - rest.keys():
        del arguments[name]
    return FileChange(path, old, new)


def _edit(tool: str, rest: Record, folder: str) -> AgentToolCall:
    if diff := _take(rest, "diff"):
        name = _take(rest, "filepath")
        return AgentToolCall(tool, paths=(os.path.join(folder, name),) if name else (), patch=diff, others=rest)
    given = dict(rest)
    if not (name := _take(rest, "file_path", "filePath", "notebook_path", "path")):
        return AgentToolCall(tool, others=given)
    path = os.path.join(folder, name)
    edits = [dict(edit) for edit in records_at(rest, "edits")]
    changes = [_change(path, edit) for edit in edits or [rest]]
    if not all(changes):
        return AgentToolCall(tool, paths=(path,), others=given)
    if edits and len(edits) == len(rest["edits"]) and not any(edits):
        del rest["edits"]
    others = {name: value for name, value in rest.items() if value is not False}
    return AgentToolCall(tool, paths=(path,), changes=tuple(filter(None, changes)), others=others)


def normalize_call(tool: str, arguments: object, folder: str) -> AgentToolCall:
    """Describe a call from its tool's name and arguments. Relative paths start from `folder`."""
    if not isinstance(arguments, dict):
        arguments = {"input": arguments} if arguments else {}
    rest = dict(arguments)
    kind = tool.lower()
    if kind in _EDITORS:
        return _edit(tool, rest, folder)
    if kind in _ASKERS and (questions := records_at(rest, "questions")):
        return AgentToolCall(tool, questions=tuple(questions))
    if kind in _SHELLS or kind == "apply_patch":
        text = _take(rest, "command", "patchText", "input") or ""
        paths = tuple(os.path.join(folder, path) for path in _PATCHED.findall(text))
        if kind in _SHELLS:
            return AgentToolCall(tool, command=text, paths=paths, others=rest)
        return AgentToolCall(tool, paths=paths, patch=text, others=rest)
    return AgentToolCall(tool, others=rest)
