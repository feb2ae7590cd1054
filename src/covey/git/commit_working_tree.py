"""Make a commit of a working tree as it is, with no index and no ref. It costs only as much as there are changes."""

import os
import re
import stat
import time
from collections.abc import Iterable, Mapping
from functools import cache

from covey.git.program import Git
from covey.git.status import ABSENT, GITLINK, SYMLINK, StatusEntry

Edit = tuple[str, str | bytes]
"""A mode, and an object's id or the content itself."""
Hashed = dict[str, tuple[tuple[int, ...], str]]
"""The blob of each file that has been read, with the times, size and inode that the file had then."""
UNREAD = b"\0unread "
"""How the stand-in for a file begins."""
# A file written this recently could be written again without its times changing.
_SETTLED_NS = 2 * 10**9
_ID_LENGTHS = {"sha1": 40, "sha256": 64}


def _quoted(path: str) -> bytes:
    return b'"%s"' % re.sub(rb'["\\\x00-\x1f]', lambda found: b"\\%03o" % found[0][0], os.fsencode(path))


def working_tree_edits(
    git: Git, entries: Iterable[StatusEntry], largest: int | None, hashed: Hashed
) -> dict[str, Edit]:
    """Return the edits that turn HEAD into the working tree.

    With `largest`, a file that is larger or cannot be read gets a stand-in. `hashed` spares reading files again. A
    repository with the other object format is left out.
    """
    edits: dict[str, Edit] = {}
    unread: dict[str, tuple[str, tuple[int, ...]]] = {}
    object_format = cache(git.object_format)
    for entry in entries:
        name = entry.path
        path = os.path.join(git.folder, entry.path)
        edits[name] = entry.staged if entry.code[1] == "." else (ABSENT, "")
        if entry.code[1] in ".D" or not os.path.lexists(path):
            continue
        found = os.lstat(path)
        stamp = found.st_ctime_ns, found.st_mtime_ns, found.st_size, found.st_ino
        mode_on_disk = "100755" if found.st_mode & stat.S_IXUSR else "100644"
        mode = entry.mode if entry.mode.startswith("100") else mode_on_disk
        if stat.S_ISLNK(found.st_mode):
            edits[name] = SYMLINK, os.fsencode(os.readlink(path))
        elif os.path.exists(f"{path}/.git") and (head := Git.of(path, git.env).offline().commit("HEAD")):
            if len(head) == _ID_LENGTHS[object_format()]:
                edits[name] = GITLINK, head
        elif not stat.S_ISREG(found.st_mode):
            continue
        elif largest is not None and (found.st_size > largest or not os.access(path, os.R_OK)):
            edits[name] = mode, UNREAD + b"%d %d" % (found.st_mtime_ns, found.st_size)
        elif name in hashed and hashed[name][0] == stamp:
            edits[name] = mode, hashed[name][1]
        else:
            unread[name] = mode, stamp
    if unread:
        began = time.time_ns()
        paths = b"".join(_quoted(name) + b"\n" for name in unread)
        blobs = git.using("core.safecrlf=false").text("hash-object", "-w", "--stdin-paths", stdin=paths).split()
        for (name, (mode, kept)), blob in zip(unread.items(), blobs, strict=True):
            edits[name] = mode, blob
            if began - kept[0] > _SETTLED_NS:
                hashed[name] = kept, blob
    return edits


def commit_edits(git: Git, parent: str | None, edits: Mapping[str, Edit], message: str = "", when: int = 0) -> str:
    """Return a commit of some edits on top of `parent`. The same edits give the same commit."""
    if parent and not edits:
        return parent
    words = message.encode()
    script = [b"commit refs/covey/none", b"mark :1", b"committer Covey <> %d +0000" % when, b"data %d" % len(words)]
    script.append(words)
    if parent:
        script.append(b"from " + parent.encode())
    # Deletions first, since a folder may take a file's place.
    for path, (mode, content) in sorted(edits.items(), key=lambda edit: edit[1][0] != ABSENT):
        if mode == ABSENT:
            script.append(b"D " + _quoted(path))
        elif isinstance(content, bytes):
            script += [b"M %s inline %s" % (mode.encode(), _quoted(path)), b"data %d" % len(content), content]
        else:
            script.append(b"M %s %s %s" % (mode.encode(), content.encode(), _quoted(path)))
    # A branch that is reset to nothing is never written.
    script += [b"", b"get-mark :1", b"reset refs/covey/none", b"", b"done", b""]
    # With `core.ignorecase`, as on a Mac, it would store a path under the spelling that the parent has.
    return git.using("core.ignorecase=false").text("fast-import", "--quiet", "--done", stdin=b"\n".join(script))
