"""Whether a shell is at an empty prompt: one pure function of its marks, its screen and what is in the foreground."""

import re
from dataclasses import dataclass
from typing import Literal

from covey.base.hints import use
from covey.base.ids import Sentence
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
    """The facts by which a shell's prompt is judged."""

    program: str
    """The name of what is in the foreground."""
    shell: str | None
    """The kind of the foreground program, if it is an interactive shell."""
    leader: bool
    """Whether the foreground process is the pane's own."""
    before: str
    """The cursor's row up to the cursor."""
    after: str
    """All that follows the cursor on the screen."""
    entered: bool
    """Whether the last key was Enter or Ctrl-C and a prompt has come since, or there never was a key."""
    alternate: bool = False
    booting: bool = False
    """Whether the pane's own process is a shell that has had no input yet, so its start-up files may be running."""
    line_ended: bool = False
    """Whether the last key was Enter or Ctrl-C, or there never was a key."""
    returned: bool = False
    """Whether the last keys were a command that Covey typed, and it has ended, or there never was a key."""
    stray: bool = False
    """Whether answers to queries, or reports of the focus or mouse, were sent after the last line ended."""
    line_editor: bool = True
    """Whether the shell draws its own line. If not, the terminal driver may hold text that the row does not show."""
    editor_has_stopped: bool = False
    """Whether the shell's line editor has handed over a line since the last prompt began."""
    typed_ahead: bool = False
    """Whether the terminal driver holds text that somebody typed."""


@dataclass(frozen=True)
class PromptState:
    """Whether a command can be typed at a shell now, and how."""

    way: Literal["marked", "posix", "fish"] | None = None
    """How a command can be typed now."""
    obstacle: str = ""
    """Why none can, as it would follow the pane's name."""
    passing: bool = False
    """Whether the obstacle may go by itself in a moment."""
    first: Literal["probe", "cancel", "flush"] | None = None
    """What must come before the command: a test of the line editor, or a Ctrl-C to discard stray input.

    It is `cancel` where a line editor has that input, and `flush` where the terminal driver does.
    """
    may_cancel: bool = False
    """Whether a Ctrl-C, should that test fail, would destroy nothing that somebody typed."""


_DRAFT = PromptState(obstacle="has unsent text at its prompt; clear it with `key` C-c")
_NO_PROMPT = PromptState(obstacle="is not at an empty shell prompt; `read` shows it, and `send` types into it")
_UNKNOWN_FORM = PromptState(
    obstacle="is not at an empty shell prompt of a form that Covey knows, such as one that ends in `$ `; "
    "`read` shows it, and `send` types into it"
)
# The mark of a command's start comes after the person's own hooks, such as `PS0` and `preexec`, which may be slow.
_LINE_TAKEN = PromptState(obstacle="is starting a command that was typed ahead; `read` shows it", passing=True)
_NOT_YET = PromptState(obstacle="has not shown a prompt yet; `read` shows what it is doing", passing=True)


def marks_apply(log: CommandLog, program: str, shell: str | None, leader: bool) -> bool:
    """Whether the marks tell of the foreground: not if there are none, or their shell has handed over."""
    if log.phase not in ("starting", "running"):
        return log.phase != "unmarked"
    if not leader:
        return shell is None and program not in GATEWAYS
    same = shell is not None and (log.dialect or "").startswith(shell)
    return same and not any(command.nonce is None and _EXEC.search(command.line) for command in log.unfinished)


def prompt_state(log: CommandLog, evidence: PromptEvidence) -> PromptState:
    """Return the state of a shell's prompt."""
    marked = marks_apply(log, evidence.program, evidence.shell, evidence.leader)
    if busy := [command for command in log.unfinished if marked or command.nonce]:
        return PromptState(obstacle=_running(busy[-1].id))
    found = _by_marks(log, evidence) if marked else _without_marks(evidence)
    if found == _NOT_YET and log.unfinished:
        # `sudo` or `ssh` may yet show a prompt, or may only be running something.
        return PromptState(obstacle=_running(log.unfinished[-1].id), passing=True)
    return (
        _NOT_YET if evidence.booting and found == _NO_PROMPT and not (evidence.before or evidence.alternate) else found
    )


def _running(number: int) -> str:
    return Sentence(f"is running command {number}; use ", use("wait", command=str(number)), ", or `key` C-c")


def shows_prompt(evidence: PromptEvidence) -> bool:
    return _by_screen(evidence).way is not None


def begins_with_prompt(line: str) -> bool:
    """Whether a line of output looks like a shell's prompt, with or without a draft after it."""
    return _prompt_end(line, fish=False) is not None


def _prompt_end(line: str, fish: bool) -> int | None:
    forms = _ARROW_FIRST, _FISH_SIGN if fish else _SIGN, _THEMED_SIGN
    sign = next(filter(None, (form.search(line) for form in forms)), None)
    return None if sign is None or _LOOKALIKE.search(line) else sign.end()


def _by_marks(log: CommandLog, evidence: PromptEvidence) -> PromptState:
    if log.phase in ("starting", "prompting"):
        return _NOT_YET
    if log.phase != "ready":
        return _DRAFT
    if not evidence.leader or evidence.alternate:
        # A key binding or a prompt that is being redrawn can run a program.
        return PromptState(obstacle=_NO_PROMPT.obstacle, passing=not evidence.alternate)
    if evidence.editor_has_stopped and not evidence.returned and evidence.before != log.prompt:
        return _LINE_TAKEN
    # Output from a background job moves the cursor, but is no draft.
    untouched = evidence.entered and log.note != "draft"
    bare = evidence.before == log.prompt and log.note != "draft" and _NOTHING_AFTER.fullmatch(evidence.after)
    if untouched and not evidence.stray:
        return PromptState("marked")
    if bare:
        return PromptState("marked", first="probe", may_cancel=untouched or not evidence.after)
    return PromptState("marked", first="cancel") if untouched else _DRAFT


def _without_marks(evidence: PromptEvidence) -> PromptState:
    found = _by_screen(evidence)
    only_stray = evidence.stray and evidence.line_ended
    if found.way is None:
        # Stray input can look like a draft, put up vi's search prompt, or recall a line that fills its row.
        own_draft = found == _DRAFT and evidence.shell is not None
        editing = found in (_DRAFT, _UNKNOWN_FORM) or (found == _NOT_YET and evidence.line_editor)
        back_at_prompt = editing and evidence.returned and not evidence.booting
        if only_stray and (own_draft or back_at_prompt):
            # A blank row may be a prompt that is yet to be drawn, and fish abandons that on Ctrl-C.
            return PromptState(
                _way(evidence), passing=found == _NOT_YET, first="cancel" if evidence.line_editor else "flush"
            )
        return found
    if evidence.typed_ahead:
        return _DRAFT
    if not evidence.line_editor:
        return PromptState(found.way, first="flush" if evidence.stray else None)
    if evidence.returned and not evidence.stray:
        return found
    return PromptState(
        found.way, first="probe", may_cancel=only_stray or (evidence.shell is not None and not evidence.after)
    )


def _way(evidence: PromptEvidence) -> Literal["posix", "fish"]:
    return "fish" if evidence.shell == "fish" else "posix"


def _by_screen(evidence: PromptEvidence) -> PromptState:
    if evidence.alternate or not (evidence.shell in (*_POSIX, "fish") or evidence.program in GATEWAYS):
        return _NO_PROMPT
    end = _prompt_end(evidence.before, fish=evidence.shell == "fish")
    if end is None:
        return _UNKNOWN_FORM if evidence.before else _NOT_YET
    if end < len(evidence.before) or not _NOTHING_AFTER.fullmatch(evidence.after):
        return _DRAFT
    return PromptState(_way(evidence))
