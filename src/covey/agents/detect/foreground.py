"""What has a pane's keyboard: its agent, its shell or a command."""

from contextlib import suppress
from typing import NamedTuple

import psutil

from covey.agents.detect.running_agent import RunningAgent
from covey.agents.detect.state import Foreground
from covey.base import processes
from covey.base.text import valid
from covey.terminal.screen.render import render
from covey.terminal.shell.command_log import INTERRUPTED
from covey.terminal.shell.prompt_detection import (
    PromptEvidence,
    PromptState,
    begins_with_prompt,
    marks_apply,
    prompt_state,
    shows_prompt,
)
from covey.terminal.shell.prompt_evidence import gather_evidence
from covey.terminal.shell.startup import interactive_shell
from covey.workspace.pane import Pane

# Room for a prompt, and for what a program says as it is interrupted.
PROMPT_BYTES = 16384


class _Process(NamedTuple):
    """The process that has a shell pane's keyboard."""

    argv: list[str]
    program: str
    folder: str
    is_subshell: bool

    @property
    def shell(self) -> str | None:
        """The shell's name, if the process is one that reads commands from the terminal."""
        return None if self.is_subshell else interactive_shell(self.argv)


class ForegroundProbe:
    """Finds out what has one pane's keyboard, from its processes and its shell's marks."""

    def __init__(self, pane: Pane, running_agent: RunningAgent) -> None:
        self._pane = pane
        self._running_agent = running_agent
        self._shell: str | None = None
        self._leader_in_front = True
        self._group: int | None = None
        self._at_prompt: tuple[str, _Process] | None = None

    def look(self) -> Foreground:
        group = self._group = self._pane.terminal.foreground
        if self._running_agent.launched:
            return "agent" if group == self._pane.pid else "other"
        process = None
        with suppress(psutil.Error):
            process = self._process(group or self._pane.pid)
            self._pane.program = process.program
            self._pane.note(cwd=process.folder)
        argv = process.argv if process else []
        self._running_agent.notice_foreground(
            group or self._pane.pid, argv, self._pane.terminal.shell.log.phase == "ready"
        )
        if self._running_agent.agent and self._running_agent.group == (group or self._pane.pid):
            return "agent"
        self._shell = process.shell if process else None
        self._leader_in_front = group == self._pane.pid
        self._notice_interruption()
        if process and process.is_subshell:
            # Before version 4.4, bash marks no start for a line that is only a subshell.
            return "command"
        log = self._pane.terminal.shell.log
        if marks_apply(log, self._pane.program, self._shell, self._leader_in_front):
            # Only the marks can tell a builtin that runs, or a prompt's own helper, from the prompt.
            return "command" if log.phase in ("starting", "running") or log.unfinished else "shell"
        if any(command.nonce for command in log.unfinished):
            return "command"
        if self._shell:
            return "shell"
        return "other" if self._leader_in_front else "command"

    def may_have_changed(self) -> bool:
        """Return whether another process is in front than at the last look, or that one is now another program."""
        try:
            group = self._pane.terminal.foreground
            return group != self._group or valid(psutil.Process(group or self._pane.pid).name()) != self._pane.program
        except (OSError, psutil.Error):
            return True

    def _process(self, group: int) -> _Process:
        log = self._pane.terminal.shell.log
        # A shell that is back at its prompt in the same folder is as it was, and `run` should not wait on asking.
        prompt = log.folder if log.phase == "ready" and group == self._pane.pid else None
        if self._at_prompt and self._at_prompt[0] == prompt:
            return self._at_prompt[1]
        process = psutil.Process(group)
        argv = processes.command_line(process)
        is_subshell = False
        if group != self._pane.pid and interactive_shell(argv):
            # A fork of a shell runs a command, as in `(cd app && make)`, and shows no prompt. It may become that
            # command at any moment, so its command line is read again afterwards.
            is_subshell = processes.is_copy_of_parent(process)
            argv = processes.command_line(process)
        folder = self._pane.record.cwd
        with suppress(psutil.Error):
            folder = valid(psutil.Process(self._pane.pid).cwd())
        found = _Process(argv, valid(process.name()), folder, is_subshell)
        if prompt is not None:
            self._at_prompt = (prompt, found)
        return found

    def prompt_state(self) -> PromptState:
        """Return whether a shell command can be typed, as of the last look."""
        return prompt_state(self._pane.terminal.shell.log, self._prompt_evidence())

    def _prompt_evidence(self) -> PromptEvidence:
        terminal = self._pane.terminal
        booting = False
        if terminal.untouched:
            with suppress(psutil.Error):
                booting = interactive_shell(processes.command_line(psutil.Process(self._pane.pid))) is not None
        return gather_evidence(terminal, self._pane.program, self._shell, self._leader_in_front, booting)

    def _notice_interruption(self) -> None:
        """End a command that Ctrl-C stopped. A shell then drops the rest of the line, with the closing mark there."""
        terminal = self._pane.terminal
        for command in terminal.shell.log.unfinished:
            if command.nonce and (command.started or command.in_doubt) and shows_prompt(self._prompt_evidence()):
                last = terminal.recent.since(max(command.start, terminal.recent.end - PROMPT_BYTES))
                at = last.rfind(b"^C")
                if at >= 0:
                    # Pressed at a prompt, it interrupted nothing: the command had ended, and its mark was lost.
                    line = render(last[last.rfind(b"\n", 0, at) + 1 : at + 2], *terminal.screen.size)
                    code = None if begins_with_prompt(line.removesuffix("^C")) else INTERRUPTED
                    line_end = last.find(b"\n", at)
                    end = line_end + 1 if line_end >= 0 else at + 2
                    terminal.shell.finish(command, code, len(last) - end)
