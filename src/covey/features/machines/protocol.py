"""What two hosts say to each other. The near one ran `machine add`, and the far one is reached through SSH.

A link opens with MARK and a `FarGreeting` from the far end and a `NearGreeting` from the near end, each on a line. Frames follow.

    near asks far   ready, call, upload, seat, speak, letter
    near tells far  hush, typists, and for each open page: page-opened, page, keys, page-closed
    far asks near   letter, and nothing else
    far tells near  overview, cue, and for each open page: frame, notice
"""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from covey.access.identity.device_rights import Right

MARK = b"\0covey link\n"
"""Whatever comes before it is from a shell's start-up files."""
Short = Annotated[str, Field(max_length=300)]
Number = Annotated[int, Field(ge=0, lt=1 << 53)]


class LinkMessage(BaseModel):
    def packed(self) -> bytes:
        return self.model_dump_json().encode()


class FarGreeting(LinkMessage):
    """Every version must be able to read this one."""

    version: Annotated[str, Field(pattern=r"^[\w.+-]{1,40}$")]
    identity: Annotated[str, Field(pattern=r"^\w{1,64}$")]


class NearGreeting(LinkMessage):
    identity: Short
    name: Short
    """What the near machine would like to be called."""
    your_name: Short
    your_number: Number
    start: bool
    """The person asked for this link just now, so it does what `covey start` would."""


class CallerDescription(LinkMessage):
    """A caller other than the owner at the computer, as its own host knows it."""

    key: Short
    name: Short
    rights: list[Right] | None = None
    """The rights of a paired device, which it keeps to on every machine."""
    is_script: bool = False


class RemoteCall(LinkMessage):
    who: CallerDescription | None
    tool: Short
    arguments: dict[str, Any]


class RemoteReply(LinkMessage):
    """The answer to a call."""

    result: Short = ""
    """The name of the result's class, whose types say which of the fields are ids."""
    plain: str
    fields: dict[str, Any]
    exit_code: Annotated[int, Field(ge=0, le=4)]


class FollowUpWait(LinkMessage):
    """The arguments of the `wait` that carries on with a call, should its answer be lost."""

    pane: Number | None = None
    turn: Number | None = None
    command: Number | None = None
    timeout: Annotated[float, Field(ge=0, le=86400)]


class Letter(LinkMessage):
    id: Number
    """It grows with each letter on a link, which is how one that is sent again is known."""
    who: CallerDescription | None
    to: Short
    text: str
    wake: bool = False
    about: Annotated[str, Field(pattern=r"^(turn|approval) [0-9]{1,15}$")] | None = None
    """It is the outcome of a call, and `to` is the key of its caller."""


class LetterReceipt(LinkMessage):
    """The answer to a letter."""

    refused: bool = False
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
