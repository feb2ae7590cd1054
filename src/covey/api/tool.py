"""What a tool is. Its MCP schema, command, browser call and help all come from one such declaration."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from covey.access.identity.callers import Caller
from covey.access.outcomes import RAN, Report
from covey.access.policy.policy import Group, Risk
from covey.base.errors import WAIT_RAN_OUT, CoveyError
from covey.workspace.pane import Tile

# Below the 60 s after which several agents give up on a silent call.
DEFAULT_WAIT = 50.0
MAX_WAIT = 86400.0

Address = Annotated[str, Field(description="id or handle", min_length=1, max_length=200)]
Id = Annotated[int, Field(ge=1, lt=1 << 53)]
Timeout = Annotated[float, Field(ge=0, le=MAX_WAIT, description="seconds, default 50")]
Word = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=100_000)]
"""Text that can be a program's argument."""
FilePath = Annotated[Word, Field(max_length=4096)]
"""No system takes a longer one, and resolving a path costs the square of its length."""
NOT_MCP: dict[str, Any] = {"mcp": False}
"""As a field's `json_schema_extra`, it keeps an argument that no agent needs out of the MCP schema."""


class Args(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class Result(BaseModel):
    whole: ClassVar[bool] = False
    """It is never cut short, since it cannot be asked for again."""

    def plain(self) -> str:
        """The short answer that is given without `--json`, and over MCP."""
        return self.model_dump_json(indent=2)

    def source(self) -> str | None:
        """The program whose words are in it, if any."""
        return None

    def exit_code(self) -> int:
        return 0

    def report(self) -> Report:
        """What the activity record says of the change that gave this result."""
        return RAN


class Waited(Result):
    timed_out: bool = False

    def exit_code(self) -> int:
        return WAIT_RAN_OUT if self.timed_out else 0


async def _no_dispatch(name: str, arguments: Mapping[str, object]) -> Result:
    raise CoveyError(f"`{name}` cannot be called from here.")


@dataclass(frozen=True)
class Call:
    caller: Caller
    cwd: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    python: str | None = None
    """These three describe the calling command, when there is one."""
    workspace: int | None = None
    """The workspace that a pane is in, or that a guest's folder lies in. The dispatch fills it in."""
    on_loss: Callable[[list[str]], None] = lambda command: None
    """Tells the calling command what to run instead, should it lose the host before the answer."""
    also: Callable[[str, Mapping[str, object]], Awaitable[Result]] = _no_dispatch
    """Calls another tool as the same caller, under that tool's own rule. The dispatch fills it in."""
    relayed: bool = False
    """It came from another machine, and so goes to no third."""
    began: float = field(default_factory=time.monotonic)

    def time_left(self, args: Args) -> float:
        """One timeout covers the whole call, the wait for the owner included."""
        return max(0.0, self.began + getattr(args, "timeout", DEFAULT_WAIT) - time.monotonic())

    def reaching(self, pane: Tile) -> Risk:
        """A caller may look around its own workspace, and at its own pane and those that it started."""
        own = self.caller.pane
        is_its_own = own is not None and own.id in (pane.id, pane.record.starter_pane)
        return Risk(elsewhere=self.leaves(pane.record.workspace) and not is_its_own)

    def leaves(self, workspace: int) -> bool:
        return self.workspace not in (None, workspace)


A = TypeVar("A", bound=Args)
R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Plan(Generic[R]):
    """A request that has been checked and not yet carried out. What the card shows is what `act` does."""

    sentence: str
    """It follows the words "NAME wants to"."""
    act: Callable[[], Awaitable[R]]
    detail: str = ""
    target: Tile | None = None
    risk: Risk = field(default_factory=Risk)
    queued: bool = False
    """`act` puts up a card or decides one, and that card stands for this request in the record."""
    recorded: bool = False
    """It is a change for the record, although its tool is one of the page's own."""
    diff: bool = False
    """The detail is a unified diff."""
    stoppable: bool = False
    """`act` may take long, and a cancel of the call stops it even after the owner has allowed it."""
    act_later: Callable[[], Awaitable[R]] | None = None
    """It stands in for `act` after a wait for the owner, when what was looked up may have changed."""


class Tool(ABC, Generic[A, R]):
    """Subclasses are dataclasses whose fields name the services they need."""

    name: ClassVar[str]
    description: ClassVar[str]
    group: ClassVar[Group]
    args: ClassVar[type[Args]] = Args
    result: ClassVar[type[Result]]
    positional: ClassVar[tuple[str, ...]] = ()
    """The arguments that the command takes without a flag. A list takes all that are left."""
    from_stdin: ClassVar[tuple[str, ...]] = ()
    """The arguments for which the command reads `-` as standard input."""
    over_mcp: ClassVar[bool] = True

    def addresses(self, arguments: Mapping[str, object]) -> tuple[str, ...]:
        """The arguments that can name something on another machine, to which the dispatch then sends the call."""
        return "pane", "source", "beside", "tab", "workspace", "room", "holder", "turn", "cancel", "approval"

    def check_leaving(self, call: Call) -> None:
        """Refuse what this machine forbids its caller on any machine. The policy has been asked already."""

    @abstractmethod
    async def plan(self, call: Call, args: A) -> Plan[R]:
        """Check the request and change nothing."""

    async def follow(self, call: Call, args: A, result: R, seconds: float) -> Result:
        """Wait for what `act` set going. Giving up here undoes nothing."""
        return result


AnyTool = Tool[Any, Any]


def giving(make: Callable[[], R]) -> Callable[[], Awaitable[R]]:
    """An `act` that has nothing to wait for."""

    async def act() -> R:
        return make()

    return act


class Done(Result):
    done: str

    def plain(self) -> str:
        return self.done


def table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def tab_separated(rows: list[list[object]]) -> str:
    """Times as whole seconds, flags as 0 or 1, and never a tab or line break inside a field."""

    def cell(value: object) -> str:
        text = "" if value is None else str(int(value) if isinstance(value, bool | float) else value)
        return re.sub(r"[\x00-\x1f]", " ", text)

    return "\n".join("\t".join(map(cell, row)) for row in rows)
