"""The events of notifications and notices. They are for the owner alone."""

from covey.features.events.event import Event


class OwnerEvent(Event):
    tool = "notify"

    title: str
    text: str


class Notification(OwnerEvent):
    """The person has been notified of something that they did not have in view."""

    kind = "notification"

    reason: str


class Notice(OwnerEvent):
    """An agent, or Covey itself, has a short notice for the person. Its title is its sender."""

    kind = "notice"
