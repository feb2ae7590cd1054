"""What a tool is. Its MCP schema, command, browser call and help all come from one such declaration."""

import inspect
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar, dataclass_transform, get_args, get_origin, get_type_hints

from covey.access.identity.callers import Caller
from covey.access.identity.device_rights import DeviceRule
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import DEFAULT_WAIT, MACHINE, Args
from covey.api.purposes import Purpose
from covey.api.results import Result
from covey.base import call_clock
from covey.base.errors import InternalError
from covey.base.ids import IdKind
from covey.base.readers import Door
from covey.workspace.pane import AnyPane


async def _no_dispatch(name: str, arguments: Mapping[str, object]) -> Result:
    raise InternalError(f"`{name}` cannot be called from here.")


@dataclass(frozen=True)
class Call:
    """One call of a tool: who makes it, and from where."""

    caller: Caller
    cwd: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    python: str | None = None
    """The folder, environment and interpreter of the calling command, when there is one."""
    pid: int | None = None
    """The calling command's process, when there is one."""
    workspace: int | None = None
    """The workspace that a pane is in, or that a guest's folder lies in. The dispatch fills it in."""
    on_loss: Callable[[str, Mapping[str, object]], None] = lambda tool, arguments: None
    """Tells the calling command which call to make instead, should it lose the host before the answer."""
    progress: Callable[[str], Awaitable[None]] | None = None
    """Prints text on the calling command's standard error, if there is such a command and it does not want JSON."""
    also: Callable[[str, Mapping[str, object]], Awaitable[Result]] = _no_dispatch
    """Calls another tool as the same caller, under that tool's own rule. The dispatch fills it in."""
    relayed: bool = False
    """Whether the call came from another machine, and so goes to no third."""
    door: Door = Door.COMMAND_LINE
    """The way by which the call came, whose words the hints in its answer are in."""
    columns: int | None = None
    """The width of the terminal that the calling command prints to, if it prints to one."""
    began: float = field(default_factory=time.monotonic)

    def time_left(self, args: Args) -> float:
        """Return the seconds that are left. One timeout covers the whole call, the wait for the owner included."""
        return max(0.0, self.began + getattr(args, "timeout", DEFAULT_WAIT) - call_clock.now())

    def reaching(self, pane: AnyPane) -> Risk:
        """Return the risk of reaching a pane. A caller's own workspace, pane and helpers are within its reach."""
        own = self.caller.pane
        is_its_own = own is not None and own.id in (pane.id, pane.record.starter_pane)
        return Risk(elsewhere=self.leaves(pane.record.workspace) and not is_its_own)

    def leaves(self, workspace: int) -> bool:
        """Whether a workspace is outside the one that the caller is kept to."""
        return self.workspace not in (None, workspace)


A = TypeVar("A", bound=Args)
R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Plan(Generic[R]):
    """A request that has been checked and not yet carried out. What the card shows is what `act` does."""

    sentence: str
    """What the caller wants, in words that follow "NAME wants to"."""
    act: Callable[[], Awaitable[R]]
    detail: str = ""
    target: AnyPane | None = None
    risk: Risk = field(default_factory=Risk)
    queued: bool = False
    """Whether `act` puts up a card or decides one. That card then stands for this request in the record."""
    recorded: bool = False
    """Whether this is a change for the record, although its tool is one of the page's own."""
    diff: bool = False
    """Whether the detail is a unified diff."""
    stoppable: bool = False
    """Whether a cancel of the call stops a long `act`, even after the owner has allowed it."""
    act_later: Callable[[], Awaitable[R]] | None = None
    """The action to run in place of `act` after a wait for the owner, when what was looked up may have changed."""


@dataclass_transform(eq_default=False)
class Tool(ABC, Generic[A, R]):
    """One thing that a caller can ask for, declared as `Tool[ItsArgs, ItsResult]`.

    A subclass is made a dataclass. Its fields are the services that it needs, which are found by their types.

    Tools with the same `name` are the subcommands of one command. They inherit the name, description and group
    from one base class, and each has its own `action`, `summary`, arguments and result. `over_mcp` can differ too.
    """

    name: ClassVar[str]
    description: ClassVar[str]
    overview: ClassVar[str] = ""
    """What help says of the command, if the description is too terse for people. MCP pays for each word of that."""
    group: ClassVar[Group]
    over_mcp: ClassVar[bool] = True
    action: ClassVar[str | None] = None
    """The word that chooses this subcommand."""
    summary: ClassVar[str] = ""
    """What this subcommand does, for its help."""
    examples: ClassVar[tuple[str, ...]] = ()
    """Command lines for its help, each without the word `covey`, and perhaps with a `# comment`."""
    known_as: ClassVar[tuple[str, ...]] = ()
    """Words that people bring from other programs. They run nothing, and the error names this tool."""
    purpose: ClassVar[Purpose | None] = None
    """The heading under which help lists the command, if that is not its feature's."""
    is_default: ClassVar[bool] = False
    """Whether this is the subcommand that runs when no action is given."""
    takes_first_word: ClassVar[bool] = False
    """Whether the default subcommand takes a first word that is no action as its argument, as in `pr NAME`."""
    chosen_by: ClassVar[str | None] = None
    """An option that chooses this subcommand on the command line, so that its action can be left out."""
    positional: ClassVar[tuple[str, ...]] = ()
    """The arguments that the command takes without a flag. A list takes all that are left."""
    from_stdin: ClassVar[tuple[str, ...]] = ()
    """The arguments for which the command reads `-` as standard input."""
    for_devices: ClassVar[tuple[DeviceRule, ...]] = ()
    """The calls that a paired device may make. A call needs the rights of one rule that covers it, or is refused."""
    for_scripts: ClassVar[bool] = False
    """Whether the token of the rooms' HTTP API reaches this tool."""
    local_only: ClassVar[bool] = False
    """Whether the tool cannot be sent to another machine."""
    changes_nothing: ClassVar[bool] = False
    """Whether the tool needs no card under the preset `ask-before-changes`, although it is not in the reading group."""
    late_outcome: ClassVar[Literal["mailed", "turn", "dropped"]] = "mailed"
    """What a caller is mailed if its card ends after it has stopped waiting: the result, the end of the turn that the
    call began, or nothing."""

    args: ClassVar[type[Args]]
    """The class of the arguments, which is taken from the type parameters."""
    _type_parameters: ClassVar[tuple[Any, ...]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if inspect.get_annotations(cls):
            # Each method that is generated, and a docstring made from the signature, would slow every host's start.
            cls.__doc__ = cls.__doc__ or cls.__name__
            dataclass(cls, repr=False, eq=False)
        for base in vars(cls).get("__orig_bases__", ()):
            parent = get_origin(base)
            if issubclass(parent or object, Tool):
                given = dict(zip(parent.__parameters__, get_args(base), strict=True))
                cls._type_parameters = tuple(
                    given.get(one, one) for one in parent._type_parameters or parent.__parameters__
                )
        cls.args = cls._type_parameters[0]
        for rule in vars(cls).get("for_devices", ()):
            if unknown := rule.arguments - {*cls.args.by_name(), MACHINE}:
                raise TypeError(f"{cls.__name__} gives devices the argument {min(unknown)!r}, which it does not take.")

    @classmethod
    def title(cls) -> str:
        """Return the words that call the tool, such as `room post`."""
        return f"{cls.name} {cls.action}" if cls.action else cls.name

    @classmethod
    def about(cls) -> str:
        """Return what the tool does, for people."""
        return cls.summary or cls.overview or cls.description

    @classmethod
    def placeholder(cls, name: str) -> str:
        """Return the word that stands for a positional argument in a usage line, such as PANE."""
        return cls.args.by_name()[name].title or name.upper()

    @classmethod
    def result_type(cls) -> Any:
        """Return the class, or the union of classes, that a call is answered with once it has run."""
        return cls._type_parameters[1] if cls.follow is Tool.follow else get_type_hints(cls.follow)["return"]

    def addresses(self, arguments: Mapping[str, object]) -> Mapping[str, IdKind]:
        """Return the arguments that send a call to another machine if they name something there."""
        return self.args.marked(IdKind)

    def check_leaving(self, call: Call) -> None:
        """Refuse a call for another machine that this machine forbids. The policy has been asked already."""

    @abstractmethod
    async def plan(self, call: Call, args: A) -> Plan[R]:
        """Check the request and change nothing."""

    async def follow(self, call: Call, args: A, result: R, seconds: float) -> Result:
        """Wait for what `act` set going. Giving up here undoes nothing. An override declares the tool's result."""
        return result


AnyTool = Tool[Any, Any]


def giving(make: Callable[[], R]) -> Callable[[], Awaitable[R]]:
    """Turn a plain function into an `act`, for a tool that has nothing to wait for."""

    async def act() -> R:
        return make()

    return act
