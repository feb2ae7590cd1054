"""Panes that a tmux server hosts, mirrored through its control mode."""

from covey.api.feature import Feature
from covey.features.tmux.links import TmuxLinks
from covey.features.tmux.listing import PREFIX
from covey.features.tmux.tools.tmux import Tmux
from covey.workspace.panes import Panes


def _connect(panes: Panes, links: TmuxLinks) -> None:
    panes.sources[PREFIX] = links


FEATURE = Feature(services=[TmuxLinks], tools=[Tmux], connect=_connect)
