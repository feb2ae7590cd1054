"""Starting, stopping and restarting the host, and signing a browser in."""

from covey.api.feature import Feature
from covey.api.lifecycle import HostLifecycle
from covey.base.signals import background
from covey.features.lifecycle.tools.host import Lifecycle, Restart, Start, Stop, Url
from covey.features.panes.starter import PaneStarter
from covey.keeper.link import KeeperLink
from covey.workspace.closing import Closer


def _resume(keeper: KeeperLink, closer: Closer, starter: PaneStarter) -> None:
    # Under a new keeper the panes come back with `start`, which brings its command's environment.
    if not keeper.fresh:
        background(closer.wake_dormant(starter.relaunch))


def _lifecycle(lifecycle: HostLifecycle) -> Lifecycle:
    return lifecycle


FEATURE = Feature(services=[_lifecycle], tools=[Restart, Start, Stop, Url], resume=_resume)
