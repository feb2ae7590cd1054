"""Recovery from a database that has been emptied, deleted or replaced by an older copy while programs were running.

The rows that those programs need are written back before anything else reads the database, so the host then takes
their panes over as it always does. The facts come from the keeper's copy, or else from the processes themselves.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import psutil

from covey.base import processes
from covey.keeper.link import KeeperLink, KeptProgram
from covey.store.credentials import digest
from covey.store.database import Database
from covey.workspace import keeper_copy
from covey.workspace.keeper_copy import PaneCopy
from covey.workspace.names import answers_to
from covey.workspace.pane import PaneRecord
from covey.workspace.pane_rows import record_columns, stored_records
from covey.workspace.stray_processes import pane_named_in
from covey.workspace.workspaces import NO_WORKSPACE, Workspace, Workspaces, environment_key

AgentOf = Callable[[list[str]], str | None]
"""The id of the agent that a command line runs, if any."""


def recover(database: Database, keeper: KeeperLink, agent_of: AgentOf) -> int | None:
    """Write back what the database has lost. Returns how many programs that covers, or None if it has lost nothing."""
    open_panes = _open_panes(database, keeper, agent_of)
    if not _has_lost_something(database, keeper, open_panes):
        return None
    with database.transaction():
        workspaces = Workspaces(database, keeper)
        workspace_ids = _restore_workspaces(keeper, workspaces)
        stored = stored_records(database)
        # The database's own record is better than one that was pieced together from a process.
        for number, copy in open_panes.items():
            if keeper_copy.pane_copy(keeper, number) or number not in stored:
                workspace = workspace_ids.get(copy.record.workspace) or _workspace_for(copy.record.cwd, workspaces)
                _restore_record(database, number, replace(copy.record, workspace=workspace))
            if copy.token_hash:
                database.execute("DELETE FROM credentials WHERE pane = ?", number)
                database.insert("credentials", hash=bytes.fromhex(copy.token_hash), kind="pane", pane=number)
        _reserve_ids(database, "panes", max([keeper.memory.get(keeper_copy.LAST_PANE, 0), *keeper.survivors]))
        for table in keeper_copy.NUMBERED_TABLES:
            _reserve_ids(database, table, keeper_copy.last_id(keeper, table))
        if port := keeper.memory.get(keeper_copy.PORT) or _port_in_use(keeper):
            database.set_fact("port", port)
    return len(open_panes)


def _open_panes(database: Database, keeper: KeeperLink, agent_of: AgentOf) -> dict[int, PaneCopy]:
    """Return what is known of each of the keeper's programs, apart from those that the last host was closing."""
    last_pane = keeper.memory.get(keeper_copy.LAST_PANE)
    # A host from before the keeper's copy left only this trace of the panes that it was closing.
    closed = {entry["id"] for entry in database.fact("closed") or []} if last_pane is None else range(last_pane + 1)
    found = {}
    for number, kept in keeper.survivors.items():
        if copy := keeper_copy.pane_copy(keeper, number):
            found[number] = copy
        elif number not in closed:
            found[number] = _copy_from_process(number, kept, agent_of)
    return found


def _has_lost_something(database: Database, keeper: KeeperLink, open_panes: dict[int, PaneCopy]) -> bool:
    if database.file.generation < keeper.memory.get(keeper_copy.GENERATION, 0):
        return True
    stored = {row["id"] for row in database.execute("SELECT id FROM panes")}
    hashes = {row["hash"].hex() for row in database.execute("SELECT hash FROM credentials")}
    return any(number not in stored or copy.token_hash not in {None, *hashes} for number, copy in open_panes.items())


def _environment_of(number: int, kept: KeptProgram) -> dict[str, str]:
    """Return the environment that a pane was started with, from the first of its processes that still shows it."""
    for process in _family_of(kept):
        with suppress(psutil.Error):
            environment = processes.environment_of(process)
            if "COVEY_TOKEN" in environment and pane_named_in(environment, os.getcwd()) == str(number):
                return environment
    return {}


def _family_of(kept: KeptProgram) -> Iterator[psutil.Process]:
    """Yield a running program and then its descendants, which take far longer to find and are rarely needed."""
    if kept.code is None:
        with suppress(psutil.Error):
            yield psutil.Process(kept.pid)
        yield from processes.family(kept.pid)[1:]


def _copy_from_process(number: int, kept: KeptProgram, agent_of: AgentOf) -> PaneCopy:
    """Return as much of a pane as its program shows. That lacks its name, and who started it."""
    environment = _environment_of(number, kept)
    record = PaneRecord(NO_WORKSPACE, environment.get("PWD") or os.path.expanduser("~"))
    if kept.code is None:
        with suppress(psutil.Error):
            process = psutil.Process(kept.pid)
            record = replace(record, agent=agent_of(processes.command_line(process)), created=process.create_time())
    return PaneCopy(record, digest(environment["COVEY_TOKEN"]).hex() if environment else None)


def _port_in_use(keeper: KeeperLink) -> int | None:
    """Return the port at which the running programs expect the host."""
    for number, kept in keeper.survivors.items():
        if url := _environment_of(number, kept).get("COVEY_MCP_URL"):
            return urlsplit(url).port
    return None


def _earlier_workspaces(keeper: KeeperLink, workspaces: Workspaces) -> list[Workspace]:
    """Return the workspaces that the last host had, as far as the keeper knows them."""
    if keeper_copy.WORKSPACES in keeper.memory:
        return [Workspace(**fields) for fields in keeper.memory[keeper_copy.WORKSPACES]]
    # A host from before the keeper's copy left each one's environment, from a command that was run in its folder.
    found = {workspace.id: workspace for workspace in workspaces}
    now = time.time()
    for number, environment in workspaces.remembered_environments().items():
        if number not in found and os.path.isdir(environment.get("PWD", "")):
            folder = os.path.realpath(environment["PWD"])
            found[number] = Workspace(number, os.path.basename(folder), folder, now, now, now, closed=False)
    return list(found.values())


def _restore_workspaces(keeper: KeeperLink, workspaces: Workspaces) -> dict[int, int]:
    """Store the missing workspaces, under their old ids where those are free. Returns each old id's new one."""
    new_ids = {}
    for earlier in sorted(_earlier_workspaces(keeper, workspaces), key=lambda workspace: workspace.id):
        workspace = next((known for known in workspaces if known.folder == earlier.folder), None)
        if workspace is None:
            is_taken = any(known.id == earlier.id for known in workspaces)
            name = workspaces.free_name(earlier.name)
            workspace = workspaces.save(replace(earlier, id=0 if is_taken else earlier.id, name=name))
        new_ids[earlier.id] = workspace.id
    # An environment holds API keys, and must not pass to another folder that gets its id.
    environments = workspaces.remembered_environments()
    for number in environments:
        keeper.remember(environment_key(number), None)
    for number in environments.keys() & new_ids.keys():
        keeper.remember(environment_key(new_ids[number]), environments[number])
    return new_ids


def _workspace_for(folder: str, workspaces: Workspaces) -> int:
    return (workspaces.holding(folder) or workspaces.open(folder, {})).id


def _restore_record(database: Database, number: int, record: PaneRecord) -> None:
    """Store a running pane. A pane that only the database knows gives up its name if this one has it now."""
    if record.name:
        for other_number, other in stored_records(database).items():
            if other_number != number and answers_to(record.name, other_number, other.name):
                database.insert("panes", id=other_number, **record_columns(replace(other, name=None)))
    database.insert("panes", id=number, **record_columns(record))


def _reserve_ids(database: Database, table: str, last: int) -> None:
    """Keep a table's new rows from getting an id that an agent may still know as that of something else."""
    rows = database.execute("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", table)
    database.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", table, max([last, *(row["seq"] for row in rows)]))
