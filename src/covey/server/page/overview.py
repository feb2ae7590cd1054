"""Everything that the page shows apart from the terminals, and when it has changed."""

import os
from dataclasses import dataclass, field

from covey.access.activity import Activity
from covey.access.approvals.queue import Approvals
from covey.access.approvals.views import approval_view
from covey.access.policy.policy import Policy
from covey.agents.catalog import Catalog
from covey.agents.delivery.turns import Turns
from covey.api.page_commands import ACTIONS
from covey.api.views import AgentView, ClosedView
from covey.base.signals import Signal
from covey.features.herdr.sessions import HerdrSessions
from covey.features.layout.tools.workspaces import WorkspaceViews
from covey.features.lsp.service import LanguageServers
from covey.features.machines.remote_state import MachineSnapshot, RemoteState
from covey.features.notifications.alerts import Alerts
from covey.features.panes.resuming import running_agent
from covey.features.panes.views import PaneViews
from covey.features.rooms.notes import Notes
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.views import RoomViews
from covey.features.teams.tools.team import Teams
from covey.features.tmux.links import TmuxLinks
from covey.features.worktrees.views import GitViews
from covey.server.page import messages
from covey.workspace.closing import Closed, Closer


def _closed_view(closed: Closed) -> ClosedView:
    conversation = closed.record.conversation if running_agent(closed.record) else None
    return ClosedView(pane=closed.id, handle=closed.handle, conversation=conversation)


@dataclass
class Overviews:
    lister: WorkspaceViews
    viewer: PaneViews
    closer: Closer
    approvals: Approvals
    teams: Teams
    alerts: Alerts
    policy: Policy
    activity: Activity
    catalog: Catalog
    rooms: RoomViews
    git: GitViews
    code: LanguageServers
    sights: RemoteState
    tmux: TmuxLinks
    herdr: HerdrSessions
    tasks: Tasks
    notes: Notes
    turns: Turns
    _agents: list[AgentView] = field(default_factory=list, init=False)

    def changes(self) -> list[Signal[()]]:
        lister, viewer, rooms, git, code, policy = (
            self.lister,
            self.viewer,
            self.rooms,
            self.git,
            self.code,
            self.policy,
        )
        for one in self.tasks, self.notes, rooms.claims, rooms.rooms:
            one.changed.connect(rooms.count_change)
        for part in code.programs, code.trust, code.pool:
            part.changed.connect(code.count_change)
        return [
            *(one.changed for one in (lister.workspaces, lister.tabs, lister.panes, self.closer, viewer.watchers)),
            *(one.changed for one in (self.turns, self.approvals, self.teams, self.alerts, policy.settings)),
            *(one.changed for one in (policy.pairs, policy.grants, self.tmux, self.herdr, self.sights, code)),
            *(one.changed for one in (rooms.rooms, rooms.history, rooms.mail, rooms.claims, rooms.waker)),
            *(one.changed for one in (self.tasks, self.notes, rooms.tables, git.worktrees, git.radar)),
            git.worktrees.trust.changed,
        ]

    async def find_agents(self) -> None:
        workspaces = self.lister.workspaces
        envs = [await workspaces.environment(one) for one in list(workspaces)] or [await workspaces.environment(None)]
        self._agents = [
            AgentView(agent=a.id, name=a.name, install=a.install, installed=any(map(a.find, envs)))
            for a in self.catalog
        ]

    def sight(self) -> MachineSnapshot:
        """This machine's own part, which is what a machine that links to it is shown."""
        return MachineSnapshot.model_construct(
            workspaces=self.lister.all(),
            panes=self.viewer.panes(self.lister.panes.tiles.values()),
            closed=[_closed_view(closed) for closed in self.closer.recent],
            approvals=list(map(approval_view, self.approvals.pending.values())),
            rooms=self.rooms.all(),
            git=self.git.all(),
            agents=self._agents,
            alert=self.alerts.own,
            home=os.path.expanduser("~"),
            board_revision=self.rooms.revision % 10**9,
        )

    def current(self) -> messages.Overview:
        here, afar = self.sight(), self.sights.gather
        return messages.Overview(
            type="overview",
            workspaces=here.workspaces + afar(lambda sight: sight.workspaces),
            panes=here.panes + afar(lambda sight: sight.panes),
            closed=afar(lambda sight: sight.closed) + here.closed,
            approvals=here.approvals + afar(lambda sight: sight.approvals),
            agents=self._agents,
            teams=self.teams.saved,
            alert=self.alerts.current,
            settings=self.policy.settings.current,
            settings_problem=self.policy.settings.problem,
            policy_revision=self.policy.revision,
            languages_revision=self.code.revision,
            activity_revision=self.activity.revision,
            rooms=here.rooms + afar(lambda sight: sight.rooms),
            tables=list(map(self.rooms.table, self.rooms.tables.running.values())),
            board_revision=self.rooms.revision + self.sights.board_revision,
            machines=list(map(self.sights.view, self.sights.machines)),
            git=here.git + afar(lambda sight: sight.git),
            tmux=self.tmux.views(),
            herdr=self.herdr.agents(),
            actions=ACTIONS,
            home=here.home,
        )
