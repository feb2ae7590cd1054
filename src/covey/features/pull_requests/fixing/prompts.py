"""The prompts that `--fix` gives an agent. All that comes from a forge is quoted, as data."""

from covey.access.approvals.cards import spelled_out
from covey.base.redact import redact
from covey.features.landing.check_excerpt import quoted_output
from covey.features.pull_requests.fixing.logs import Failure

LOG_LENGTH = 12_000
_NAMED_CHECKS = 20
_FIX = "Fix the cause without weakening the checks, and commit."


def for_failures(number: int, top: str, failures: list[Failure]) -> str:
    parts = [f"Checks have failed on the pull request #{number}, which has the work in {top}."]
    for failure in failures[:_NAMED_CHECKS]:
        parts.append(quoted_output("\n".join(filter(None, (f"Check: {failure.check.name}", failure.text)))))
    return spelled_out("\n\n".join([*parts, _FIX]))


def for_own_check(top: str, check: str, excerpt: str) -> str:
    problem = f"The work in {top} was not pushed, because its check failed here.\nThe check is: {redact(check)}"
    return spelled_out("\n".join(filter(None, (problem, excerpt and quoted_output(excerpt), f"\n{_FIX}"))))


def ending(newer: str | None) -> str:
    """Return what every prompt ends with. `newer` is the pull request's last commit, if the worktree lacks that."""
    merge = f"The pull request has newer commits, so first run `git merge {newer}`. " if newer else ""
    return f"\n\n{merge}Leave earlier commits as they are. Do not push: Covey does that when your turn ends."
