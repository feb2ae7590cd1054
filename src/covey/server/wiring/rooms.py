"""Make the services of rooms, and connect them to one another."""

from covey.access.agent_dialogs.dialogs import Dialogs
from covey.access.approvals.queue import Approvals
from covey.access.identity.callers import OWNER, in_pane
from covey.access.policy.policy import Group, Policy
from covey.agents.delivery.call_receipts import CallReceipts
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.api.scope import WorkspaceResolver
from covey.base.retry import retrying_writes
from covey.features.notifications.alerts import AlertItem, Alerts
from covey.features.prompts.answers import TurnWaiter
from covey.features.rooms.claims import Claims
from covey.features.rooms.hook_delivery import HookDelivery
from covey.features.rooms.late_results import LateResultMailer
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import Message, MessageHistory
from covey.features.rooms.notes import Notes
from covey.features.rooms.presence import Presence
from covey.features.rooms.repeated_sends import RepeatedSends
from covey.features.rooms.rooms import Member, Rooms
from covey.features.rooms.roster import Roster
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.views import RoomViews
from covey.features.rooms.wake_limits import WakeLimits
from covey.features.rooms.waking import Waker
from covey.features.round_tables.rules import Table
from covey.features.round_tables.tables import Tables, outcome
from covey.server.socket.hooks import HookHandler
from covey.server.wiring.parts import Parts
from covey.store.database import Database
from covey.store.settings_file import SettingsFile
from covey.workspace.closing import Closer
from covey.workspace.pane import Pane


def assemble_rooms(parts: Parts) -> RoomViews:
    add, get = parts.provide, parts.get
    database, settings, places, watchers = get(Database), get(SettingsFile), get(WorkspaceResolver), get(Watchers)
    panes, queue, turns, policy = places.panes, get(TypingQueue), get(Turns), get(Policy)

    rooms, history = add("rooms", Rooms(database, panes)), add("history", MessageHistory(database))
    mail = add("mail", Mail(database, history, rooms.handle))
    presence = add("presence", Presence(rooms, history, mail, panes, watchers, places.workspaces, settings))

    def lapse(holder: str) -> float:
        return presence.last_active(holder) + settings.current.limits.claim_seconds

    claims = add("claims", Claims(database, rooms, lapse))
    tasks, notes, loops = add("tasks", Tasks(database)), add("notes", Notes(database)), add("loops", WakeLimits())
    waker = add("waker", Waker(mail, presence, panes, watchers, queue, turns))
    tables = add("tables", Tables(database, history, panes, watchers, queue, turns))
    add("retries", RepeatedSends(database))
    courier = HookDelivery(rooms, mail, claims, lambda: policy.allows("inbox", Group.TALKING))
    receipts = add("receipts", CallReceipts(watchers))
    waits = get(TurnWaiter).graph
    waits.is_free = lambda number: receipts.is_between_turns(panes.get(number))
    watchers.changed.connect(waits.note_ended_turns)
    add("hooks", HookHandler(watchers, courier, waker, get(Dialogs), receipts))
    add("latecomers", LateResultMailer(rooms, history, mail, loops, get(TurnWaiter), get(Approvals), receipts, panes))
    add("roster", Roster(rooms, mail, presence, claims, watchers, places))
    viewer = add("room_viewer", RoomViews(rooms, history, mail, presence, claims, waker, tables))

    def let_go(member: Member) -> None:
        claims.release(member.key)
        for task in tasks.free(member.key):
            history.event(task.room, f"Task {task.id} is open again: its holder has gone.")

    def follow(pane: Pane) -> None:
        pane.person_typed.connect(lambda: loops.owner_spoke(in_pane(pane).key))

    presence.left.connect(retrying_writes(let_go))
    get(Closer).gone.connect(presence.drop_pane)
    rooms.forgotten.connect(loops.forget)
    places.workspaces.removed.connect(retrying_writes(notes.clear))
    panes.opened.connect(follow)
    _alert(get(Alerts), mail, waker, tables)
    settings.changed.connect(retrying_writes(claims.sweep))
    for board in tasks, notes, claims, rooms:
        board.changed.connect(viewer.count_change)
    for shown in rooms, history, mail, claims, tasks, notes, waker, tables:
        shown.changed.connect(viewer.changed.emit)
    return viewer


def _alert(alerts: Alerts, mail: Mail, waker: Waker, tables: Tables) -> None:
    def arrived(reader: str, message: Message) -> None:
        if reader == OWNER.key and message.role not in ("owner", "covey"):
            alerts.news(
                f"letter {message.sender_key}", AlertItem("needs_input", message.sender, None, message.text[:2000])
            )

    def ended(table: Table) -> None:
        name = "The exchange" if table.exchange else "The round table"
        if table.ended != "stopped":
            alerts.news("table", AlertItem("finished", name, None, outcome(table)))

    alerts.is_seated = tables.seats
    waker.stuck.connect(lambda pane, held: alerts.mail_held(pane, held.reason if held else None))
    mail.arrived.connect(arrived)
    tables.ended.connect(ended)


def resume_rooms(parts: Parts) -> None:
    """Once the panes and their turns have been taken over."""
    parts.get(Presence).take_over({closed.id for closed in parts.get(Closer).recent})
    parts.get(Claims).sweep()
    parts.get(Tables).take_over()
