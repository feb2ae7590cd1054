"""`room read`, `room export` and `room post`: a room's discussion, for the owner and for scripts."""

import json
import secrets
from collections.abc import Sequence
from contextlib import aclosing
from typing import Annotated, Literal

from pydantic import Field

from covey.access.identity.callers import OWNER, Caller
from covey.access.identity.device_rights import may_act, may_look
from covey.access.policy.policy import Risk
from covey.api.arguments import ONE_OR_MANY, Id, Word, only_in_help
from covey.api.command import ACTION
from covey.api.redaction_kinds import Prose
from covey.api.streaming import StreamedResult, StreamedText
from covey.api.tool import Call, Plan, giving
from covey.base.ids import RoomName
from covey.base.redact import redact_prose
from covey.base.text import dated
from covey.base.time_slices import paced
from covey.features.rooms import mail_format
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import Message, Sender, checked_text, new_message
from covey.features.rooms.rooms import Room, Rooms, checked_room_name
from covey.features.rooms.sending import MessageSender
from covey.features.rooms.tools.message import Sent
from covey.features.rooms.tools.room import RoomArgs, RoomTool
from covey.features.rooms.views import MessageView
from covey.workspace.names import checked_name, looks_like_role


class ReadRoomArgs(RoomArgs):
    after: Annotated[int, Field(ge=0, lt=1 << 53, description="those that follow this id")] | None = None
    before: Annotated[Id, Field(description="those that precede this id")] | None = None
    limit: Annotated[int, Field(ge=1, le=1000, description="default 50")] = 50
    search: Annotated[Word, Field(description="only those with these words")] | None = None


class ExportRoomArgs(RoomArgs):
    format: Annotated[Literal["markdown", "jsonl"], only_in_help("default markdown")] = "markdown"


class PostArgs(RoomArgs):
    words: Annotated[list[Word], ONE_OR_MANY, Field(title="TEXT", min_length=1)]
    label: Annotated[Word | None, Field(alias="from", title="LABEL", description="shown as an unchecked label")] = None
    key: Annotated[Word, Field(description="a post with this key is stored once")] | None = None


class Discussion(StreamedResult, Prose):
    bulk = "messages"

    room: RoomName
    messages: list[MessageView]
    letters: list[str] = Field(exclude=True)

    def lines(self) -> list[str]:
        return self.letters

    def pieces(self) -> list[MessageView]:
        return self.messages

    def characters(self) -> int:
        return sum(len(message.text) for message in self.messages)

    def source(self) -> str | None:
        return f"the room {self.room}" if self.messages else None


class Export(StreamedText, Prose):
    def source(self) -> str:
        return "a room"


def _is_shown(message: Message, caller: Caller, words: Sequence[str] = ()) -> bool:
    def has_words(text: str) -> bool:
        text = f"{message.sender} {text}".casefold()
        return all(word in text for word in words)

    if caller.acts_for_owner:
        return has_words(message.text)
    # A search must not tell what a masked secret holds.
    return message.is_open_to(caller.key) and (
        not words or (has_words(message.text) and has_words(redact_prose(message.text)))
    )


def _markdown(message: Message) -> str:
    when = dated(message.created, seconds=True)
    if message.kind == "event":
        return f"*{when}: {message.text}*\n"
    notes = ", as a prompt" if message.kind == "prompt" else ""
    if message.answers:
        notes += f", answering #{message.answers}"
    heading = f"#{message.id} {mail_format.who(message)} to {message.addressee}{notes}, {when}"
    return f"### {heading}\n\n{mail_format.quoted(message.text)}\n"


def _json_line(message: Message) -> str:
    return json.dumps(MessageView.of(message).model_dump(by_alias=True, exclude={"repeat"}), ensure_ascii=False)


def _reading_risk(rooms: Rooms, caller: Caller, room: Room) -> Risk:
    return Risk(reads=True, elsewhere=rooms.room_of(caller.key) is not room)


class ReadRoom(RoomTool[ReadRoomArgs, Discussion]):
    action = "read"
    summary = "Show a room's last messages, or search them."
    positional = ("name",)
    for_devices = (may_look("rooms", "name", "after", "before", "limit", "search"),)
    for_scripts = True
    examples = ("room read shop --search migration",)

    mail: Mail

    async def plan(self, call: Call, args: ReadRoomArgs) -> Plan[Discussion]:
        name = checked_room_name(args.name)
        room = self.rooms.named(name)
        risk = _reading_risk(self.rooms, call.caller, room)
        return Plan(f"read the room {name}", lambda: self._read(call.caller, room, args), risk=risk)

    async def _read(self, caller: Caller, room: Room, args: ReadRoomArgs) -> Discussion:
        words = (args.search or "").casefold().split()
        messages: list[Message] = []
        walk = self.history.forwards if args.after is not None and not words else self.history.backwards
        async with aclosing(paced(walk(room.id, args.before, args.after))) as found:
            async for message in found:
                if _is_shown(message, caller, words):
                    messages.append(message)
                if len(messages) == args.limit:
                    break
        messages.sort(key=lambda message: message.id)
        letters = [mail_format.letter(message) async for message in paced(messages)]
        if caller.key == OWNER.key:
            self.mail.discard(OWNER.key, [one.id for one in messages if one.id in self.mail.unread(OWNER.key)])
        nothing = "No such message is" if self.history.latest(room.id) else "Nothing has been said"
        views = list(map(MessageView.of, messages))
        return Discussion(room=room.name, messages=views, letters=letters or [f"{nothing} in {room.name}."])


class ExportRoom(RoomTool[ExportRoomArgs, Export]):
    action = "export"
    summary = "Print a room's whole discussion."
    positional = ("name",)
    for_devices = (may_look("rooms", "name", "format"),)
    examples = ("room export shop --format markdown",)

    async def plan(self, call: Call, args: ExportRoomArgs) -> Plan[Export]:
        name = checked_room_name(args.name)
        room = self.rooms.named(name)
        risk = _reading_risk(self.rooms, call.caller, room)
        return Plan(f"read the room {name}", lambda: self._export(call.caller, room, args), risk=risk)

    async def _export(self, caller: Caller, room: Room, args: ExportRoomArgs) -> Export:
        form = _markdown if args.format == "markdown" else _json_line
        parts = [form(one) async for one in paced(self.history.backwards(room.id)) if _is_shown(one, caller)]
        if args.format == "markdown":
            parts.append(f"# Room {room.name}\n")
        parts.reverse()
        if parts:
            parts[-1] = parts[-1].rstrip()
        return Export(parts=parts)


class PostInRoom(RoomTool[PostArgs, Sent]):
    action = "post"
    summary = "Say something to all in a room. A room that does not exist is made."
    positional = ("name", "words")
    from_stdin = ("words",)
    for_devices = (may_act("rooms", "name", "words", "key"),)
    for_scripts = True
    examples = ("room post shop 'Main is frozen until noon'",)

    message_sender: MessageSender

    async def plan(self, call: Call, args: PostArgs) -> Plan[Sent]:
        name = checked_room_name(args.name)
        text = checked_text(" ".join(args.words))
        sender = self.membership.sender(call.caller) if args.label is None else _labelled(args.label)
        key = args.key or secrets.token_hex(8)

        def act() -> Sent:
            again = args.model_dump(by_alias=True, exclude_defaults=True) | {ACTION: self.action, "key": key}
            call.on_loss(self.name, again)
            room = self.rooms.open(name)
            readers = self.membership.readers_of_all(room, sender.key)
            message = new_message(sender, text)
            message.once = f"post {room.id} {key}"
            number = self.message_sender.send(message, readers, [room.id])
            return Sent(id=number, to=[self.rooms.handle(reader) for reader in readers])

        return Plan(f"post in the room {name} as {sender.name}", giving(act), text)


def _labelled(label: str) -> Sender:
    """Return the sender for a label that the poster chose, which must not pass for anyone's name."""
    name = checked_name(label)
    return Sender(f"{name} (label)" if looks_like_role(name) else name, "label", "label")
