"""Waiting, for the few things that a test cannot be told of."""

import time


def eventually(check, seconds=30):
    """The first true result of a check on something that announces no change to a test."""
    # The virtual clock leaves `perf_counter` alone.
    deadline = time.perf_counter() + seconds
    while not (result := check()):
        assert time.perf_counter() < deadline, "It never came about."
        time.sleep(0.02)
    return result
