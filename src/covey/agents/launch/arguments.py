"""What the person's own arguments to an agent mean. No I/O but for asking whether a word is a path."""

import os
import re
from collections.abc import Sequence

from covey.agents.catalog.definition import Agent

_BARE_WORD = re.compile(r"[a-z0-9][a-z0-9-]*")
_ABOUT_ITSELF = {"--help", "-h", "--version"}
# Agents copy one another's words to take up a folder's latest conversation, to copy one, and to make a worktree.
_LATEST = {"-c", "--continue", "--last"}
_FORKS = {"fork", "--fork", "--fork-session"}
_WORKTREE = {"-w", "--worktree", "--worktree-ref", "--worktree-base"}


def _flags_in(*forms: list[str] | None) -> set[str]:
    """Return the flags and subcommands in argument templates from an agent's file."""
    names = {word.partition("=")[0] for form in forms for word in form or []}
    return {name for name in names if name != "--" and "{" not in name}


def before_separator(args: Sequence[str]) -> list[str]:
    """Return the words before any `--`."""
    return list(args[: args.index("--")] if "--" in args else args)


def _find(args: Sequence[str], words: Sequence[str]) -> slice | None:
    """Return where some words stand among the options, apart or as `--flag=value`."""
    if not words:
        return None
    options = before_separator(args)
    for form in list(words), ["=".join(words)]:
        for at in range(len(options)):
            if options[at : at + len(form)] == form:
                return slice(at, at + len(form))
    return None


def _find_skip_flag(agent: Agent, args: Sequence[str]) -> slice | None:
    spellings = (agent.launch.skip_approvals, *agent.launch.also_skips)
    return next(filter(None, (_find(args, words) for words in spellings)), None)


def skips_approvals(agent: Agent, args: Sequence[str]) -> bool:
    return _find_skip_flag(agent, args) is not None


def without_skipping(agent: Agent, args: Sequence[str]) -> list[str]:
    kept = list(args)
    while found := _find_skip_flag(agent, kept):
        del kept[found]
    return kept


def with_model(agent: Agent, model: str | None, args: Sequence[str]) -> list[str]:
    """Return the arguments with the choice of a model before them, if there is one."""
    return [agent.launch.model_flag, model, *args] if model else list(args)


def names_model(agent: Agent, args: Sequence[str]) -> bool:
    return any(word.partition("=")[0] == agent.launch.model_flag for word in before_separator(args))


def runs_once(agent: Agent, args: Sequence[str]) -> bool:
    words = _flags_in(agent.launch.once)
    return any(word.partition("=")[0] in words for word in args)


def can_skip(agent: Agent) -> bool:
    return bool(agent.launch.skip_approvals or agent.launch.skip_approvals_env or agent.never_asks)


def opens_session(agent: Agent, args: Sequence[str], cwd: str) -> bool:
    """Whether the arguments open a session. `login` or `mcp list` does not, and may not take a session's wiring."""
    if not args:
        return True
    launch = agent.launch
    first = args[0]
    if agent.shared_name and launch.subcommand and first != launch.subcommand[0]:
        # This may be the other program of that name, which must not be given the subcommand.
        return False
    known = {form[0] for form in (launch.subcommand, launch.resume, launch.once) if form} | {*launch.opening_options}
    other = _BARE_WORD.fullmatch(first) and first not in known and not os.path.isdir(os.path.join(cwd, first))
    return not other and first not in _ABOUT_ITSELF


def forks(args: Sequence[str]) -> bool:
    """Whether the arguments make a copy of the conversation that they choose."""
    return any(word.partition("=")[0] in _FORKS for word in before_separator(args))


def continues_latest(agent: Agent, args: Sequence[str]) -> bool:
    """Whether the arguments take up the conversation that was last had in the folder."""
    launch = agent.launch
    if _LATEST.intersection(launch.opening_flags, before_separator(args)):
        return True
    return any(_find(args, [option, "latest"]) for option in _flags_in(launch.resume, launch.opening_options))


def names_conversation(args: Sequence[str], conversation: str) -> bool:
    """Whether the arguments take up this conversation by its id, or by the path of its file."""
    return not forks(args) and any(conversation in word and " " not in word for word in before_separator(args))


def has_own_worktree(args: Sequence[str]) -> bool:
    """Whether the arguments have the agent make a worktree for itself."""
    return any(word.partition("=")[0] in _WORKTREE for word in before_separator(args))


def for_new_folder(args: Sequence[str], before: str, after: str) -> list[str]:
    """Return the arguments that start an agent in the folder that it has moved to, with no further move.

    They make no worktree, and the paths in them mean what they did in the folder before.
    """
    options = before_separator(args)
    kept = []
    for previous, word in zip(["", *options], options, strict=False):
        is_name = previous in _WORKTREE and not word.startswith("-")
        if not is_name and not has_own_worktree([word]):
            kept.append(word if before == after else _with_absolute_path(word, before, after))
    return [*kept, *args[len(options) :]]


def _with_absolute_path(word: str, before: str, after: str) -> str:
    """Return a word with its path made absolute. A bare name, which may as well be a model's, is left as it is."""
    flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    path = os.path.normpath(os.path.join(before, value))
    is_path = os.sep in value or "." in value or os.path.realpath(path) == os.path.realpath(after)
    return f"{flag}{equals}{path}" if value and is_path and os.path.exists(path) else word


def for_later_starts(agent: Agent, args: Sequence[str], cwd: str) -> list[str]:
    """Return the arguments that hold for a later start too: not a first prompt, nor the choice of a conversation.

    Which flags take a value is unknown, so a word counts as a prompt only where it can hardly be anything else.
    """
    launch = agent.launch
    opening = _flags_in(launch.first_prompt, launch.resume, launch.once, launch.opening_options)
    bare = {*launch.opening_flags, *(form[0] for form in (launch.skip_approvals, *launch.also_skips) if len(form) == 1)}
    words = before_separator(args)
    kept: list[str] = []
    option = ""
    for at, word in enumerate(words):
        before = words[at - 1] if at else ""
        if word.startswith("-"):
            option = word
            first_start_only = word.partition("=")[0] in (*opening, *launch.opening_flags)
        else:
            is_value = before.startswith("-") and "=" not in before and before not in bare
            loose = not is_value and (not kept or before in bare or at == len(words) - 1)
            path = os.path.join(cwd, word)
            # A first prompt's files are listed after their option, or each marked with an at sign.
            is_attached = (option in opening and os.path.isfile(path)) or (word.startswith("@") and not is_value)
            is_prompt = loose and not os.path.exists(path)
            first_start_only = word in opening or before in opening or is_attached or is_prompt
        if not first_start_only:
            kept.append(word)
    return kept
