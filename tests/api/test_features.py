"""The list of features is whole and in order, and a feature needs nothing but its place in it."""

import importlib
import inspect
import json
import pkgutil
import tomllib
from collections import Counter
from pathlib import Path
from typing import Literal

from starlette.responses import JSONResponse

from covey import features
from covey.api.feature import Feature, Features
from covey.api.http import HttpRoute
from covey.api.open_page import MessageHandler
from covey.api.page_messages import PageMessage
from covey.api.tool import Tool
from covey.api.topics import Source, Topic
from covey.base.signals import Signal
from covey.features.registry import FEATURES
from covey.server import build
from covey.workspace.panes import Panes
from tests.lab.callers import Device
from tests.lab.clients import Web
from tests.lab.page import open_page
from tests.lab.panes import Shell

PACKAGES = {
    found.name: importlib.import_module(f"covey.features.{found.name}")
    for found in pkgutil.iter_modules(features.__path__)
    if found.ispkg
}


def test_each_package_is_in_the_list_in_the_order_that_imports_are_held_to():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    contracts = project["tool"]["importlinter"]["contracts"]
    (layers,) = [one["layers"] for one in contracts if one.get("containers") == ["covey.features"]]
    assert set(layers) == {"registry", *PACKAGES}
    assert [PACKAGES[name].FEATURE for name in reversed(layers[1:])] == list(FEATURES)
    assert [name for name, package in PACKAGES.items() if not package.__doc__] == []


def test_each_tool_that_a_package_defines_is_declared_by_that_package():
    for name, package in PACKAGES.items():
        modules = [
            importlib.import_module(one.name) for one in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        ]
        defined = {
            kind
            for module in modules
            for kind in vars(module).values()
            if inspect.isclass(kind) and kind.__module__ == module.__name__ and Tool in kind.__mro__
        }
        # The others are the bases of subcommands.
        leaves = {kind for kind in defined if not kind.__subclasses__()}
        assert leaves <= set(package.FEATURE.tools) <= defined, name


def test_no_two_declarations_share_a_name():
    names = [f"tool {tool.title()}" for tool in FEATURES.tools]
    names += [f"topic {topic.name}" for topic in FEATURES.topics]
    names += [f"message {message.kind()}" for message in FEATURES.message_types]
    names += [f"{route.method} {route.path}" for route in FEATURES.routes]
    assert [name for name, count in Counter(names).items() if count > 1] == []


class Tally:
    def __init__(self):
        self.changed = Signal()
        self.count = 0
        self.steps = []


class Add(PageMessage):
    type: Literal["add"]
    amount: int


def tally_topic(tally: Tally) -> Source[int]:
    return Source(lambda: tally.count, [tally.changed])


def add(page, message, tally: Tally):
    tally.count += message.amount
    tally.changed.emit()


async def show(request, tally: Tally):
    return JSONResponse({"count": tally.count, "steps": tally.steps})


def connect(tally: Tally, panes: Panes):
    tally.steps.append(f"connect with {len(panes.by_id)} panes")


def resume(tally: Tally, panes: Panes):
    tally.steps.append(f"resume with {len(panes.by_id)} panes")


TALLY = Feature(
    services=[Tally],
    topics=[Topic("tally", tally_topic)],
    routes=[HttpRoute("GET", "/api/tally", show)],
    messages=[MessageHandler(Add, add)],
    connect=connect,
    resume=resume,
)


def test_a_new_feature_is_served_from_its_declaration_and_kept_from_devices(host, monkeypatch):
    Shell(host)
    monkeypatch.setattr(build, "FEATURES", Features(*FEATURES, TALLY))
    host.crash()
    web = Web(host)
    adding = json.dumps({"type": "add", "amount": 2})
    with open_page(host) as page:
        assert page.state()["tally"] == 0
        page.socket.send(adding)
        assert page.next("state", lambda message: "tally" in message["topics"])["topics"]["tally"] == 2

    device = Device(web, "phone", "all")
    with device.page() as page:
        assert "tally" not in page.state()
        page.socket.send(adding)
        assert "A paired device cannot send `add`" in page.next("notice")["text"]
    assert device.request("/api/tally", method="GET")[0] == 403

    status, answer = web.request("/api/tally", token=web.sign_in(), method="GET")
    assert (status, answer) == (200, {"count": 2, "steps": ["connect with 0 panes", "resume with 1 panes"]})
