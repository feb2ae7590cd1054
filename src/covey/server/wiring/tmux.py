"""Make the links to the sessions that tmux and herdr host."""

from covey.agents.detect.watchers import Watchers
from covey.features.herdr.sessions import HerdrSessions
from covey.features.tmux.links import TmuxLinks
from covey.features.tmux.listing import PREFIX
from covey.server.wiring.parts import Parts
from covey.store.database import Database
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces


def assemble_links(parts: Parts) -> tuple[TmuxLinks, HerdrSessions]:
    """Before the panes are taken over, since some of those are linked ones."""
    panes, workspaces = parts.get(Panes), parts.get(Workspaces)
    tmux = parts.provide("tmux", TmuxLinks(parts.get(Database), panes, workspaces, parts.get(Watchers)))
    panes.sources[PREFIX] = tmux
    return tmux, parts.provide("herdr", HerdrSessions(workspaces))
