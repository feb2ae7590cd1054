"""The declaration of a feature: all that one package adds to the host."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from covey.access.policy.rules import DEFAULTS, Group
from covey.api.command import commands_of
from covey.api.http import HttpRoute
from covey.api.open_page import MessageHandler
from covey.api.page_messages import TERMINAL_MESSAGES
from covey.api.purposes import Purpose
from covey.api.services import Provider
from covey.api.tool import AnyTool
from covey.api.topics import AnyTopic


@dataclass(frozen=True, kw_only=True)
class Feature:
    """What a feature adds to the host. The parameters of every class and function here are filled by type."""

    purpose: Purpose | None = None
    """The heading under which help lists the tools, except those that declare their own."""
    services: Sequence[Provider] = ()
    """The objects that last as long as the host. They are built in this order, each after those that it takes."""
    tools: Sequence[type[AnyTool]] = ()
    topics: Sequence[AnyTopic] = ()
    routes: Sequence[HttpRoute] = ()
    messages: Sequence[MessageHandler[Any]] = ()
    connect: Callable[..., None] | None = None
    """A function that connects signals. It runs once the services are built, and before any pane is open."""
    resume: Callable[..., None] | None = None
    """A function that takes up an earlier host's work. It runs once the panes and their turns have been taken over."""


class Features:
    """The features of a host in order, and what they declare between them."""

    def __init__(self, *features: Feature) -> None:
        self._features = features
        tools = [tool for feature in features for tool in feature.tools]
        self.tools = sorted(tools, key=lambda tool: (list(Group).index(tool.group), tool.name))
        """Every tool, by its group and then its name."""
        self.commands = commands_of(self.tools)
        self.purposes = {tool.name: tool.purpose or feature.purpose for feature in features for tool in feature.tools}
        """The heading under which help lists each command."""
        self.governed = {tool.name: tool.group for tool in self.tools if tool.group in DEFAULTS}
        """The tools that a policy can be set for."""
        self.changing_nothing = {tool.name for tool in self.tools if tool.changes_nothing}
        """The tools that the preset `ask-before-changes` does not ask about."""
        self.descriptions = {tool.name: tool.description for tool in self.tools}
        self.topics = [topic for feature in features for topic in feature.topics]
        self.routes = [route for feature in features for route in feature.routes]
        self.messages = [handler for feature in features for handler in feature.messages]
        self.message_types = [*TERMINAL_MESSAGES, *(handler.message for handler in self.messages)]
        """Every message that a page can send."""

    def __iter__(self) -> Iterator[Feature]:
        return iter(self._features)
