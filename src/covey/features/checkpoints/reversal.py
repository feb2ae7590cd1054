"""Working out how to reverse a change in a working tree that has moved on since. It blocks, and changes no file."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from covey.features.checkpoints.archive import Archive, Differences, differences, side
from covey.features.checkpoints.disk_files import NO_FILE, is_folder, reachable, read_files
from covey.features.checkpoints.file_swap import Stamp, stamp_of
from covey.git.checkout import Checkout
from covey.git.commit_working_tree import UNREAD, Edit, commit_edits
from covey.git.drivers import with_owners_filters
from covey.git.names import nul_terminated, parent_folders
from covey.git.program import Git
from covey.git.status import GITLINK, on_own_index
from covey.git.trial_merge import trial_merge

# How git's mode of a regular file begins.
_REGULAR = "100"


@dataclass(frozen=True)
class Reversal:
    """The outcome of the merge. With any conflict, nothing is to be changed."""

    conflicts: list[str]
    old: str = ""
    new: str = ""
    """The archive's trees of the files concerned: as they are now, and as they are to be."""
    changed: Differences = field(default_factory=dict)
    stamps: dict[str, Stamp | None] = field(default_factory=dict)
    """What each file's stamp was before it was read."""


def plan_reversal(checkout: Checkout, archive: Archive, old: str, new: str) -> Reversal:
    """Merge the way back from `new` to `old` with whatever has been done to those files since."""
    top = checkout.top
    git = archive.git(checkout.git.env)
    changed = differences(git, old, new)
    stamps: dict[str, Stamp | None] = dict.fromkeys(changed)
    stamps |= {path: stamp_of(f"{top}/{path}") for path in reachable(top, changed)}
    if twins := _spelled_twice(stamps):
        return Reversal(twins)
    present = read_files(_in_working_tree(checkout, archive, f"{archive.folder}/no-index"), changed)
    if unread := [path for path, version in present.items() if not _is_stored(version)]:
        return Reversal(sorted(unread))
    base = commit_edits(git, None, side(changed, 1))
    ours = commit_edits(git, base, present)
    merge = trial_merge(git, ours, commit_edits(git, base, side(changed, 0)))
    if merge.conflicts:
        return Reversal(merge.conflicts)
    wanted = differences(git, ours, merge.tree)
    deleted = {path for path, (_, version) in wanted.items() if version == NO_FILE}
    blocked = [path for path in wanted.keys() - deleted if _is_blocked(top, path, present.get(path), deleted)]
    return Reversal(sorted(blocked), ours, merge.tree, wanted, stamps)


def write_out(checkout: Checkout, archive: Archive, reversal: Reversal, scratch: str) -> dict[str, str | None]:
    """Write the new versions under a scratch folder as a checkout would. Return where each is, or None to delete it."""
    git = _in_working_tree(checkout, archive, f"{scratch}/index")
    written = {path: version for path, version in side(reversal.changed, 1).items() if version != NO_FILE}
    entries = nul_terminated(f"{mode} {blob!s}\t{path}" for path, (mode, blob) in written.items())
    if written:
        git.run("update-index", "-z", "--index-info", stdin=entries)
        git.run("checkout-index", "--all", f"--prefix={scratch}/files/")
    for path in reachable(checkout.top, written):
        (old_mode, old_blob), (new_mode, _) = reversal.changed[path]
        if old_mode.startswith(_REGULAR) and new_mode.startswith(_REGULAR):
            _keep_line_ends(git, str(old_blob), Path(checkout.top, path), Path(scratch, "files", path))
    return {path: f"{scratch}/files/{path}" if path in written else None for path in reversal.changed}


def _keep_line_ends(git: Git, blob: str, present: Path, new: Path) -> None:
    """Give a new file the CRLF of the one that it replaces, if git dropped those in storing that one as `blob`."""
    text = present.read_bytes()
    line_ends = text.count(b"\r\n")
    if not line_ends or line_ends != text.count(b"\n") or b"\r" in (new_text := new.read_bytes()):
        return
    if git.run("cat-file", "blob", blob) == text.replace(b"\r\n", b"\n"):
        new.write_bytes(new_text.replace(b"\n", b"\r\n"))


def _in_working_tree(checkout: Checkout, archive: Archive, index: str) -> Git:
    return archive.storing(on_own_index(with_owners_filters(checkout), index)).using("core.sparseCheckout=false")


def _spelled_twice(stamps: Mapping[str, Stamp | None]) -> list[str]:
    """Return the paths that are one file, as on a disk that ignores case. Deleting either would delete both."""
    spellings = defaultdict(list)
    for path, stamp in stamps.items():
        if stamp:
            spellings[unicodedata.normalize("NFC", path).casefold(), *stamp].append(path)
    return sorted(path for paths in spellings.values() if len(paths) > 1 for path in paths)


def _is_stored(version: Edit) -> bool:
    """Whether a version holds all that is at its path, so that a redo could bring it back."""
    mode, content = version
    return mode != GITLINK and not (isinstance(content, bytes) and content.startswith(UNREAD))


def _is_blocked(top: str, path: str, present: Edit | None, deleted: Collection[str]) -> bool:
    """Whether something that is to stay lies where a file has to go, or where one of its folders has to."""
    for folder in parent_folders(path):
        if not is_folder(f"{top}/{folder}"):
            return os.path.lexists(f"{top}/{folder}") and folder not in deleted
    if not is_folder(f"{top}/{path}"):
        return os.path.lexists(f"{top}/{path}") and present in (None, NO_FILE)
    within = (f"{folder}/{name}" for folder, inner, files in os.walk(f"{top}/{path}") for name in (*inner, *files))
    return any(not is_folder(one) and one.removeprefix(f"{top}/") not in deleted for one in within)
