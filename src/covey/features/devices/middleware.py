"""The checks on paired devices' requests and page messages. The dispatch checks their calls of tools."""

import asyncio
import time
from contextlib import ExitStack, suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from covey.access.activity import Activity
from covey.access.identity import device_rights
from covey.access.identity.callers import on_device
from covey.access.identity.device_rights import Needs
from covey.access.identity.devices import Device, Devices
from covey.access.outcomes import Outcome
from covey.api.device_guard import DeviceGuard
from covey.api.http import refuse
from covey.base.errors import ChangedError, NotAllowedError
from covey.workspace.pane import Pane, is_typing

# A run of keys, or of the same refusal, makes one entry in the record for each of these.
_RUN_SECONDS = 60


class DeviceMiddleware(DeviceGuard):
    """Holds each paired device to its rights, and puts what it does in the activity record."""

    def __init__(self, devices: Devices, activity: Activity) -> None:
        self._devices = devices
        self._activity = activity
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

    def check_message(self, device: Device, needs: Needs | None, what: str) -> None:
        if refusal := device_rights.refusal(device.rights, needs, what):
            self._note_run(device, what, "refused", refusal)
            raise NotAllowedError(refusal)

    def typed(self, device: Device, pane: Pane, data: bytes) -> None:
        if is_typing(data):
            self._note_run(device, f"type into {pane.handle}", "ran")

    async def serve(
        self, app: ASGIApp, device: Device, needs: Needs | None, scope: Scope, receive: Receive, send: Send
    ) -> None:
        method = scope.get("method", "GET")
        what = f"{method} {scope['path'][:80]}"
        if refusal := device_rights.refusal(device.rights, needs, what):
            self._note(device, "http", what, "refused", refusal)
            await refuse(NotAllowedError(refusal), 403, scope, receive, send)
            return
        if needs and method != "GET":
            self._note(device, "http", what, "ran")
        await self._serve_until_access_changes(app, device, scope, receive, send)

    async def _serve_until_access_changes(
        self, app: ASGIApp, device: Device, scope: Scope, receive: Receive, send: Send
    ) -> None:
        """Serve a request, and end it if the device's rights are changed."""
        socket = scope["type"] == "websocket"
        answered = False

        async def sending(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        def end(changed: Device) -> None:
            if changed is device and not allowed.expired():
                allowed.reschedule(0)

        try:
            async with asyncio.timeout(None) as allowed:
                with ExitStack() as stack:
                    stack.enter_context(self._devices.access_changed.listening(end))
                    if socket:
                        stack.enter_context(self._devices.connected(device))
                    await app(scope, receive, sending)
        except TimeoutError:
            if not allowed.expired():
                raise
            if socket or not answered:
                # The device may have hung up at the same moment.
                with suppress(OSError, RuntimeError):
                    await refuse(
                        ChangedError("This device's rights have just been changed."), 409, scope, receive, send
                    )
