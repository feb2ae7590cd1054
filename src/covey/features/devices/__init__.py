"""Paired devices, such as a phone, and holding each to its rights."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.devices import topics
from covey.features.devices.middleware import DeviceMiddleware
from covey.features.devices.tools import devices
from covey.features.devices.tools.pair import PairDevice

FEATURE = Feature(
    purpose=Purpose.REACHING,
    services=[DeviceMiddleware],
    tools=[*devices.SUBCOMMANDS, PairDevice],
    topics=[topics.DEVICES, topics.DEVICE],
)
