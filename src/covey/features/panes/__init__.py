"""Panes: starting, listing, reading, typing into, attaching to and closing them."""

from covey.agents.delivery.turns import Turns
from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.api.viewers import Viewers
from covey.features.panes import topics
from covey.features.panes.events import PaneEvents
from covey.features.panes.exec_in_place import ProgramExecutor
from covey.features.panes.handoff import Handoffs
from covey.features.panes.revealer import PaneRevealer
from covey.features.panes.starter import PaneStarter
from covey.features.panes.tools.action import RunPageAction
from covey.features.panes.tools.attach import Attach
from covey.features.panes.tools.close import Close
from covey.features.panes.tools.explain import Explain
from covey.features.panes.tools.focus import Focus
from covey.features.panes.tools.launch import LaunchHere
from covey.features.panes.tools.mode import Mode
from covey.features.panes.tools.new import New
from covey.features.panes.tools.panes import ListPanes
from covey.features.panes.tools.read import Read
from covey.features.panes.tools.rename import RenamePane
from covey.features.panes.tools.send_keys import PressKeys, Send
from covey.features.panes.tools.status import ShowCallerStatus
from covey.features.panes.tools.switch import Switch
from covey.features.panes.views import PaneViews
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces


def _connect(views: PaneViews, panes: Panes, workspaces: Workspaces, turns: Turns, viewers: Viewers) -> None:
    for shown in panes, workspaces, turns, views.tabs, views.watchers, views.settings, views.checkouts:
        shown.changed.connect(views.changed.emit)
    views.failures.changed.connect(views.changed.emit)
    views.limits.changed.connect(views.changed.emit)
    viewers.resized.connect(views.changed.emit)


def _resume(events: PaneEvents) -> None:
    events.resume()


FEATURE = Feature(
    purpose=Purpose.DIRECTING,
    services=[PaneStarter, PaneRevealer, PaneViews, ProgramExecutor, Handoffs, PaneEvents],
    tools=[
        RunPageAction,
        Attach,
        Close,
        Explain,
        Focus,
        PressKeys,
        LaunchHere,
        ListPanes,
        Mode,
        New,
        Read,
        RenamePane,
        Send,
        ShowCallerStatus,
        Switch,
    ],
    topics=[topics.PANES, topics.CLOSED, topics.PAGE_ACTIONS],
    connect=_connect,
    resume=_resume,
)
