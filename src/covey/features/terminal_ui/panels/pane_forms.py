"""The forms that start an agent, prompt, make a worktree, open a workspace and rename things."""

from functools import partial

from covey.api.views import AgentView, PaneView, WorkspaceView
from covey.base.errors import CoveyError, NotFoundError, UsageError, WrongStateError
from covey.base.text import counted
from covey.features.connect.topics import AGENTS
from covey.features.machines.topics import MACHINES
from covey.features.panes.topics import PANES
from covey.features.terminal_ui.drawing.geometry import SMALLEST_AREA
from covey.features.terminal_ui.drawing.text import ACCENT, line, paragraphs
from covey.features.terminal_ui.panels.form import NO_OR_YES, Field, Form
from covey.features.terminal_ui.panels.simple import Notice, Pager
from covey.features.terminal_ui.ui import Ui
from covey.features.worktrees.topics import GIT
from covey.terminal.screen.rows import BLANK, Row
from covey.workspace.split_tree import Direction

# An agent is hard to read in less than this, so its pane goes to a new tab unless the person chooses otherwise.
ROOM_FOR_AN_AGENT = 70
_PLACES = {"right": "to the right", "down": "below", "tab": "in a new tab"}


def installed_agents(ui: Ui, workspace: WorkspaceView) -> dict[str, str]:
    """Return the name of each agent that the workspace's machine has, by its id."""
    machine = next((one for one in ui.topics[MACHINES] if one.name == workspace.machine), None)
    agents = ui.topics[AGENTS]
    return {one.agent: one.name for one in agents if (one.agent in machine.installed if machine else one.installed)}


async def open_pane(ui: Ui, place: Direction | str, **arguments: object) -> None:
    """Open a pane beside the current one or in a new tab, and give it the keyboard."""
    workspace = ui.workspace()
    current = ui.topics.pane(ui.place.pane)
    where: dict[str, object] = {"workspace": str(workspace.workspace), "tab": ui.place.tab and str(ui.place.tab)}
    made_tab = None
    if current and place == "tab":
        made_tab = where["tab"] = str((await ui.call("tab", action="new", workspace=where["workspace"]))["tab"])
    elif current:
        where = {"beside": str(current.pane), "split": place}
        ui.place.zoomed.discard(ui.place.tab or 0)
    try:
        opened = await ui.call("new", **where, **arguments)
    except CoveyError:
        if made_tab:
            await ui.call("tab", action="close", workspace=where["workspace"], tab=made_tab)
        raise
    if "pane" in opened:
        ui.go_to_pane(opened["pane"])
    if trouble := opened.get("trouble"):
        ui.complain(trouble)


async def open_shell(ui: Ui, place: Direction | str) -> None:
    """Open a shell in the current pane's folder."""
    ui.lay_out_now()
    current = ui.topics.pane(ui.place.pane)
    area = ui.arrangement.areas.get(current.pane) if current else None
    if area and place != "tab":
        room, least = (area.width - 1, SMALLEST_AREA[0]) if place == "right" else (area.height, SMALLEST_AREA[1])
        if room < 2 * least:
            raise WrongStateError(f"There is no room to split this pane; {ui.keymap.label('new_tab')} opens a tab.")
    try:
        await open_pane(ui, place, cwd=current and current.cwd, worktree=False)
    except NotFoundError:
        # That folder may have been removed.
        await open_pane(ui, place, worktree=False)


def _install_rows(agents: list[AgentView], width: int) -> list[Row]:
    rows = [*paragraphs("Run one of these in a shell, and then try again.", width), BLANK]
    for agent in agents:
        if agent.install:
            rows += [line([" ", agent.name], width), *paragraphs(agent.install, width, ACCENT, indent="   ")]
    return rows


async def open_new_agent(ui: Ui) -> None:
    workspace = ui.workspace()
    if not installed_agents(ui, workspace):
        await ui.topics.values.prepare()
    agents = installed_agents(ui, workspace)
    if not agents:
        ui.open(Pager(ui, "No agent is installed", partial(_install_rows, ui.topics[AGENTS])))
        return
    used = [pane.agent for pane in ui.topics[PANES] if pane.agent in agents]
    area = ui.arrangement.areas.get(ui.place.pane or 0)
    git = next((one for one in ui.topics[GIT] if one.workspace == workspace.workspace), None)
    fields = [
        Field("prompt", "First task", placeholder="optional", multiline=True),
        Field("agent", "Agent", used[-1] if used else "", options=agents),
        Field("place", "Place", "right" if area and area.width > 2 * ROOM_FOR_AN_AGENT else "tab", options=_PLACES),
        Field("name", "Name", placeholder="optional"),
        Field("model", "Model", placeholder="the agent's own choice"),
    ]
    if git:
        fields.insert(2, Field("worktree", "Own worktree", "yes" if git.isolates else "", options=NO_OR_YES))

    async def start(values: dict[str, str]) -> None:
        optional = {name: values[name].strip() or None for name in ("prompt", "name", "model")}
        worktree = bool(values["worktree"]) if git else None
        await open_pane(ui, values["place"], agent=values["agent"], worktree=worktree, **optional)

    ui.open(Form(ui, "New agent", fields, start, verb="starts it", draft="new agent", action="new_agent"))


def open_new_worktree(ui: Ui) -> None:
    workspace = ui.workspace()
    fields = [
        Field("name", "Name", placeholder="optional"),
        Field("base", "From", placeholder="the current commit"),
        Field("branch", "Or on branch", placeholder="one that exists"),
        Field("agent", "Open in it", options={"": "a shell"} | installed_agents(ui, workspace)),
    ]

    async def make(values: dict[str, str]) -> None:
        given = {name: values[name].strip() or None for name in ("name", "base", "branch")}
        made = await ui.call("worktree", action="new", workspace=str(workspace.workspace), **given)
        ui.tell(f"Made the worktree {made['name']}.")
        try:
            await open_pane(ui, "tab", cwd=made["path"], agent=values["agent"] or None, worktree=False)
        except CoveyError as error:
            # The form is done with, since sending it again would make a second worktree.
            ui.open(Notice(ui, f"Made the worktree {made['name']}, but no pane in it", str(error)))

    ui.open(Form(ui, "New worktree", fields, make, verb="makes it", draft="new worktree", action="new_worktree"))


def open_prompt(ui: Ui) -> None:
    workspace = ui.workspace()
    agents = [
        pane
        for pane in ui.topics[PANES]
        if pane.agent and pane.state != "exited" and pane.workspace == workspace.workspace
    ]
    if not agents:
        raise NotFoundError(f"No agent is running in this workspace; {ui.keymap.label('new_agent')} starts one.")
    groups = {str(pane.pane): [pane] for pane in agents}
    labels = {str(pane.pane): pane.handle for pane in agents}
    if len(agents) > 1:
        groups["all"] = agents
        labels["all"] = f"all {len(agents)} agents of this workspace"

    async def send(values: dict[str, str]) -> None:
        if not values["text"].strip():
            raise UsageError("Write a prompt first.")
        chosen = groups[values["to"]]
        if len(chosen) == 1:
            await _prompt(ui, chosen[0], values["text"])
            return
        refusals = []
        for pane in chosen:
            try:
                await _prompt(ui, pane, values["text"])
            except CoveyError as error:
                refusals.append(f"{pane.handle}: {error}")
        if len(refusals) == len(chosen):
            raise WrongStateError(" ".join(refusals))
        summary = f"Prompted {counted(len(chosen) - len(refusals), 'agent')}."
        (ui.complain if refusals else ui.tell)(" ".join([summary, *refusals]))

    fields = [Field("text", "Prompt", multiline=True), Field("to", "To", str(ui.place.pane), options=labels)]
    ui.open(Form(ui, "Prompt", fields, send, verb="sends it", draft=f"prompt {workspace.workspace}", action="prompt"))


async def _prompt(ui: Ui, pane: PaneView, text: str) -> None:
    # With no time to wait, the answer comes as soon as the prompt is stored. The pane shows the rest.
    turn = await ui.call("prompt", pane=str(pane.pane), text=text, no_wait=True, timeout=0)
    held = turn["reason"] if turn["status"] == "queued" else None
    ui.tell(f"The prompt for {pane.handle} waits: {held}" if held else f"Prompted {pane.handle}.")


def open_new_workspace(ui: Ui) -> None:
    machines = {one.name: one.name for one in ui.topics[MACHINES] if one.target}
    fields = [
        Field("folder", "Folder", placeholder="such as ~/code/shop"),
        Field("name", "Name", placeholder="optional"),
    ]
    if machines:
        fields.append(Field("machine", "Machine", options={"": "this one"} | machines))

    async def open_it(values: dict[str, str]) -> None:
        optional = {name: values.get(name, "").strip() or None for name in ("name", "machine")}
        ui.go_to(
            (await ui.call("workspace", action="new", workspace=values["folder"].strip(), **optional))["workspace"]
        )

    ui.open(Form(ui, "Open a folder", fields, open_it, verb="opens it", draft="new workspace", action="new_workspace"))


def _open_rename(ui: Ui, what: str, number: int, name: str, tool: str, **arguments: object) -> None:
    async def rename(values: dict[str, str]) -> None:
        await ui.call(tool, **arguments, **{what: str(number)}, name=values["name"].strip())

    draft = f"rename {what} {number}"
    fields = [Field("name", "Name", name)]
    ui.open(Form(ui, f"Rename this {what}", fields, rename, verb="renames it", draft=draft, action=f"rename_{what}"))


def open_rename_pane(ui: Ui) -> None:
    pane = ui.pane()
    _open_rename(ui, "pane", pane.pane, pane.name or "", "rename")


def open_rename_tab(ui: Ui) -> None:
    tab = ui.tab()
    _open_rename(ui, "tab", tab.tab, tab.name or "", "tab", action="rename", workspace=str(ui.place.workspace))


def open_rename_workspace(ui: Ui) -> None:
    workspace = ui.workspace()
    _open_rename(ui, "workspace", workspace.workspace, workspace.name, "workspace", action="rename")
