"""One agent's connection to this Covey: how it stands, what would change, and making that change."""

import asyncio
import hashlib
import json
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any, Literal

from covey.agents.catalog.definition import Agent, Connect
from covey.agents.catalog.templates import fill, filled
from covey.agents.launch import version_probe
from covey.agents.launch.connect import changes
from covey.agents.launch.connect.changes import SERVER, SettingsChange
from covey.agents.launch.connect.document import SettingsDocument, edited, syntax_of
from covey.base.errors import FileError, NotFoundError, UnsupportedError
from covey.base.hints import advised, use

# Outside a pane the variable is not set, and this runs the shell's own `true`.
HOOK_COMMAND = '"${COVEY_BIN:-true}" hook'

ConnectionState = Literal["connected", "absent", "stale"]


@dataclass(frozen=True)
class SettingsEdit:
    """The changes to one settings file."""

    document: SettingsDocument
    changes: list[SettingsChange]


@dataclass(frozen=True)
class ConnectionPlan:
    """All that connecting or disconnecting an agent would do."""

    edits: list[SettingsEdit]
    command: list[str]
    """The agent's own command, if that is to make the first of the changes."""

    def __str__(self) -> str:
        parts = [f"In {edit.document.path}:" + "".join(f"\n  {one}" for one in edit.changes) for edit in self.edits]
        if self.command:
            parts.append(f"It first runs: {shlex.join(self.command)}")
        return "\n".join(parts)

    @property
    def digest(self) -> str:
        return hashlib.sha256(os.fsencode(str(self))).hexdigest()[:16]


class AgentConnection:
    """Covey's entries in one agent's own settings. `command` is the `covey` that the agent is to run."""

    def __init__(self, agent: Agent, env: Mapping[str, str], command: str) -> None:
        if agent.connect is None:
            raise UnsupportedError(
                advised(
                    f"Covey does not know the settings of {agent.name}",
                    use("covey connect", print=True),
                    " helps by hand",
                )
            )
        self._agent = agent
        self._env = env
        self._connect: Connect = agent.connect
        self._values = {"covey": command, "hook": HOOK_COMMAND}

    def folder(self) -> Path:
        home = self._env.get("HOME") or str(Path.home())
        variables = {name: value for name, value in self._env.items() if value} | {"HOME": home}
        for template in self._connect.folder:
            with suppress(KeyError, ValueError):
                folder = Path(Template(template).substitute(variables))
                folder = Path(home, *folder.parts[1:]) if folder.parts[:1] == ("~",) else folder
                if not folder.is_absolute():
                    raise FileError(f"{template} is {folder}, which depends on the folder; make it an absolute path.")
                return folder
        raise NotFoundError(f"None of {', '.join(self._connect.folder)} is set, so {self._agent.name} has no settings.")

    def _files(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        """Yield each file, and Covey's settings for it."""
        folder = self.folder()
        for name, settings in self._connect.files.items():
            usual = folder / name
            other = folder / self._connect.also_named.get(name, name)
            path = other if other.exists() and not usual.exists() else usual
            yield path, filled(settings, self._values)

    def _edits(self, remove: bool) -> list[SettingsEdit]:
        changes_for = changes.to_remove if remove else changes.to_add
        edits = []
        for path, ours in self._files():
            document = SettingsDocument(path, self._connect.jsonc)
            try:
                edits.append(SettingsEdit(document, list(changes_for(document.data, ours))))
            except changes.SettingsConflictError as error:
                raise FileError(f"In {path}, {error}; rename or remove that first.") from None
        return [edit for edit in edits if edit.changes]

    def state(self) -> ConnectionState:
        if not self._edits(remove=True):
            return "absent"
        return "stale" if self._edits(remove=False) else "connected"

    def programs(self) -> Iterator[str]:
        """Yield what the agent's settings have it run as Covey's server."""
        for path, ours in self._files():
            for key, _ in changes.entries(ours):
                if key[-1] != SERVER:
                    continue
                if found := changes.at(SettingsDocument(path, self._connect.jsonc).data, (*key, "command")):
                    yield str(found[0] if isinstance(found, list) else found)

    def as_text(self) -> dict[Path, str]:
        """Return what each file would hold if it had nothing else."""
        return {path: edited(syntax_of(path), "", changes.to_add({}, ours)) for path, ours in self._files()}

    def own_command(self, remove: bool = False) -> list[str]:
        servers = (value for _, ours in self._files() for key, value in changes.entries(ours) if key[-1] == SERVER)
        values = self._values | {"server": json.dumps(next(servers, {}))}
        words = self._connect.remove if remove else self._connect.add
        return [self._agent.executables[0], *(fill(word, values) for word in words)] if words else []

    def propose(self, remove: bool) -> ConnectionPlan:
        """Return what would be done. This changes nothing, and refuses whatever `carry_out` would."""
        edits = self._edits(remove)
        program = self._agent.find(self._env)
        for edit in edits:
            edit.document.after(edit.changes)
        words = self.own_command(remove)[1:]
        # Agents' own commands write the file afresh.
        fitting = any(edit.document.plain and change.key[-1] == SERVER for edit in edits for change in edit.changes)
        if words and fitting and program and self._agent.is_running_as([program], surely=True):
            return ConnectionPlan(edits, [program, *words])
        return ConnectionPlan(edits, [])

    async def carry_out(self, proposed: ConnectionPlan, remove: bool) -> None:
        """Run the agent's own command, and make whatever changes that leaves undone, which is all if it fails."""
        if proposed.command:
            await version_probe.output_of(proposed.command, self._env)

        def finish() -> None:
            for edit in self._edits(remove):
                edit.document.save(edit.changes)

        await asyncio.to_thread(finish)
