"""Every tool: each `Tool` that a module of this package declares, in the order that help lists them."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator, Mapping
from typing import cast

from covey import features
from covey.access.policy.rules import DEFAULTS, Group
from covey.api.tool import AnyTool, Tool


def _declared() -> Iterator[type[AnyTool]]:
    for found in pkgutil.walk_packages(features.__path__, f"{features.__name__}."):
        if ".tools." not in found.name:
            continue
        for kind in vars(importlib.import_module(found.name)).values():
            if inspect.isclass(kind) and Tool in kind.__mro__ and hasattr(kind, "name"):
                yield cast(type[AnyTool], kind)


TOOLS = sorted(set(_declared()), key=lambda tool: (list(Group).index(tool.group), tool.name))
GOVERNED = {tool.name: tool.group for tool in TOOLS if tool.group in DEFAULTS}
"""The tools that a policy can be set for."""
DESCRIPTIONS = {tool.name: tool.description for tool in TOOLS}


def build(services: Mapping[str, object]) -> list[AnyTool]:
    """Give each tool the services that its fields name, and no others."""
    return [tool(**{name: services[name] for name in inspect.signature(tool).parameters}) for tool in TOOLS]
