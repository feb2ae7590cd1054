"""An agent that runs one task with no screen. Its answer goes to a file, which outlasts a host."""

import os
import secrets
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from covey.agents.delivery.turns import TurnOutcome
from covey.base.signals import until
from covey.workspace.pane import Pane
from covey.workspace.programs import Program

MAX_ANSWER = 4 << 20
# In the host's own folder, where it runs.
_FOLDER = "answers"
_LAST_LINES = 12
_SCRIPT = '"$@" </dev/null >"$0"; code=$?; cat "$0"; exit $code'


def new_file() -> str:
    return os.path.abspath(os.path.join(_FOLDER, secrets.token_hex(8)))


def capturing(program: Program, file: str) -> Program:
    """Return the program wrapped so that its standard output goes to `file`, and to the pane at the end."""
    os.makedirs(os.path.dirname(file), 0o700, exist_ok=True)
    return Program(["/bin/sh", "-c", _SCRIPT, file, *program.argv], program.env)


async def outcome(pane: Pane, file: str) -> TurnOutcome:
    await until(lambda: pane.ended, pane.changed, timeout=None)
    answer = b""
    with suppress(FileNotFoundError), open(file, "rb") as captured:
        answer = captured.read(MAX_ANSWER + 1)
    if pane.exit_code is None:
        return TurnOutcome("interrupted", f"{pane.handle} was closed before it answered")
    if pane.exit_code:
        reason = f"{pane.handle} exited with code {pane.exit_code}"
        said = pane.terminal.screen.tail(_LAST_LINES)[0].strip()
        return TurnOutcome("failed", f"{reason}, after: {said}" if said else reason)
    note = f"the answer was cut at {MAX_ANSWER >> 20} MiB" if len(answer) > MAX_ANSWER else None
    return TurnOutcome("answered", note, answer[:MAX_ANSWER].decode(errors="replace").strip())


def discard(file: str) -> None:
    Path(file).unlink(missing_ok=True)


def discard_all_but(files: Collection[str]) -> None:
    """Delete every other answer file. A reboot leaves those of the tasks that it cut short."""
    names = set(map(os.path.basename, files))
    for path in Path(_FOLDER).glob("*"):
        if path.name not in names:
            with suppress(OSError):
                path.unlink()
