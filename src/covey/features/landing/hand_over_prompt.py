"""The prompt that gives an agent what keeps its work from landing."""

import asyncio
from collections.abc import Iterable
from itertools import islice

from covey.access.approvals.cards import spelled_out
from covey.base.redact import redact
from covey.features.landing.check_excerpt import quoted_output, useful_part
from covey.features.landing.check_run import CheckLogs
from covey.features.landing.entry import Entry, Outcome
from covey.features.worktrees.views import LISTED_FILES

EXCERPT_LENGTH = 6000


def _as_list(items: Iterable[str]) -> str:
    return "".join(f"\n- {item}" for item in islice(items, LISTED_FILES))


def _excerpt(logs: CheckLogs, log: str | None, output: str) -> str:
    whole = logs.read(log) if log else None
    return useful_part(whole or output.encode(), EXCERPT_LENGTH)


async def hand_over_prompt(logs: CheckLogs, entry: Entry, outcome: Outcome, place: str, into: str) -> str:
    """Return the prompt for an outcome that is for an agent. That knows its folder as `place`, its base as `into`."""
    catch_up = f"rebase it onto {into}" if entry.options.strategy == "rebase" else f"merge {into} into it"
    if outcome.verdict == "conflict":
        problem = f"The work in {place} conflicts with the branch {into} in these files:{_as_list(outcome.files)}"
        task = f"Commit that work, {catch_up}, resolve the conflicts so that both sides' intent is kept, run the tests"
    elif outcome.verdict == "conflict markers":
        lines = (line for line, _, kind in (one.rpartition(": ") for one in outcome.findings) if kind != "secret")
        problem = f"The work in {place} still has conflict markers at these places:{_as_list(lines)}"
        task = "Resolve the conflicts so that both sides' intent is kept, run the tests"
    else:
        problem = f"The work in {place} could not land on the branch {into}. {outcome.sentence}"
        problem += f"\nThe check is: {redact(entry.check or '')}"
        if outcome.output and (excerpt := await asyncio.to_thread(_excerpt, logs, entry.log, outcome.output)):
            problem += f"\n{quoted_output(excerpt)}"
        task = f"Commit that work, {catch_up} if {into} has moved, fix the cause without weakening the check, run it"
    return spelled_out(f"{problem}\n\n{task} and commit. Do not push. Covey tries again when your turn ends.")
