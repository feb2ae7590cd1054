"""Shells, mail and real agents go on while things break. SOAK_SECONDS makes it longer, and SOAK_SEED different."""

import os
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from tests.lab.isolation import SMALL_DISK
from tests.lab.waiting import eventually
from tests.soak import work
from tests.soak.faults import FAULTS, host_of, killed_host

SECONDS, SEED = float(os.environ.get("SOAK_SECONDS", 0)), int(os.environ.get("SOAK_SEED", 1))
# How long a fault lasts, and how long a worker rests between calls.
FAULT_SECONDS, PAUSE = (0.3, 1.5), 0.1
# Histories fill and caches warm, but nothing may grow with the number of calls.
SPARE_BYTES, SPARE_DESCRIPTORS = 40 << 20, 12


@contextmanager
def working(workers):
    """On leaving, each worker goes on until it has succeeded once more, which shows that nothing is stuck."""
    over = threading.Event()

    def keep_on(worker):
        while not over.wait(PAUSE):
            worker.step()
        eventually(lambda: time.sleep(PAUSE) or worker.step(), 90)

    with ThreadPoolExecutor(len(workers)) as pool:
        running = [pool.submit(keep_on, worker) for worker in workers]
        try:
            yield
        finally:
            over.set()
        for one in running:
            one.result()


def inflict(scene, faults, seconds):
    """Each fault once, in any order, and again until the time is up."""
    deadline = time.monotonic() + seconds
    with working(scene.workers):
        while True:
            for fault in scene.random.sample(faults, len(faults)):
                print(time.strftime("%T"), fault.__name__)
                with fault(scene):
                    time.sleep(scene.random.uniform(*FAULT_SECONDS))
            if time.monotonic() > deadline:
                return


def use(*processes):
    return sum(one.memory_info().rss for one in processes), sum(one.num_fds() for one in processes)


@pytest.mark.timeout(SECONDS + 300)
def test_nothing_is_lost_or_done_twice_whatever_breaks(stopped_lab):
    lab, covey = stopped_lab, stopped_lab.covey
    covey.home = SMALL_DISK / covey.root.name
    covey.env["COVEY_HOME"] = str(covey.home)
    covey.start()
    lab.model.respond = partial(work.respond, lab)
    agents = [work.Prompts(lab, agent) for agent in ("claude", "codex")]
    workers = [work.Commands(covey), work.Letters(covey), *agents]
    scene = SimpleNamespace(covey=covey, agents=agents, workers=workers, random=random.Random(SEED))
    keeper = psutil.Process(covey.json("panes")["panes"][0]["pid"]).parent()
    keeper_before = use(keeper)

    inflict(scene, FAULTS, SECONDS / 2)
    # Only a host that lives on can show a leak.
    host = host_of(covey)
    host_before = use(host)
    if SECONDS:
        inflict(scene, [fault for fault in FAULTS if fault is not killed_host], SECONDS / 2)

    for worker in workers:
        worker.check()
    for process, (memory, descriptors) in (keeper, keeper_before), (host, host_before):
        eventually(lambda: use(process)[1] <= descriptors + SPARE_DESCRIPTORS)  # noqa: B023
        print(process.cmdline()[5], (memory, descriptors), use(process))
        assert use(process)[0] <= memory + SPARE_BYTES
    print([(type(worker).__name__, len(worker.acknowledged)) for worker in workers])
    print("The host logged:", *re.findall(r"(?ms)^Traceback.*?^\w[^\n]*", covey.log) or ["no failure"], sep="\n")
