"""Make the host's services and connect them to one another."""

from pathlib import Path

from covey.access.activity import Activity
from covey.access.agent_dialogs.dialogs import Dialogs
from covey.access.approvals.queue import Approvals
from covey.access.identity.devices import Devices
from covey.access.identity.identifier import Identifier
from covey.access.policy.config_guard import ConfigGuard
from covey.access.policy.pane_pairs import PanePairs
from covey.access.policy.policy import Policy
from covey.agents.catalog import Catalog
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.attention import Attention
from covey.agents.detect.watchers import Watchers
from covey.agents.launch.launcher import Launcher
from covey.api.page_commands import PageCommands
from covey.api.scope import WorkspaceResolver
from covey.features import registry
from covey.features.devices.middleware import DeviceMiddleware
from covey.features.layout.tools.workspaces import WorkspaceViews
from covey.features.notifications.alerts import Alerts
from covey.features.panes.starter import PaneStarter
from covey.features.panes.views import PaneViews
from covey.features.prompts.answers import TurnWaiter
from covey.features.prompts.deadlock import WaitGraph
from covey.features.teams.tools.team import Teams
from covey.features.worktrees.tools.isolate import Isolator
from covey.home import Home
from covey.keeper.link import KeeperLink
from covey.server.page.overview import Overviews
from covey.server.page.pages import Pages
from covey.server.page.viewers import Viewers
from covey.server.socket.attach import Attachments
from covey.server.wiring.git import assemble_git, resume_git
from covey.server.wiring.lsp import assemble_lsp
from covey.server.wiring.parts import Parts
from covey.server.wiring.remote import assemble_remote
from covey.server.wiring.rooms import assemble_rooms, resume_rooms
from covey.server.wiring.tmux import assemble_links
from covey.store.credentials import Credentials
from covey.store.database import Database
from covey.store.settings_file import SettingsFile
from covey.workspace.closing import Closer
from covey.workspace.environment import PaneEnvironment
from covey.workspace.panes import Panes
from covey.workspace.programs import Programs
from covey.workspace.tabs import Tabs
from covey.workspace.workspaces import Workspaces


def assemble(home: Home, url: str, settings: SettingsFile, database: Database, keeper: KeeperLink) -> Parts:
    parts = Parts()
    add = parts.provide
    add("settings", settings)
    add("database", database)
    add("keeper", keeper)
    add("descriptions", registry.DESCRIPTIONS)
    catalog = add("catalog", Catalog(Path(home.settings, "agents")))
    credentials = add("credentials", Credentials(database))

    environment = add("environment", PaneEnvironment(home, f"{url}/mcp", catalog.session_variables()))
    workspaces = add("workspaces", Workspaces(database, keeper))
    tabs, programs = Tabs(database, workspaces), Programs(keeper, credentials, environment)
    panes = add("panes", Panes(database, programs, tabs))
    closer = add("closer", Closer(panes, programs, tabs, database))

    watchers = add("watchers", Watchers(panes, catalog))
    attention, turns = add("attention", Attention(panes, watchers)), add("turns", Turns(database))
    queue = add("queue", TypingQueue(turns, watchers, lambda: settings.current.limits.queue_seconds))
    turns.ended.connect(attention.turn_ended)

    approvals = add("approvals", Approvals(database, settings, keeper))
    panes.changed.connect(approvals.withdraw_for_closed)
    closer.gone.connect(approvals.forget_pane)
    watchers.left.connect(approvals.withdraw_from)
    activity = add("activity", Activity(database, approvals))
    edits, pairs = (
        add("edits", ConfigGuard(settings, database, approvals, registry.GOVERNED)),
        PanePairs(database, panes),
    )
    policy = add("policy", Policy(settings, edits, pairs, registry.GOVERNED))
    dialogs = add("dialogs", Dialogs(panes, watchers, approvals, activity, policy))
    devices = add("devices", Devices(database, settings))
    device_door = add("device_door", DeviceMiddleware(devices, activity))
    add("identifier", Identifier(panes, credentials, catalog, database, keeper.pid))

    stage = add("stage", PageCommands())
    teams = add("teams", Teams(database))
    places = add("places", WorkspaceResolver(workspaces, tabs, panes))
    lister = add("lister", WorkspaceViews(workspaces, tabs, panes))
    alerts = add("alerts", Alerts(attention, approvals, settings, stage, workspaces, url))
    add("answers", TurnWaiter(turns, WaitGraph()))
    git = assemble_git(parts, home.state)
    add(
        "starter",
        PaneStarter(
            panes, workspaces, catalog, Launcher(home.state, environment.mcp_url), queue, settings, parts.get(Isolator)
        ),
    )
    rooms = assemble_rooms(parts)
    sights, tunnels = assemble_remote(parts, keeper)
    code = assemble_lsp(parts, home)
    links = assemble_links(parts)
    viewer = add("viewer", PaneViews(watchers, queue, attention, tabs, rooms, settings))

    viewers = Viewers(panes)
    attachments = add("attachments", Attachments(panes, viewers))
    overviews = add(
        "overviews",
        Overviews(
            lister,
            viewer,
            closer,
            approvals,
            teams,
            alerts,
            policy,
            activity,
            catalog,
            rooms,
            git,
            code,
            sights,
            *links,
        ),
    )
    pages = add("pages", Pages(overviews, places, watchers, viewers, stage, alerts, database, tunnels, device_door))
    viewers.resized.connect(pages.changed)
    git.changed.connect(pages.changed)
    code.changed.connect(pages.changed)
    devices.changed.connect(pages.changed)
    for link in links:
        link.changed.connect(pages.changed)
    policy.grants.changed.connect(pages.changed)
    # Someone who is attached from a terminal sees no card.
    dialogs.watched = lambda pane: pages.visible and not attachments.has(pane)
    pages.looked.connect(dialogs.looked)
    attachments.opened.connect(dialogs.looked)
    for shown in (workspaces, tabs, panes, closer, watchers, turns, approvals, teams, alerts, settings, pairs, rooms):
        shown.changed.connect(pages.changed)

    panes.take_over()
    queue.take_over(panes)
    resume_rooms(parts)
    resume_git(parts)
    # With a new keeper, every program that a pair was remembered for has ended.
    pairs.forget(lambda pair: keeper.fresh)
    pairs.forget_closed()
    panes.changed.connect(pairs.forget_closed)
    activity.changed.connect(pages.activity_changed)
    # A card for an edit that was made while no host ran is up before anything listens.
    approvals.changed.emit()
    return parts
