"""`covey hook`. An agent acts on whatever a hook prints, so that is a reply in its dialect or nothing."""

import json
from contextlib import suppress
from dataclasses import dataclass

from covey import wire
from covey.access.agent_dialogs.dialogs import Dialogs
from covey.agents import hooks
from covey.agents.delivery.call_receipts import CallReceipts
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.hooks.requests import ContextRequest, GateQuery, PermissionRequest, PreEdit, ToolCallNotice
from covey.agents.json_access import Record, parsed
from covey.api.connection import Connection, Unconfirmed
from covey.api.disconnects import unless_gone
from covey.api.hook_extension import HookExtension
from covey.api.socket_commands import CommandRun, SocketCommand
from covey.api.tool import Call
from covey.base.errors import StorageError
from covey.store.database import Database


@dataclass
class HookHandler(SocketCommand):
    """Takes in what an agent's hook reports, and gives the hook its reply."""

    name = "hook"

    watchers: Watchers
    extension: HookExtension
    dialogs: Dialogs
    receipts: CallReceipts
    database: Database
    turns: Turns

    async def serve(self, run: CommandRun) -> None:
        connection = run.connection
        body = await connection.stdin()
        pane = run.call.caller.pane
        if pane is None or pane.closed:
            connection.finish(0)
        elif run.words == ["wake"]:
            await self._wake(connection, run.call, self.watchers[pane])
        else:
            reply, hand_over = await self._reply(connection, self.watchers[pane], body)
            if reply and hand_over is None:
                # The record of what a reply allows goes first, but a disk that fails does not overrule the owner.
                with suppress(StorageError):
                    await self.database.synced()
            await connection.hand_over(hand_over, 0, json.dumps(reply) if reply else "")

    async def _reply(
        self, connection: Connection, watcher: Watcher, body: bytes
    ) -> tuple[Record | None, Unconfirmed | None]:
        """Return the reply to the first of a hook's requests that calls for one."""
        pane = watcher.pane
        payload = parsed(body)
        if watcher.agent and watcher.agent.hooks:
            payload = await hooks.completed(watcher.agent.hooks, payload)
        if pane.closed:
            return None, None
        requests = watcher.hook(payload, connection.peer) if payload else []
        self.extension.heard(pane)
        await self.turns.gate.before_hook_reply(pane)
        if pane.closed:
            return None, None
        for request in requests:
            match request:
                case ToolCallNotice():
                    self.dialogs.note(pane, request)
                case PreEdit() if request.paths:
                    refusal = await self.extension.edit(pane, request)
                    if refusal or pane.closed:
                        return refusal, None
                case ContextRequest() if not (self.receipts.leaves_calls(pane) and self.receipts.is_unheard(pane)):
                    # A call that has outlived its turn still fires hooks, and mail given to those would wake nobody.
                    await self.receipts.confirm(pane)
                    return (None, None) if pane.closed else self.extension.context(pane, request)
                case GateQuery():
                    return request.tell(self.dialogs.gate_seconds(pane)), None
                case PermissionRequest():
                    connection.send(wire.PATIENCE)
                    return await unless_gone(self.dialogs.ask(pane, request), connection.gone), None
        return None, None

    async def _wake(self, connection: Connection, call: Call, watcher: Watcher) -> None:
        """Serve a hook that runs in the background until there is mail to wake its agent for."""
        connection.send(wire.PATIENCE)
        connection.send(wire.INSTEAD, b"hook\0wake")
        watcher.judge_now()
        listens = not watcher.is_headless and watcher.running_agent.ran(connection.peer)
        if listens and await unless_gone(self.extension.until_wake(watcher.pane), connection.gone):
            text, hand_over = self.extension.wake_text(watcher.pane)
            await connection.hand_over(hand_over, wire.WAKE, error=text)
        else:
            connection.finish(0)
