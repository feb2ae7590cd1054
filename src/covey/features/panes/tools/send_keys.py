"""`send` and `key`: type into a pane directly."""

from typing import Annotated, Self, TypeVar

from pydantic import Field

from covey.access.identity.device_rights import may_act
from covey.access.policy.policy import Group
from covey.agents.delivery.pasting import landed
from covey.agents.delivery.prompt_text import typeable
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import DEFAULT_WAIT, Args, PaneRef, Timeout, only_in_help
from covey.api.purposes import Purpose
from covey.api.results import Result, Waited
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import LimitError, UnsupportedError, UsageError
from covey.base.hints import use
from covey.base.ids import PaneHandle, PaneId, Sentence, joined
from covey.base.signals import until
from covey.features.panes import output_conditions
from covey.features.panes.dialog_guard import DialogGuard
from covey.features.panes.tools.read import ReadResult, shown_to
from covey.terminal.screen import reading
from covey.terminal.screen.keys import parse_key
from covey.terminal.terminal import bracketed
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

MAX_SEND = 1_000_000
# A program that shows nothing of what it is sent, as at a password prompt, gets its Enter after this long.
ECHO_SECONDS = 0.3
LANDING_SECONDS = 5.0
# How long an agent gets to draw its answer to one key before the next is checked.
KEY_SECONDS = 0.1
KeyName = Annotated[str, Field(max_length=200)]


class TypingResult(Result):
    """The result of typing into a pane, with the cursor to read the response from."""

    pane: PaneId
    handle: PaneHandle
    cursor: int
    """Where the output stood before the typing."""
    prompt: str = Field(exclude=True)
    """What the program was asking with, if it is one that will ask again."""

    @classmethod
    def before(cls, watcher: Watcher) -> Self:
        """Return the result of typing that is about to begin."""
        pane = watcher.pane
        screen = pane.terminal.screen
        # A shell may start something that never ends, and an agent or an editor has no prompt to come back to.
        asks = not (watcher.agent or watcher.evidence.foreground == "shell" or screen.alternate)
        prompt = screen.around_cursor()[0] if asks else ""
        return cls(pane=pane.id, handle=pane.handle, cursor=pane.terminal.cursor, prompt=prompt)

    def plain(self) -> str:
        return Sentence(
            f"Typed into {self.handle}. ", use("read", self.pane, since=self.cursor), " shows what follows."
        )


class ProgramResponse(ReadResult, Waited):
    """What a program wrote in answer."""


class TypingArgs(Args):
    pane: PaneRef
    wait: Annotated[bool, only_in_help("wait for what the program prints in response, and show it")] = False
    timeout: Timeout = DEFAULT_WAIT


A = TypeVar("A", bound=TypingArgs)


class TypingTool(Tool[A, TypingResult]):
    """What `send` and `key` share: waiting for the response."""

    group = Group.ACTING

    panes: Panes
    watchers: Watchers

    async def follow(self, call: Call, args: A, result: TypingResult, seconds: float) -> TypingResult | ProgramResponse:
        if not args.wait:
            return result
        pane = self.panes.find(str(result.pane))
        answered = await output_conditions.response(pane, result.cursor, result.prompt, seconds)
        found = await reading.since(pane.terminal, result.cursor, shown_to(call))
        unfinished = ""
        if not answered:
            unfinished = Sentence(
                "The wait ran out; ", use("read", pane.id, since=str(found.cursor)), " shows what follows."
            )
        elif result.prompt and pane.terminal.screen.around_cursor()[0] != result.prompt:
            unfinished = "The prompt that it showed before is not back, so more may follow."
        note = joined(" ", filter(None, [found.note, unfinished])) or None
        return ProgramResponse.of(pane, found, note=note, timed_out=not answered)


class SendArgs(TypingArgs):
    text: Annotated[str, Field(max_length=MAX_SEND)]
    enter: Annotated[bool, only_in_help("then press Enter")] = False


async def _wake(pane: Pane) -> None:
    if pane.waking:
        await pane.waking.until_ready()


def _check_fits(pane: Pane, text: str) -> None:
    terminal = pane.terminal
    if "\n" in text and not terminal.screen.bracketed_paste:
        raise UnsupportedError(
            f"The program in {pane.handle} would run each line as it arrives; send one line at a time."
        )
    limit = terminal.line_limit
    if limit and not terminal.screen.bracketed_paste and len(text.encode()) > limit:
        raise LimitError(f"The program in {pane.handle} takes lines of at most {limit} bytes.")


class Send(TypingTool[SendArgs]):
    name = "send"
    description = "Type text into a pane. For an agent, use `prompt`."
    positional = ("pane", "text")
    from_stdin = ("text",)
    for_devices = (may_act("type", "pane", "text", "enter"),)
    examples = ("send server 'yes' --enter",)
    known_as = ("type", "write", "send-keys")
    purpose = Purpose.TYPING

    async def plan(self, call: Call, args: SendArgs) -> Plan[TypingResult]:
        pane = self.panes.find(args.pane)
        text = typeable(args.text)
        if not text and not args.enter:
            raise UsageError("There is nothing to send.")
        watcher = self.watchers[pane]
        guard = DialogGuard(call, watcher)
        if not pane.waking:
            _check_fits(pane, text)

        async def act() -> TypingResult:
            await _wake(pane)
            async with pane.keyboard():
                guard.check()
                _check_fits(pane, text)
                typed = TypingResult.before(watcher)
                into_box = watcher.judgement.box is not None
                if text:
                    _type(watcher, text, into_box)
                if args.enter:
                    if text:
                        await _until_drawn(watcher, LANDING_SECONDS if into_box else ECHO_SECONDS, into_box)
                        guard.check("The text was typed but Enter was not pressed")
                    pane.type_as_tool(b"\r")
                return typed

        sentence = f"type into {pane.handle}"
        if args.enter:
            sentence += " and press Enter"
            if line := pane.terminal.screen.around_cursor()[0].strip():
                sentence += f", on a line that reads “{line}”"
        return Plan(sentence, act, text, pane, guard.risk)


def _type(watcher: Watcher, text: str, into_box: bool) -> None:
    # A single line goes as keys, since to an editor or a menu a paste means something else.
    terminal = watcher.pane.terminal
    if terminal.screen.bracketed_paste and (into_box or "\n" in text or "\t" in text or len(text) > 1000):
        watcher.pane.type_as_tool(bracketed(text))
    else:
        watcher.pane.type_as_tool(text.encode())


async def _until_drawn(watcher: Watcher, seconds: float, in_box: bool = False) -> None:
    """Wait until the program has drawn something in answer to what it was just sent."""
    terminal = watcher.pane.terminal
    end = terminal.recent.end

    def drawn() -> bool:
        shown = landed(watcher) if in_box else not (watcher.drawing or terminal.unwritten)
        return terminal.recent.end != end and shown

    await until(drawn, terminal.output, timeout=seconds)


class KeyArgs(TypingArgs):
    keys: Annotated[
        list[KeyName], Field(min_length=1, max_length=200), only_in_help("such as Enter, Escape, C-c, Down")
    ]


class PressKeys(TypingTool[KeyArgs]):
    name = "key"
    description = "Press keys in a pane, such as Enter, Down or C-c."
    positional = ("pane", "keys")
    for_devices = (may_act("type", "pane", "keys"),)
    examples = ("key builder C-c", "key builder Down Down Enter")
    known_as = ("press", "keys")
    purpose = Purpose.TYPING

    async def plan(self, call: Call, args: KeyArgs) -> Plan[TypingResult]:
        pane = self.panes.find(args.pane)
        keys = list(map(parse_key, args.keys))
        watcher = self.watchers[pane]
        guard = DialogGuard(call, watcher)

        async def act() -> TypingResult:
            await _wake(pane)
            async with pane.keyboard():
                typed = TypingResult.before(watcher)
                for pressed, key in enumerate(keys):
                    guard.check(f"Only the first {pressed} of the keys were pressed" if pressed else None)
                    data = pane.terminal.screen.encode_key(key)
                    pane.type_as_tool(data)
                    # One key can open a dialog for the next. And a bare Escape with a key on its heels reads as Alt.
                    if pressed + 1 < len(keys) and (watcher.agent or data == b"\x1b"):
                        await _until_drawn(watcher, KEY_SECONDS)
                return typed

        return Plan(f"press keys in {pane.handle}", act, " ".join(args.keys), pane, guard.risk)
