"""The virtual clock."""

import asyncio
import time

import pytest

from covey.base.signals import Throttle
from covey.workspace.pane import PaneRecord
from tests.lab.clock import VirtualClock, advance, real_monotonic, settled


async def test_both_clocks_follow_a_sleep_that_takes_no_real_time():
    real, monotonic, wall = real_monotonic(), time.monotonic(), time.time()
    await asyncio.sleep(86400 * 3)
    assert time.monotonic() - monotonic == pytest.approx(86400 * 3, abs=0.01)
    assert time.time() - wall == pytest.approx(86400 * 3, abs=0.01)
    assert real_monotonic() - real < 60


async def test_a_default_that_the_product_took_at_import_follows_the_clock():
    await advance(3600)
    assert PaneRecord.__dataclass_fields__["created"].default_factory() == pytest.approx(time.time(), abs=0.01)


async def test_advancing_runs_the_timers_on_the_way_in_order():
    ran = []
    for delay in 30, 10, 61, 60:
        asyncio.get_running_loop().call_later(delay, ran.append, delay)
    await advance(60)
    assert ran == [10, 30, 60]


async def test_work_on_a_thread_takes_no_time():
    async with asyncio.timeout(0.001):
        assert await asyncio.to_thread(lambda: time.sleep(0.05) or "done") == "done"


async def test_a_child_process_runs_in_real_time():
    async with asyncio.timeout(60):
        child = await asyncio.create_subprocess_exec("sleep", "0.05")
        assert await child.wait() == 0


async def test_settling_drains_threads_and_a_chain_of_throttles_but_no_deadline():
    ran = []
    last = Throttle(lambda: ran.append("throttle"))
    first = Throttle(lambda: last.ask(0.2))

    async def work():
        await asyncio.to_thread(time.sleep, 0.02)
        first.ask(0.1)

    task = asyncio.create_task(work())
    Throttle(lambda: ran.append("deadline")).ask(60)
    asyncio.get_running_loop().call_later(0.5, ran.append, "timer")
    await settled()
    assert task.done() and ran == ["throttle"]


def test_a_new_loop_has_the_time_and_none_of_the_timers_of_the_old_one(clock):
    ran = []
    clock.run(asyncio.to_thread(list))
    clock.loop.call_later(60, ran.append, "timer")
    before = time.time()
    clock.replace_loop()
    clock.run(advance(120))
    assert (ran, time.time() - before) == ([], pytest.approx(120, abs=0.01))


def test_time_is_real_again_afterwards():
    with VirtualClock() as clock:
        clock.run(advance(3600))
        assert time.monotonic() > real_monotonic() + 3000
    assert time.monotonic() <= real_monotonic()
