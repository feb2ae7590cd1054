"""An hour of following pull requests on a virtual clock, with the real queries charged by GitHub's formula.

The virtual clock has to be in place before Covey is imported, so this is a program of its own. It prints JSON.
"""

import tests.lab.clock  # isort: skip

import itertools
import json
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from covey.features.pull_requests.forges.github import forge as github_forge
from tests.features.pull_requests.hosted_project import DirectGitHub, HostedProject
from tests.lab.in_process.host import InProcessCovey
from tests.lab.page import open_page

HOUR = 3600
STEP_SECONDS = 5
COMMENT_SECONDS = 30


def share_of_an_hour(project: HostedProject, each_step: Callable[[int], object]) -> float:
    """Return the percentage of the hourly quota that an hour takes."""
    before = project.forge.points_used
    end = time.time() + HOUR
    for step in itertools.count():
        if time.time() >= end:
            break
        each_step(step)
        project.covey.advance(STEP_SECONDS)
    return 100 * (project.forge.points_used - before) / project.forge.limit


def measure(project: HostedProject, count: int) -> dict[str, float]:
    host = project.covey
    hosted = project.hosted
    names = [f"work-{number}" for number in range(count)]
    for name in names:
        project.opened(name)
    tips = [hosted.branches()[f"covey/{name}"] for name in names]

    def keep_changing(step: int) -> None:
        hosted.add_status(tips[step % count], "tests", "PENDING", f"Step {step}")
        if step % (COMMENT_SECONDS // STEP_SECONDS) == 0:
            hosted.comment(step % count + 1, f"Comment {step}")

    def keep_asking(step: int) -> None:
        keep_changing(step)
        project.pr("list")

    host.advance(2 * HOUR)
    figures = {"quiet": share_of_an_hour(project, lambda step: None)}
    with open_page(host) as page:
        page.look()
        figures["busy"] = share_of_an_hour(project, keep_changing)
    host.advance(2 * HOUR)
    figures["asked"] = share_of_an_hour(project, keep_asking)
    host.advance(2 * HOUR)
    # A scheduler that asked nothing would use no quota either.
    assert all(pull["check_runs"] for pull in project.pr("list")["pulls"])
    notes = sum(pull["comments"] for pull in project.pr("list")["pulls"])
    assert notes == sum(len(pull.comments) for pull in hosted.all_pulls), notes
    return figures


def main(count: int) -> None:
    with (
        tests.lab.clock.VirtualClock() as clock,
        tempfile.TemporaryDirectory(prefix="covey-", dir="/tmp") as root,
        closing(InProcessCovey(Path(root).resolve(), clock)) as host,
        DirectGitHub(host) as github,
        patch.object(github_forge, "Gh", lambda *_: github),
    ):
        print(json.dumps(measure(HostedProject.start(host, github), count)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
