"""What the linked machines show: their workspaces, panes, cards and the rest, renumbered and made safe to draw."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from pydantic import BaseModel

from covey.access.approvals.cards import spelled_out
from covey.access.approvals.views import ApprovalView
from covey.api.tool import Call
from covey.api.views import AgentView, ClosedView, PaneView, WorkspaceView
from covey.base.errors import CoveyError
from covey.base.signals import Signal
from covey.features.machines.channel import MAX_BODY, Heard
from covey.features.machines.machines import LinkState, Machine, Machines
from covey.features.machines.numbering import SPAN
from covey.features.machines.protocol import one_line
from covey.features.notifications.alerts import Alert, Alerts
from covey.features.rooms.mail import Mail
from covey.features.rooms.views import RoomView
from covey.features.worktrees.views import GitView

T = TypeVar("T")


class MachineSnapshot(BaseModel):
    """The part of a machine's overview that crosses a link."""

    workspaces: list[WorkspaceView] = []
    panes: list[PaneView] = []
    closed: list[ClosedView] = []
    approvals: list[ApprovalView] = []
    rooms: list[RoomView] = []
    git: list[GitView] = []
    agents: list[AgentView] = []
    alert: Alert | None = None
    home: str = ""
    board_revision: int = 0

    def packed(self) -> bytes:
        """Cards that do not fit in one message are left out, until others have been decided."""
        if len(whole := self.model_dump_json().encode()) <= MAX_BODY:
            return whole
        part = self.model_copy(update={"approvals": []})
        room = MAX_BODY - len(part.model_dump_json().encode())
        for card in self.approvals:
            if (size := len(card.model_dump_json().encode()) + 1) <= room:
                part.approvals.append(card)
                room -= size
        return part.model_dump_json().encode()

    def ids(self) -> Iterator[int]:
        for workspace in self.workspaces:
            yield from (workspace.workspace, *(tab.tab for tab in workspace.tabs))
        for pane in self.panes:
            yield from (pane.pane, *(prompt.turn for prompt in pane.prompts))
        yield from (card.id for card in self.approvals)


class MachineView(BaseModel):
    name: str
    target: str | None
    """None for a machine that reaches this one."""
    state: LinkState
    problem: str | None
    since: float
    panes: int
    unsent: int
    """How many messages wait for the link."""
    home: str
    installed: list[str]
    """The agents that it has."""


def _card(machine: Machine, card: ApprovalView) -> ApprovalView:
    """It says where it is from whatever its words are, and is never decided along with others."""
    texts = {
        "caller": f"{spelled_out(one_line(card.caller, 80))} on {machine.name}",
        "sentence": f"On {machine.name}: {spelled_out(card.sentence)}",
        "detail": spelled_out(card.detail),
    }
    return card.model_copy(update={**texts, "with_all": []})


def read_snapshot(machine: Machine, body: bytes) -> MachineSnapshot:
    """Raises ValueError, or CoveyError."""
    # Validated first, so that an id cannot escape being renumbered by passing as a string.
    sent = MachineSnapshot.model_validate_json(body)
    if max(sent.ids(), default=0) >= SPAN:
        # Renumbered, it would be taken for a lower one.
        raise CoveyError(f"Its ids have reached {SPAN:,}, which is the limit for a linked machine.")
    sight: MachineSnapshot = machine.numbering.apply(sent, tame=True)
    for workspace in sight.workspaces:
        # The page turns to whichever workspace was opened last, and a machine must not choose where keys go.
        workspace.machine, workspace.opened = machine.name, 0
    for pane in sight.panes:
        pane.machine = machine.name
    sight.approvals = [_card(machine, card) for card in sight.approvals]
    return sight


class RemoteState:
    def __init__(self, machines: Machines, mail: Mail, alerts: Alerts) -> None:
        self.changed: Signal[()] = Signal()
        self.machines = machines
        self._mail, self._alerts = mail, alerts
        self._sights: dict[Machine, MachineSnapshot] = {}
        machines.from_far.notes["overview"] = self._hear
        machines.unlinked.connect(self._fade)
        machines.removed.connect(lambda machine: self._sights.pop(machine, None))
        machines.changed.connect(self.changed.emit)

    def _hear(self, machine: Machine, heard: Heard) -> None:
        self._show(machine, read_snapshot(machine, heard.body))

    def _fade(self, machine: Machine) -> None:
        """Its panes keep their places, but nothing is known of them any more."""
        if sight := self._sights.get(machine):
            unknown = {"state": "unknown", "reason": "link down", "unseen": False, "prompts": [], "subagents": []}
            panes = [pane if pane.state == "exited" else pane.model_copy(update=unknown) for pane in sight.panes]
            self._show(machine, sight.model_copy(update={"panes": panes, "approvals": [], "closed": [], "alert": None}))

    def _show(self, machine: Machine, sight: MachineSnapshot) -> None:
        before, self._sights[machine] = self._sights.get(machine), sight
        if (sight.alert and sight.alert.id) != (before and before.alert and before.alert.id):
            self._alerts.relay(machine.name, sight.alert)
        self.changed.emit()

    def gather(self, part: Callable[[MachineSnapshot], list[T]]) -> list[T]:
        """One list of every machine's, in the order of their ids."""
        sights = sorted(self._sights.items(), key=lambda entry: entry[0].id)
        return [item for _, sight in sights for item in part(sight)]

    def shown_to(self, call: Call, part: Callable[[MachineSnapshot], list[T]]) -> list[T]:
        """These are the owner's views. Anyone else asks the machine itself, and follows its policy."""
        return self.gather(part) if call.caller.acts_for_owner and not call.relayed else []

    @property
    def board_revision(self) -> int:
        return sum(sight.board_revision for sight in self._sights.values())

    def view(self, machine: Machine) -> MachineView:
        sight = self._sights.get(machine) or MachineSnapshot()
        return MachineView(
            **{name: getattr(machine, name) for name in ("name", "target", "state", "problem", "since")},
            panes=len(sight.panes),
            unsent=len(self._mail.unread(machine.key)),
            home=sight.home,
            installed=[one.agent for one in sight.agents if one.installed],
        )
