"""The prompt that asks a worktree's agent to resolve what stops its merge."""

from collections.abc import Iterable
from itertools import islice

from covey.base.errors import WrongStateError
from covey.features.landing.finisher import Finisher, FinishRequest
from covey.features.landing.merge_preview import MergePreview
from covey.features.worktrees.views import LISTED_FILES
from covey.git.names import as_text, name_list, short_ref


async def hand_over_prompt(finisher: Finisher, request: FinishRequest, preview: MergePreview) -> str:
    """Return the prompt for the merge's conflicts, or else for its conflict markers. Raise if it has neither."""
    worktree = request.worktree
    into = short_ref(preview.target)
    if preview.trial.conflicts:
        files = _as_list(map(as_text, preview.trial.conflicts))
        return (
            f"The work in {worktree.path} conflicts with the branch {into} in these files:{files}\n\n"
            f"Commit that work, merge {into} into it, resolve the conflicts so that both sides' intent is kept, "
            "run the tests and commit the merge. Do not push."
        )
    if undecided := preview.trial.undecided:
        raise WrongStateError(f"A merge driver may settle {name_list(undecided)}; `finish {worktree.name}` tries that.")
    findings = await finisher.findings(request, preview)
    if markers := [str(finding) for finding in findings if finding.kind == "conflict markers"]:
        return (
            f"The work in {worktree.path} still has conflict markers at these places:{_as_list(markers)}\n\n"
            "Resolve the conflicts so that both sides' intent is kept, run the tests and commit. Do not push."
        )
    raise WrongStateError(f"{worktree.name} does not conflict with {into}, so there is nothing to hand over.")


def _as_list(items: Iterable[str]) -> str:
    return "".join(f"\n- {item}" for item in islice(items, LISTED_FILES))
