"""Rooms: members, mail, waking, claims on files, tasks and notes."""

from covey.api.feature import Feature
from covey.features.rooms import wiring
from covey.features.rooms.late_results import LateResultMailer
from covey.features.rooms.messages import MessageHistory
from covey.features.rooms.notes import Notes
from covey.features.rooms.presence import Presence
from covey.features.rooms.repeated_sends import RepeatedSends
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.roster import Roster
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.tools.claim import Claim
from covey.features.rooms.tools.deliver import Deliver
from covey.features.rooms.tools.digest import Digest
from covey.features.rooms.tools.inbox import Inbox
from covey.features.rooms.tools.message import SendMessage
from covey.features.rooms.tools.note import ManageNotes
from covey.features.rooms.tools.peers import Peers
from covey.features.rooms.tools.room import ManageRooms
from covey.features.rooms.tools.task import ManageTasks
from covey.features.rooms.tools.token import Token
from covey.features.rooms.tools.wake import Wake
from covey.features.rooms.views import RoomViews
from covey.features.rooms.wake_limits import WakeLimits
from covey.features.rooms.waking import Waker

FEATURE = Feature(
    services=[
        Rooms,
        MessageHistory,
        wiring.mail,
        Presence,
        wiring.claims,
        Tasks,
        Notes,
        WakeLimits,
        Waker,
        RepeatedSends,
        wiring.hook_delivery,
        LateResultMailer,
        Roster,
        RoomViews,
    ],
    tools=[Claim, Deliver, Digest, Inbox, ManageNotes, ManageRooms, ManageTasks, Peers, SendMessage, Token, Wake],
    connect=wiring.connect,
    resume=wiring.resume,
)
