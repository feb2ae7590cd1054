"""A host lives for weeks: nothing piles up, and a disk that is full for a moment leaves nothing half done."""

import asyncio
import gc
import time
import weakref
from collections import Counter, deque
from pathlib import Path

import httpx2
import psutil
import pytest

from covey.access.approvals.queue import Approvals
from covey.access.identity.callers import in_pane
from covey.agents.catalog import Catalog
from covey.agents.delivery import turns
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.agents.launch import headless
from covey.api.pane_stream import Stream
from covey.base.errors import CoveyError, StorageError
from covey.base.signals import until
from covey.features.panes.starter import PaneStarter
from covey.features.rooms import notes, repeated_sends, wake_limits
from covey.features.rooms.claims import Claims
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import COVEY, MessageHistory, new_message
from covey.features.rooms.repeated_sends import RepeatedSends
from covey.features.round_tables.rules import Seat, Table
from covey.features.round_tables.tables import Tables
from covey.server.mcp.server import McpServer
from covey.store.database import Database
from covey.store.settings import Limits
from covey.terminal import terminal as stream
from covey.workspace import closing
from covey.workspace.closing import Closer
from covey.workspace.panes import Panes
from tests.lab.host import running
from tests.lab.inside import URL, run_inside

ROUNDS = 4


def held(host):
    """How many entries each field of Covey's own objects holds, and how many tasks run."""
    gc.collect()
    sizes = Counter(tasks=len(asyncio.all_tasks()))
    for one in gc.get_objects():
        if str(type(one).__module__).startswith("covey.") and not isinstance(one, type):
            sizes[type(one).__name__] += 1
            for name, value in getattr(one, "__dict__", {}).items():
                # What has a greatest length may fill up.
                if isinstance(value, dict | list | set | tuple | deque) and not getattr(value, "maxlen", None):
                    sizes[f"{type(one).__name__}.{name}"] += len(value)
    for table in "members", "unread", "credentials", "panes", "tabs", "claims":
        sizes[f"table {table}"] = host.services[Database].execute(f"SELECT count(*) FROM {table}")[0][0]
    return sizes


async def one_life(host):
    """A pane comes, does a little of everything, and goes with mail unread."""
    call, closer = host.call, host.services[Closer]
    number = (await call("new", name="brief", command=["cat"]))["pane"]
    await call("message", by="lasting", to="brief", text="Read", wake=True)
    await call("inbox", by="brief")
    await call("message", by="brief", to="all", text="Hello", wake=True)
    await call("message", by="brief", to="lasting", text="Wake", wake=True)
    await call("peers", by="brief")
    await call("claim", by="brief", paths=["brief.txt"])
    await call("task", by="brief", action="add", task="Work")
    await call("task", by="brief", action="claim")
    await call("chat_compose", pane=number, action="draft", text="Unsent")
    await call("message", to="brief", text="Never read")
    await call("room", action="new", name="aside")
    await call("room", action="delete", name="aside")
    await call("close", pane="lasting", grace=30)
    await call("close", pane="lasting", undo=True)
    await call("claim", by="lasting", paths=["lasting.txt"])
    assert host.services[Claims].warning(f"pane {number}", [f"{host.folder}/lasting.txt"])

    closing.UNDO_SECONDS, seconds = 0, closing.UNDO_SECONDS
    await call("close", pane="brief")
    await until(lambda: not closer.recent, closer.changed, timeout=30)
    closing.UNDO_SECONDS = seconds
    await closer.finish()
    for reader in "lasting", None:
        while (await call("inbox", by=reader))["messages"]:
            pass


async def panes_come_and_go(host):
    wake_limits.MINUTE = 0
    await host.call("new", name="lasting", command=["cat"])
    await one_life(host)
    before = held(host)
    for _ in range(ROUNDS):
        await one_life(host)

    def growth():
        return {name: more for name, more in (held(host) - before).items() if more >= ROUNDS}

    # Some things go only with a timer of a moment.
    await soon(lambda: not growth(), growth)


async def soon(check, otherwise=str):
    for _ in range(200):
        if check():
            return
        await asyncio.sleep(0.05)
    raise AssertionError(otherwise())


async def old_records_go(host):
    call, kept = host.call, host.services[Turns]

    def count(table):
        return host.services[Database].execute(f"SELECT count(*) FROM {table}")[0][0]

    turns.KEPT_SECONDS = notes.DELETED_SECONDS = 0
    for name in "abc":
        kept.end(kept.add(turns.Turn(0, 1, "a", "b", "c", name, False, "queued", 0)), "answered")
        await call("note", key=name, value="Set")
        await call("note", key=name, delete=True)
    assert (count("turns"), count("notes")) == (1, 1)

    await call("workspace", action="new", workspace="..", name="outer")
    await call("note", key="port", value="1", workspace="outer")
    await call("workspace", action="remove", workspace="outer")
    assert count("notes") == 1


async def answers_that_nobody_awaits_go(host):
    panes = host.services[Panes]
    awaited, left = Path(headless.new_file()), Path(headless.new_file())
    left.parent.mkdir()
    for file in awaited, left:
        file.write_text("An answer")
    panes.find("lasting").note(answer_file=str(awaited))
    host.services[TypingQueue].take_over(panes)
    assert list(left.parent.iterdir()) == [awaited]


async def an_undo_keeps_the_inbox(host):
    await host.call("message", to="lasting", text="Still here")
    await host.call("close", pane="lasting")
    closer = host.services[Closer]

    async def relaunch_as_its_time_runs_out(record):
        closer._expire()
        return await host.services[PaneStarter].relaunch(record)

    await closer.undo(closer.find("lasting"), relaunch_as_its_time_runs_out)
    await host.call("close", pane="lasting")
    await host.call("close", pane="lasting", undo=True)
    assert [one["text"] for one in (await host.call("inbox", by="lasting"))["messages"]] == ["Still here"]


async def close_for_good(host, name):
    """Gives a check that the pane has left memory too."""
    closer, pane = host.services[Closer], weakref.ref(host.services[Panes].find(name))
    closing.UNDO_SECONDS = stream.LINGER_SECONDS = 0
    await host.call("close", pane=name)
    await until(lambda: not closer.recent, closer.changed, timeout=30)
    return lambda: (gc.collect(), pane())[1] is None


async def old_cards_keep_no_pane(host):
    call = host.call
    await call("new", name="carded", command=["cat"])
    await call("policy", action="set", name="wait", rule="ask")
    cards = {}
    for by, target in ("carded", "lasting"), ("lasting", "carded"):
        cards[by] = (await call("wait", by=by, pane=target, text="never", timeout=0))["approval"]
        await call("approve", id=cards[by])
    await call("policy", action="set", name="wait", rule="allow")

    await soon(await close_for_good(host, "carded"))
    assert host.services[Approvals].get(cards["lasting"]).granted
    with pytest.raises(CoveyError, match="no longer known"):
        await call("wait", approval=cards["carded"])


async def old_sessions_keep_no_pane(host):
    door = McpServer(host.dispatch, host.services[Catalog])

    async def open_session(name):
        caller = in_pane(host.services[Panes].find(name))
        transport = httpx2.ASGITransport(lambda scope, *ends: door(scope | {"caller": caller}, *ends))
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": name, "version": ""}}
        async with httpx2.AsyncClient(transport=transport) as client:
            answer = await client.post(URL, json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
        assert answer.headers["mcp-session-id"]

    await host.call("new", name="served", command=["cat"])
    async with door.sessions.run():
        await open_session("served")
        freed = await close_for_good(host, "served")
        await open_session("lasting")
        await soon(freed)


def test_nothing_piles_up(stopped_covey):
    run_inside(
        stopped_covey,
        *(panes_come_and_go, old_records_go, answers_that_nobody_awaits_go, an_undo_keeps_the_inbox),
        *(old_cards_keep_no_pane, old_sessions_keep_no_pane),
    )


async def a_tab_half_closed(host):
    panes = host.services[Panes]
    first, second = [panes.get((await host.call("new", command=["cat"]))["pane"]) for _ in range(2)]
    program = psutil.Process(first.pid)
    with panes.forgotten.listening(lambda *_: host.fill_disk()), pytest.raises(StorageError):
        await host.call("tab", action="close", tab=1)
    await host.services[Closer].finish()
    assert not running(program) and list(panes) == [second]
    host.fill_disk(False)


async def claims_that_end(host):
    claims, panes = host.services[Claims], host.services[Panes]
    for name in "exits", "idles":
        await host.call("new", name=name, command=["cat"])
        await host.call("claim", by=name, paths=[name])
    host.fill_disk()
    (pane := panes.find("exits")).terminal.write(b"\x04")
    await soon(lambda: pane.ended)
    host.fill_disk(False)
    await soon(lambda: len(claims.holders) == 1)

    host.services[Membership].find("idles").active = time.time() - Limits().claim_seconds + 0.1
    claims.sweep()
    host.fill_disk()
    await asyncio.sleep(0.15)
    host.fill_disk(False)
    await soon(lambda: not claims.holders)


async def a_table_that_ends(host):
    tables, ended = host.services[Tables], []
    seats = [Seat(pane=number, handle="gone", agent="", conversation=None) for number in (98, 99)]
    table = tables.start(Table(room=1, seats=seats, budget=2), None)
    host.fill_disk()
    with tables.ended.listening(ended.append):
        await soon(lambda: ended)
    host.fill_disk(False)
    await soon(lambda: tables.get(table.id).ended == "unreachable")


async def the_same_words_twice(host):
    async def send():
        return (await host.call("message", to="owner", text="Done"))["id"]

    first = await send()
    host.fill_disk()
    await asyncio.sleep(2 * repeated_sends.PRESUMED_SECONDS)
    host.fill_disk(False)
    assert await send() != first

    # A crash left this one's key, and its sender never tried again.
    history, message = host.services[MessageHistory], new_message(COVEY, "Left")
    message.once = host.services[RepeatedSends].key_for(message)
    history.record(1, message)
    repeated_sends.RETRY_SECONDS = 0
    repeated_sends.RepeatedSends(host.services[Database])
    await soon(lambda: history.sent_once(message.once) is None)


async def a_name_that_moves(host):
    call = host.call
    asked = (await call("new", name="asked", command=["cat"]))["pane"]
    other = (await call("new", name="other", command=["cat"]))["pane"]
    await call("new", name="agent", command=["cat"])
    await call("policy", action="set", name="wait", rule="ask")
    card = (await call("wait", by="agent", pane="asked", text="never", timeout=0))["approval"]
    await call("rename", pane=asked, name="")
    await call("rename", pane=other, name="asked")
    await call("approve", id=card)
    assert (await call("wait", by="agent", approval=card, timeout=0))["pane"] == asked


async def a_reader_that_outlasts_its_pane(host):
    await host.call("new", name="read", command=["sh", "-c", "echo Last words; cat"])
    await host.call("wait", pane="read", text="Last words")
    pane, stream.LINGER_SECONDS = host.services[Panes].find("read"), 0.01
    terminal, watcher, viewer = pane.terminal, host.services[Watchers][pane], Stream(pane, lambda: None, 1000)
    await host.call("close", pane="read")
    await asyncio.sleep(3 * stream.LINGER_SECONDS)
    assert terminal.screen.text() == "Last words"
    viewer.close()
    await soon(lambda: not terminal.recent.since(0))
    # A paste asks this after it has let the person finish typing.
    assert not watcher.drawing


def test_what_happens_between_two_steps_breaks_neither(stopped_covey):
    run_inside(
        stopped_covey,
        *(a_tab_half_closed, claims_that_end, a_table_that_ends, the_same_words_twice, a_name_that_moves),
        a_reader_that_outlasts_its_pane,
    )
