"""The events of mail and of tasks."""

from dataclasses import dataclass

from covey.access.identity.callers import pane_of_key
from covey.features.events.event import Event
from covey.features.events.log import EventLog
from covey.features.events.readers import ReaderGroups
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import Message, Role
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.tasks import Task, Tasks, TaskStatus


class MailSent(Event):
    """A message is in its readers' inboxes. Its pane is its sender's."""

    kind = "mail.sent"
    tool = "inbox"

    message: int
    sender: str
    role: Role
    to: str
    text: str


class TaskEvent(Event):
    tool = "task"

    task: int
    title: str
    room: str | None


class TaskAdded(TaskEvent):
    """A task has been added."""

    kind = "task.added"

    status: TaskStatus


class TaskChanged(TaskEvent):
    """A task has been claimed, released or finished. Its pane is its holder's."""

    kind = "task.changed"

    status: TaskStatus
    holder: str | None
    result: str | None


class TaskRemoved(TaskEvent):
    """A task has been deleted."""

    kind = "task.removed"


def in_room(room: int) -> str:
    """Return the group of readers that is a room's members."""
    return f"room {room}"


@dataclass
class RoomEvents(ReaderGroups):
    """Records mail for its sender and its readers, and tasks for the members of their room."""

    log: EventLog
    rooms: Rooms
    mail: Mail
    tasks: Tasks

    def __post_init__(self) -> None:
        self.mail.sent.connect(self._on_mail)
        self.tasks.adding.connect(self._on_added)
        self.tasks.handing_on.connect(self._on_handed_on)
        self.tasks.removing.connect(self._on_removed)

    def groups_of(self, caller_key: str) -> list[str]:
        room = self.rooms.room_of(caller_key)
        return [in_room(room.id)] if room else []

    def room_name(self, number: int) -> str | None:
        room = self.rooms.get(number)
        return room.name if room else None

    def _on_mail(self, message: Message, readers: list[str]) -> None:
        event = MailSent(
            pane=pane_of_key(message.sender_key),
            message=message.id,
            sender=message.sender,
            role=message.role,
            to=message.addressee,
            text=message.text,
        )
        self.log.record(event, [message.sender_key, *readers])

    def _on_added(self, task: Task) -> None:
        event = TaskAdded(task=task.id, title=task.title, room=self.room_name(task.room), status=task.status)
        self.log.record(event, [in_room(task.room)])

    def _on_handed_on(self, task: Task) -> None:
        event = TaskChanged(
            pane=pane_of_key(task.holder_key or ""),
            task=task.id,
            title=task.title,
            room=self.room_name(task.room),
            status=task.status,
            holder=task.holder,
            result=task.result,
        )
        self.log.record(event, [in_room(task.room)])

    def _on_removed(self, task: Task) -> None:
        event = TaskRemoved(task=task.id, title=task.title, room=self.room_name(task.room))
        self.log.record(event, [in_room(task.room)])
