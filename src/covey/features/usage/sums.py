"""Pricing the index's requests, and adding them up. Everything here blocks."""

import sqlite3
import time
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from covey.agents.metering.index import SLOT_SECONDS, writing
from covey.agents.metering.readings import Request
from covey.agents.transcripts import prices
from covey.agents.transcripts.spending import Spending

_ADD_SUM = "INSERT INTO {} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
_IN_SPANS = "FROM ({spans}) CROSS JOIN requests ON time >= start AND time < (slot + 1) * {seconds}"
# Requests that agree in all these have the same prices, so their sum is priced at once.
_GROUPS = """
    SELECT slot, record, model, total(input), total(output), total(cache_read), total(cache_write),
        total(min(cache_write_1h, cache_write)), fast, total(count)
    {source} GROUP BY slot, record, model, fast, {tier}"""
_SIZE = "(input + cache_read + cache_write) * 1.0 / count"
_TOTALS = """
    SELECT {day}, {agent}, {origin}, model,
        total(input), total(output), total(cache_read), total(cache_write), total(cost), count(cost) < count(*)
    FROM {sums} {join} GROUP BY {groups}"""


class Total(NamedTuple):
    """The spending on one model. A field that was not asked for is empty."""

    day: str
    agent: str
    folder: str
    begun: float | None
    model: str
    spending: Spending


class StoredLimit(NamedTuple):
    """The latest that an agent has recorded of one limit, in one store."""

    agent: str
    store: str
    name: str
    time: float
    percent: float
    resets: float | None
    plan: str | None


def _priced(index: sqlite3.Connection, spans: str) -> Iterator[tuple[Any, ...]]:
    """Yield the rows of `sums` for a query of slots, each from a start to the slot's end."""
    source = _IN_SPANS.format(spans=spans, seconds=SLOT_SECONDS)
    models = index.execute(f"SELECT DISTINCT model {source}").fetchall()
    starts = {start for (model,) in models for start in prices.tier_starts(model)}
    tier = " + ".join(f"({_SIZE} > {start:d})" for start in starts) or "fast"
    for slot, record, model, *figures in index.execute(_GROUPS.format(source=source, tier=tier)):
        moment = slot * SLOT_SECONDS
        cost = prices.cost_of(Request("", model, moment, *figures))
        yield slot, time.strftime("%Y-%m-%d", time.localtime(moment)), record, model, *figures[:4], cost


def settle(index: sqlite3.Connection) -> None:
    """Bring the sums up to date. With other prices or in another time zone, all are made anew."""
    basis = f"{prices.table_version()} {time.tzname} {time.timezone}"
    has_same_basis = index.execute("SELECT 1 FROM facts WHERE name = 'basis' AND value = ?", (basis,)).fetchone()
    if has_same_basis and not index.execute("SELECT 1 FROM stale").fetchone():
        return
    with writing(index):
        if not has_same_basis:
            index.execute("INSERT OR IGNORE INTO stale SELECT slot FROM sums")
            index.execute("INSERT OR REPLACE INTO facts VALUES ('basis', ?)", (basis,))
        index.execute("DELETE FROM sums WHERE slot IN stale")
        rows = _priced(index, f"SELECT slot, slot * {SLOT_SECONDS} AS start FROM stale")
        index.executemany(_ADD_SUM.format("sums"), rows)
        index.execute("DELETE FROM stale")


def totals(index: sqlite3.Connection, since: float | None, apart: Collection[str]) -> list[Total]:
    """Return what has been spent since a moment, for each model and whichever of day, agent and origin are named."""
    sums = "sums"
    if since:
        start = int(since)
        slot = start // SLOT_SECONDS
        index.execute("CREATE TEMP TABLE first_slot AS SELECT * FROM sums WHERE 0")
        rows = _priced(index, f"SELECT {slot:d} AS slot, {start:d} AS start")
        index.executemany(_ADD_SUM.format("first_slot"), list(rows))
        sums = f"(SELECT * FROM sums WHERE slot > {slot:d} UNION ALL SELECT * FROM first_slot)"
    query = _TOTALS.format(
        day="day" if "day" in apart else "''",
        agent="agent" if "agent" in apart else "''",
        origin="coalesce(folder, ''), begun" if "origin" in apart else "'', NULL",
        sums=sums,
        join="JOIN records ON records.id = record" if "agent" in apart or "origin" in apart else "",
        groups=", ".join([*("record" if one == "origin" else one for one in apart), "model"]),
    )
    found = []
    for day, agent, folder, begun, model, *figures, cost, is_partial in index.execute(query):
        new, output, read, written = map(int, figures)
        spending = Spending(new, output, read, written, None if is_partial else cost, cost)
        found.append(Total(day, agent, folder, begun, model, spending))
    return found


def limits(index: sqlite3.Connection) -> list[StoredLimit]:
    return [StoredLimit(*row) for row in index.execute("SELECT * FROM limits ORDER BY agent, store, resets")]
