"""The extension point through which the transports hold a paired device to its rights."""

from typing import Protocol

from starlette.types import ASGIApp, Receive, Scope, Send

from covey.access.identity.device_rights import Needs
from covey.access.identity.devices import Device
from covey.workspace.pane import Pane


class DeviceGuard(Protocol):
    """Checks and records what a paired device sends. Where `needs` is None, the device is refused."""

    async def serve(
        self, app: ASGIApp, device: Device, needs: Needs | None, scope: Scope, receive: Receive, send: Send
    ) -> None:
        """Refuse a request, or serve it for as long as the device's rights stay as they are."""

    def check_message(self, device: Device, needs: Needs | None, what: str) -> None:
        """Raise CoveyError for a page message that the device may not send. `what` follows the word "cannot"."""

    def typed(self, device: Device, pane: Pane, data: bytes) -> None:
        """Record that the device has sent keys to a pane."""
