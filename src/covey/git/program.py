"""Running the `git` program. Its I/O blocks, so it belongs on a thread: see `off_loop`."""

import asyncio
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from subprocess import PIPE, Popen
from typing import ParamSpec, Self, TypeVar

import psutil

from covey import system
from covey.base import processes
from covey.base.errors import NotInstalledError, ProgramError
from covey.base.paths import inside
from covey.base.thread_pool import ThreadPool

P = ParamSpec("P")
T = TypeVar("T")
# `merge-tree --write-tree`, which merges without an index, came with it.
OLDEST_VERSION = (2, 38)
# Hooks and filters may be slow, but one that waits for an answer must not hold a repository's queue for ever.
LIMIT_SECONDS = 1800
# Left by a hook or an editor in the environment of the command that opened the workspace.
_AIMED_ELSEWHERE = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|CONFIG|\w+_PATHSPECS)")
# Whatever reads an index would otherwise start that program, even `check-ignore`.
_NO_MONITOR = "core.fsmonitor=false"
# A pinentry gives up only if it cannot open its terminal, and /dev/null can be opened.
_NO_TERMINAL = "/dev/null/no-terminal"
_SIGNING_ADVICE = (
    "Covey has no terminal to ask for a passphrase on, so unlock the key first, with `ssh-add` or by signing something "
    "in a terminal, or use a graphical pinentry."
)
_STRAY_SECONDS = 0.1
_TIDY_SECONDS = 5
# Git ends within this time of closing its output, unless something holds it up.
_EXIT_SECONDS = 0.1
_ASIDES = ("hint:", "[GNUPG:]")
_SAID_BYTES = 64 << 10
_THREADS = ThreadPool("git", 16)
_new_enough: set[str | None] = set()


async def off_loop(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run blocking work on one of the threads that are kept for git."""
    return await asyncio.get_running_loop().run_in_executor(_THREADS, partial(work, *args, **kwargs))


class GitError(ProgramError):
    """A git command failed or took too long."""


class _Process(Popen[bytes]):
    """A run of git. With a time limit `Popen` polls for the end, and its first pause is as long as most commands."""

    def wait(self, timeout: float | None = None) -> int:
        if timeout and timeout > _EXIT_SECONDS and self.poll() is None:
            system.await_exit(self.pid, _EXIT_SECONDS)
        return super().wait(timeout)


@dataclass(frozen=True)
class Git:
    """The `git` program as it runs in one folder, with one environment and some options."""

    folder: str
    env: Mapping[str, str] = field(repr=False)
    options: tuple[str, ...] = ()
    seconds: int | None = None
    """A time limit for each command, in place of `LIMIT_SECONDS`."""

    @classmethod
    def of(cls, folder: str, env: Mapping[str, str]) -> Self:
        """Return git in a folder. Its token is one that no host knows, so what a repository runs is only a guest."""
        kept = {name: value for name, value in env.items() if not _AIMED_ELSEWHERE.fullmatch(name)}
        own = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "COVEY_TOKEN": "none"}
        # Gpg would wait for a passphrase on the terminal that the workspace, or its own agent, was started from.
        own["GPG_TTY"] = _NO_TERMINAL
        return cls(folder, kept | own).using(_NO_MONITOR)

    def at(self, folder: str) -> Self:
        return replace(self, folder=os.path.join(self.folder, folder))

    def in_git_folder(self, gitdir: str) -> Self:
        """Return git in a git folder. Under `safe.bareRepository=explicit` it has to be told that this is one."""
        return replace(self, folder=gitdir, options=(*self.options, f"--git-dir={gitdir}"))

    def using(self, *settings: str, **env: str) -> Self:
        """Return git with more `key=value` settings and environment variables."""
        options = (*self.options, *(word for setting in settings for word in ("-c", setting)))
        return replace(self, env={**self.env, **env}, options=options)

    def offline(self) -> Self:
        """Return git that fetches nothing. A partial clone would fetch what it lacks, with any program it names."""
        return self.using(GIT_ALLOW_PROTOCOL="", GIT_NO_LAZY_FETCH="1")

    def overriding(self, settings: Mapping[str, str]) -> Self:
        """Return git with more settings, whose keys may hold an equals sign that `-c` would split at."""
        names = {key: f"COVEY_GIT_{number}" for number, key in enumerate(settings, len(self.options))}
        options = (*self.options, *(f"--config-env={key}={name}" for key, name in names.items()))
        return replace(self, env={**self.env, **{names[key]: settings[key] for key in names}}, options=options)

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run a command, and return how it ended whatever its exit code."""
        command = ["git", "-C", self.folder, *self.options, *args]
        # Not a pipe, whose end would also wait for whatever a hook has left running in the background.
        with open(system.anonymous_file(), "a+b") as said:
            try:
                git = _Process(command, stdin=PIPE, stdout=PIPE, stderr=said, env=self.env, start_new_session=True)
            except FileNotFoundError:
                raise NotInstalledError("There is no `git` on this workspace's PATH; install it.") from None
            with git:
                try:
                    output, _ = git.communicate(stdin, self.seconds or LIMIT_SECONDS)
                except subprocess.TimeoutExpired:
                    _end(git)
                    limit = f"{self.seconds} s" if self.seconds else f"{LIMIT_SECONDS // 60} minutes"
                    raise GitError(
                        f"`git {args[0]}` took more than {limit}, and was ended; "
                        "a hook or filter may be waiting for something."
                    ) from None
            said.seek(max(0, os.fstat(said.fileno()).st_size - _SAID_BYTES))
            return subprocess.CompletedProcess(command, git.returncode, output, said.read(_SAID_BYTES))

    def run(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> bytes:
        """Run a command and return its output. Raise unless its exit code is in `ok`."""
        done = self.attempt(*args, stdin=stdin)
        if done.returncode not in ok:
            if copy := self.env.get("GIT_INDEX_FILE"):
                done.stderr = done.stderr.replace(os.fsencode(copy), os.fsencode(f"the index of {self.folder}"))
            raise refusal(args[0], done)
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).removesuffix("\n")

    def names(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> list[str]:
        """Run a command with `-z`, and return the fields of its output."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).split("\0")[:-1]

    def maybe(self, *args: str) -> str | None:
        """Run a command, and return its output, or None if it fails."""
        done = self.attempt(*args)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def commit(self, name: str | None) -> str | None:
        """Return the id of the commit that a name stands for, if any."""
        if not name:
            return None
        found = self.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
        # Git also verifies `^main`, which means all but that commit.
        return found if found and found.isalnum() else None

    def tree_of(self, commit: str) -> str:
        return self.text("rev-parse", f"{commit}^{{tree}}")

    def settings(self, pattern: str, *options: str) -> list[tuple[str, str]]:
        """Return the key and the value of each setting whose key matches a regular expression."""
        entries = self.names("config", "-z", *options, "--get-regexp", pattern, ok=(0, 1))
        return [entry.partition("\n")[::2] for entry in entries]

    def with_parallel_checkout(self) -> Self:
        """Return git that writes many files at a time, unless the person has chosen how many."""
        return self if self.maybe("config", "checkout.workers") else self.using("checkout.workers=0")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.maybe("merge-base", "--is-ancestor", older, newer) is not None

    def full_ref(self, name: str) -> str | None:
        """Return the whole ref that a name stands for, such as `refs/heads/main`."""
        return self.maybe("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name)

    def object_format(self) -> str:
        """Return `sha1` or `sha256`. No commit of one kind can be fetched into the other, or named in its trees."""
        return self.text("rev-parse", "--show-object-format")

    def reflog(self, branch: str) -> list[tuple[str, str]]:
        """Return each commit that a branch has been at, newest first, with the action that put it there."""
        options = ("--walk-reflogs", "--no-show-signature", "--format=%H %gs")
        log = self.maybe("log", *options, f"refs/heads/{branch}", "--")
        return [line.partition(" ")[::2] for line in (log or "").split("\n") if line]

    def stashes(self) -> list[str]:
        return (self.maybe("rev-list", "--walk-reflogs", "refs/stash", "--") or "").split()

    def differing(self, old: str, new: str, kinds: str = "AMDT") -> set[str]:
        """Return the paths that differ between two commits or trees, in the ways that `kinds` names."""
        options = ("-r", "-z", "--name-only", "--ignore-submodules=none", f"--diff-filter={kinds}")
        return set(self.names("diff-tree", *options, old, new)) if old != new else set()

    def check_version(self) -> None:
        if (path := self.env.get("PATH")) not in _new_enough:
            version = tuple(map(int, re.findall(r"\d+", self.at("/").text("version"))[:2]))
            if version < OLDEST_VERSION:
                raise NotInstalledError(
                    "This needs git {}.{} or later, and git is {}.{}.".format(*OLDEST_VERSION, *version)
                )
            _new_enough.add(path)


def _end(git: Popen[bytes]) -> None:
    """End git with its hooks and filters, also those in a process group of their own, such as `timeout` makes."""
    family = processes.family(git.pid)
    deadline = time.monotonic() + _TIDY_SECONDS
    # Asked first, each git among them takes away its locks. One that was left would stop every later command.
    processes.signal_each(family, signal.SIGTERM)
    with suppress(OSError):
        os.killpg(git.pid, signal.SIGTERM)
    while any(map(processes.is_alive, family)) and time.monotonic() < deadline:
        time.sleep(_STRAY_SECONDS)
    processes.signal_each(family, signal.SIGKILL)
    # Git has not been collected, so the id is still its own.
    with suppress(OSError):
        os.killpg(git.pid, signal.SIGKILL)


def await_strays(*folders: str) -> None:
    """Wait for what an earlier host had git do to some folders. Nothing announces the end of another's child."""

    def is_stray(words: list[str] | None) -> bool:
        if words is None or _NO_MONITOR not in words:
            return False
        return any(inside(word, folder) for word in words for folder in folders)

    deadline = time.monotonic() + LIMIT_SECONDS
    while any(is_stray(one.info["cmdline"]) for one in psutil.process_iter(["cmdline"])):
        if time.monotonic() > deadline:
            raise GitError(f"Git is still at work in {folders[0]} after {LIMIT_SECONDS // 60} minutes.")
        time.sleep(_STRAY_SECONDS)


def refusal(command: str, done: subprocess.CompletedProcess[bytes]) -> GitError:
    """Return the error for a failed command, in git's own words."""
    lines = (done.stderr or done.stdout).decode(errors="replace").splitlines()
    said = " ".join(re.sub("^(fatal|error): ", "", line).strip() for line in lines if not line.startswith(_ASIDES))
    said = said.strip()[-1000:].rstrip(".") or f"exit code {done.returncode}"
    if command == "commit-tree" and "-S" in done.args:
        return GitError(f"The commit could not be signed: {said}. {_SIGNING_ADVICE}")
    return GitError(f"`git {command}` failed: {said}.")
