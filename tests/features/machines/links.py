"""What the tests of linked machines share."""

from tests.lab.callers import Member
from tests.lab.clients import Web
from tests.lab.waiting import eventually

BOX = 10_000_000
"""What the first machine's ids are shifted by."""


def member(covey, name):
    return Member(Web(covey), name)


def link(covey):
    (machine,) = covey.json("machine")["machines"]
    return machine


def until_link(covey, state):
    return eventually(lambda: (machine := link(covey))["state"] == state and machine)
