"""Make the services of other machines, and connect them to one another."""

from covey.access.approvals import Approvals
from covey.access.devices import Devices
from covey.access.policy import Policy
from covey.agents.attention import Attention
from covey.agents.queue import TypingQueue
from covey.agents.turns import Turns
from covey.agents.watchers import Watchers
from covey.keeper.link import KeeperLink
from covey.remote.dialer import Dialer
from covey.remote.machines import Machines
from covey.rooms.mail import Mail
from covey.rooms.messages import History
from covey.rooms.presence import Presence
from covey.rooms.rooms import Rooms
from covey.rooms.tables import Tables
from covey.server.lent_pages import LentPages
from covey.server.link_door import LinkDoor
from covey.server.overview import Overviews
from covey.server.pages import Pages
from covey.server.tunnels import Tunnels
from covey.server.uploads import Uploads
from covey.server.wiring.parts import Parts
from covey.store.database import Database
from covey.tools.app.alerts import Alerts
from covey.tools.app.stage import Stage
from covey.tools.dispatch import Dispatch
from covey.tools.panes.starter import Starter
from covey.tools.places import Places
from covey.tools.remote.outbox import Outbox
from covey.tools.remote.porter import Porter
from covey.tools.remote.seating import FarSeats, LentSeats
from covey.tools.remote.sights import Sights
from covey.tools.remote.typists import Typists
from covey.tools.rooms.latecomers import Latecomers
from covey.tools.rooms.speakers import Speakers
from covey.tools.routing import Router
from covey.workspace.closing import Closer


def assemble_remote(parts: Parts, keeper: KeeperLink) -> tuple[Sights, Tunnels]:
    add, get = parts.provide, parts.get
    places, watchers, mail, policy, alerts = get(Places), get(Watchers), get(Mail), get(Policy), get(Alerts)

    machines = add("machines", Machines(get(Database)))
    router = add("router", Router(machines))
    get(Rooms).forgotten.connect(router.forget)
    add("dialer", Dialer(machines, keeper, places.workspaces.latest_environment))
    add("outbox", Outbox(machines, router, mail, get(History), get(Presence), policy))
    speakers = add("speakers", Speakers(places.panes, watchers, get(Attention)))
    get(Tables).afar = add("far_seats", FarSeats(machines, router))
    LentSeats(machines, speakers, watchers, get(TypingQueue), get(Turns), policy)
    return add("sights", Sights(machines, mail, alerts)), Tunnels(machines, router, get(Stage), alerts)


def open_links(parts: Parts, dispatch: Dispatch, uploads: Uploads) -> LinkDoor:
    """Once there is a dispatch for the other machines' calls."""
    get = parts.get
    machines, pages = get(Machines), get(Pages)
    get(Sights).changed.connect(pages.changed)
    Porter(machines, get(Router), dispatch, get(Latecomers), get(Policy), get(Approvals))
    LentPages(machines, pages)
    Typists(machines, get(Devices), get(Turns), get(TypingQueue))
    get(Dialer).take_over()
    return LinkDoor(machines, dispatch, get(Overviews), pages, get(Stage), get(Closer), get(Starter), uploads)
