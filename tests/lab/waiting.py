"""Waiting, for the few things that a test cannot be told of."""

import time

SHORTEST_PAUSE = 0.02
LONGEST_PAUSE = 0.25
# A check that starts a command costs as much CPU as it takes time, and the program that it waits for needs that CPU.
# On busy cores a check takes longer, so checks become rarer.
PAUSE_PER_CHECK = 5


def eventually(check, seconds=30):
    """Return the first true result of a check on something that announces no change to a test."""
    # The virtual clock leaves `perf_counter` alone.
    deadline = time.perf_counter() + seconds
    while True:
        began = time.perf_counter()
        if result := check():
            return result
        ended = time.perf_counter()
        assert ended < deadline, "It never came about."
        time.sleep(min(max(PAUSE_PER_CHECK * (ended - began), SHORTEST_PAUSE), LONGEST_PAUSE))


def in_time(host, check, seconds=300):
    """Let an in-process host's time pass until a check holds, and return its result."""
    deadline = time.time() + seconds
    pause = 0.05
    while not (result := check()):
        assert time.time() < deadline, "It never came about."
        host.advance(pause)
        pause = min(2 * pause, 5)
    return result
