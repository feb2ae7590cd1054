"""Each way in which an attempt to land can end, with its sentence."""

from covey.base.errors import CoveyError
from covey.base.hints import advice, option, use
from covey.base.ids import Sentence, joined
from covey.base.subprocesses import ProgramResult
from covey.base.text import counted
from covey.features.landing.entry import Entry, Outcome
from covey.features.landing.screening import MergeFinding, in_words
from covey.features.worktrees.views import LISTED_FILES
from covey.git.names import as_text, name_list

IN_A_TURN_ADVICE = Sentence("Wait for the turn to end", advice(", or add ", option("force")), ".")
_LANDED = {"merge": "merged", "squash": "squashed", "rebase": "rebased"}


def merged(entry: Entry, commit: str) -> Outcome:
    verb = _LANDED[entry.options.strategy]
    first = f"Committed {counted(entry.uncommitted, 'file')} and {verb}" if entry.uncommitted else verb.capitalize()
    where = "onto" if entry.options.strategy == "rebase" else "into"
    sentence = f"{first} {entry.name} {where} {entry.into}, now at {commit[:7]}. Nothing was pushed."
    return Outcome("merged", sentence, commit=commit)


def nothing(entry: Entry) -> Outcome:
    return Outcome("nothing", f"{entry.name} has nothing that {entry.into} lacks.")


def passed_dry_run(entry: Entry) -> Outcome:
    first = "The check passed, and nothing" if entry.check else "Nothing"
    return Outcome("ready", f"{first} stands in the way of merging the worktree {entry.name} into {entry.into}.")


def passed_preview(entry: Entry, undecided: list[str]) -> Outcome:
    said = "No hook or check has run. Nothing else stands in the way of merging "
    said += f"the worktree {entry.name} into {entry.into}"
    if undecided:
        said += f", if the merge driver settles {name_list(undecided)}; it runs only when the owner agrees"
    return Outcome("ready", f"{said}.")


def conflict(entry: Entry, files: list[str]) -> Outcome:
    hand_over = use("finish", entry.name, hand_over=True)
    return Outcome(
        "conflict",
        f"{entry.name} conflicts with {entry.into} in {name_list(files)}, so nothing was changed.",
        Sentence(
            advice(hand_over, " gives that to its agent, and ", option("agent", "AGENT"), " starts one if it has none.")
        ),
        files=list(map(as_text, files)),
    )


def screened(entry: Entry, findings: list[MergeFinding]) -> Outcome:
    """Return the outcome for conflict markers and secrets."""
    name = entry.name
    markers = any(finding.kind == "conflict markers" for finding in findings)
    remedies: list[str] = []
    if markers:
        how = advice(" with ", use("finish", name, hand_over=True))
        remedies.append(Sentence("Resolve the conflicts, or give them to its agent", how, "."))
    if any(finding.kind == "secret" for finding in findings):
        remedies.append("Take the secret out, or have git ignore its file.")
    if any(finding.commit for finding in findings):
        remedies.append(
            f"To take it out of the history, run `git reset $(git merge-base HEAD {entry.into})` in {name}."
        )
    as_it_is = advice(" To merge a file as it is, add ", option("allow", "FILE"), ".")
    listed = findings[:LISTED_FILES]
    return Outcome(
        "conflict markers" if markers else "secret",
        f"{name} has {in_words(findings)}, so nothing was changed.",
        Sentence(joined(" ", remedies), as_it_is),
        files=list(dict.fromkeys(as_text(finding.path) for finding in listed)),
        findings=[f"{finding}: {finding.kind}" for finding in listed],
    )


def check_failed(entry: Entry, ran: ProgramResult, is_merge: bool) -> Outcome:
    """Return the outcome for a failed check. `is_merge` says that the base had commits which the worktree lacks."""
    where = f" on the merge of {entry.name} with the newer commits of {entry.into}" if is_merge else ""
    remedies = []
    if ran.code is None:
        how = "was ended at its time limit"
        remedies.append("The setting limits.check_seconds sets that limit.")
    else:
        how = f"exited with {ran.code}"
    if ran.output and entry.id:
        remedies.append(Sentence(advice(use("finish", entry.name, log=True), " prints all of its output.")))
    sentence = f"The check {how}{where}, so nothing was committed or merged."
    return Outcome("check failed", sentence, joined(" ", remedies), output=ran.output)


def in_a_turn(entry: Entry, handles: list[str]) -> Outcome:
    return Outcome("in a turn", in_a_turn_sentence(entry.name, handles), IN_A_TURN_ADVICE)


def in_a_turn_sentence(name: str, handles: list[str]) -> str:
    who = f"{name_list(handles)} {'is' if len(handles) == 1 else 'are'}"
    return f"{who} in a turn in {name}, so its files may be half-written, and nothing was changed."


def failed(error: CoveyError) -> Outcome:
    return Outcome("failed", error.sentence, code=error.code)


def cancelled(entry: Entry, why: str) -> Outcome:
    """Return the outcome of an entry that was taken out of the queue. `why` follows the word "because"."""
    return Outcome("cancelled", f"{entry.name} was not merged, because {why}.")
