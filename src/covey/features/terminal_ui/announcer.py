"""Tell the person through their terminal that they are needed: by its title, its bell and its notifications."""

from covey.features.approvals.topics import APPROVALS
from covey.features.needs.topics import NEEDS
from covey.features.notifications.topics import ALERT
from covey.features.settings.topics import SETTINGS
from covey.features.terminal_ui.outer_terminal import BELL, OuterTerminal, title
from covey.features.terminal_ui.topic_reader import TopicReader


class Announcer:
    """Works out what to announce after each change. What stood before the session began is no news."""

    def __init__(self, topics: TopicReader, outer: OuterTerminal) -> None:
        self._topics = topics
        self._outer = outer
        self._title = ""
        self._alert = alert.id if (alert := topics[ALERT]) else 0
        self._cards = {card.id for card in topics[APPROVALS]}

    def news(self, where: str, attentive: bool) -> str:
        """Return the sequences for what has changed since the last call. `where` ends the title."""
        topics = self._topics
        count = len(topics[NEEDS])
        wanted = f"({count}) Covey{where}" if count else f"Covey{where}"
        out = "" if wanted == self._title else title(wanted)
        self._title = wanted
        known, self._cards = self._cards, {card.id for card in topics[APPROVALS]}
        # No alert tells of a card while the person is here, but their eyes may be on a pane.
        rings = attentive and bool(self._cards - known) and topics[SETTINGS].notifications.needs_input
        if (alert := topics[ALERT]) and alert.id > self._alert:
            self._alert = alert.id
            out += self._outer.notification(alert.title, alert.body)
            rings = True
        return out + BELL if rings and topics[SETTINGS].ui.bell else out
