"""`covey usage` beside ccusage, each as a whole command, on the same made-up transcripts in a scratch home."""

import json
import math
import os
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from benchmarks import peers
from benchmarks.hosts import CoveyHost, stopped_covey
from benchmarks.sampling import WrongAnswer
from benchmarks.table import Row
from benchmarks.usage_corpus import Corpus
from covey.features.usage.ledger import INDEX

MEGABYTES = 200
_THEIR_NAMES = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheCreationTokens",
    "cost": "totalCost",
}


def _timed(work: Callable[[], dict], host: psutil.Process) -> tuple[dict, float, float]:
    """Return an answer, its milliseconds, and those of the processor in the command, the host and its workers."""

    def used() -> float:
        return sum(os.times()[2:4]) + sum(host.cpu_times()[:4])

    before, began = used(), time.perf_counter()
    answer = work()
    return answer, (time.perf_counter() - began) * 1000, (used() - before) * 1000


@contextmanager
def _watching(look: Callable[[], float], pause: float) -> Iterator[list[float]]:
    seen: list[float] = []
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(pause):
            with suppress(psutil.Error):
                seen.append(look())

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield seen
    finally:
        is_over.set()
        thread.join()


def _megabytes(processes: list[psutil.Process]) -> float:
    return sum(one.memory_info().rss for one in processes) / 1e6


def _afresh(covey: CoveyHost) -> psutil.Process:
    """Return a new host, which has no index and has loaded no prices."""
    for path in covey.home.glob(f"{INDEX}*"):
        path.unlink()
    covey.json("restart")
    return psutil.Process(covey.json("status")["host_pid"])


def rows(rounds: int, megabytes: int = MEGABYTES) -> Iterator[Row]:
    command = [*peers.ccusage(), "claude", "daily", "--offline", "--json"]
    figures: dict[str, list[float]] = defaultdict(list)
    with stopped_covey() as covey:
        corpus = Corpus(covey.user_home)
        corpus.write(megabytes * 1_000_000)
        os.sync()
        covey.start()
        pane = covey.open("cat")

        def theirs() -> dict:
            totals = json.loads(subprocess.check_output(command, env={"HOME": str(covey.user_home)}))["totals"]
            return {name: totals[its] for name, its in _THEIR_NAMES.items()}

        def ours() -> dict:
            return covey.json("usage")["total"]

        def measure(name: str, work: Callable[[], dict]) -> dict:
            answer, wall, processor = _timed(work, host)
            if any(answer[kind] != count for kind, count in corpus.totals.items()):
                raise WrongAnswer(f"The {name} report has {answer}, and the transcripts {dict(corpus.totals)}.")
            figures[name].append(wall)
            figures[f"{name} cpu"].append(processor)
            return answer

        def read_pane() -> float:
            return _timed(lambda: covey.json("read", pane), host)[1]

        for _ in range(rounds):
            host = _afresh(covey)
            expected = measure("ccusage", theirs)["cost"]
            if not math.isclose(cost := measure("first", ours)["cost"], expected, rel_tol=1e-9):
                raise WrongAnswer(f"Covey's cost is {cost}, and ccusage's {expected}.")
            measure("same", ours)
            corpus.add_turn()
            measure("later", ours)

        # Apart from the timings, which the watching would disturb.
        host = _afresh(covey)
        at_rest = _megabytes([host])
        with _watching(lambda: _megabytes([host, *host.children()]) - at_rest, 0.02) as our_memory:
            ours()
        own = set(psutil.Process().children(recursive=True))
        with _watching(lambda: _megabytes(list(set(psutil.Process().children(True)) - own)), 0.02) as their_memory:
            theirs()
        host = _afresh(covey)
        read_pane()
        with _watching(read_pane, 0.001) as reads:
            ours()

    def beside(measure: str, name: str, limit: float | None, suffix: str = "") -> Row:
        title = f"Usage of {megabytes:,} MB: {measure}"
        return Row(title, "ms", figures[name + suffix], figures["ccusage" + suffix], peers.CCUSAGE, limit)

    yield beside("the first report", "first", 0.5)
    yield beside("a report after one more turn", "later", 0.05)
    yield beside("a report with nothing new", "same", 0.05)
    yield beside("processor time of the first report", "first", None, " cpu")
    yield beside("processor time after one more turn", "later", None, " cpu")
    title = f"Usage of {megabytes:,} MB: "
    yield Row(title + "most memory added", "MB", [max(our_memory)], [max(their_memory)], peers.CCUSAGE)
    yield Row(title + "the slowest `covey read` during the first report", "ms", [max(reads)])
