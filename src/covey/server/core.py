"""The services of the layers beneath the features, declared as a feature's are."""

from pathlib import Path

from covey.access.activity import Activity
from covey.access.agent_dialogs.dialogs import Dialogs
from covey.access.approvals.queue import Approvals
from covey.access.identity.devices import Devices
from covey.access.identity.identifier import Identifier
from covey.access.policy.config_guard import ConfigGuard
from covey.access.policy.helper_allowances import HelperAllowances
from covey.access.policy.pane_pairs import PanePairs
from covey.access.policy.policy import Policy
from covey.agents.catalog import Catalog
from covey.agents.delivery.accounts import AccountLimits
from covey.agents.delivery.call_receipts import CallReceipts
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.attention import Attention
from covey.agents.detect.watchers import Watchers
from covey.agents.launch.launcher import Launcher
from covey.api.audience import Audience
from covey.api.feature import Feature, Features
from covey.api.lifecycle import HostLifecycle, HostUrl
from covey.api.page_commands import PageCommands
from covey.api.scope import WorkspaceResolver
from covey.api.viewers import Viewers
from covey.git.discovery import FolderCheckouts
from covey.home import Home
from covey.keeper.link import KeeperLink
from covey.store.credentials import Credentials
from covey.store.database import Database
from covey.store.settings_file import SettingsFile
from covey.workspace.closing import Closer
from covey.workspace.environment import PaneEnvironment
from covey.workspace.panes import Panes
from covey.workspace.programs import Programs
from covey.workspace.tabs import Tabs
from covey.workspace.workspaces import Workspaces


def _catalog(home: Home) -> Catalog:
    return Catalog(Path(home.settings, "agents"))


def _environment(home: Home, url: HostUrl, catalog: Catalog) -> PaneEnvironment:
    return PaneEnvironment(home, f"{url}/mcp", catalog.session_variables())


def _launcher(home: Home, environment: PaneEnvironment) -> Launcher:
    return Launcher(home.state, environment.mcp_url)


def _typing_queue(
    turns: Turns, watchers: Watchers, failures: Failures, limits: AccountLimits, settings: SettingsFile
) -> TypingQueue:
    return TypingQueue(turns, watchers, failures, limits, lambda: settings.current.limits.queue_seconds)


def _approvals(database: Database, settings: SettingsFile, keeper: KeeperLink) -> Approvals:
    return Approvals(database, settings, keeper)


def _config_guard(settings: SettingsFile, database: Database, approvals: Approvals, features: Features) -> ConfigGuard:
    return ConfigGuard(settings, database, approvals, features.governed, features.changing_nothing)


def _policy(
    settings: SettingsFile, guard: ConfigGuard, pairs: PanePairs, allowances: HelperAllowances, features: Features
) -> Policy:
    return Policy(settings, guard, pairs, allowances, features.governed)


def _dialogs(
    panes: Panes, watchers: Watchers, approvals: Approvals, activity: Activity, policy: Policy, audience: Audience
) -> Dialogs:
    dialogs = Dialogs(panes, watchers, approvals, activity, policy, audience.sees_cards_of)
    audience.changed.connect(dialogs.looked)
    return dialogs


def _identifier(
    panes: Panes, credentials: Credentials, catalog: Catalog, database: Database, keeper: KeeperLink
) -> Identifier:
    return Identifier(panes, credentials, catalog, database, keeper.pid)


def _connect(
    panes: Panes, closer: Closer, watchers: Watchers, turns: Turns, attention: Attention, approvals: Approvals
) -> None:
    turns.ended.connect(attention.turn_ended)
    panes.changed.connect(approvals.withdraw_for_closed)
    closer.gone.connect(approvals.forget_pane)
    watchers.left.connect(approvals.withdraw_from)


def _resume(keeper: KeeperLink, panes: Panes, queue: TypingQueue, policy: Policy, launcher: Launcher) -> None:
    panes.take_over()
    queue.take_over(panes)

    for permissions in policy.pairs, policy.allowances:
        # With a new keeper, every program that a permission was remembered for has ended.
        permissions.forget(lambda one: keeper.fresh)
        permissions.forget_closed()
        # Only now, or the first pane to be taken over would count all the others as closed.
        panes.changed.connect(permissions.forget_closed)

    # Agents read these files for as long as they run, and every agent ends with its keeper.
    keeper.lost.connect(launcher.discard_merged_settings)
    if keeper.fresh:
        launcher.discard_merged_settings()


CORE = Feature(
    services=[
        _catalog,
        Credentials,
        _environment,
        _launcher,
        Workspaces,
        Tabs,
        Programs,
        Panes,
        Closer,
        # Whatever looks up a pane's watcher as the pane opens takes `Watchers`, and so listens after it.
        Watchers,
        Attention,
        Turns,
        Failures,
        AccountLimits,
        _typing_queue,
        CallReceipts,
        _approvals,
        Activity,
        _config_guard,
        PanePairs,
        HelperAllowances,
        _policy,
        Audience,
        _dialogs,
        Devices,
        _identifier,
        PageCommands,
        WorkspaceResolver,
        Viewers,
        FolderCheckouts,
        HostLifecycle,
    ],
    connect=_connect,
    resume=_resume,
)
