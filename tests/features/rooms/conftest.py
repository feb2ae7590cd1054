import pytest

from tests.lab.callers import Member
from tests.lab.clients import Web


@pytest.fixture
def member(host):
    web = Web(host)
    return lambda name, **options: Member(web, name, **options)


@pytest.fixture
def said(host):
    """The texts in a room's history."""
    return lambda room="project": [message["text"] for message in host.json("room", "read", room)["messages"]]
