"""The browser's WebSocket protocol. The page's types are generated from these models.

Text frames are the JSON messages below. Binary frames carry terminal bytes, with big-endian headers:

    host to page   OUTPUT    u8 0, u32 pane, bytes
                   SCREEN    u8 1, u32 pane, u16 cols, u16 rows, bytes that rebuild it in a freshly reset terminal
    page to host   input     u32 pane, bytes
"""

import struct
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from covey.access.approvals.views import ApprovalView
from covey.access.identity.devices import DeviceView
from covey.api.page_commands import ActionName, RunAction, ShowNotice, ShowPane
from covey.api.views import AgentView, ClosedView, PaneView, WorkspaceView
from covey.features.herdr.session import HerdrAgent
from covey.features.machines.remote_state import MachineView
from covey.features.notifications.alerts import Alert
from covey.features.rooms.views import RoomView, TableView
from covey.features.teams.tools.team import TeamMember
from covey.features.tmux.links import TmuxView
from covey.features.worktrees.views import GitView
from covey.store.settings import Settings

OUTPUT = struct.Struct(">BI")
SCREEN = struct.Struct(">BIHH")
INPUT = struct.Struct(">I")


class Overview(BaseModel):
    """Everything the page shows apart from the terminals. Sent on connecting and after each change."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    type: Literal["overview"]
    workspaces: list[WorkspaceView]
    panes: list[PaneView]
    closed: list[ClosedView]
    """Panes that `close` with `undo` can bring back. The one closed last comes last."""
    approvals: list[ApprovalView]
    agents: list[AgentView]
    teams: dict[str, list[TeamMember]]
    alert: Alert | None
    """The one notification to show. None withdraws it."""
    light_until: float | None = 0
    """Until this time, a program that asked was told of a light background. None while that is still so."""
    settings: Settings
    settings_problem: str | None
    """Why config.toml cannot be read."""
    policy_revision: int
    activity_revision: int
    """These two change when `policy` and `activity` would answer differently."""
    rooms: list[RoomView]
    tables: list[TableView]
    """Those that are running."""
    languages_revision: int
    """It changes when `languages` would answer differently."""
    board_revision: int
    """It changes with any task or note."""
    git: list[GitView]
    machines: list[MachineView]
    """What is on them is in the lists above, under ids of its own."""
    tmux: list[TmuxView]
    """The linked servers. Their panes are among the others."""
    herdr: list[HerdrAgent]
    actions: dict[ActionName, str]
    devices: list[DeviceView] = []
    device: DeviceView | None = None
    """The paired device that this page is on. It is sent only what its rights cover."""
    home: str
    """The person's home folder, for shortening paths."""


class Watch(BaseModel):
    """Start or stop a pane's stream. It opens with a SCREEN frame; more follow after a resize or a lag."""

    type: Literal["watch"]
    pane: int
    on: bool
    resume: bool = False
    """The page has drawn every frame of this pane so far, so the stream may go on from where it stopped."""


class Fit(BaseModel):
    """The size this page has room for. It applies unless another open page typed there last."""

    type: Literal["fit"]
    pane: int
    cols: int
    rows: int


class Seen(BaseModel):
    """The person is looking at the pane, which clears its `unseen` flag."""

    type: Literal["seen"]
    pane: int


class Looking(BaseModel):
    """What the page shows. Sent on connecting, and whenever it changes."""

    type: Literal["looking"]
    attentive: bool
    """The page is visible and its window has the focus."""
    visible: bool = False
    tab: int | None
    panes: list[int]
    light: bool = False
    """It has the light theme."""


class FollowActivity(BaseModel):
    """While a page follows the activity, each change to it brings an overview."""

    type: Literal["follow-activity"]
    on: bool


class Drawn(BaseModel):
    """The page has finished with this many more bytes of binary frames, headers included.

    Every frame must be counted, also one for a pane it no longer shows: large ones wait while 1 MiB is outstanding.
    """

    type: Literal["drawn"]
    bytes: int


HostMessage = Annotated[Overview | ShowPane | ShowNotice | RunAction, Field(discriminator="type")]
PageMessage = Annotated[Watch | Fit | Seen | Looking | FollowActivity | Drawn, Field(discriminator="type")]
page_message: TypeAdapter[PageMessage] = TypeAdapter(PageMessage)
