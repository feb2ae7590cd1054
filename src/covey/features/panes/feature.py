"""Panes: starting, listing, reading, typing into, attaching to and closing them."""

from covey.api.feature import Feature
from covey.features.panes.starter import PaneStarter
from covey.features.panes.tools.attach import Attach
from covey.features.panes.tools.close import Close
from covey.features.panes.tools.explain import Explain
from covey.features.panes.tools.keyboard import Key, Send
from covey.features.panes.tools.launch import LaunchHere, Switch
from covey.features.panes.tools.mode import Mode
from covey.features.panes.tools.new import New
from covey.features.panes.tools.read import Read
from covey.features.panes.tools.showing import Action, Focus, Notify, RenamePane
from covey.features.panes.tools.status import ListPanes, ShowStatus
from covey.features.panes.views import PaneViews

FEATURE = Feature(
    services=[PaneStarter, PaneViews],
    tools=[
        Action,
        Attach,
        Close,
        Explain,
        Focus,
        Key,
        LaunchHere,
        ListPanes,
        Mode,
        New,
        Notify,
        Read,
        RenamePane,
        Send,
        ShowStatus,
        Switch,
    ],
)
