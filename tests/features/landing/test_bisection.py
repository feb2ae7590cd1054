"""Finding culprits, and the useful part of a check's output."""

import asyncio
import math
import random

from covey.base.signals import Signal
from covey.features.landing import check_run
from covey.features.landing.bisection import failing_sets, find_culprit
from covey.features.landing.check_excerpt import useful_part
from covey.features.landing.check_run import CheckLogs, CheckRun


def test_only_what_passed_lands_and_the_culprit_failed_right_on_top_of_that():
    async def search(size, verdict):
        tried = []

        async def passes(part):
            tried.append((len(part), verdict(part)))
            return tried[-1][1]

        return await find_culprit(range(size), passes), tried

    async def main():
        chance = random.Random(1)
        for _ in range(500):
            size = chance.randint(1, 40)
            # A flaky check too, whose verdicts need not agree with each other.
            culprit, tried = await search(size, lambda part: chance.random() < 0.5)
            landed = [0, *(length for length, passed in tried if passed)]
            assert landed == sorted(set(landed))
            assert len(tried) <= 1 + math.ceil(math.log2(size))
            if culprit is None:
                assert landed[-1] == size
            else:
                last_failed = [length for length, passed in tried if not passed][-1]
                assert (landed[-1], last_failed) == (culprit, culprit + 1)

    asyncio.run(main())


def test_every_smallest_failing_set_is_found_once():
    async def search(size, planted):
        async def passes(part):
            return not any(one <= set(part) for one in planted)

        return [found async for found in failing_sets(range(size), passes, [])]

    async def main():
        chance = random.Random(2)
        for _ in range(200):
            size = chance.randint(3, 9)
            planted = {frozenset(chance.sample(range(size), chance.randint(1, 3))) for _ in range(chance.randint(0, 3))}
            smallest = [sorted(one) for one in planted if not any(other < one for other in planted)]
            assert sorted(await search(size, planted)) == sorted(smallest)

    asyncio.run(main())


def test_the_useful_part_has_the_first_failure_and_the_end_and_no_secret():
    passes = "".join(f"test_error_{number} PASSED\n" for number in range(2000))
    token = "ghp_" + "Zq7Lm2Xv9" * 4
    output = f"{passes}\x1b[31mFAIL\x1b[0m sums.test.js\n  expected 4, with {token}\n{passes}1 of 4001 did not pass\n"
    part = useful_part(output.encode(), 2000)
    assert "\nFAIL sums.test.js\n  expected 4, with [redacted]\n" in part
    assert (part.startswith("…\n"), part.endswith("1 of 4001 did not pass"), len(part) < 2010) == (True, True, True)
    assert useful_part(b"one\n\ntwo\n", 2000) == "one\n\ntwo"


def test_a_log_keeps_the_start_and_the_end_and_old_logs_go(tmp_path, monkeypatch):
    for name, value in {"LOG_START_BYTES": 5, "LOG_END_BYTES": 3, "KEPT_LOGS": 2}.items():
        monkeypatch.setattr(check_run, name, value)
    logs = CheckLogs(tmp_path / "logs")

    async def log_of(*pieces):
        run = CheckRun(logs, "", Signal())
        for piece in pieces:
            await run.take(piece)
        await run.end()
        return run.log

    names = [asyncio.run(log_of(*pieces)) for pieces in ([], [b"abc", b"defgh"], [b"abc", b"defghijk"])]
    assert list(map(logs.read, names)) == [None, b"abcdefgh", b"abcde" + check_run.LEFT_OUT + b"ijk"]
