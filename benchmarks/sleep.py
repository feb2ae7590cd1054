"""Twenty idle real agents, asleep under Covey and awake under tmux, and the time that waking adds to a resume."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import partial

import psutil

from benchmarks import doors, isolation
from benchmarks.doors import Door
from benchmarks.hosts import CoveyHost, TmuxHost, scratch, stopped_covey
from benchmarks.machine import megabytes
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from tests.lab.agents import Claude
from tests.lab.isolation import PROGRAMS
from tests.lab.model import Model
from tests.lab.waiting import eventually

AGENTS = 20
MEMORY_RATIO = 0.1
LIMIT_MS = 300
ANSWER = "Nothing is left to do."
PATIENCE = 120


def memory_of(processes: Iterable[psutil.Process]) -> dict[str, float]:
    """Megabytes by each measure. In proportional memory a shared page, as of the agent's program, counts once."""
    found = []
    for process in processes:
        # An agent that has just started runs some short commands.
        with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            found.append((process.memory_full_info(), megabytes([process.pid])))
    return {
        "Resident": sum(with_journals for _, with_journals in found),
        "Proportional": sum(with_journals - (memory.rss - memory.pss) / 1e6 for memory, with_journals in found),
    }


def put_to_sleep(covey: CoveyHost, pane: str) -> None:
    eventually(lambda: covey.run("sleep", pane).returncode == 0, PATIENCE)


def sleeping_agent(covey: CoveyHost, model: Model) -> str:
    pane = str(covey.json("new", "--agent", Claude.name)["pane"])
    model.say(ANSWER, when="What is left")
    expect(covey.json("prompt", pane, "What is left?")["reply"] == ANSWER, "An agent did not answer.")
    put_to_sleep(covey, pane)
    return pane


def under_tmux(covey: CoveyHost, conversations: list[str]) -> tuple[dict[str, float], str]:
    """The memory of a tmux with an agent at rest in each of these conversations, and its name."""
    variables = [f"{name}={value}" for name, value in covey.env.items() if not name.startswith("COVEY")]
    command = ["env", "-i", "-C", covey.folder, *variables, "TERM=tmux-256color", Claude.name, "--resume"]
    with scratch() as root, closing(TmuxHost(root)) as tmux:
        for conversation in conversations:
            pane = tmux.open(*command, conversation)
            eventually(lambda pane=pane: ANSWER in tmux.screen(pane), PATIENCE)
        server = psutil.Process(tmux.pids()[0])
        expect(len(server.children()) == AGENTS, "Not all agents stayed open under tmux.")
        agents = server.children(recursive=True)
        memory = memory_of([server, *agents])
    psutil.wait_procs(agents, PATIENCE)
    return memory, tmux.name


def added_by_waking(covey: CoveyHost, door: Door, pane: str) -> float:
    """Milliseconds from a key to the start of the agent's process, and from its input box to that key being typed."""
    asked = time.time()
    door.call("key", pane=pane, keys=["Right"])
    typed = time.time()
    view = next(view for view in covey.json("panes")["panes"] if str(view["pane"]) == pane)
    expect(not view["asleep"], "The agent did not wake.")
    eventually(lambda: ANSWER in covey.screen(pane), PATIENCE)
    # The system counts a process's age in ticks, from a boot time that it gives only to the second.
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - (psutil.Process(view["pid"]).create_time() - psutil.boot_time())
    started = time.time() - age
    put_to_sleep(covey, pane)
    return (started - asked + max(0, typed - view["since"])) * 1000


def isolated_rows(rounds: int) -> Iterator[Row]:
    with Model() as model, stopped_covey(PROGRAMS) as covey:
        agent = Claude(covey.user_home, covey.folder, model.url)
        agent.configure()
        covey.env |= agent.env
        covey.start()
        panes = [sleeping_agent(covey, model) for _ in range(AGENTS)]
        ours = memory_of(covey.processes())
        theirs, tmux = under_tmux(covey, [view["conversation"] for view in covey.json("panes")["panes"]])
        for kind, figure in ours.items():
            measure = f"{kind} memory, {AGENTS} idle Claude Codes, asleep"
            yield Row(measure, "MB", [figure], [theirs[kind]], tmux, MEMORY_RATIO)
        with doors.browser(covey) as door:
            samplers = {"Added to Claude Code's resume by waking": partial(added_by_waking, covey, door, panes[0])}
            for measure, figures in interleaved(samplers, rounds, turns=3, warm_up=1).items():
                yield Row(measure, "ms", figures, limit=LIMIT_MS)


def rows(rounds: int) -> list[Row]:
    return isolation.rows_of(__name__, rounds)


if __name__ == "__main__":
    isolation.report(isolated_rows)
