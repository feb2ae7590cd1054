import pytest

from tests.lab.callers import Member
from tests.lab.clients import Web


@pytest.fixture
def member(covey):
    web = Web(covey)
    return lambda name, **options: Member(web, name, **options)


@pytest.fixture
def said(covey):
    """The texts in a room's history."""
    return lambda room="project": [message["text"] for message in covey.json("room", "read", room)["messages"]]
