"""What can be done with a task, both in the list and in its own view."""

from collections.abc import Sequence
from functools import partial

from covey.base.text import shortened
from covey.features.board.views import AttemptView
from covey.features.terminal_ui.panels.board.cards import Card
from covey.features.terminal_ui.panels.board.forms import BoardForms, reply_label
from covey.features.terminal_ui.panels.full_screen.commands import Command
from covey.features.terminal_ui.panels.full_screen.full_panel import PANE_KEY, report
from covey.features.terminal_ui.panels.full_screen.overlays import asking


def waits_for_person(attempt: AttemptView) -> bool:
    return attempt.stage in ("ready", "stuck")


def task_commands(forms: BoardForms, card: Card, attempts: Sequence[AttemptView]) -> list[Command]:
    """Return a task's commands. `attempts` narrows a race to the entry in view."""
    ui = forms.ui
    number = card.number
    commands = []
    if len(attempts) == 1 and waits_for_person(attempts[0]):
        commands.append(Command("r", reply_label(attempts[0]), partial(forms.reply, attempts[0])))
    if card.stage != "done":
        commands.append(Command("e", "Edit", partial(forms.edit, number)))
    if card.stage == "backlog" and card.task.status != "claimed":
        commands.append(Command("s", "Run this", partial(forms.run, number)))
    commands += _ending_commands(forms, card)
    panes = [pane for one in attempts if (pane := ui.topics.pane(one.pane))]
    if pane := min(panes, key=lambda one: one.state != "blocked", default=None):
        commands.append(Command(PANE_KEY, "Go to its pane", partial(ui.go_to_pane, pane.pane)))
    if card.stage == "backlog" and card.task.status == "open":
        commands.append(Command("v", "Race this", partial(forms.race, number)))
    if card.stage != "done":
        commands.append(Command("", "Add a task after this", partial(forms.add, number)))
    return commands


def _ending_commands(forms: BoardForms, card: Card) -> list[Command]:
    task = card.task

    def ask(key: str, label: str, question: str, text: str, action: str, **more: object) -> Command:
        work = partial(report, forms.ui, "task", action=action, room=forms.room, task=task.task, **more)
        return asking(
            forms.ui, key, label, question.format(f"#{task.task}"), f"{shortened(task.title, 300)}\n{text}", work
        )

    if card.attempts:
        cancel = "Its agent is ended and its work saved. The task goes back to the backlog."
        release = "The board lets go of it, and leaves its pane and its worktree to you."
        commands = [
            ask("x", "Cancel the work", "Cancel the work on {}?", cancel, "cancel"),
            ask("", "Take over", "Take over {}?", release, "release"),
        ]
        if not card.race:
            again = "Its work is saved and removed, and a new agent starts from the base."
            commands.append(ask("", "Begin again", "Begin {} again?", again, "retry", fresh=True))
        return commands
    commands = [ask("x", "Delete", "Delete {}?", "It is deleted for good.", "remove")]
    if task.status == "claimed":
        commands.append(ask("", "Release", "Release {}?", f"{task.holder} no longer holds it.", "release"))
    elif task.queued:
        commands.append(
            ask("", "Take out of the run", "Take {} out of the run?", "It stays in the backlog.", "release")
        )
    if task.status != "done":
        commands.append(Command("", "Mark done", partial(forms.mark_done, task.task)))
    return commands
