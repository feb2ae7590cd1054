"""What tools ask of the open pages."""

from typing import Literal

from pydantic import BaseModel

from covey.base.ids import PaneId, TabId, WorkspaceId
from covey.base.signals import Signal

ActionName = Literal[
    "next-needing",
    "next-pane",
    "previous-pane",
    "next-tab",
    "previous-tab",
    "next-workspace",
    "previous-workspace",
    "maximise",
    "toggle-sidebar",
    "toggle-explorer",
]
ACTIONS: dict[ActionName, str] = {
    "next-needing": "Go to the next agent that needs the person",
    "next-pane": "Go to the next pane",
    "previous-pane": "Go to the previous pane",
    "next-tab": "Go to the next tab",
    "previous-tab": "Go to the previous tab",
    "next-workspace": "Go to the next workspace",
    "previous-workspace": "Go to the previous workspace",
    "maximise": "Maximise the current pane, or restore it",
    "toggle-sidebar": "Show or hide the sidebar",
    "toggle-explorer": "Show or hide the file explorer",
}


class ShowPane(BaseModel):
    """Bring a workspace, a tab or a pane into view. The keyboard stays where it is unless `keyboard` is set."""

    type: Literal["show"]
    workspace: WorkspaceId
    tab: TabId | None
    pane: PaneId | None
    line: int | None
    keyboard: bool


class ShowNotice(BaseModel):
    """A short notice: from `notify`, or, with no sender, about something the page asked for that could not be done."""

    type: Literal["notice"]
    text: str
    sender: str | None
    pane: PaneId | None


class RunAction(BaseModel):
    """Run a view action, without moving the keyboard."""

    type: Literal["action"]
    action: ActionName


PageCommand = ShowPane | ShowNotice | RunAction


class PageCommands:
    """Passes commands from tools to the open pages."""

    def __init__(self) -> None:
        self.sent: Signal[PageCommand] = Signal()
        self.open_pages = 0
        """How many pages are open."""
        self.links = 0
        """How many machines are linked to this one, each of which passes a notice on to its person."""

    def show(
        self, workspace: int, tab: int | None, pane: int | None = None, line: int | None = None, keyboard: bool = False
    ) -> None:
        self.sent.emit(ShowPane(type="show", workspace=workspace, tab=tab, pane=pane, line=line, keyboard=keyboard))
