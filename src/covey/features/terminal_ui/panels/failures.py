"""What the person does about a failed turn or a usage limit."""

from functools import partial

from covey.api.views import PaneView
from covey.base.errors import NotFoundError
from covey.base.text import counted
from covey.features.needs.topics import NEEDS
from covey.features.terminal_ui.panels.pane_forms import installed_agents
from covey.features.terminal_ui.panels.picker import Choice, Picker
from covey.features.terminal_ui.panels.simple import Confirmation
from covey.features.terminal_ui.ui import Ui


def open_choices(ui: Ui, pane: PaneView | None = None) -> None:
    """Offer the ways on from a pane's failed turn or limit."""
    pane = pane or ui.pane()
    failure = pane.failure
    if failure is None and pane.limit is None:
        raise NotFoundError(f"{pane.handle} has no failed turn, and is at no usage limit.")
    choices = []
    if failure:
        retry = partial(ui.call, "prompt", pane=str(pane.pane), retry=True, no_wait=True)
        choices.append(Choice("Send it again", retry, failure.reason))
        freed = f"frees {counted(failure.held, 'prompt')}" if failure.held else ""
        needs = [need.id for need in ui.topics[NEEDS] if need.turn == failure.turn]
        choices += [Choice("Dismiss it", partial(ui.call, "needs", dismiss=[need]), freed) for need in needs]
    if pane.limit:
        release = partial(ui.call, "limits", pane=str(pane.pane), release=pane.limit.account)
        choices.append(Choice("Release the held work now", release, pane.limit.reason))
    choices.append(Choice("Hand the work to another agent", partial(open_handoff, ui, pane)))
    ui.open(Picker(ui, f"{pane.handle} {'is at a usage limit' if pane.limit else 'has a failed turn'}", choices))


def open_handoff(ui: Ui, pane: PaneView | None = None) -> None:
    pane = pane or ui.pane()

    def confirm(agent: str, name: str) -> None:
        text = f"Everything that runs in {pane.handle} ends. {name} gets the task, a recap and the state of the files."
        switch = partial(ui.call, "switch", pane=str(pane.pane), agent=agent, handoff=True)
        ui.open(Confirmation(ui, f"Hand the work to {name}?", text, switch))

    agents = installed_agents(ui, ui.workspace())
    choices = [Choice(name, partial(confirm, agent, name)) for agent, name in agents.items() if agent != pane.agent]
    ui.open(Picker(ui, f"Hand the work of {pane.handle} to", choices, "No other agent is installed."))
