"""Waiting, on the host's own kind of loop."""

import time

import uvloop

from covey.signals import sleep_until


def test_a_sleep_until_a_moment_never_ends_before_it():
    async def check():
        for step in range(40):
            await sleep_until(moment := time.monotonic() + 0.001 + step * 0.00005)
            assert time.monotonic() >= moment

    uvloop.run(check())
