"""Whether a shell is at an empty prompt: one pure function of its marks, its screen and what is in the foreground."""

import re
from dataclasses import dataclass
from typing import Literal

from covey.terminal.shell.command_log import CommandLog

# Programs behind which there is usually another shell.
GATEWAYS = {"ssh", "mosh-client", "docker", "podman", "kubectl", "su", "sudo", "doas"}
_POSIX = {"sh", "bash", "zsh", "dash", "ash", "ksh", "mksh"}
# The first sign that a space follows ends the prompt, so anything after that is a draft.
_SIGN = re.compile(r"[$#%❯] ")
_FISH_SIGN = re.compile(r"[>$#❯] ")
# oh-my-zsh's default ends in a folder or a branch. A folder with a space cannot be told from one with a draft after it.
_ARROW_FIRST = re.compile(r"^➜  \S+ (?:git:\(\S+\) (?:✗ )?)?")
# Themes use these inside a prompt too, so they count only where no usual sign does. Then come the last of powerline's
# segments, a frame's corner, and openSUSE's default. A bare `>` asks for the rest of a command.
_THEMED_SIGN = re.compile(r"[➜→»›▶➤λ] |^.*\ue0b0 |^╰─+ |^\S+@\S+:\S+> ")
# psql, and a progress figure.
_LOOKALIKE = re.compile(r"(?:\w[=-][*!]?#|(?:^|\s)[\d.]+%) $")
# Past the cursor there may be only a right-hand prompt.
_NOTHING_AFTER = re.compile(r"(?: {8}.*)?")
_EXEC = re.compile(r"(?:^|[;&\n])\s*exec\s+[^\d<>{\s]")


@dataclass(frozen=True)
class PromptEvidence:
    program: str
    """The name of what is in the foreground."""
    shell: str | None
    """Its kind, if it is an interactive shell."""
    leader: bool
    """It is the pane's own process."""
    before: str
    after: str
    """The cursor's row up to the cursor, and all that follows on the screen."""
    entered: bool
    """The last key was Enter or Ctrl-C and a prompt has come since, or there never was a key."""
    alternate: bool = False
    booting: bool = False
    """The pane's own process is a shell that has had no input yet, so its start-up files may be running."""
    line_ended: bool = False
    """The last key was Enter or Ctrl-C, or there never was a key."""
    returned: bool = False
    """The last keys were a command that Covey typed, and it has ended, or there never was a key."""
    stray: bool = False
    """Answers to queries, or reports of the focus or mouse, were sent after the last line ended."""
    line_editor: bool = True
    """The shell draws its own line. Otherwise the terminal driver may hold text that the prompt's row does not show."""
    editor_has_stopped: bool = False
    """The shell's line editor has handed over a line since the last prompt began."""
    typed_ahead: bool = False
    """The terminal driver holds such text, which somebody typed."""


@dataclass(frozen=True)
class PromptState:
    way: Literal["marked", "posix", "fish"] | None = None
    """How a command can be typed now."""
    obstacle: str = ""
    """Why none can, as it would follow the pane's name."""
    passing: bool = False
    """The obstacle may go by itself in a moment."""
    first: Literal["probe", "cancel", "flush"] | None = None
    """What must come before the command: a test of the line editor, or a Ctrl-C to discard stray input.

    It is `cancel` where a line editor has that input, and `flush` where the terminal driver does.
    """
    may_cancel: bool = False
    """If that test fails, a Ctrl-C would destroy nothing that somebody typed."""


_DRAFT = PromptState(obstacle="has unsent text at its prompt; clear it with `key` C-c")
_NO_PROMPT = PromptState(obstacle="is not at an empty shell prompt; `read` shows it, and `send` types into it")
_STRANGE = PromptState(
    obstacle="is not at an empty shell prompt of a form that Covey knows, such as one that ends in `$ `; "
    "`read` shows it, and `send` types into it"
)
# The mark of a command's start comes after the person's own hooks, such as `PS0` and `preexec`, which may be slow.
_LINE_TAKEN = PromptState(obstacle="is starting a command that was typed ahead; `read` shows it", passing=True)
_SOON = PromptState(obstacle="has not shown a prompt yet; `read` shows what it is doing", passing=True)


def marks_apply(log: CommandLog, program: str, shell: str | None, leader: bool) -> bool:
    """False where there are no marks, or the shell that made them has handed the terminal to another."""
    if log.phase not in ("starting", "running"):
        return log.phase != "unmarked"
    if not leader:
        return shell is None and program not in GATEWAYS
    same = shell is not None and (log.dialect or "").startswith(shell)
    return same and not any(command.nonce is None and _EXEC.search(command.line) for command in log.unfinished)


def standing(log: CommandLog, sight: PromptEvidence) -> PromptState:
    marked = marks_apply(log, sight.program, sight.shell, sight.leader)
    if busy := [command for command in log.unfinished if marked or command.nonce]:
        return PromptState(obstacle=_running(busy[-1].id))
    found = _by_marks(log, sight) if marked else _without_marks(sight)
    if found == _SOON and log.unfinished:
        # `sudo` or `ssh` may yet show a prompt, or may only be running something.
        return PromptState(obstacle=_running(log.unfinished[-1].id), passing=True)
    return _SOON if sight.booting and found == _NO_PROMPT and not (sight.before or sight.alternate) else found


def _running(number: int) -> str:
    return f"is running command {number}; use `wait --command {number}`, or `key` C-c"


def shows_prompt(sight: PromptEvidence) -> bool:
    return _by_looks(sight).way is not None


def begins_with_prompt(line: str) -> bool:
    """Whether a line of output looks like a shell's prompt, with or without a draft after it."""
    return _prompt_end(line, fish=False) is not None


def _prompt_end(line: str, fish: bool) -> int | None:
    forms = _ARROW_FIRST, _FISH_SIGN if fish else _SIGN, _THEMED_SIGN
    sign = next(filter(None, (form.search(line) for form in forms)), None)
    return None if sign is None or _LOOKALIKE.search(line) else sign.end()


def _by_marks(log: CommandLog, sight: PromptEvidence) -> PromptState:
    if log.phase in ("starting", "prompting"):
        return _SOON
    if log.phase != "ready":
        return _DRAFT
    if not sight.leader or sight.alternate:
        # A key binding or a prompt that is being redrawn can run a program.
        return PromptState(obstacle=_NO_PROMPT.obstacle, passing=not sight.alternate)
    if sight.editor_has_stopped and not sight.returned and sight.before != log.prompt:
        return _LINE_TAKEN
    # Output from a background job moves the cursor, but is no draft.
    untouched = sight.entered and log.note != "draft"
    bare = sight.before == log.prompt and log.note != "draft" and _NOTHING_AFTER.fullmatch(sight.after)
    if untouched and not sight.stray:
        return PromptState("marked")
    if bare:
        return PromptState("marked", first="probe", may_cancel=untouched or not sight.after)
    return PromptState("marked", first="cancel") if untouched else _DRAFT


def _without_marks(sight: PromptEvidence) -> PromptState:
    found = _by_looks(sight)
    only_stray = sight.stray and sight.line_ended
    if found.way is None:
        # Stray input can look like a draft, put up vi's search prompt, or recall a line that fills its row.
        own_draft = found == _DRAFT and sight.shell is not None
        editing = found in (_DRAFT, _STRANGE) or (found == _SOON and sight.line_editor)
        back_at_prompt = editing and sight.returned and not sight.booting
        if only_stray and (own_draft or back_at_prompt):
            # A blank row may be a prompt that is yet to be drawn, and fish abandons that on Ctrl-C.
            return PromptState(_way(sight), passing=found == _SOON, first="cancel" if sight.line_editor else "flush")
        return found
    if sight.typed_ahead:
        return _DRAFT
    if not sight.line_editor:
        return PromptState(found.way, first="flush" if sight.stray else None)
    if sight.returned and not sight.stray:
        return found
    return PromptState(found.way, first="probe", may_cancel=only_stray or (sight.shell is not None and not sight.after))


def _way(sight: PromptEvidence) -> Literal["posix", "fish"]:
    return "fish" if sight.shell == "fish" else "posix"


def _by_looks(sight: PromptEvidence) -> PromptState:
    if sight.alternate or not (sight.shell in (*_POSIX, "fish") or sight.program in GATEWAYS):
        return _NO_PROMPT
    end = _prompt_end(sight.before, fish=sight.shell == "fish")
    if end is None:
        return _STRANGE if sight.before else _SOON
    if end < len(sight.before) or not _NOTHING_AFTER.fullmatch(sight.after):
        return _DRAFT
    return PromptState(_way(sight))
