"""The form in which the person writes to a room's members, and what can be done with mail that is held."""

from collections.abc import Callable
from functools import partial

from covey.api.views import PaneView
from covey.base.errors import UsageError
from covey.base.text import counted, first_few, one_line
from covey.features.panes.topics import PANES
from covey.features.rooms.views import MessageView, RoomView
from covey.features.terminal_ui.panels.form import Field
from covey.features.terminal_ui.panels.full_screen.commands import Command
from covey.features.terminal_ui.panels.full_screen.full_panel import report
from covey.features.terminal_ui.panels.full_screen.overlays import GuardedForm, asking
from covey.features.terminal_ui.ui import Ui

_WAKING = {"yes": "is woken to read it", "": "reads it when it next works"}


def handle_in(room: RoomView, name: str) -> str:
    """Return the handle of someone whom a room's post names. Another machine's posts have that machine's own names."""
    machine, colon, _ = room.name.partition(":")
    return f"{machine}:{name}" if colon and name not in ("all", "owner") else name


def _other_party(post: MessageView) -> str:
    """Return whom a reply goes to. A label has no inbox, so that goes to all."""
    if post.role == "owner":
        return post.to
    return "all" if post.role in ("label", "covey") else post.sender


def write(ui: Ui, room: RoomView, sent: Callable[[], None], answering: MessageView | None = None) -> None:
    draft = f"mail {room.room} {answering.id if answering else ''}"
    # A pane is addressed by its id, which a rename cannot change.
    readers = {"all": f"all in {room.name}"} | {str(one.pane or one.handle): one.handle for one in room.members}
    party = handle_in(room, _other_party(answering)) if answering else "all"
    first = next((address for address, handle in readers.items() if handle == party), party)
    # A reader that has left stays chosen, since what was meant for one member must not go to all.
    for address in first, ui.memory.drafts.get(draft, {}).get("to", first):
        readers.setdefault(address, f"{address} (not here)")

    async def send(values: dict[str, str]) -> None:
        if not values["text"].strip():
            raise UsageError("Write a message first.")
        to = values["to"]
        wake = bool(values["wake"]) and any(_is_woken(pane, to, room) for pane in ui.topics[PANES])
        answers = answering.id if answering else None
        answer = await ui.call("message", to=to, text=values["text"], room=room.name, wake=wake, answers=answers)
        ui.tell(answer.get("note") or f"Sent to {first_few(answer['to'], 5) or room.name}.")
        sent()

    fields = [
        Field("text", "Message", multiline=True),
        Field("to", "To", first, options=readers),
        Field("wake", "An idle agent", "yes", options=_WAKING),
    ]
    title = f"Reply to {answering.sender}" if answering else f"Write in {room.name}"
    quoted = f"> {one_line(answering.text, 150)}" if answering else ""
    GuardedForm(ui, title, fields, send, verb="Send it", draft=draft, introduction=quoted).show()


def _is_woken(pane: PaneView, to: str, room: RoomView) -> bool:
    is_reader = pane.room == room.name if to == "all" else to in (str(pane.pane), pane.handle)
    return is_reader and pane.agent is not None and pane.state != "exited"


def held_commands(ui: Ui, pane: PaneView, is_first: bool) -> list[Command]:
    """Return the commands for a pane's held mail. Only the first pane's have keys."""
    if pane.held is None:
        return []
    deliver = partial(report, ui, "deliver", pane=str(pane.pane))
    mail = counted(pane.held.count, "message")
    commands = []
    if pane.held.can_force:
        text = f"It is held, since {pane.held.reason}. The agent is told of it all the same."
        label = f"Deliver to {pane.handle}"
        commands.append(asking(ui, "d" if is_first else "", label, f"Deliver {mail} now?", text, deliver))
    text = f"{pane.handle} is not woken, and the senders are told so. The mail stays in its inbox."
    label = f"Do not wake {pane.handle}"
    dismiss = partial(deliver, dismiss=True)
    return [*commands, asking(ui, "x" if is_first else "", label, f"Leave {mail} unannounced?", text, dismiss)]
