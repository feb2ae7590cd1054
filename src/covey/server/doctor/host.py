"""Checks of the host and of what it needs to start: its folder, database, socket and port."""

import json
import os
import shlex
import shutil
import socket
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import chdir, closing, suppress
from pathlib import Path

from covey import __version__, home_processes, wire
from covey.home import (
    DATABASE,
    HOST_LOCK,
    HOST_SOCKET,
    KEEPER_KILLED,
    KEEPER_LOCK,
    LOG,
    NOTICES,
    Home,
    is_locked,
    keeper_was_killed,
)
from covey.server.doctor.findings import Finding
from covey.store.database import migrations
from covey.store.database_file import damage_advice, damage_in
from covey.workspace import stray_processes

ANSWER_SECONDS = 5.0
LITTLE_SPACE = 50 << 20
_LOG_TAIL = 16 << 10


def examine(home: Home, configured_port: int | None) -> Iterator[Finding]:
    state = Path(home.state)
    folder = _folder(state)
    yield folder
    if folder.level == "problem" and not (os.path.isdir(state) and os.access(state, os.X_OK)):
        return
    kept_port, database = _database(state / DATABASE)
    yield from database
    yield from _host(state)
    yield from _strays(state)
    yield from _port(configured_port, kept_port, _held(state / HOST_LOCK) or _held(state / KEEPER_LOCK))


def _held(lock: Path) -> bool:
    return is_locked(str(lock))


def _folder(state: Path) -> Finding:
    there = next(folder for folder in (state, *state.parents) if os.path.lexists(folder))
    elsewhere = "set COVEY_HOME to another folder"
    if not os.path.isdir(there):
        return Finding("problem", "folder", f"{there} is not a folder.", f"Move it away, or {elsewhere}.")
    for path in (there, *(state / name for name in (DATABASE, LOG, HOST_LOCK, KEEPER_LOCK))):
        needed = os.R_OK | os.W_OK | os.X_OK if path == there else os.R_OK | os.W_OK
        if os.path.exists(path) and not os.access(path, needed):
            mend = f"Make it yours and writable (was Covey once run with sudo?), or {elsewhere}."
            return Finding("problem", "folder", f"{path} cannot be written.", mend)
    if (free := shutil.disk_usage(there).free) < LITTLE_SPACE:
        return Finding("warning", "folder", f"{state} has {free >> 20} MiB free.", f"Free some space, or {elsewhere}.")
    return Finding("ok", "folder", str(state))


def _database(path: Path) -> tuple[int | None, list[Finding]]:
    """Return the port that the database keeps, and the findings on it and on the notices in it."""
    if not path.exists():
        return None, []
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as sql:
            if damage := damage_in(sql):
                return None, [Finding("problem", "database", f"{path} is damaged: {damage}.", damage_advice(path))]
            (version,) = sql.execute("PRAGMA user_version").fetchone()
            if version > len(migrations()):
                return None, [Finding("problem", "database", f"A newer Covey wrote {path}.", "Upgrade this one.")]
            rows = sql.execute("SELECT * FROM facts WHERE name IN ('port', ?)", [NOTICES]) if version else ()
            facts = {name: json.loads(value) for name, value in rows}
    except (sqlite3.Error, ValueError) as error:
        return None, [Finding("warning", "database", f"{path} could not be checked: {error}.")]
    dismiss = "Once you have read this, dismiss it in the app, or find it in `covey approvals` and `covey deny` it."
    notices = [Finding("warning", subject, one["text"], dismiss) for subject, one in facts.get(NOTICES, {}).items()]
    return facts.get("port"), [Finding("ok", "database", "It is sound."), *notices]


def _ask_host(state: Path) -> str:
    """Return what the host has against a command of this version, if anything."""
    with chdir(state), socket.socket(socket.AF_UNIX) as sock:
        sock.settimeout(ANSWER_SECONDS)
        sock.connect(HOST_SOCKET)
        sock.sendall(wire.frame(wire.REQUEST, wire.pack_request(__version__, sys.executable, "", ["ready"], [])))
        with sock.makefile("rb") as answer:
            if len(header := answer.read(wire.HEADER)) < wire.HEADER:
                raise ConnectionResetError
            kind, size = wire.read_header(header)
            return "" if kind == wire.EXIT else answer.read(size).decode().strip().removeprefix("covey: ")


def _how_to_end_host(state: Path) -> str:
    pid = next((process.pid for process in home_processes.find(home_processes.HOST, str(state))), None)
    return f"End the host{f' with `kill -9 {pid}`' if pid else ''}. The panes keep running, and get a new one."


def _host(state: Path) -> Iterator[Finding]:
    try:
        complaint = _ask_host(state)
    except PermissionError:
        mend = "Run this as the user who started Covey, and outside any agent's sandbox."
        yield Finding("problem", "socket", f"{state / HOST_SOCKET} may not be used from here.", mend)
    except (TimeoutError, BlockingIOError):
        yield Finding("problem", "host", f"It has not answered in {ANSWER_SECONDS:.0f} s.", _how_to_end_host(state))
    except OSError:
        yield from _absent(state)
    else:
        if complaint:
            yield Finding("problem", "host", complaint.partition(";")[0] + ".", "`covey restart` keeps the panes.")
        else:
            yield Finding("ok", "host", f"It answers, and is version {__version__} too.")
        if (path := state / HOST_SOCKET).stat().st_mode & 0o077:
            yield Finding("problem", "socket", f"Other users may use {path}.", f"chmod 600 {shlex.quote(str(path))}")


def _absent(state: Path) -> Iterator[Finding]:
    if _held(state / HOST_LOCK) or home_processes.find(home_processes.HOST, str(state)):
        yield Finding(
            "problem", "socket", f"A host runs, but nothing answers at {state / HOST_SOCKET}.", _how_to_end_host(state)
        )
        return
    if _held(state / KEEPER_LOCK) or home_processes.find(home_processes.KEEPER, str(state)):
        yield Finding("warning", "host", "The panes are running with no host.", "`covey start`")
    elif keeper_was_killed(str(state)):
        text = f"{KEEPER_KILLED}."
        yield Finding("warning", "keeper", text, "`covey start` brings the layout back.")
    else:
        yield Finding("note", "host", "It is not running; `covey` starts it.")
    with suppress(OSError), open(state / LOG, "rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_TAIL))
        last = log.read().decode(errors="replace").rstrip().rpartition("\n")[2]
        if "The host cannot start: " in last:
            yield Finding("note", "host", f"Its last start failed: {last.partition('cannot start: ')[2]}")
        elif last and not last[:4].isdecimal():
            yield Finding("warning", "host", f"It ended with: {last[:300]}", f"See {state / LOG}.")


def _strays(state: Path) -> Iterator[Finding]:
    if found := stray_processes.find(str(state)):
        text = f"These have outlived their panes: {stray_processes.describe(found)}."
        yield Finding("warning", "programs", text, "`covey stop` ends them, along with every pane's program.")


def _port(configured: int | None, kept: int | None, running: bool) -> Iterator[Finding]:
    if running and kept:
        if configured not in (None, kept):
            yield Finding("warning", "port", f"It is {kept}, and config.toml says {configured}.", "`covey restart`")
        try:
            socket.create_connection(("127.0.0.1", kept), ANSWER_SECONDS).close()
        except OSError as error:
            mend = "Run this outside any sandbox, and let connections to 127.0.0.1 through your firewall."
            yield Finding("problem", "port", f"127.0.0.1:{kept} cannot be reached: {error.strerror or error}.", mend)
        else:
            yield Finding("ok", "port", f"127.0.0.1:{kept}")
    elif not running and (port := configured or kept):
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            text = f"Covey cannot listen on {port}: {os.strerror(error.errno or 0)}."
            if configured:
                yield Finding("problem", "port", text, "Set another `port` in config.toml, or remove that line.")
            else:
                yield Finding("note", "port", f"{text} It will choose another, and browsers must sign in again.")
        else:
            yield Finding("ok", "port", f"{port} is free.")
