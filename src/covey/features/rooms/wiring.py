"""Connect the services of rooms to one another, and to the rest of the host."""

from covey.access.identity.callers import OWNER, in_pane
from covey.api.services import Services
from covey.features.notifications.alerts import AlertItem, Alerts
from covey.features.rooms.claims import Claims
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import Message
from covey.features.rooms.notes import Notes
from covey.features.rooms.rooms import Member, Rooms
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.wake_limits import WakeLimits
from covey.features.rooms.waking import Waker
from covey.store.database import Database
from covey.workspace.closing import Closer
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces


def connect(services: Services) -> None:
    for step in _release_what_leavers_hold, _reset_wake_limits, _raise_alerts:
        services.call(step)


def resume(membership: Membership, closer: Closer, claims: Claims) -> None:
    membership.take_over({closed.id for closed in closer.recent})
    claims.sweep()


def _release_what_leavers_hold(
    membership: Membership,
    claims: Claims,
    tasks: Tasks,
    notes: Notes,
    closer: Closer,
    workspaces: Workspaces,
    database: Database,
) -> None:
    def release(member: Member) -> None:
        claims.release(member.key)
        tasks.release_all(member.key)

    membership.left.connect(database.write_behind.listener(release))
    closer.gone.connect(membership.drop_pane)
    workspaces.removed.connect(database.write_behind.listener(notes.clear))


def _reset_wake_limits(limits: WakeLimits, rooms: Rooms, panes: Panes) -> None:
    def follow(pane: Pane) -> None:
        pane.person_typed.connect(lambda: limits.end_chain(in_pane(pane).key))

    rooms.forgotten.connect(limits.end_chain)
    panes.opened.connect(follow)


def _raise_alerts(alerts: Alerts, mail: Mail, waker: Waker) -> None:
    def arrived(reader: str, message: Message) -> None:
        if reader == OWNER.key and message.role not in ("owner", "covey"):
            item = AlertItem("needs_input", message.sender, None, message.text[:2000])
            alerts.news(f"letter {message.sender_key}", item)

    waker.stuck.connect(lambda pane, held: alerts.mail_held(pane, held.reason if held else None))
    mail.arrived.connect(arrived)
