"""What the page is sent of the paired devices."""

from covey.access.identity.devices import Devices, DeviceView
from covey.api.topics import Source, Topic


def _devices(devices: Devices) -> Source[list[DeviceView]]:
    """The paired devices."""
    return Source(lambda: [device.view() for device in devices], [devices.changed])


def _device(devices: Devices) -> Source[DeviceView | None]:
    """The paired device that this page is on, if any. Such a page is sent only the topics that its rights cover."""
    return Source(lambda: None, [devices.changed])


DEVICES = Topic("devices", _devices)
DEVICE = Topic("device", _device, device=(), for_device=lambda _, device: device.view())
