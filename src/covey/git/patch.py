"""A difference as a patch that `git apply` takes. Its I/O blocks."""

import re

from covey.base.errors import LimitError, UnsupportedError
from covey.base.hints import advised, option
from covey.git.blobs import blob_sizes, stand_ins
from covey.git.diff import Compared, FileDiff, masked_lines, raw_patch
from covey.git.names import name_list
from covey.git.snapshots.snapshots import LARGEST

MAX_BYTES = 16 << 20
_FILE_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
# Only a line feed ends a line of a patch.
_HUNK_BODY = re.compile(r"^(@@ [^\n]*\n)((?:[-+ \\][^\n]*\n)+)", re.MULTILINE)


def whole_patch(snapshot: Compared, old: str | None, files: list[FileDiff], paths: list[str]) -> str:
    """Return the exact patch of these files, binary ones included. `paths` covers them, and is empty for all."""
    _check_files(snapshot, files)
    sections = _FILE_START.split(raw_patch(snapshot, old, paths, binary=True))
    if not all(map(_is_utf8, sections)):
        # An answer is text. Git's encoding of binary files carries any other bytes through it.
        encoded = _FILE_START.split(raw_patch(snapshot, old, paths, binary=True, as_binary=True))
        sections = [one if _is_utf8(one) else other for one, other in zip(sections, encoded, strict=True)]
    if not _is_utf8(patch := b"".join(sections)):
        raise UnsupportedError("A file with a `diff` attribute is not UTF-8; use `git diff` for its patch.")
    return patch.decode()


def redacted_patch(snapshot: Compared, old: str | None, files: list[FileDiff], paths: list[str]) -> str:
    """Return the patch with its secrets masked. A binary file is only named, since its encoding would hide them."""
    _check_files(snapshot, files)
    patch = raw_patch(snapshot, old, paths, binary=False).decode(errors="replace")
    return _HUNK_BODY.sub(lambda hunk: hunk[1] + "\n".join(masked_lines(hunk[2].split("\n")[:-1])) + "\n", patch)


def _check_files(snapshot: Compared, files: list[FileDiff]) -> None:
    sizes = blob_sizes(snapshot.git, [file.new_blob or "" for file in files])
    unread = stand_ins(snapshot.git, sizes)
    if names := [file.path for file in files if file.new_blob in unread]:
        raise LimitError(
            f"A patch cannot hold {name_list(names)}, being over {LARGEST >> 20} MiB or unreadable; "
            "`file` gives the patch of one folder or file."
        )
    if sum(sizes.values()) > MAX_BYTES:
        raise LimitError(
            advised(
                f"The changed files hold over {MAX_BYTES >> 20} MiB", option("file"), " gives the patch of some of them"
            )
        )


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
