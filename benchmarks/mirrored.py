"""A pane that is mirrored from tmux, beside one of Covey's own: reading it, and a key's echo."""

from collections.abc import Iterator
from functools import partial

from benchmarks import doors, workloads
from benchmarks.hosts import COLS, ROWS, open_showing, running_covey, running_tmux, scratch
from benchmarks.probes import echo, timed, watch
from benchmarks.sampling import interleaved
from benchmarks.table import Row
from tests.lab.page import open_page

OWN = "a pane of Covey's own"


def rows(rounds: int) -> Iterator[Row]:
    with scratch() as folder, running_tmux() as tmux, running_covey() as covey, doors.browser(covey) as door:
        workloads.write(text := folder / "text", workloads.log_lines, 2 * COLS * ROWS)
        own = int(open_showing(covey, text))
        open_showing(tmux, text)
        covey.json("tmux", "link", tmux.socket, env={"PATH": tmux.env["PATH"]})
        (mirrored,) = (one["pane"] for one in covey.json("panes")["panes"] if one["address"])
        for pane in own, mirrored:
            door.call("wait", pane=pane, text=workloads.LAST_LINE)

        reads = {pane: partial(timed, door, "read", workloads.LAST_LINE, 1, pane=pane) for pane in (own, mirrored)}
        found = interleaved(reads, rounds, turns=4, burst=25, warm_up=20)
        yield Row("`read` of a mirrored tmux pane, browser API", "ms", found[mirrored], found[own], OWN)

        with open_page(covey) as page:
            for pane in own, mirrored:
                watch(page, pane)
            echoes = {pane: partial(echo, page, pane) for pane in (own, mirrored)}
            found = interleaved(echoes, rounds, turns=4, burst=25, warm_up=5)
        yield Row("Key echo in a mirrored tmux pane, page's socket", "ms", found[mirrored], found[own], OWN)
