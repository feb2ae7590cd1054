"""Other machines: links over `ssh`, and their panes, cards and mail as if they were here."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.machines import topics
from covey.features.machines.device_revocation import DeviceRevocation
from covey.features.machines.dialer import Dialer
from covey.features.machines.forwarding import Forwarder
from covey.features.machines.link_server import LinkServer
from covey.features.machines.machines import Machines
from covey.features.machines.mail_receiver import RemoteMailReceiver
from covey.features.machines.outbox import Outbox
from covey.features.machines.page_proxy import RemotePageServer
from covey.features.machines.page_tunnels import Tunnels
from covey.features.machines.remote_speakers import RemoteSpeakerClient, RemoteSpeakerServer
from covey.features.machines.remote_state import RemoteState
from covey.features.machines.routing import Router
from covey.features.machines.snapshots import SnapshotFormat
from covey.features.machines.tools import machine
from covey.features.machines.tools.ssh_pane import Ssh
from covey.features.machines.uploads import MachineUploads
from covey.features.rooms.rooms import Rooms


def _connect(rooms: Rooms, forwarder: Forwarder) -> None:
    rooms.forgotten.connect(forwarder.forget)


def _resume(dialer: Dialer) -> None:
    dialer.dial_all()


FEATURE = Feature(
    purpose=Purpose.REACHING,
    services=[
        Machines,
        Forwarder,
        Router,
        Dialer,
        Outbox,
        RemoteSpeakerClient,
        RemoteSpeakerServer,
        RemoteState,
        Tunnels,
        RemoteMailReceiver,
        DeviceRevocation,
        RemotePageServer,
        LinkServer,
        MachineUploads,
        SnapshotFormat,
    ],
    tools=[*machine.SUBCOMMANDS, Ssh],
    connect=_connect,
    resume=_resume,
    topics=[topics.MACHINES],
)
