"""Build a host's services from the declarations of its features."""

from covey.access.activity import Activity
from covey.access.approvals.queue import Approvals
from covey.access.policy.policy import Policy
from covey.access.policy.rules import GROUPS
from covey.agents.detect.watchers import Watchers
from covey.api.dispatch import CallRouter, Dispatch
from covey.api.feature import Features
from covey.api.lifecycle import HostUrl
from covey.api.scope import WorkspaceResolver
from covey.api.services import Services
from covey.features.registry import FEATURES
from covey.home import Home
from covey.keeper.link import KeeperLink
from covey.server.core import CORE
from covey.server.damage import DAMAGE
from covey.server.transports import TRANSPORTS
from covey.store.database import Database
from covey.store.settings_file import SettingsFile


def read_settings(home: Home) -> SettingsFile:
    return SettingsFile(home.settings, FEATURES.governed, GROUPS)


def build_host(home: Home, url: str, settings: SettingsFile, database: Database, keeper: KeeperLink) -> Services:
    """Build every service, take over the keeper's panes, and resume the last host's work.

    It needs a running loop. It opens no socket and leaves the current folder alone, so a test can call it too.
    """
    services = Services()
    services.add(Services, services)
    services.add(Features, FEATURES)
    services.add(Home, home)
    services.add(HostUrl, HostUrl(url))
    services.add(SettingsFile, settings)
    services.add(Database, database)
    services.add(KeeperLink, keeper)
    services.declare(_dispatch)

    parts = [CORE, *FEATURES, TRANSPORTS, DAMAGE]
    for part in parts:
        services.declare(*part.services)
    # Listeners run in the order in which they are connected, so a lower part hears of a change before a higher one.
    for part in parts:
        services.build(*part.services)
        if part.connect:
            services.call(part.connect)
    # The core comes first here too, and takes over the panes.
    for part in parts:
        if part.resume:
            services.call(part.resume)
    return services


def _dispatch(
    services: Services,
    policy: Policy,
    approvals: Approvals,
    activity: Activity,
    resolver: WorkspaceResolver,
    watchers: Watchers,
    router: CallRouter,
    database: Database,
) -> Dispatch:
    tools = [services.call(tool) for tool in FEATURES.tools]
    return Dispatch(tools, policy, approvals, activity, resolver, watchers, router, database)
