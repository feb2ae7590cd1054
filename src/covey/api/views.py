"""What callers see of workspaces, panes and turns, by any transport."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from covey.agents.status import State, TurnStatus
from covey.agents.transcripts import Usage
from covey.base.ids import PaneHandle, PaneId, RoomName, SentenceField, TabId, TurnId, WorkspaceId
from covey.workspace.pane import PaneKind
from covey.workspace.split_tree import Node


class QueuedPrompt(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    turn: TurnId
    sender: str
    status: TurnStatus
    held: SentenceField | None
    """The reason why the prompt has not been typed yet."""
    text: str
    """The first few hundred characters of the prompt."""
    cancellable: bool
    held_by_chat: bool = False
    """Whether the unsent text of the pane's chat view holds the prompt back."""
    announces_mail: bool = False
    """Whether the prompt is Covey's own notice of mail."""


class SubagentView(BaseModel):
    id: str
    kind: str
    tool: str | None
    """The last tool that the subagent used."""
    since: float


class Arrival(BaseModel):
    """The last message that came for a pane."""

    id: int
    sender: str
    text: str
    """The start of the message."""
    time: float


@dataclass(frozen=True)
class Held:
    """Mail that should wake a pane, and cannot yet."""

    count: int
    reason: str
    since: float
    can_force: bool


class FailedTurn(BaseModel):
    """A turn whose failure stands."""

    turn: TurnId
    reason: str
    held: int
    """How many prompts wait until it has been retried or dismissed."""


class PaneLimit(BaseModel):
    """The usage limit that a pane's account has reached."""

    account: str
    reason: str
    resets: float | None


class PaneView(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    pane: PaneId
    handle: PaneHandle
    name: str | None
    address: str | None
    """A linked pane's address in the program that owns it."""
    kind: PaneKind
    workspace: WorkspaceId
    """The workspace, or 0 for a linked pane whose folder lies in none."""
    tab: TabId | None
    cwd: str
    branch: str | None
    target: str | None
    """An editor's file, or a preview's URL."""
    line: int | None
    unsaved: bool
    started_by: str | None
    starter_pane: PaneId | None
    created: float
    activity: float
    since: float
    """The time at which the pane entered its state."""
    agent: str | None = None
    skips_approvals: bool = False
    usage: Usage | None = None
    subagents: list[SubagentView] = []
    conversation: str | None = None
    has_transcript: bool = False
    chat: bool | None = None
    """Whether the pane is shown as a chat. None leaves that to the setting."""
    state: State = "idle"
    reason: str | None = None
    unseen: bool = False
    asleep: bool = False
    """Whether the agent's processes have been ended. A key or a prompt resumes it."""
    room: RoomName | None = None
    unread: int = 0
    held: Held | None = None
    arrival: Arrival | None = None
    pid: int | None = None
    exit_code: int | None = None
    cols: int = 0
    rows: int = 0
    program: str = ""
    last_line: str = ""
    last_answer: str | None = None
    prompts: list[QueuedPrompt] = []
    """Turns that have not ended, oldest first."""
    failure: FailedTurn | None = None
    """The failed turn that has been neither retried nor dismissed."""
    limit: PaneLimit | None = None
    """The usage limit that holds the work of the pane's account."""
    machine: str | None = None
    """The name of the machine that the pane is on, if that is another machine."""


class TabView(BaseModel):
    tab: TabId
    name: str | None
    layout: Node | None
    panes: list[PaneId]
    created: float
    activity: float


class WorkspaceView(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    workspace: WorkspaceId
    name: str
    folder: str
    closed: bool
    skips_approvals: bool
    tabs: list[TabView]
    current_tab: TabId | None
    created: float
    opened: float
    """The time at which the workspace was last opened or brought into view."""
    activity: float
    machine: str | None = None


class AgentView(BaseModel):
    agent: str
    name: str
    installed: bool
    install: str
    """The command that installs the agent."""
    models: list[str]
    """The models that Covey knows of. The agent may take others."""


class ClosedView(BaseModel):
    pane: PaneId
    handle: PaneHandle
    conversation: str | None = None
    """The conversation that the pane's agent would resume."""
