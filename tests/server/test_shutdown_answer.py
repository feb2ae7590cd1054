"""A host that ends first answers the call that ended it."""

import asyncio
import time
from unittest.mock import AsyncMock, Mock

import uvloop

from covey.api.lifecycle import HostLifecycle


def test_a_host_that_is_held_up_as_it_ends_still_has_time_to_answer():
    async def restart_and_stall():
        life = HostLifecycle(Mock(), "url", Mock(is_out_of_reach=False), Mock(), Mock(), AsyncMock())
        life.restart(None)
        asyncio.get_running_loop().call_soon(time.sleep, 0.1)
        for _ in range(10):
            await asyncio.sleep(0)
        assert not life.over.is_set()
        await asyncio.wait_for(life.over.wait(), 10)

    uvloop.run(restart_and_stall())
