"""Rooms: members, mail, waking, claims on files, tasks and notes."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.rooms import http_api, topics, wiring
from covey.features.rooms.claims import Claims
from covey.features.rooms.events import RoomEvents
from covey.features.rooms.hook_delivery import HookDelivery
from covey.features.rooms.inbox_command import InboxPrinter
from covey.features.rooms.late_results import LateResultMailer
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import MessageHistory
from covey.features.rooms.needs import MailNeeds
from covey.features.rooms.notes import Notes
from covey.features.rooms.prompt_supervisor import RoomPromptSupervisor
from covey.features.rooms.repeated_sends import RepeatedSends
from covey.features.rooms.room_deletion import RoomDeleter
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.roster import Roster
from covey.features.rooms.sending import MessageSender
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.tools import room, room_messages
from covey.features.rooms.tools.claim import Claim
from covey.features.rooms.tools.deliver import Deliver
from covey.features.rooms.tools.digest import Digest
from covey.features.rooms.tools.inbox import Inbox
from covey.features.rooms.tools.message import SendMessage
from covey.features.rooms.tools.note import ManageNotes
from covey.features.rooms.tools.peers import Peers
from covey.features.rooms.tools.token import Token
from covey.features.rooms.tools.wake import Wake
from covey.features.rooms.views import RoomViews
from covey.features.rooms.wake_limits import WakeLimits
from covey.features.rooms.waking import Waker

FEATURE = Feature(
    purpose=Purpose.COOPERATING,
    services=[
        Rooms,
        MessageHistory,
        Mail,
        Membership,
        Claims,
        Tasks,
        Notes,
        WakeLimits,
        Waker,
        RepeatedSends,
        MessageSender,
        RoomDeleter,
        HookDelivery,
        LateResultMailer,
        Roster,
        RoomViews,
        RoomPromptSupervisor,
        InboxPrinter,
        MailNeeds,
        RoomEvents,
    ],
    tools=[
        Claim,
        Deliver,
        Digest,
        Inbox,
        ManageNotes,
        Peers,
        SendMessage,
        Token,
        Wake,
        room.ListRooms,
        room_messages.ReadRoom,
        room_messages.PostInRoom,
        room_messages.ExportRoom,
        room.NewRoom,
        room.RenameRoom,
        room.ClearRoom,
        room.DeleteRoom,
        room.AddMembers,
        room.RemoveMembers,
        room.SetCoordinator,
    ],
    connect=wiring.connect,
    resume=wiring.resume,
    topics=[topics.ROOMS, topics.BOARD],
    routes=http_api.ROUTES,
)
