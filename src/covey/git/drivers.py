"""Keeping filters and merge drivers from running an agent's code.

They are the person's own settings, but git runs them in the working tree that it looks at. There `./tools/merge.sh` or
`python -m strip` is whatever an agent has written. An unapproved look runs neither.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from covey.git import own_programs
from covey.git.checkout import WORKTREES_FOLDER, Checkout
from covey.git.discovery import checkout_of, gitdir_of, marked_origin
from covey.git.program import Git
from covey.git.trial_merge import TrialMerge, trial_merge

# Such as git-lfs and git-crypt, which are installed programs and need to start in the working tree.
_GITS_OWN = re.compile(r"""["']?(/\S*/)?git[- ]""")
_FILTERS = r"^filter\..*\.(clean|smudge|process)$"
# Git quotes %P, the file's name, for the shell.
_BY_LINES = r"git merge-file -q %A %O %B || printf '%%s\0' %P >> ../undecided"


def _origin_of(checkout: Checkout) -> str | None:
    """Return the person's own working tree, if a checkout is one of Covey's worktrees or lies inside one."""
    top: str | None = checkout.top
    gitdir: str | None = checkout.gitdir
    while top and top != "/":
        if gitdir and (origin := marked_origin(gitdir)):
            return origin
        top = checkout_of(os.path.dirname(top))
        gitdir = gitdir_of(top) if top else None
    # The mark of a worktree from Covey 0.1.0 is empty.
    workspace, isolated, _ = checkout.top.partition(f"/{WORKTREES_FOLDER}/")
    return (checkout_of(workspace) or workspace) if isolated else None


def with_owners_filters(checkout: Checkout) -> Git:
    """Return git whose filters start in the person's own folder. With none, unchanged files would seem changed."""
    if (origin := _origin_of(checkout)) is None:
        return checkout.git
    moved = {}
    for key, command in dict(checkout.git.settings(_FILTERS)).items():
        if command and not _GITS_OWN.match(command):
            moved[key] = 'cd "$COVEY_ORIGIN" || exit; ' + command.replace("%f", '"$COVEY_WORKTREE"/%f')
    return checkout.git.overriding(moved).using(COVEY_ORIGIN=origin, COVEY_WORKTREE=checkout.top)


def without_own_programs(checkout: Checkout) -> Checkout:
    """Return a nested repository's checkout with its own programs turned off, since anybody may have set them.

    Without its filters a file may seem changed that is not, which can only keep a worktree from being removed.
    """
    off: dict[str, str] = {}
    for program in own_programs.among_settings(own_programs.read_settings(checkout.git), changing=False):
        section = program.name.rpartition(".")[0]
        if section.startswith("filter."):
            off |= {program.name: "", f"{section}.required": "false"}
        elif section.startswith("hook."):
            off[f"{section}.event"] = ""
        else:
            # Git-lfs would run it.
            off |= {f"filter.lfs.{key}": "" for key in ("clean", "smudge", "process")}
            off["filter.lfs.required"] = "false"
    return replace(checkout, git=checkout.git.offline().using(f"core.hooksPath={os.devnull}").overriding(off))


def merge_drivers(git: Git) -> frozenset[str]:
    """Return the keys of the merge drivers that would run a program. One that only keeps a side does not."""
    drivers = dict(git.settings(r"^merge\..*\.driver$"))
    return frozenset(key for key, text in drivers.items() if not own_programs.NO_OP.fullmatch(text))


def merge_without(drivers: Collection[str], git: Git, ours: str, theirs: str) -> TrialMerge:
    """Try a merge in which these drivers' files merge line by line. Where that fails, they are left undecided."""
    if not drivers:
        return trial_merge(git, ours, theirs)
    # Git hands any driver its files in the working tree, so it gets one with nothing but the attributes.
    with tempfile.TemporaryDirectory() as scratch:
        folder = f"{scratch}/tree"
        os.mkdir(folder)
        for name in git.names("ls-files", "-z", "-c", "-o", "--exclude-standard", "--", ":(glob)**/.gitattributes"):
            with suppress(OSError):
                os.makedirs(os.path.dirname(f"{folder}/{name}"), exist_ok=True)
                shutil.copyfile(f"{git.folder}/{name}", f"{folder}/{name}", follow_symlinks=False)
        notes = Path(scratch, "undecided")
        notes.touch()
        aside = git.at(folder).using(GIT_DIR=git.text("rev-parse", "--absolute-git-dir"), GIT_WORK_TREE=folder)
        trial = trial_merge(aside.overriding(dict.fromkeys(drivers, _BY_LINES)), ours, theirs)
        undecided = set(os.fsdecode(notes.read_bytes()).split("\0")[:-1])
    return replace(trial, undecided=sorted(undecided - set(trial.conflicts)))
