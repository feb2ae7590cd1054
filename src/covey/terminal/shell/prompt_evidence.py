"""Gather from a terminal the facts by which `prompt_detection.py` judges its shell."""

from covey.terminal.shell.prompt_detection import PromptEvidence
from covey.terminal.terminal import Terminal

_BRACKETED_PASTE_OFF = b"\x1b[?2004l"


def gather_evidence(
    terminal: Terminal, program: str, shell: str | None, leader: bool, booting: bool = False
) -> PromptEvidence:
    """Gather the evidence from a terminal. The other arguments mean what the fields of `PromptEvidence` do."""
    typed = terminal.typed
    log = terminal.shell.log
    screen = terminal.screen
    line_ended = typed.ends_line if typed else terminal.untouched
    last_command = log.get(typed.command) if typed and typed.command else None
    # A shell that is out of sight shows that it has a line editor only by asking for bracketed paste.
    line_editor = terminal.line_limit is None if shell else screen.bracketed_paste
    before, after = screen.around_cursor()
    return PromptEvidence(
        program,
        shell,
        leader,
        before,
        after,
        entered=line_ended and (typed is None or typed.offset < log.prompted),
        alternate=screen.alternate,
        booting=booting,
        line_ended=line_ended,
        returned=terminal.untouched or (last_command is not None and last_command.ended is not None),
        stray=terminal.inputs.stray > 0,
        line_editor=line_editor,
        editor_has_stopped=not line_editor and _editor_handed_over_a_line(terminal),
        typed_ahead=not line_editor and _unsent_keys_were_echoed(terminal),
    )


def _editor_handed_over_a_line(terminal: Terminal) -> bool:
    """Whether a line editor has turned bracketed paste off since the shell began its last prompt."""
    log = terminal.shell.log
    if log.phase != "ready":
        return False
    return _BRACKETED_PASTE_OFF in terminal.recent.since(log.prompted)


def _unsent_keys_were_echoed(terminal: Terminal) -> bool:
    """Whether the terminal driver holds typed text.

    The terminal driver echoes the keys that it collects for a line. A program that takes single keys does not.
    """
    unsent = terminal.inputs.unsent()
    if not unsent:
        return False
    if terminal.inputs.line_from < terminal.recent.start:
        return True
    output = iter(terminal.recent.since(terminal.inputs.line_from))
    return all(byte in output for byte in unsent)
