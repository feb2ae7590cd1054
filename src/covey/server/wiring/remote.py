"""Make the services of other machines, and connect them to one another."""

from covey.access.approvals.queue import Approvals
from covey.access.identity.devices import Devices
from covey.access.policy.policy import Policy
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.attention import Attention
from covey.agents.detect.watchers import Watchers
from covey.api.dispatch import Dispatch
from covey.api.page_commands import PageCommands
from covey.api.scope import WorkspaceResolver
from covey.features.machines.device_revocation import DeviceRevocation
from covey.features.machines.dialer import Dialer
from covey.features.machines.link_server import LinkServer
from covey.features.machines.machines import Machines
from covey.features.machines.mail_receiver import RemoteMailReceiver
from covey.features.machines.outbox import Outbox
from covey.features.machines.page_proxy import RemotePageServer
from covey.features.machines.page_tunnels import Tunnels
from covey.features.machines.remote_speakers import RemoteSpeakerClient, RemoteSpeakerServer
from covey.features.machines.remote_state import RemoteState
from covey.features.machines.routing import Router
from covey.features.notifications.alerts import Alerts
from covey.features.panes.starter import PaneStarter
from covey.features.rooms.late_results import LateResultMailer
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import MessageHistory
from covey.features.rooms.presence import Presence
from covey.features.rooms.rooms import Rooms
from covey.features.round_tables.speakers import Speakers
from covey.features.round_tables.tables import Tables
from covey.keeper.link import KeeperLink
from covey.server.http.uploads import Uploads
from covey.server.page.overview import Overviews
from covey.server.page.pages import Pages
from covey.server.wiring.parts import Parts
from covey.store.database import Database
from covey.workspace.closing import Closer


def assemble_remote(parts: Parts, keeper: KeeperLink) -> tuple[RemoteState, Tunnels]:
    add, get = parts.provide, parts.get
    places, watchers, mail, policy, alerts = get(WorkspaceResolver), get(Watchers), get(Mail), get(Policy), get(Alerts)

    machines = add("machines", Machines(get(Database)))
    router = add("router", Router(machines))
    get(Rooms).forgotten.connect(router.forget)
    add("dialer", Dialer(machines, keeper, places.workspaces.latest_environment))
    add("outbox", Outbox(machines, router, mail, get(MessageHistory), get(Presence), policy))
    speakers = add("speakers", Speakers(places.panes, watchers, get(Attention)))
    get(Tables).afar = add("far_seats", RemoteSpeakerClient(machines, router))
    RemoteSpeakerServer(machines, speakers, watchers, get(TypingQueue), get(Turns), policy)
    return add("sights", RemoteState(machines, mail, alerts)), Tunnels(machines, router, get(PageCommands), alerts)


def open_links(parts: Parts, dispatch: Dispatch, uploads: Uploads) -> LinkServer:
    """Once there is a dispatch for the other machines' calls."""
    get = parts.get
    machines, pages = get(Machines), get(Pages)
    get(RemoteState).changed.connect(pages.changed)
    RemoteMailReceiver(machines, get(Router), dispatch, get(LateResultMailer), get(Policy), get(Approvals))
    RemotePageServer(machines, pages)
    DeviceRevocation(machines, get(Devices), get(Turns), get(TypingQueue))
    get(Dialer).take_over()
    return LinkServer(
        machines, dispatch, get(Overviews), pages, get(PageCommands), get(Closer), get(PaneStarter), uploads
    )
