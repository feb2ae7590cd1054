"""What the page is sent of the links to tmux."""

from covey.api.topics import Source, Topic
from covey.features.tmux.links import TmuxLinks, TmuxView
from covey.workspace.panes import Panes


def _tmux(links: TmuxLinks, panes: Panes) -> Source[list[TmuxView]]:
    """The linked tmux servers. Their panes are among the others."""
    return Source(links.views, [links.changed, panes.changed])


TMUX = Topic("tmux", _tmux)
