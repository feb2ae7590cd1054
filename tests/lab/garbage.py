"""A pytest plugin that keeps the garbage collector away from the modules and the collected tests.

They are most of a worker's objects and last as long as it does, so each full collection would walk them in vain.
"""

import gc

import pytest

# A plugin is imported before conftest.py, which brings in the whole product.
gc.disable()


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop() -> None:
    gc.freeze()
    gc.enable()
