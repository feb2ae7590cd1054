"""What passes between a test and the scripted model, whichever API carries it."""

from dataclasses import dataclass, field
from threading import Event
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Hold = Literal["before", "after"] | None


class ToolCall(NamedTuple):
    name: str
    arguments: Json
    namespace: str | None = None
    # More calls in the same answer. Only Chat Completions sends them.
    along: tuple["ToolCall", ...] = ()
    # Text in place of the arguments, for a tool that takes a program. Only the Responses API sends it.
    source: str | None = None


class Quota(NamedTuple):
    """What an account has run out of: a subscription's window, its credit or daily allowance, or this minute's rate."""

    kind: Literal["window", "credit", "minute"]
    resets: int = 0


class Input(NamedTuple):
    kind: Literal["prompt", "tool_result"]
    text: str


@dataclass
class Request:
    """One call to the model."""

    agent: str
    # What came after the model's last output, oldest first, without the text that the agent adds by itself.
    inputs: list[Input]
    tools: list[str]
    body: Json = field(repr=False)

    @property
    def prompt(self) -> str | None:
        """The newest text the user typed, or None if the newest input is a tool's result."""
        return self._newest("prompt")

    @property
    def tool_result(self) -> str | None:
        return self._newest("tool_result")

    def _newest(self, kind: str) -> str | None:
        return self.inputs[-1].text if self.inputs and self.inputs[-1].kind == kind else None


@dataclass(eq=False)
class Step:
    """One answer from the model: text, a tool call, both, or an HTTP error."""

    text: str = ""
    tool: ToolCall | None = None
    error: int = 0
    # Stall before or after the text, until `release` is set.
    hold: Hold = None
    # Answer only a request whose new input contains this.
    when: str = ""
    # Refuse as the vendor does when this has run out.
    quota: Quota | None = None
    seen: Event = field(default_factory=Event, repr=False)
    release: Event = field(default_factory=Event, repr=False)
    request: Request | None = None

    def matches(self, request: Request) -> bool:
        return not self.when or any(self.when in text for _, text in request.inputs)

    def refuses(self, request: Request) -> bool:
        """A 400 is final, as with a real API: Claude 2.1.358 tries once more, and must get the same answer."""
        first = self.request
        return (
            self.error == 400 and first is not None and (first.agent, first.inputs) == (request.agent, request.inputs)
        )

    def pause(self, point: Hold) -> None:
        if self.hold == point:
            self.release.wait()
