"""Put one command into a shell: wait for an empty prompt, type it, and see it start."""

import secrets
import time

from covey.agents.detect.watcher import Watcher
from covey.base.errors import CoveyError, TimedOutError, WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import until
from covey.features.panes import output_conditions
from covey.features.panes.dialog_guard import DialogGuard
from covey.terminal.shell import command_keys
from covey.terminal.shell.command_log import ShellCommand
from covey.terminal.shell.empty_line import make_empty
from covey.terminal.shell.prompt_detection import PromptState
from covey.terminal.shell.typed_input import LastKeys
from covey.terminal.terminal import Terminal
from covey.workspace.pane import Pane

# Start-up files that load version managers take seconds. Later prompts are quicker, but a theme may ask git.
FIRST_PROMPT_SECONDS = 30.0
PROMPT_SECONDS = 3.0
# After a key such as Ctrl-C, or the pane's opening, a shell gets this long to answer before it is judged.
GRACE_SECONDS = 0.5
# Keys that were typed ahead show just after the prompt does.
SETTLE_SECONDS = 0.1
START_SECONDS = 5.0
INTERRUPT_TRIES = 4
INTERRUPT_SECONDS = 1.0


def check(watcher: Watcher) -> None:
    """Refuse a shell that no waiting would bring to an empty prompt. The guard has just had the pane judged."""
    state = _prompt_state(watcher, fresh=False)
    if not (state.way or state.passing or _grace_left(watcher.pane.terminal) > 0):
        raise _refusal(watcher, state)


async def enter(watcher: Watcher, guard: DialogGuard, text: str, seconds: float) -> ShellCommand:
    """Type a command at an empty prompt, and return it once the shell has taken it."""
    pane = watcher.pane
    terminal = pane.terminal
    # The keyboard stays free meanwhile: a start-up file may be asking the person something.
    for_first_prompt = min(seconds, FIRST_PROMPT_SECONDS) if terminal.typed is None else 0
    await _wait_for_prompt(watcher, max(PROMPT_SECONDS, for_first_prompt))
    async with pane.keyboard():
        state = await _empty_prompt(watcher, guard)
        if state.way == "marked":
            return await _enter_marked(watcher, guard, text)
        nonce = secrets.token_hex(4)
        screen = terminal.screen
        keys = command_keys.wrapped(text, nonce, state.way == "fish", screen.cursor[0], screen.size[0])
        command = await _type(watcher, keys, text, nonce)
        if not command.started and command.ended is None:
            terminal.shell.withdraw(command)
            raise TimedOutError(
                advised(f"The command was typed, but {pane.handle} has not started it", use("read"), " shows why")
            )
        return command


async def _empty_prompt(watcher: Watcher, guard: DialogGuard) -> PromptState:
    """Rid the shell's line of stray input, or refuse if it holds anything else."""

    def look() -> PromptState:
        guard.check()
        return _prompt_state(watcher, fresh=False)

    state = await make_empty(watcher.pane.terminal, look)
    if state.way is None:
        raise _refusal(watcher, state)
    return state


async def _enter_marked(watcher: Watcher, guard: DialogGuard, text: str) -> ShellCommand:
    """Type a command into a shell that marks its prompts and commands."""
    terminal = watcher.pane.terminal
    log = terminal.shell.log
    paste = terminal.screen.bracketed_paste
    dialect = log.dialect or ""
    command = await _type(watcher, command_keys.marked(text, dialect, paste), text)
    if log.phase != "more" or command.started:
        return command
    # Nothing has run, and the shell wants the rest of a quote or a block. `eval` makes that an error with a code.
    terminal.shell.withdraw(command)
    # A line editor that is still drawing its prompt can lose the signal.
    for _ in range(INTERRUPT_TRIES):
        terminal.write(b"\x03")
        if await until(lambda: log.phase == "ready", terminal.shell.changed, timeout=INTERRUPT_SECONDS):
            break
    else:
        raise WrongStateError(
            f"The command is incomplete, and {watcher.pane.handle} waits for more; press C-c with `key`."
        )
    await _empty_prompt(watcher, guard)
    return await _type(watcher, command_keys.marked(text, dialect, paste, force_eval=True), text)


async def _type(watcher: Watcher, keys: bytes, text: str, nonce: str | None = None) -> ShellCommand:
    pane = watcher.pane
    shell = pane.terminal.shell
    # In the journal first, so that a host that dies here leaves no command that its successor cannot explain.
    command = shell.typed(text, pane.record.cwd if nonce else shell.log.folder, nonce)
    try:
        pane.type_as_tool(keys, command.id)
    except CoveyError:
        shell.withdraw(command)
        raise

    def taken() -> bool:
        return command.started or command.ended is not None or (nonce is None and shell.log.phase == "more")

    await until(taken, shell.changed, timeout=START_SECONDS)
    return command


async def _wait_for_prompt(watcher: Watcher, seconds: float) -> None:
    """Wait until the shell has drawn its prompt and used up whatever was typed ahead, or plainly will not."""
    pane = watcher.pane
    terminal = pane.terminal
    changes = terminal.output, pane.changed
    deadline = time.monotonic() + _grace_left(terminal) + seconds
    while True:
        if _prompt_state(watcher, fresh=False).way is None:
            await until(lambda: _prompt_state(watcher).way, *changes, timeout=_grace_left(terminal))
            await until(lambda: not _prompt_state(watcher).passing, *changes, timeout=deadline - time.monotonic())
        # Any keys but those of Covey's last command may still be on their way to the shell.
        if terminal.typed is None or terminal.typed.command is not None:
            return
        await _wait_for_keys(pane, terminal.typed)
        found = _prompt_state(watcher)
        if found.way or not found.passing or time.monotonic() >= deadline:
            return


async def _wait_for_keys(pane: Pane, typed: LastKeys) -> None:
    """Wait for the shell to respond to these keys, and then to fall quiet."""
    terminal = pane.terminal
    await until(
        lambda: terminal.recent.end > typed.offset, terminal.output, pane.changed, timeout=_grace_left(terminal)
    )
    if time.time() - terminal.active < SETTLE_SECONDS:
        await output_conditions.quiet(pane, SETTLE_SECONDS, GRACE_SECONDS)


def _grace_left(terminal: Terminal) -> float:
    """Return the seconds that the shell still has to answer the last keys, or to start."""
    last = terminal.typed.time if terminal.typed else terminal.opened
    return 0.0 if last is None else max(0.0, last + GRACE_SECONDS - time.monotonic())


def _prompt_state(watcher: Watcher, fresh: bool = True) -> PromptState:
    if fresh:
        watcher.judge_now()
    watcher.pane.check_running()
    if watcher.agent:
        raise WrongStateError(advised(f"{watcher.pane.handle} is running an agent, not a shell", "use ", use("prompt")))
    return watcher.foreground.prompt_state()


def _refusal(watcher: Watcher, state: PromptState) -> WrongStateError:
    return WrongStateError(Sentence(f"Nothing was typed: {watcher.pane.handle} ", state.obstacle, "."))
