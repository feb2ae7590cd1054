"""A turn's checkpoint in a large repository, and how long it holds up the agent's prompt."""

import itertools
import json
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import doors, hooks
from benchmarks.hosts import fifo, receive, scratch, stopped_covey
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from benchmarks.worktrees import EDITED, FILES, RACY_SECONDS, fill, path_of
from covey import system
from covey.features.checkpoints.checkpointer import Checkpointer
from covey.features.checkpoints.stores import Stores
from covey.git.snapshots.snapshots import Snapshots
from covey.home import Home
from scripts.toolchain import CHECKOUT
from tests.lab.repos import Repo, project

COST_LIMIT, DELAY_LIMIT_MS = 0.5, 50
GIT = "`git add -A`, `write-tree`"
# The host works out a turn's changes after its end, and that is no part of the next prompt's delay.
PAUSE_SECONDS = 0.3
_numbers = itertools.count()


def edit(top: Path, files: int) -> None:
    """Change some files, spread over the repository, and add one."""
    change = next(_numbers)
    for number in range(EDITED):
        with open(top / path_of(number * (files // EDITED)), "a") as file:
            file.write(f"change {change}\n")
    (top / f"new-{change}.txt").write_text(f"file {change}\n")


class Checkpoints:
    """The host's own checkpointer, in this process, beside git on a private index."""

    def __init__(self, repo: Repo, root: Path, files: int, watches: bool) -> None:
        self.repo, self.files = repo, files
        state = root / f"state-{watches}"
        with patch.object(system, "LINUX", system.LINUX and watches):
            self.checkpointer = Checkpointer(
                str(repo.path), Snapshots(f"{state}/snapshots"), Stores(Home("", str(state)))
            )
        self.private = repo.at(".")
        self.private.env["GIT_INDEX_FILE"] = str(root / "index")

    def close(self) -> None:
        self.checkpointer.start_afresh()

    def with_git(self) -> tuple[float, str]:
        start = time.perf_counter()
        self.private.git("add", "-A")
        tree = self.private.git("write-tree")
        return (time.perf_counter() - start) * 1000, tree

    def with_covey(self) -> tuple[float, str]:
        start = time.perf_counter()
        _, taken = self.checkpointer.take(self.repo.env)
        took = (time.perf_counter() - start) * 1000
        reader = self.repo.at(".")
        reader.env["GIT_OBJECT_DIRECTORY"] = f"{taken.store}/objects"
        return took, reader.git("rev-parse", f"{taken.commit}^{{tree}}")

    def sample(self, first: str) -> float:
        """Time one side after some edits. The other then catches up, and must come to the same tree."""
        edit(self.repo.path, self.files)
        sides = [self.with_covey, self.with_git] if first == "covey" else [self.with_git, self.with_covey]
        (took, tree), (_, other) = (side() for side in sides)
        expect(tree == other, "The checkpoint differs from git's tree.")
        return took


def prompt_delays(rounds: int, files: int) -> dict[str, list[float]]:
    """Run in an agent's pane: time the hook that tells of a prompt, which the agent waits for."""

    def turn(edited: bool) -> float:
        if edited:
            edit(Path.cwd(), files)
        key = str(next(_numbers))
        took, _ = hooks.call({"hook_event_name": "UserPromptSubmit", "prompt_id": key, "prompt": "Fix the build"})
        print("\x1b]7501;state=working\x1b\\", end="", flush=True)
        Path("answer.txt").write_text(key)
        hooks.call({"hook_event_name": "Stop", "prompt_id": key, "last_assistant_message": "Fixed"})
        print("\x1b]7501;state=done\x1b\\", end="", flush=True)
        time.sleep(PAUSE_SECONDS)
        return took

    samplers = {"nothing changed": lambda: turn(False), f"after {EDITED + 1} changes": lambda: turn(True)}
    return interleaved(samplers, rounds, turns=5, warm_up=2)


def rows(rounds: int, files: int = FILES) -> Iterator[Row]:
    size = f"{files:,} files"
    with scratch() as programs, stopped_covey(programs) as covey, fifo() as results:
        repo = project(covey, None)
        fill(repo, files)
        time.sleep(RACY_SECONDS)
        repo.git("status")
        shutil.copy2(repo.path / ".git/index", covey.root / "index")
        for watches in True, False:
            with closing(Checkpoints(repo, covey.root, files, watches)) as both:
                first, _ = both.with_covey()
                found = interleaved(
                    {side: partial(both.sample, side) for side in ("covey", "git")}, rounds, turns=5, warm_up=2
                )
            if watches:
                yield Row(
                    f"A checkpoint after {EDITED + 1} changes, {size}",
                    "ms",
                    found["covey"],
                    found["git"],
                    GIT,
                    COST_LIMIT,
                )
                yield Row(f"The first checkpoint, as an agent starts, {size}", "ms", [first])
            else:
                yield Row(f"A checkpoint with no file watcher, {size}", "ms", found["covey"], found["git"], GIT)

        (covey.home / "agents").mkdir(parents=True)
        (covey.home / "agents/timer.toml").write_text(hooks.AGENT)
        timer = Path(programs, "timer")
        timer.write_text('#!/bin/sh\nPYTHONPATH="$1" exec "$2" -m benchmarks.checkpoints "$3" "$4" "$5"\n')
        timer.chmod(0o755)
        covey.start()
        pane = covey.json("new", "--agent", "timer", "--", CHECKOUT, sys.executable, rounds, files, results)["pane"]
        delays = json.loads(receive(results))
        recorded = covey.json("turns")["turns"]
        expect(recorded and all(turn["files"] == ["answer.txt"] for turn in recorded), "A turn's files are wrong.")
        for name, figures in delays.items():
            yield Row(f"A prompt's hook with its checkpoint, {name}, {size}", "ms", figures, limit=DELAY_LIMIT_MS)

        with doors.browser(covey) as door:

            def undo_and_redo() -> float:
                answer = door.call("undo", pane=str(pane))
                expect(json.loads(answer.text)["files"] == ["answer.txt"], f"The undo answered {answer.text}.")
                door.call("undo", pane=str(pane), redo=True)
                return answer.milliseconds

            undone = interleaved({"covey": undo_and_redo}, rounds, turns=3)["covey"]
            yield Row(f"Undo a turn that changed one file, {size}", "ms", undone)


if __name__ == "__main__":
    with open(sys.argv[3], "w") as output:
        json.dump(prompt_delays(int(sys.argv[1]), int(sys.argv[2])), output)
