"""The little of herdr's socket API that Covey uses: one JSON object a line, and one request a connection."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import Any

from pydantic import BaseModel

ANSWER_SECONDS = 10.0
MAX_LINE = 16 << 20
_CHANGES = (
    *("pane.created", "pane.closed", "pane.updated", "pane.moved", "pane.exited", "pane.agent_detected"),
    *("tab.closed", "workspace.closed", "workspace.renamed"),
)


class HerdrTerminal(BaseModel):
    terminal_id: str
    pane_id: str
    workspace_id: str
    agent_status: str
    agent: str | None = None
    display_agent: str | None = None
    name: str | None = None
    title: str | None = None
    cwd: str | None = None


class HerdrWorkspace(BaseModel):
    workspace_id: str
    label: str


class HerdrSnapshot(BaseModel):
    agents: list[HerdrTerminal]
    panes: list[HerdrTerminal]
    workspaces: list[HerdrWorkspace]


@asynccontextmanager
async def _request(path: str, method: str, params: object) -> AsyncIterator[tuple[Any, asyncio.StreamReader]]:
    """Send a request, and yield its result and the connection. Raises OSError or ValueError, also for a refusal."""
    reader, writer = await asyncio.open_unix_connection(path, limit=MAX_LINE)
    try:
        writer.write(json.dumps({"id": "covey", "method": method, "params": params}).encode() + b"\n")
        answer = json.loads(await asyncio.wait_for(reader.readline(), ANSWER_SECONDS))
        if not (isinstance(answer, dict) and isinstance(answer.get("result"), dict)):
            raise ValueError(f"it answered {method} with {str(answer)[:200]}")
        yield answer["result"], reader
    finally:
        writer.close()


async def snapshot(path: str) -> HerdrSnapshot:
    async with _request(path, "session.snapshot", {}) as (result, _):
        return HerdrSnapshot.model_validate(result.get("snapshot"))


@asynccontextmanager
async def events(path: str, panes: Collection[str]) -> AsyncIterator[asyncio.StreamReader]:
    """Yield the stream of changes. An agent's state has to be asked for pane by pane."""
    wanted = [{"type": kind} for kind in _CHANGES]
    wanted += [{"type": "pane.agent_status_changed", "pane_id": pane} for pane in sorted(panes)]
    async with _request(path, "events.subscribe", {"subscriptions": wanted}) as (_, reader):
        yield reader
