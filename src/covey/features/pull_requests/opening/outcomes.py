"""Each way in which a run of `pr` can end, with its sentence."""

from dataclasses import dataclass, field
from typing import Literal

from covey.base.errors import CoveyError
from covey.base.hints import advice, option, use
from covey.base.ids import Sentence, SentenceField, joined
from covey.base.subprocesses import ProgramResult
from covey.base.text import counted, first_few
from covey.features.landing.outcomes import IN_A_TURN_ADVICE, in_a_turn_sentence
from covey.features.landing.screening import MergeFinding, in_words
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.own_commits import Commit
from covey.features.worktrees.views import LISTED_FILES
from covey.features.worktrees.worktrees import Worktree
from covey.git.names import as_text

Verdict = Literal[
    "opened",
    "updated",
    "unchanged",
    "nothing",
    "in a turn",
    "conflict markers",
    "secret",
    "diverged",
    "unpushed base",
    "merged before",
    "check failed",
    "failed",
    "cancelled",
]
SUCCESSES = ("opened", "updated", "unchanged")


@dataclass(frozen=True)
class Outcome:
    """How a run of `pr` ended, or would end."""

    verdict: Verdict
    sentence: SentenceField
    files: list[str] = field(default_factory=list)
    """The files that hold conflict markers or a secret."""
    output: str | None = None
    """The end of what a failed check wrote."""
    code: str | None = None
    """The code of the error, when the verdict is `failed`."""

    @property
    def is_stop(self) -> bool:
        """Whether the work has not been pushed, and will not be until someone acts."""
        return self.verdict not in (*SUCCESSES, "cancelled")


def nothing(name: str, destination: Destination) -> Outcome:
    return Outcome("nothing", f"{name} has nothing that {destination.base} of {destination.repository} lacks.")


def in_a_turn(name: str, handles: list[str]) -> Outcome:
    return Outcome("in a turn", joined(" ", [in_a_turn_sentence(name, handles), IN_A_TURN_ADVICE]))


def screened(name: str, findings: list[MergeFinding]) -> Outcome:
    where = "the files and of the commits" if any(finding.commit for finding in findings) else "the files"
    return Outcome(
        "secret" if any(finding.kind == "secret" for finding in findings) else "conflict markers",
        Sentence(
            f"{name} has {in_words(findings)}, so nothing was pushed. Take that out of {where}",
            advice(", or add ", option("allow", "FILE")),
            ".",
        ),
        files=list(dict.fromkeys(as_text(finding.path) for finding in findings[:LISTED_FILES])),
    )


def diverged(name: str, destination: Destination, others: list[Commit], tip: str) -> Outcome:
    authors = first_few(list(dict.fromkeys(commit.author for commit in others)), 3)
    return Outcome(
        "diverged",
        Sentence(
            f"{destination.branch} of {destination.head_repository} has {counted(len(others), 'commit')} by {authors} "
            f"that {name} lacks, so nothing was pushed. Run `git merge {tip[:12]}` in {name}, or push ",
            advice("elsewhere with ", option("branch"), in_page="to another branch"),
            ".",
        ),
    )


def unpushed_base(worktree: Worktree, commits: list[Commit]) -> Outcome:
    return Outcome(
        "unpushed base",
        Sentence(
            f"{worktree.name} has {counted(len(commits), 'commit')} of {worktree.base_name} that no remote has "
            f"({first_few(list(map(str, commits)), 3)}), so nothing was pushed. Push {worktree.base_name} first",
            advice(", or add ", option("with_base"), " to publish them here"),
            ".",
        ),
    )


def merged_before(name: str, base: str, merged: str) -> Outcome:
    return Outcome(
        "merged before",
        f"{name} still has the commits of its last pull request, which would be brought again, so nothing was pushed. "
        f"Run `git rebase --autostash --onto {base[:12]} {merged[:12]}` in {name}.",
    )


def check_failed(name: str, ran: ProgramResult) -> Outcome:
    how = "was ended at its time limit" if ran.code is None else f"exited with {ran.code}"
    log = advice(" ", use("pr log", name), " prints all of its output.") if ran.output else ""
    return Outcome(
        "check failed", Sentence(f"The check {how}, so nothing was committed or pushed.", log), output=ran.output
    )


def failed(error: CoveyError) -> Outcome:
    return Outcome("failed", error.sentence, code=error.code)


def cancelled(name: str, why: str, was_pushing: bool) -> Outcome:
    """Return the outcome of a run that was stopped. `why` follows the word "because"."""
    if was_pushing:
        return Outcome("cancelled", f"The push of {name} was stopped, because {why}. It may have arrived all the same.")
    return Outcome("cancelled", f"{name} was not pushed, because {why}.")
