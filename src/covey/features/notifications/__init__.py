"""Notifications of what needs the person, in the page or on the desktop."""

from covey.access.approvals.queue import Approvals
from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.notifications import topics
from covey.features.notifications.alerts import Alerts
from covey.features.notifications.command import NotificationCommand
from covey.features.notifications.tools.notify import Notify


def _resume(approvals: Approvals) -> None:
    # A card for an edit that was made while no host ran is up before `Alerts` listens.
    approvals.changed.emit()


FEATURE = Feature(
    purpose=Purpose.SHOWING,
    services=[NotificationCommand, Alerts],
    tools=[Notify],
    resume=_resume,
    topics=[topics.ALERT],
)
