"""`room`: the owner's hand on rooms, and the way in for scripts."""

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from covey.access.identity.callers import OWNER, Caller
from covey.access.policy.policy import Group, Risk
from covey.api.redaction_kinds import Prose
from covey.api.streaming import StreamedResult, StreamedText
from covey.api.tool import Args, Call, Done, Id, Plan, Result, Tool, Word, giving, table
from covey.base.errors import CoveyError
from covey.base.redact import redact_prose
from covey.base.text import dated
from covey.base.time_slices import paced
from covey.features.rooms import mail_format
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import Message, MessageHistory, Sender, checked_text, said
from covey.features.rooms.presence import Presence
from covey.features.rooms.rooms import Member, Room, Rooms, checked_room_name
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.tools.message import Sent
from covey.features.rooms.views import MessageView, RoomView, RoomViews
from covey.features.rooms.wake_limits import WakeLimits
from covey.features.round_tables.tables import Tables
from covey.workspace.names import checked_name, poses
from covey.workspace.workspaces import Workspaces

Action = Literal[
    "list", "read", "post", "export", "new", "rename", "clear", "delete", "add", "remove", "coordinator"
]  # fmt: skip
_NEEDS = {"post": "the text", "rename": "the new name", "add": "the panes", "remove": "the panes"}
_OPTIONS = {"read": ("after", "before", "limit", "search"), "post": ("label", "key"), "export": ("format",)}


class RoomArgs(Args):
    action: Action = "list"
    name: Word | None = None
    words: list[Word] = Field(default_factory=list, description="the text, the panes, or the new name")
    label: Annotated[Word | None, Field(alias="from", description="for post: shown as an unchecked label")] = None
    after: Annotated[int, Field(ge=0, lt=1 << 53, description="for read: those that follow this id")] | None = None
    before: Annotated[Id, Field(description="for read: those that precede this id")] | None = None
    limit: Annotated[int, Field(ge=1, le=1000, description="for read, default 50")] = 50
    search: Annotated[Word, Field(description="for read: only those with these words")] | None = None
    format: Annotated[Literal["markdown", "jsonl"], Field(description="for export")] = "markdown"
    key: Annotated[Word, Field(description="for post: one with this key is stored once")] | None = None

    @field_validator("words", mode="before")
    @classmethod
    def _one_word(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.name is None and self.action != "list":
            raise ValueError(f"`room {self.action}` needs the room's name.")
        if self.action in _NEEDS and not self.words:
            raise ValueError(f"`room {self.action}` needs {_NEEDS[self.action]}.")
        if len(self.words) > {"rename": 1, "coordinator": 1}.get(self.action, 1 << 20 if self.action in _NEEDS else 0):
            raise ValueError(f"`room {self.action}` did not expect {self.words[-1][:40]!r}.")
        # Passed over, one could make `clear --before 9` look as if it kept the rest.
        for action, names in _OPTIONS.items():
            for name in names:
                field = type(self).model_fields[name]
                if action != self.action and getattr(self, name) != field.default:
                    raise ValueError(
                        f"`room {self.action}` does not take {field.alias or name}, which is for {action}."
                    )
        return self


class RoomList(Result):
    rooms: list[RoomView]

    def plain(self) -> str:
        def members(room: RoomView) -> str:
            return ", ".join(one.handle + " (coordinator)" * one.coordinator for one in room.members) or "no members"

        return table([[room.name, members(room)] for room in self.rooms]) or "There are no rooms."


class Discussion(StreamedResult, Prose):
    bulk = "messages"

    room: str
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


def _shows(message: Message, caller: Caller, words: Sequence[str] = ()) -> bool:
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
    notes = ", as a prompt" * (message.kind == "prompt") + f", answering #{message.answers}" * bool(message.answers)
    heading = f"#{message.id} {mail_format.who(message)} to {message.addressee}{notes}, {when}"
    return f"### {heading}\n\n{mail_format.quoted(message.text)}\n"


def _json_line(message: Message) -> str:
    return json.dumps(MessageView.of(message).model_dump(by_alias=True, exclude={"repeat"}), ensure_ascii=False)


@dataclass
class ManageRooms(Tool[RoomArgs, Result]):
    name = "room"
    description = "List, read, post to, export and manage rooms and their members."
    group = Group.HOST
    args = RoomArgs
    result = Discussion
    positional = ("action", "name", "words")
    from_stdin = ("words",)
    over_mcp = False

    rooms: Rooms
    history: MessageHistory
    mail: Mail
    presence: Presence
    tasks: Tasks
    tables: Tables
    loops: WakeLimits
    workspaces: Workspaces
    room_viewer: RoomViews

    def addresses(self, arguments: Mapping[str, object]) -> tuple[str, ...]:
        return ("name", "words") if arguments.get("action") in ("add", "remove", "coordinator") else ("name",)

    async def plan(self, call: Call, args: RoomArgs) -> Plan[Result]:
        if args.action == "list":
            return Plan("list the rooms", giving(lambda: RoomList(rooms=self.room_viewer.all())), risk=Risk(reads=True))
        name = checked_room_name(args.name or "")
        if args.action == "post":
            return self._plan_post(call, name, args)
        if args.action in ("read", "export"):
            room, member = self.rooms.named(name), self.rooms.members.get(call.caller.key)
            risk = Risk(reads=True, elsewhere=not (member and member.room == room.id))
            reading = self._read if args.action == "read" else self._export
            return Plan(f"read the room {name}", lambda: reading(call.caller, room, args), risk=risk)
        change: Callable[[str, list[str]], str] = getattr(self, f"_{args.action}")
        sentence = f"use `room {args.action}` on {name}{': ' * bool(args.words)}{', '.join(args.words)}"
        return Plan(sentence, giving(lambda: Done(done=change(name, args.words))))

    async def _read(self, caller: Caller, room: Room, args: RoomArgs) -> Result:
        words, messages = (args.search or "").casefold().split(), list[Message]()
        walk = self.history.forwards if args.after is not None and not words else self.history.backwards
        async with aclosing(paced(walk(room.id, args.before, args.after))) as found:
            async for message in found:
                if _shows(message, caller, words):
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

    async def _export(self, caller: Caller, room: Room, args: RoomArgs) -> Result:
        form = _markdown if args.format == "markdown" else _json_line
        parts = [form(one) async for one in paced(self.history.backwards(room.id)) if _shows(one, caller)]
        parts += [f"# Room {room.name}\n"] * (args.format == "markdown")
        parts.reverse()
        parts[-1:] = map(str.rstrip, parts[-1:])
        return Export(parts=parts)

    def _plan_post(self, call: Call, name: str, args: RoomArgs) -> Plan[Result]:
        text, sender = checked_text(" ".join(args.words)), self.presence.sender(call.caller)
        if args.label is not None:
            sender = self.label(args.label)
        key = args.key or secrets.token_hex(8)

        def act() -> Result:
            options = [f"--key={key}", *([] if args.label is None else [f"--from={args.label}"])]
            call.on_loss(["room", *options, "--", "post", name, text])
            return self.post(name, sender, text, key)

        return Plan(f"post in the room {name} as {sender.name}", giving(act), text)

    @staticmethod
    def label(words: str) -> Sender:
        name = checked_name(words)
        return Sender(f"{name} (label)" if poses(name) else name, "label", "label")

    def post(self, name: str, sender: Sender, text: str, key: str | None) -> Sent:
        room, message = self.rooms.open(name), said(sender, text)
        readers, message.once = self.presence.audience(room, sender.key), key and f"post {room.id} {key}"
        if earlier := self.history.earlier_try(message):
            return Sent(id=earlier.id, to=list(map(self.rooms.handle, readers)))
        for reader in readers if sender.role == "owner" else ():
            self.loops.owner_spoke(reader)
        return Sent(id=self.mail.send(message, readers, [room.id]).id, to=list(map(self.rooms.handle, readers)))

    def _new(self, name: str, words: list[str]) -> str:
        if self.rooms.find(name):
            raise CoveyError(f"There is already a room named {name}.")
        return f"Made the room {self.rooms.open(name).name}."

    def _rename(self, name: str, words: list[str]) -> str:
        room = self.rooms.save(replace(self.rooms.named(name), name=checked_room_name(words[0])))
        return f"The room {name} is now {room.name}."

    def _clear(self, name: str, words: list[str]) -> str:
        self.history.clear(self.rooms.named(name).id)
        return f"Cleared the discussion of {name}."

    def _delete(self, name: str, words: list[str]) -> str:
        room = self.rooms.named(name)
        if room.workspace is not None:
            raise CoveyError(f"{name} is the main room of {self.workspaces[room.workspace].name}; clear it instead.")
        for running in [one for one in self.tables.running.values() if one.room == room.id]:
            self.tables.stop(running)
        for member in [one for one in self.rooms.members.values() if one.room == room.id]:
            self.presence.move(member, None)
        self.tasks.clear(room.id)
        self.history.clear(room.id)
        self.rooms.remove(room)
        return f"Deleted the room {name}."

    def _add(self, name: str, words: list[str]) -> str:
        room, members = self.rooms.named(name), list(map(self.presence.find, dict.fromkeys(words)))
        for member in members:
            self.presence.move(member, room, by_hand=True)
        return f"Put {', '.join(self.rooms.handle(member.key) for member in members)} in {name}."

    def _remove(self, name: str, words: list[str]) -> str:
        members = [self._member_of(self.rooms.named(name), word) for word in dict.fromkeys(words)]
        for member in members:
            self.presence.move(member, None)
        return f"Took {', '.join(self.rooms.handle(member.key) for member in members)} out of {name}."

    def _coordinator(self, name: str, words: list[str]) -> str:
        room = self.rooms.named(name)
        self.presence.appoint(room, self._member_of(room, words[0]) if words else None)
        return mail_format.coordination(room.coordinator and self.rooms.handle(room.coordinator))

    def _member_of(self, room: Room, address: str) -> Member:
        if (member := self.presence.find(address)).room != room.id:
            raise CoveyError(f"{self.rooms.handle(member.key)} is not in the room {room.name}.")
        return member
