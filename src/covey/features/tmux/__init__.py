"""Panes that a tmux server hosts, mirrored through its control mode."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.panes.views import PaneViews
from covey.features.tmux import topics
from covey.features.tmux.links import TmuxLinks
from covey.features.tmux.listing import PREFIX
from covey.features.tmux.tools.tmux import KeepTmuxPane, LinkTmux, ListTmuxLinks, ShareTmuxPane, UnlinkTmux
from covey.workspace.panes import Panes


def _connect(panes: Panes, links: TmuxLinks, pane_views: PaneViews) -> None:
    panes.sources[PREFIX] = links
    links.changed.connect(pane_views.changed.emit)


FEATURE = Feature(
    purpose=Purpose.REACHING,
    services=[TmuxLinks],
    tools=[ListTmuxLinks, LinkTmux, UnlinkTmux, KeepTmuxPane, ShareTmuxPane],
    connect=_connect,
    topics=[topics.TMUX],
)
