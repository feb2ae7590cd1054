"""Git commands that may take long, run so that a cancel or the host's end stops them. Hooks are among them.

They are killed outright, so each must work on a private index, and hold no lock of the repository's.
"""

import asyncio
import os
from collections.abc import Awaitable, Collection
from typing import TypeVar

from covey.base import output_tail, subprocesses
from covey.git import program
from covey.git.program import Git, GitError

T = TypeVar("T")
_SAID_CHARACTERS = 1000


async def _attempt(git: Git, what: str, *args: str) -> subprocesses.ProgramResult:
    """Run a git command, and return how it ended. `what` names it in the error if it never does."""
    ran = await subprocesses.run(["git", *git.options, *args], git.folder, git.env, program.LIMIT_SECONDS)
    if ran.code is None:
        raise GitError(f"{what} took more than {program.LIMIT_SECONDS // 60} minutes, and was ended.")
    return ran


async def run(git: Git, *args: str) -> None:
    """Run a git command whose output is not needed."""
    ran = await _attempt(git, f"`git {args[0]}`", *args)
    if ran.code:
        raise GitError(f"`git {args[0]}` failed: {output_tail.last_output_line(ran.output).rstrip('.')}.")


async def run_hook(git: Git, hook: str, *args: str) -> None:
    """Run one of the repository's hooks, if it has that one."""
    ran = await _attempt(git, f"The {hook} hook", "hook", "run", "--ignore-missing", hook, "--", *args)
    if ran.code:
        said = " ".join(ran.output.split())[-_SAID_CHARACTERS:].rstrip(".") or f"exit code {ran.code}"
        raise GitError(f"The {hook} hook refused, so nothing was committed: {said}.")


def hooks_among(git: Git, hooks: Collection[str]) -> set[str]:
    """Return which of some hooks git would run in this working tree. It blocks."""
    folder = os.path.join(git.folder, git.text("rev-parse", "--git-path", "hooks"))
    # Newer versions of git also take hooks from the settings.
    configured = {event for _, event in git.settings(r"^hook\..*\.event$")}
    return {hook for hook in hooks if hook in configured or os.access(os.path.join(folder, hook), os.X_OK)}


async def despite_cancel(work: Awaitable[T]) -> tuple[T, bool]:
    """Wait for work that cannot be stopped half-way. Returns its result, and whether a cancel was held off."""
    task = asyncio.ensure_future(work)
    was_cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            was_cancelled = True
    if was_cancelled and task.exception():
        raise asyncio.CancelledError
    return task.result(), was_cancelled


async def completed(work: Awaitable[T]) -> T:
    """Let work on a thread end before a cancel takes effect, so that it does not write into a folder that is going."""
    result, was_cancelled = await despite_cancel(work)
    if was_cancelled:
        raise asyncio.CancelledError
    return result
