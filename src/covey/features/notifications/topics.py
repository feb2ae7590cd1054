"""What the page is sent of the notifications."""

from covey.access.approvals.queue import Approvals
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.api.topics import Crossing, Source, Topic
from covey.features.notifications.alerts import Alert, Alerts


def _alert(alerts: Alerts, approvals: Approvals, watchers: Watchers, turns: Turns) -> Source[Alert | None]:
    """The one notification to show. None withdraws it."""
    # An alert's text quotes a card or an answer, either of which can come a moment later.
    changes = [alerts.changed, approvals.changed, watchers.changed, turns.changed]
    return Source(lambda: alerts.current, changes, read_for_link=lambda: alerts.own)


ALERT = Topic[Alert | None]("alert", _alert, crossing=Crossing(empty=None, offline=lambda alert: None))
