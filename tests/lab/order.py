"""A pytest plugin that has every worker begin with its share of the long tests.

A test with a time limit of its own is a long one. Begun late, it would leave the other workers idle at the end.
"""

from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

import pytest

T = TypeVar("T")


def dealt(long: Sequence[T], short: Sequence[T], workers: int) -> list[T]:
    """Return the tests in an order that puts the long ones, in turn, at the head of each worker's first batch.

    `--dist=worksteal` cuts the list into one batch for each worker. One that runs out takes the tail of another's.
    """
    order: list[T] = []
    rest = iter(short)
    for worker in range(workers):
        size = (len(long) + len(short) - len(order)) // (workers - worker)
        head = long[worker::workers]
        order += [*head, *islice(rest, max(0, size - len(head)))]
    return [*order, *rest]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if worker := getattr(config, "workerinput", None):
        long = [item for item in items if item.get_closest_marker("timeout")]
        short = [item for item in items if not item.get_closest_marker("timeout")]
        items[:] = dealt(long, short, worker["workercount"])
