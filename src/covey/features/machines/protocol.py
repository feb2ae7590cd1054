"""What two hosts say to each other. The near one ran `machine add`, and the far one is reached through SSH.

A link opens with MARK, a `FarGreeting` and a `NearGreeting`, each on a line. Frames follow.

    near asks far   ready, call, upload, seat, speak, letter, and what `board/remote/protocol.py` lists
    near tells far  cancel-turn, may-type, and for each open page: page-opened, page, keys, page-closed
    far asks near   letter, and nothing else
    far tells near  snapshot, command, and for each open page: frame, notice
"""

from typing import Annotated, Any

from pydantic import BaseModel, Field, RootModel

from covey.access.identity.device_rights import Right
from covey.base.readers import Door

MARK = b"\0covey link\n"
"""The start of a link. Whatever comes before it is from a shell's start-up files."""
MAX_HOLDING_CARDS = 50
Short = Annotated[str, Field(max_length=300)]
Number = Annotated[int, Field(ge=0, lt=1 << 53)]


class LinkMessage(BaseModel):
    """A body that crosses a link as JSON."""

    def packed(self) -> bytes:
        return self.model_dump_json().encode()


class FarGreeting(LinkMessage):
    """The far end's first line. Every version must be able to read it, to say that the versions differ."""

    version: Annotated[str, Field(pattern=r"^[\w.+-]{1,40}$")]
    identity: Annotated[str, Field(pattern=r"^\w{1,64}$")]


class NearGreeting(LinkMessage):
    """The near end's first line."""

    identity: Short
    name: Short
    """The name that the near machine would like."""
    your_name: Short
    your_number: Number
    start: bool
    """Whether the person asked for this link just now, so that it does what `covey start` would."""


class CallerDescription(LinkMessage):
    """A caller other than the owner at the computer, as its own host knows it."""

    key: Short
    name: Short
    rights: list[Right] | None = None
    """The rights of a paired device, which it keeps to on every machine."""
    is_script: bool = False


class RemoteCall(LinkMessage):
    """A call of a tool. With no `who`, it is the owner's."""

    who: CallerDescription | None
    tool: Short
    arguments: dict[str, Any]
    door: Door = Door.COMMAND_LINE
    columns: Annotated[int, Field(ge=1, lt=1 << 16)] | None = None
    is_attended: bool = False
    """Whether a command waits for it, which wants a `CallStanding` whenever that changes."""


class RemoteReply(LinkMessage):
    """The answer to a call."""

    result: Short = ""
    """The name of the result's class, whose types say which of the fields are ids."""
    plain: str
    fields: dict[str, Any]
    exit_code: Annotated[int, Field(ge=0, le=255)]


class FollowUpWait(LinkMessage):
    """The arguments of the `wait` that carries on with a call, should its answer be lost."""

    pane: Number | None = None
    turn: Number | None = None
    command: Number | None = None
    timeout: Annotated[float, Field(ge=0, le=86400)]


class CallStanding(LinkMessage):
    """What a call waits for, and the first of the cards that hold it up."""

    words: Short
    cards: Annotated[list[Number], Field(max_length=MAX_HOLDING_CARDS)]


class CallReport(RootModel[FollowUpWait | CallStanding]):
    """What the far end says about a call before it answers."""


class Letter(LinkMessage):
    """A message, or the late outcome of a call."""

    id: Number
    """A number that grows with each letter on a link, which is how one that is sent again is known."""
    who: CallerDescription | None
    to: Short
    text: str
    wake: bool = False
    about: Annotated[str, Field(pattern=r"^(turn|approval) [0-9]{1,15}$")] | None = None
    """The turn or approval whose outcome this is, if any. Then `to` is the key of its caller."""


class LetterReceipt(LinkMessage):
    """The answer to a letter."""

    refused: bool = False
    code: Short | None = None
    """The code of the failure, for a refusal."""
    note: str = ""


class SeatRequest(LinkMessage):
    who: CallerDescription | None
    pane: Short


class SeatOffer(LinkMessage):
    pane: Number
    handle: Short
    agent: Short
    conversation: Short | None
    last_answer: str | None


class SpeakRequest(LinkMessage):
    """A seat's turn to speak. Asking again with the same key never prompts again."""

    key: Short
    pane: Number
    conversation: Short | None
    text: str


class StoredUpload(LinkMessage):
    """Where an uploaded file is."""

    path: Annotated[str, Field(pattern=r"^/[^\x00-\x1f\x7f-\x9f]*$", max_length=4096)]
