"""How a pane's state and a need are marked. A mark has a shape of its own, so that colour never stands alone."""

from collections.abc import Collection, Iterable

from covey.api.views import PaneView
from covey.features.needs.views import NeedKind, NeedView
from covey.features.terminal_ui.drawing.text import ACCENT, BAD, DIM, GOOD, WARNING, Span

_BLOCKED = ("!", f"1;{WARNING}")
_FAILED = ("✗", BAD)
_WORKING = ("●", ACCENT)
_NEED_MARKS: dict[NeedKind, Span] = {
    "card": _BLOCKED,
    "question": ("?", f"1;{WARNING}"),
    "blocked": _BLOCKED,
    "failed": _FAILED,
    "expired": _FAILED,
    "done": ("✓", GOOD),
}
_STATE_MARKS: dict[str, Span] = {"blocked": _BLOCKED, "working": _WORKING, "unknown": ("◌", DIM), "exited": ("■", DIM)}
# The other kinds name a pane only as the place to look.
_OF_A_PANE = _NEED_MARKS.keys()


def need_mark(need: NeedView) -> Span:
    return _NEED_MARKS.get(need.kind, ("◆", WARNING))


def _first_need(panes: Collection[int], needs: Iterable[NeedView]) -> NeedView | None:
    return next((need for need in needs if need.pane in panes and need.kind in _OF_A_PANE), None)


def pane_mark(pane: PaneView, needs: Iterable[NeedView]) -> Span:
    if need := _first_need([pane.pane], needs):
        return need_mark(need)
    if pane.asleep:
        return ("☾", DIM)
    return _FAILED if pane.exit_code else _STATE_MARKS.get(pane.state, ("○", DIM))


def pane_state(pane: PaneView, needs: Iterable[NeedView]) -> str:
    """Return a pane's state in a word or two."""
    if pane.state == "exited":
        return "exited" if pane.exit_code is None else f"exited {pane.exit_code}"
    need = _first_need([pane.pane], needs)
    if need and pane.state == "idle" and need.kind in ("done", "failed"):
        return need.kind
    return "asleep" if pane.asleep else pane.state


def group_mark(panes: Collection[PaneView], needs: Iterable[NeedView]) -> Span:
    """Return the mark that stands for a tab or a workspace, which is a space while all is quiet there."""
    if need := _first_need({pane.pane for pane in panes}, needs):
        return need_mark(need)
    return _WORKING if any(pane.state == "working" for pane in panes) else (" ", DIM)
