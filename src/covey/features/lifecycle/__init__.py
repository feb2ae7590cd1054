"""Starting, stopping and restarting the host, and signing a browser in."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.base.signals import background
from covey.features.lifecycle.next_step import NextStep
from covey.features.lifecycle.open_app import OpenApp
from covey.features.lifecycle.tools.restart import Restart
from covey.features.lifecycle.tools.start import Start
from covey.features.lifecycle.tools.stop import Stop
from covey.features.lifecycle.tools.url import Url
from covey.features.panes.starter import PaneStarter
from covey.keeper.link import KeeperLink
from covey.workspace.closing import Closer


def _resume(keeper: KeeperLink, closer: Closer, starter: PaneStarter) -> None:
    # Under a new keeper the panes come back with `start`, which brings its command's environment.
    if not keeper.fresh:
        background(closer.wake_dormant(starter.relaunch))


FEATURE = Feature(
    purpose=Purpose.SETTING_UP, tools=[Restart, Start, Stop, Url], resume=_resume, services=[NextStep, OpenApp]
)
