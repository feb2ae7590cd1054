"""What the page is sent of the panes."""

from covey.api.page_commands import ACTIONS, ActionName
from covey.api.topics import Crossing, Source, Topic, joined
from covey.api.views import ClosedView, PaneView
from covey.features.panes.views import PaneViews, folders_of
from covey.workspace.closing import Closed, Closer
from covey.workspace.pane import running_agent
from covey.workspace.panes import Panes


def _panes(panes: Panes, views: PaneViews) -> Source[list[PaneView]]:
    """The open panes of this machine and the linked ones."""

    def read() -> list[PaneView]:
        views.checkouts.refresh(folders_of(panes.by_id.values()))
        return views.panes(panes.by_id.values())

    return Source(read, [views.changed, views.mail.changed], lambda: views.read_branches(panes.by_id.values()))


def _adopt(panes: list[PaneView], machine: str) -> list[PaneView]:
    return [pane.model_copy(update={"machine": machine}) for pane in panes]


def _offline(panes: list[PaneView]) -> list[PaneView]:
    """Keep a machine's panes in their places, although nothing is known of them any more."""
    unknown = {"state": "unknown", "reason": "link down", "unseen": False, "prompts": [], "subagents": []}
    return [pane if pane.state == "exited" else pane.model_copy(update=unknown) for pane in panes]


def _closed_view(closed: Closed) -> ClosedView:
    conversation = closed.record.conversation if running_agent(closed.record) else None
    return ClosedView(pane=closed.id, handle=closed.handle, conversation=conversation)


def _closed(closer: Closer) -> Source[list[ClosedView]]:
    """The panes that `close` with `undo` can bring back. The one closed last comes last."""
    return Source(lambda: [_closed_view(closed) for closed in closer.recent], [closer.changed])


def _own_last(own: list[ClosedView], others: list[list[ClosedView]]) -> list[ClosedView]:
    return joined([], others) + own


def _actions() -> Source[dict[ActionName, str]]:
    """The view actions that `action` can run, with what each does."""
    return Source(lambda: ACTIONS)


PANES = Topic[list[PaneView]]("panes", _panes, device=("watch",), crossing=Crossing([], joined, _adopt, _offline))
CLOSED = Topic[list[ClosedView]]("closed", _closed, crossing=Crossing([], _own_last, offline=lambda closed: []))
PAGE_ACTIONS = Topic("actions", _actions)
