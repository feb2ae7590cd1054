"""A paired device beside the owner's page: reading a pane, and getting the state. No proxy or TLS is in between."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial

from benchmarks import doors, workloads
from benchmarks.doors import BrowserDoor, Door
from benchmarks.hosts import COLS, ROWS, open_showing, running_covey, scratch
from benchmarks.probes import renaming, timed
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from tests.lab.page import Page, page_at

SIZES = 10, 100
URL = "https://desk.example.test"
OWNER = "the owner's page"
Opener = Callable[[], AbstractContextManager[Page]]


def first_state(opener: Opener, panes: int) -> float:
    """From opening a page's socket until it has been sent everything."""
    start = time.perf_counter()
    with opener() as page:
        shown = len(page.state()["panes"])
        elapsed = time.perf_counter() - start
    expect(shown == panes, f"The state has {shown} panes.")
    return elapsed * 1000


def change(opener: Opener, owner: Door) -> float:
    """With no other page open, since the host serves them in turn."""
    with opener() as page:
        page.state()
        return renaming(owner, page)


def rows(rounds: int) -> Iterator[Row]:
    with scratch() as folder, running_covey() as covey, doors.browser(covey) as owner:
        workloads.write(text := folder / "text", workloads.log_lines, 2 * COLS * ROWS)
        link = covey.json("pair", "--rights", "all", "--url", URL)["url"]
        with closing(BrowserDoor(link, owner.address)) as device:
            expect("device:phone" in device.call("status").text, "The device's calls are not a device's.")
            pages = {
                door: partial(page_at, covey, door.address, door.address, door.origin, door.token)
                for door in (device, owner)
            }
            panes: list[str] = []
            for count in SIZES:
                panes += [open_showing(covey, text) for _ in range(count - len(panes))]
                measures = {
                    "`read`": {door: partial(timed, door, "read", workloads.LAST_LINE, 1, pane=1) for door in pages},
                    "First state": {door: partial(first_state, page, count) for door, page in pages.items()},
                    "Change to state": {door: partial(change, page, owner) for door, page in pages.items()},
                }
                for name, samplers in measures.items():
                    found = interleaved(samplers, rounds, turns=4, burst=10, warm_up=5)
                    yield Row(f"{name} on a paired device, {count} panes", "ms", found[device], found[owner], OWNER)
