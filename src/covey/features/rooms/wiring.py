"""Build the services of rooms, and connect them to one another."""

from covey.access.identity.callers import OWNER, in_pane
from covey.api.services import Services
from covey.features.notifications.alerts import AlertItem, Alerts
from covey.features.rooms.claims import Claims
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import Message, MessageHistory
from covey.features.rooms.notes import Notes
from covey.features.rooms.rooms import Member, Rooms
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.wake_limits import WakeLimits
from covey.features.rooms.waking import Waker
from covey.store.database import Database
from covey.store.settings_file import SettingsFile
from covey.workspace.closing import Closer
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces


def mail(database: Database, history: MessageHistory, rooms: Rooms) -> Mail:
    return Mail(database, history, rooms.handle)


def claims(database: Database, rooms: Rooms, membership: Membership, settings: SettingsFile) -> Claims:
    def lapse(holder: str) -> float:
        return membership.last_active(holder) + settings.current.limits.claim_seconds

    made = Claims(database, rooms, lapse)
    settings.changed.connect(database.write_behind.listener(made.sweep))
    return made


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
    history: MessageHistory,
    closer: Closer,
    workspaces: Workspaces,
    database: Database,
) -> None:
    def release(member: Member) -> None:
        claims.release(member.key)
        for task in tasks.free(member.key):
            history.event(task.room, f"Task {task.id} is open again: its holder has gone.")

    membership.left.connect(database.write_behind.listener(release))
    closer.gone.connect(membership.drop_pane)
    workspaces.removed.connect(database.write_behind.listener(notes.clear))


def _reset_wake_limits(limits: WakeLimits, rooms: Rooms, panes: Panes) -> None:
    def follow(pane: Pane) -> None:
        pane.person_typed.connect(lambda: limits.owner_spoke(in_pane(pane).key))

    rooms.forgotten.connect(limits.forget)
    panes.opened.connect(follow)


def _raise_alerts(alerts: Alerts, mail: Mail, waker: Waker) -> None:
    def arrived(reader: str, message: Message) -> None:
        if reader == OWNER.key and message.role not in ("owner", "covey"):
            item = AlertItem("needs_input", message.sender, None, message.text[:2000])
            alerts.news(f"letter {message.sender_key}", item)

    waker.stuck.connect(lambda pane, held: alerts.mail_held(pane, held.reason if held else None))
    mail.arrived.connect(arrived)
