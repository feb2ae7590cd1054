"""What paired devices send: requests, and their pages' messages. The dispatch checks their calls of tools."""

import asyncio
import time
from contextlib import ExitStack, suppress

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from covey.access.activity import Activity
from covey.access.identity import device_rights
from covey.access.identity.callers import on_device
from covey.access.identity.devices import Device, Devices
from covey.access.outcomes import Outcome
from covey.base.errors import CoveyError
from covey.workspace.pane import Pane, is_typing

_POLICY_CLOSE = 1008
# A run of keys, or of the same refusal, makes one entry in the record for each of these.
_RUN_SECONDS = 60


class DeviceMiddleware:
    def __init__(self, devices: Devices, activity: Activity) -> None:
        self.devices, self._activity = devices, activity
        self._noted: dict[tuple[int, str], float] = {}
        devices.paired.connect(lambda device: self._note(device, "pair", "be paired", "ran"))

    def _note(self, device: Device, tool: str, what: str, outcome: Outcome, reason: str | None = None) -> None:
        caller = on_device(device)
        self._activity.note(caller, tool, f"{caller.name} wants to {what}.", outcome, reason)

    def _note_run(self, device: Device, what: str, outcome: Outcome, reason: str | None = None) -> None:
        now = time.monotonic()
        self._noted = {key: when for key, when in self._noted.items() if now < when + _RUN_SECONDS}
        if (device.id, what) not in self._noted:
            self._noted[device.id, what] = now
            self._note(device, "page", what, outcome, reason)

    def check_message(self, device: Device, kind: str) -> None:
        what = "type" if kind == "input" else f"send `{kind}`"
        if refusal := device_rights.refusal(device.rights, device_rights.MESSAGES.get(kind), what):
            self._note_run(device, what, "refused", refusal)
            raise CoveyError(refusal)

    def typed(self, device: Device, pane: Pane, data: bytes) -> None:
        if is_typing(data):
            self._note_run(device, f"type into {pane.handle}", "ran")

    async def serve(self, app: ASGIApp, device: Device, scope: Scope, receive: Receive, send: Send) -> None:
        method, path = scope.get("method", "GET"), scope["path"]
        needs, what = device_rights.route_needs(method, path), f"{method} {path[:80]}"
        if refusal := device_rights.refusal(device.rights, needs, what):
            self._note(device, "http", what, "refused", refusal)
            await refuse(403, refusal, scope, receive, send)
            return
        if needs and method != "GET":
            self._note(device, "http", what, "ran")
        await self._serve_until_cut(app, device, scope, receive, send)

    async def _serve_until_cut(self, app: ASGIApp, device: Device, scope: Scope, receive: Receive, send: Send) -> None:
        """A request lasts only as long as the device's rights stay as they were."""
        socket, answered = scope["type"] == "websocket", False

        async def sending(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        def end(cut: Device) -> None:
            if cut is device and not allowed.expired():
                allowed.reschedule(0)

        try:
            async with asyncio.timeout(None) as allowed:
                with ExitStack() as stack:
                    stack.enter_context(self.devices.cut.listening(end))
                    if socket:
                        stack.enter_context(self.devices.connected(device))
                    await app(scope, receive, sending)
        except TimeoutError:
            if not allowed.expired():
                raise
            if socket or not answered:
                # The device may have hung up at the same moment.
                with suppress(OSError, RuntimeError):
                    await refuse(409, "This device's rights have just been changed.", scope, receive, send)


async def refuse(status: int, sentence: str, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": _POLICY_CLOSE})
    else:
        await JSONResponse({"error": sentence}, status)(scope, receive, send)
