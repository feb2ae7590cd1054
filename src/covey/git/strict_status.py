"""A status for when files are about to be deleted, which sees more than git's own."""

import os
import tempfile

from covey.git.checkout import Checkout
from covey.git.drivers import with_owners_filters
from covey.git.names import nul_terminated
from covey.git.status import GITLINK, GitStatus, StatusEntry, copy_index, on_own_index, read_status, with_lfs_in


def strict_status(checkout: Checkout) -> tuple[GitStatus, list[str]]:
    """Return a status that has the files which git was told to take as unchanged, and the possible repositories."""
    with tempfile.TemporaryDirectory() as folder:
        copy_index(checkout, f"{folder}/index")
        git = with_lfs_in(on_own_index(with_owners_filters(checkout), f"{folder}/index"), f"{folder}/lfs")
        listed = [line.split("\t", 1) for line in git.names("ls-files", "-z", "-v", "--stage")]
        hidden = [path for facts, path in listed if facts[0] in "hsS" and os.path.lexists(f"{checkout.top}/{path}")]
        if hidden:
            for option in "--no-assume-unchanged", "--no-skip-worktree":
                git.run("update-index", option, "-z", "--stdin", stdin=nul_terminated(hidden))
        status = read_status(git.using(GIT_OPTIONAL_LOCKS="0"), ignored=True)
    linked = [path for facts, path in listed if facts[2:8] == GITLINK]
    untracked = [entry.path for entry in status.entries if entry.code == "??"]
    status.entries += [StatusEntry(name, "??") for path in linked for name in _strays(checkout.top, path)]
    return status, [*linked, *untracked]


def _strays(top: str, submodule: str) -> list[str]:
    """Return the files in the folder of a submodule that is not checked out, which git does not see."""
    if os.path.exists(f"{top}/{submodule}/.git") or os.path.islink(f"{top}/{submodule}"):
        return []
    walk = os.walk(f"{top}/{submodule}")
    return [os.path.relpath(f"{folder}/{name}", top) for folder, _, names in walk for name in names]
