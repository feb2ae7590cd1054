"""Going to what needs the person, and to any pane, tab or workspace."""

from functools import partial

from covey.api.views import WorkspaceView
from covey.features.layout.topics import WORKSPACES
from covey.features.needs.topics import NEEDS
from covey.features.needs.views import NeedView
from covey.features.panes.topics import PANES
from covey.features.terminal_ui.drawing.status import group_mark, need_mark, pane_mark, pane_state
from covey.features.terminal_ui.drawing.text import paragraphs
from covey.features.terminal_ui.panels import failures
from covey.features.terminal_ui.panels.board.board import open_board
from covey.features.terminal_ui.panels.cards import open_cards
from covey.features.terminal_ui.panels.diff.working_tree import worktree_named
from covey.features.terminal_ui.panels.diff.worktrees import open_landing
from covey.features.terminal_ui.panels.mail.mail import open_mail_need
from covey.features.terminal_ui.panels.panel import Work
from covey.features.terminal_ui.panels.picker import Choice, Picker
from covey.features.terminal_ui.panels.simple import Pager
from covey.features.terminal_ui.ui import Ui


def workspace_title(workspace: WorkspaceView) -> str:
    name = workspace.name
    return f"{workspace.machine}:{name}" if workspace.machine and not name.startswith(f"{workspace.machine}:") else name


async def open_need(ui: Ui, need: NeedView) -> None:
    """Take the person to where a need is dealt with."""
    ui.close_all()
    ui.last_need = need.id
    if need.pane is not None and ui.topics.pane(need.pane):
        ui.go_to_pane(need.pane)
    pane = ui.topics.pane(need.pane) if need.pane is not None else None
    if pane and (need.kind == "limit" or (pane.failure and pane.failure.turn == need.turn)):
        failures.open_choices(ui, pane)
        return
    if need.kind == "task":
        open_board(ui, need.room, need.task)
    elif need.kind == "landing" and (tree := worktree_named(ui, need.workspace, need.worktree)):
        open_landing(tree)
    elif need.kind == "mail":
        open_mail_need(ui, need)
    elif need.approval is not None:
        open_cards(ui, need.approval)
    elif need.kind in ("failed", "expired") and ui.place.keyboard == need.pane:
        ui.complain(need.sentence())
    elif need.kind not in ("blocked", "done"):
        ui.open(Pager(ui, need.title, partial(paragraphs, need.detail)))
    if need.can_dismiss:
        await ui.call("needs", dismiss=[need.id])


def open_next_need(ui: Ui) -> Work:
    """Go to the most urgent need, or on from it if the person is there already."""
    needs = ui.topics[NEEDS]
    if not needs:
        ui.tell("Nothing needs you.")
        return None
    here = (index for index, need in enumerate(needs) if need.id == ui.last_need and need.pane in (None, ui.place.pane))
    return open_need(ui, needs[(next(here, -1) + 1) % len(needs)])


def first_pane_in_need(ui: Ui) -> int | None:
    return next((need.pane for need in ui.topics[NEEDS] if need.pane), None)


async def _open_workspace(ui: Ui, workspace: WorkspaceView) -> None:
    if workspace.closed:
        await ui.call("workspace", action="open", workspace=str(workspace.workspace))
    ui.go_to(workspace.workspace)


def workspace_choices(ui: Ui) -> list[Choice]:
    panes = ui.topics[PANES]
    return [
        Choice(
            workspace_title(one),
            partial(_open_workspace, ui, one),
            one.folder,
            "closed workspace" if one.closed else "workspace",
            group_mark([pane for pane in panes if pane.workspace == one.workspace], ui.topics[NEEDS]),
        )
        for one in sorted(ui.topics[WORKSPACES], key=lambda one: one.closed)
    ]


def place_choices(ui: Ui) -> list[Choice]:
    """Return rows for all that needs the person, and then for every pane, named tab and workspace."""
    needs = ui.topics[NEEDS]
    names = {one.workspace: workspace_title(one) for one in ui.topics[WORKSPACES]}
    choices = [Choice(one.title, partial(open_need, ui, one), one.detail, "needs you", need_mark(one)) for one in needs]
    for pane in ui.topics[PANES]:
        detail = " · ".join(filter(None, [names.get(pane.workspace), pane.branch, pane.program]))
        go = partial(ui.go_to_pane, pane.pane)
        choices.append(Choice(pane.handle, go, detail, pane_state(pane, needs), pane_mark(pane, needs)))
    for workspace in ui.topics.open_workspaces():
        for tab in workspace.tabs:
            if tab.name:
                go = partial(ui.go_to, workspace.workspace, tab.tab)
                choices.append(Choice(tab.name, go, names[workspace.workspace], "tab"))
    return choices + workspace_choices(ui)


def open_go_to(ui: Ui) -> None:
    ui.open(Picker(ui, "Go to", place_choices(ui)))


def open_workspaces(ui: Ui) -> None:
    ui.open(Picker(ui, "Workspaces", workspace_choices(ui)))
