"""The bare repository behind a hosted one."""

import os
import shutil
import subprocess
import tempfile

ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": "/dev/null",
    **{f"GIT_{role}_NAME": "GitHub" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "noreply@example.com" for role in ("AUTHOR", "COMMITTER")},
}
CONFIG = """[http]
receivepack = true
[receive]
hideRefs = refs/pull
autogc = false
[maintenance]
auto = false
[core]
hooksPath = hooks
"""
HOOK = """#!/bin/sh
if grep -qxF "$1" protected; then
    echo "error: GH006: Protected branch update failed for $1." >&2
    exit 1
fi
"""


def _git(folder, *args, codes=(0,)):
    done = subprocess.run(["git", *map(str, args)], cwd=folder, env=ENV, capture_output=True, text=True)
    assert done.returncode in codes, done.stdout + done.stderr
    return done


class Bare:
    def __init__(self, path, copy_of=None):
        self.path = path
        self._conflicts = {}
        path.mkdir(parents=True)
        if copy_of:
            _git(path, "clone", "-q", "--bare", "--template=", copy_of.path, ".")
        else:
            _git(path, "init", "-q", "--bare", "--template=", "--initial-branch=main")
        with (path / "config").open("a") as config:
            config.write(CONFIG)

    def git(self, *args):
        return _git(self.path, *args).stdout.strip()

    def branches(self):
        lines = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").splitlines()
        return dict(map(str.split, lines))

    def protect(self, branch):
        with (self.path / "protected").open("a") as protected:
            protected.write(f"refs/heads/{branch}\n")
        (self.path / "hooks").mkdir(exist_ok=True)
        (self.path / "hooks/update").write_text(HOOK)
        (self.path / "hooks/update").chmod(0o755)

    def set_ref(self, ref, commit, source):
        if source is self:
            self.git("update-ref", ref, commit)
        else:
            self.git("fetch", "-q", source.path, f"+{commit}:{ref}")

    def contains(self, base, commit):
        # Git answers 128 for a commit that it does not have.
        return not _git(self.path, "merge-base", "--is-ancestor", commit, base, codes=(0, 1, 128)).returncode

    def conflicts(self, base, head):
        if (base, head) not in self._conflicts:
            done = _git(self.path, "merge-tree", "--write-tree", base, head, codes=(0, 1))
            self._conflicts[base, head] = bool(done.returncode)
        return self._conflicts[base, head]

    def merge(self, branch, head, how, message):
        work = tempfile.mkdtemp(dir=self.path.parent)
        try:
            self.git("worktree", "add", "-q", "--detach", work, head if how == "rebase" else f"refs/heads/{branch}")
            steps = {
                "merge": [("merge", "--no-ff", "-m", message, head)],
                "squash": [("merge", "--squash", head), ("commit", "-m", message)],
                # GitHub makes new commits even where it could fast-forward.
                "rebase": [("rebase", "--force-rebase", f"refs/heads/{branch}")],
            }
            for step in [*steps[how], ("update-ref", f"refs/heads/{branch}", "HEAD")]:
                _git(work, *step)
        finally:
            shutil.rmtree(work)
            self.git("worktree", "prune")
