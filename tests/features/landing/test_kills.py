"""Killing the host at every step of a landing. SEED chooses other strategies, another order and other moments."""

import os
import random
import shutil

from tests.features.landing.finishing import CountedCheck, answer_of, scratch_left, statuses, with_one_file_each
from tests.lab.repos import POEM, project
from tests.lab.waiting import eventually

# Each step's folder is there until the host has been killed at it. `instead` ends the command before it has done
# anything, `during` leaves it running while the next host starts, and `after` lets it finish first.
KILLING_GIT = """#!/bin/sh
for word; do test -d "{steps}/$word" && step={steps}/$word && break; done
case $word in update-index) case $* in *--index-info*) ;; *) step= ;; esac ;; esac
for moment in instead during after; do
    test -n "$step" && rmdir "$step/$moment" 2>/dev/null || continue
    test $moment = after && {git} "$@"
    kill -KILL $PPID
    test $moment = during && sleep 1 && {git} "$@"
    exit 1
done
exec {git} "$@"
"""
MOMENTS = ("instead", "during", "after")
MOVING_STEPS = ("update-ref", "merge")
OTHER_STEPS = ("write-tree", "commit-tree", "update-index", "hook", "remove")


def test_the_base_is_never_red_nothing_lands_twice_and_no_file_is_lost(stopped_covey):
    covey = stopped_covey
    chance = random.Random(int(os.environ.get("SEED", 1)))
    steps = covey.root / "steps"
    (wrapper := covey.root / "bin/git").parent.mkdir()
    wrapper.write_text(KILLING_GIT.format(steps=steps, git=shutil.which("git")))
    wrapper.chmod(0o755)
    covey.env["PATH"] = f"{wrapper.parent}{os.pathsep}{covey.env['PATH']}"
    repo = project(covey, {"poem.txt": POEM, "mine.txt": "mine\n"})
    start = repo.git("rev-parse", "main")
    repo.write({"mine.txt": "unsaved\n"})
    covey.start()
    names = [*"abcdef", "bad"]
    trees = dict(zip(names, with_one_file_each(covey, *names), strict=True))
    for number, (name, tree) in enumerate(trees.items(), 1):
        tree.edit("poem.txt", f"line {number * 5}\n", f"line {number * 5}\nadded by {name}\n")
    chance.shuffle(names)

    planned = [steps / step / moment for step in MOVING_STEPS for moment in MOMENTS]
    planned += [steps / step / chance.choice(MOMENTS) for step in OTHER_STEPS]
    for folder in *planned, steps / "check":
        folder.mkdir(parents=True)
    check = CountedCheck(covey, before=f"rmdir {steps}/check 2>/dev/null && kill -KILL $PPID")
    options = "--json", "--remove", "--check", check.command
    results = {}
    # One after the other, so that each has the steps that those before it left.
    parts = names[:3], names[3:5], names[5:]
    for part, strategy in zip(parts, chance.sample(["merge", "squash", "rebase"], 3), strict=True):
        results |= statuses(answer_of(covey.popen("finish", *part, f"--{strategy}", *options)))

    assert results == {name: "check failed" if name == "bad" else "merged" for name in names}
    assert [folder for folder in (*planned, steps / "check") if folder.exists()] == []
    assert check.passed_all_of(repo, start)
    subjects = repo.git("log", "--no-merges", "--format=%s", f"{start}..main").split("\n")
    assert sorted(subjects) == [f"Finish {name}" for name in "abcdef"]
    assert [repo.read("poem.txt").count(f"added by {name}\n") for name in trees] == [1, 1, 1, 1, 1, 1, 0]
    assert (repo.status(), repo.read("mine.txt")) == (" M mine.txt", "unsaved\n")
    assert trees["bad"].status() == " M poem.txt\n?? bad"
    assert [name for name, tree in trees.items() if tree.path.exists()] == ["bad"]
    eventually(lambda: not scratch_left(covey))
