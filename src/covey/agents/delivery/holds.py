"""Why Covey may not type into an agent's input box just now."""

from typing import NamedTuple

from covey.agents.delivery.snapshot import PaneSnapshot, take_snapshot
from covey.agents.detect.watcher import Watcher


class Hold(NamedTuple):
    """Why a prompt cannot be typed, other than for a moment. A hold without a reason holds nothing."""

    reason: str | None = None
    by_chat: bool = False


def box_obstacle(pane: PaneSnapshot, while_working: bool = False) -> str | None:
    """Return what about the agent and its box stands in the way of a paste. A leftover prompt of Covey's does not."""
    judgement = pane.judgement
    if pane.agent is None:
        return f"{pane.handle} is not running an agent"
    if pane.agent.input is None:
        return pane.agent.why_untypeable
    if while_working and judgement.state == "working" and judgement.box:
        if judgement.box == "draft":
            return f"{pane.handle} has unsent text in its input box"
    elif judgement.obstacle and not pane.holds_leftover:
        return f"{pane.handle} {judgement.obstacle}"
    return f"other text is on its way to {pane.handle}" if pane.awaits_paste else None


def find_hold(pane: PaneSnapshot, while_working: bool = False) -> Hold:
    """Return what stands in the way of a paste, whether the agent or the person."""
    if reason := box_obstacle(pane, while_working):
        return Hold(reason)
    if pane.has_chat_draft:
        return Hold(f"{pane.handle} has unsent text in its chat view", by_chat=True)
    if pane.now < pane.person_until:
        return Hold(f"the person is typing in {pane.handle}")
    return Hold()


def current_hold(watcher: Watcher, refresh: bool = True) -> Hold:
    """Return what would hold a prompt for this pane now, or without `refresh` as of its latest judgement."""
    if refresh:
        watcher.refresh()
    return find_hold(take_snapshot(watcher))


def obstacle(watcher: Watcher) -> str | None:
    """Return why a prompt cannot be typed into this pane now, if it cannot."""
    return current_hold(watcher).reason


def can_submit_now(watcher: Watcher) -> bool:
    """Return whether text could be forced on the agent, although it works or the person has just typed."""
    watcher.refresh()
    return box_obstacle(take_snapshot(watcher), while_working=True) is None
