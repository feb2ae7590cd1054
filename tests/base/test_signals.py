"""Signals, and waiting on the host's own kind of loop."""

import time

import uvloop

from covey.base.signals import Signal, sleep_until


def test_a_listener_that_fails_is_logged_and_stops_no_other(caplog):
    signal = Signal()
    heard = []
    signal.connect(lambda value: heard.append(("first", value)))
    signal.connect(lambda value: 1 / value)
    signal.connect(lambda value: heard.append(("last", value)))

    signal.emit(0)

    assert heard == [("first", 0), ("last", 0)]
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


def test_a_sleep_until_a_moment_never_ends_before_it():
    async def check():
        for step in range(40):
            await sleep_until(moment := time.monotonic() + 0.001 + step * 0.00005)
            assert time.monotonic() >= moment

    uvloop.run(check())
