"""The pool of threads whose stalled jobs hold up no others."""

import asyncio
import threading

import pytest
import uvloop

from covey.base import thread_pool
from covey.base.thread_pool import ThreadPool


def run_with_pool(story):
    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPool("test", places=2))
        async with asyncio.timeout(60):
            await story()

    uvloop.run(main())


def test_jobs_that_stall_give_up_their_places(monkeypatch):
    monkeypatch.setattr(thread_pool, "STALLED_SECONDS", 0.01)
    mount_is_back = threading.Event()

    async def story():
        stalled = [asyncio.ensure_future(asyncio.to_thread(mount_is_back.wait, 60)) for _ in range(10)]
        await asyncio.sleep(0)
        assert await asyncio.to_thread(str.upper, "served") == "SERVED"
        assert not any(job.done() for job in stalled)
        mount_is_back.set()
        assert all(await asyncio.gather(*stalled))

    run_with_pool(story)


def test_a_burst_of_quick_jobs_takes_few_threads(monkeypatch):
    monkeypatch.setattr(thread_pool, "STALLED_SECONDS", 60)

    async def story():
        threads = await asyncio.gather(*(asyncio.to_thread(threading.get_ident) for _ in range(200)))
        assert len(set(threads)) < 20

    run_with_pool(story)


def test_a_job_s_failure_reaches_its_caller():
    async def story():
        with pytest.raises(FileNotFoundError):
            await asyncio.to_thread(open, "/no/such/file")

    run_with_pool(story)
