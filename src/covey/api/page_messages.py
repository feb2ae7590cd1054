"""The browser's WebSocket protocol. The page's types are generated from these models.

Text frames are JSON. The page sends the messages below, and those that features declare. The host sends the page
commands, and `{"type": "state", "topics": {NAME: VALUE}, "stale": [NAME]}`. The first state has every topic that the
page may see, and each later one has those that have changed. A state comes before any command that refers to it.

Binary frames carry terminal bytes, with big-endian headers:

    host to page   OUTPUT    u8 0, u32 pane, bytes
                   SCREEN    u8 1, u32 pane, u16 cols, u16 rows, bytes that rebuild it in a freshly reset terminal
                   PICTURE   u8 2, u32 pane, a `PictureChange` as JSON, to a page that asked for pictures
    page to host   input     u32 pane, bytes
"""

import struct
from typing import ClassVar, Literal, get_args

from pydantic import BaseModel

from covey.access.identity.device_rights import Needs
from covey.terminal.screen.input_events import InputEvent

OUTPUT = struct.Struct(">BI")
SCREEN = struct.Struct(">BIHH")
PICTURE_KIND = 2
INPUT = struct.Struct(">I")
INPUT_NEEDS: Needs = ("type",)


class PageMessage(BaseModel):
    """A JSON message from a page. Each subclass has a `type` field whose one literal value names it."""

    device: ClassVar[Needs | None] = None
    """The rights that a paired device needs to send it. With None, no device may."""

    @classmethod
    def kind(cls) -> str:
        return str(get_args(cls.model_fields["type"].annotation)[0])


class Watch(PageMessage):
    """Start or stop a pane's stream. It opens with a SCREEN frame; more follow after a resize or a lag."""

    device = ("watch",)

    type: Literal["watch"]
    pane: int
    on: bool
    resume: bool = False
    """The page has drawn every frame of this pane so far, so the stream may go on from where it stopped."""
    pictures: bool = False
    """The page has no terminal emulator, and wants the screen's rows in place of the output."""


class Input(PageMessage):
    """A key, a paste or the mouse from a page with no terminal emulator, which the pane's own host encodes."""

    type: Literal["input"]
    pane: int
    event: InputEvent


class Fit(PageMessage):
    """The size this page has room for. It applies unless another open page typed there last.

    No device may send it, so none ever sets a pane's size.
    """

    type: Literal["fit"]
    pane: int
    cols: int
    rows: int


class Seen(PageMessage):
    """The person is looking at the pane, which clears its `unseen` flag."""

    device = ("watch",)

    type: Literal["seen"]
    pane: int


class Looking(PageMessage):
    """What the page shows. Sent on connecting, and whenever it changes."""

    device = ()

    type: Literal["looking"]
    attentive: bool
    """The page is visible and its window has the focus."""
    visible: bool = False
    tab: int | None
    panes: list[int]
    light: bool | None = False
    """Whether the page has the light theme, if it knows."""


class Drawn(PageMessage):
    """The page has finished with this many more bytes of binary frames, headers included.

    Every frame must be counted, also one for a pane it no longer shows: large ones wait while 1 MiB is outstanding.
    """

    device = ()

    type: Literal["drawn"]
    bytes: int


PaneMessage = Watch | Input | Fit | Seen
TERMINAL_MESSAGES = (Watch, Input, Fit, Seen, Looking, Drawn)
"""The messages that the transport itself handles. Features declare the others."""
