"""`wait`: wait for something in a pane, for turns, a command or an approval to end, or for a need."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Self

import re2
from pydantic import BeforeValidator, Field, model_validator

from covey.access.approvals.cards import IN_PANE
from covey.access.approvals.queue import Approvals
from covey.access.identity.device_rights import may_look
from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.watcher import Watcher
from covey.agents.detect.watchers import Watchers
from covey.agents.status import State
from covey.api.arguments import DEFAULT_WAIT, ApprovalRef, Args, Id, PaneRef, Timeout, TurnRef
from covey.api.linked_machines import LinkedMachines
from covey.api.owner_approval import await_owner
from covey.api.results import Result, Waited
from covey.api.tool import Call, Plan, Tool, giving
from covey.base import safe_regex
from covey.base.errors import NotAllowedError, NotFoundError, UsageError, WrongStateError
from covey.base.hints import advice, option, use
from covey.base.ids import PaneHandle, PaneId, Sentence, SentenceField, joined
from covey.base.redact import count_masks
from covey.base.signals import until
from covey.base.text import valid
from covey.base.waits import Awaited, awaiting
from covey.features.needs.listing import needs_for
from covey.features.needs.needs import Needs
from covey.features.needs.of_panes import dialog_card
from covey.features.needs.tools.needs import NeedsResult
from covey.features.needs.views import detail_line
from covey.features.panes import output_conditions
from covey.features.panes.tools.read import checked_cursor, shown_to
from covey.features.prompts.answers import TurnResult, TurnWaiter
from covey.features.prompts.deadlock import Edge, WaitGraph
from covey.features.shells.views import CommandResult, find_command, wait_for_command
from covey.features.waiting.several_turns import SeveralTurns, wait_for_turns
from covey.terminal.screen import reading
from covey.workspace.names import answers_to
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes

Pattern = Annotated[str, Field(min_length=1, max_length=2000)]
_CONDITIONS = ("text", "regex", "quiet", "state", "exit", "turn", "command", "approval", "needs_me")
MAX_TURNS = 100


def _compiled(regex: str) -> re2._Regexp:
    try:
        # First as it was given, since the complaint quotes it.
        safe_regex.compiled(regex)
        return safe_regex.compiled(f"(?m){regex}")
    except ValueError as error:
        raise UsageError(f"The regex is not valid RE2: {valid(str(error))}.") from None


def _as_turns(value: object) -> object:
    """Let one id, or several with commas between, stand for a list."""
    if isinstance(value, str):
        return value.split(",")
    return [value] if isinstance(value, int | float) else value


TurnRefs = Annotated[list[TurnRef], BeforeValidator(_as_turns), Field(min_length=1, max_length=MAX_TURNS)]


class WaitArgs(Args):
    pane: PaneRef | None = Field(default=None, description="its id or handle")
    text: Pattern | None = Field(default=None, description="text to appear")
    regex: Pattern | None = Field(default=None, description="RE2 to appear")
    quiet: Annotated[float, Field(gt=0, description="seconds without output")] | None = None
    state: State | None = Field(default=None, description="state to reach")
    exit: bool = Field(default=False, description="its program's end")
    turn: TurnRefs | None = Field(default=None, description="ids from new or prompt; waits for all")
    any: bool = Field(default=False, description="stop at the first turn to end")
    command: Id | None = Field(default=None, description="id from run")
    approval: ApprovalRef | None = Field(default=None, description="id of a pending request")
    needs_me: bool = Field(default=False, description="anything that needs the person")
    since: Annotated[int, Field(ge=0, description="only text after this cursor")] | None = None
    timeout: Timeout = DEFAULT_WAIT

    @model_validator(mode="after")
    def _one_condition(self) -> Self:
        if sum(bool(getattr(self, name)) for name in _CONDITIONS) != 1:
            raise ValueError(Sentence("`wait` needs exactly one of ", joined(", ", map(option, _CONDITIONS)), "."))
        if self.pane is None and not (self.turn or self.approval or self.needs_me):
            raise ValueError(Sentence("`wait` needs ", option("pane", typed_as="PANE"), "."))
        if self.pane is not None and (self.needs_me or self.is_for_several):
            raise ValueError(Sentence("`wait` takes no pane with ", option("needs_me"), ", or with several turns."))
        if self.since is not None and not (self.text or self.regex):
            raise ValueError(
                Sentence("`wait` takes ", option("since"), " only with ", option("text"), " or ", option("regex"), ".")
            )
        if self.any and not self.turn:
            raise ValueError(Sentence("`wait` takes ", option("any"), " only with ", option("turn"), "."))
        return self

    @property
    def is_for_several(self) -> bool:
        """Whether the answer is a list of turns."""
        return self.turn is not None and (len(self.turn) > 1 or self.any)


class WaitResult(Waited):
    """How a wait for something in a pane ended."""

    pane: PaneId
    handle: PaneHandle
    outcome: SentenceField
    state: State
    code: int | None = Field(serialization_alias="exit_code")
    match: str | None
    """The line that matched."""
    text: str
    """The pane's last lines."""
    cursor: int

    def plain(self) -> str:
        return f"{self.outcome}\n{self.text if self.match is None else self.match}\n[cursor {self.cursor}]"

    def source(self) -> str:
        return self.handle


class NeedsWaited(NeedsResult, Waited):
    """What needs the person, once anything does."""

    def plain(self) -> str:
        return "The wait ran out: nothing needs the person." if self.timed_out else super().plain()

    def source(self) -> str | None:
        return "other panes" if self.needs else None


class WaitBegun(Result):
    """A wait that has been allowed. Only `follow` waits, so that the owner's yes can come before time runs out."""

    pane: PaneId | None = None
    """The pane that was asked for. Its name may be another's by the time of that yes."""


class Wait(Tool[WaitArgs, WaitBegun]):
    name = "wait"
    description = "Wait for a pane's text, regex, quiet, state or exit, or by id. For helpers' answers, give turn."
    group = Group.READING
    positional = ("pane",)
    from_stdin = ("text",)
    # The host itself makes this call for a device, after a link has come back.
    for_devices = (may_look("type", "turn", "timeout"),)
    examples = (
        "wait builder --state idle --timeout 600",
        "wait server --text 'Listening on'",
        "wait --turn 12",
        "wait --turn 12,13,14 --any",
        "wait --needs-me --timeout 3600",
    )
    known_as = ("await",)

    panes: Panes
    watchers: Watchers
    queue: TypingQueue
    turns: Turns
    waiter: TurnWaiter
    graph: WaitGraph
    approvals: Approvals
    needs: Needs
    linked: LinkedMachines

    async def plan(self, call: Call, args: WaitArgs) -> Plan[WaitBegun]:
        caller = call.caller
        begin = giving(WaitBegun)
        if args.approval:
            if not caller.acts_for_owner and self.approvals.get(args.approval).card.caller.key != caller.key:
                raise NotAllowedError(Sentence("Approval ", args.approval, " is another caller's."))
            return Plan(f"wait for approval {args.approval}", begin, risk=Risk(harmless=True))
        if args.needs_me:
            return Plan("wait until something needs the person", begin)
        if args.turn:
            return self._plan_for_turns(call, args, [self.turns.get(number) for number in args.turn])
        pane = self.panes.find(args.pane or "")
        if args.regex:
            _compiled(args.regex)
        if args.command:
            find_command(pane, args.command)
        checked_cursor(pane, args.since or 0)
        begin = giving(lambda: WaitBegun(pane=pane.id))
        return Plan(f"watch {pane.handle}", begin, args.text or args.regex or "", pane, call.reaching(pane))

    def _plan_for_turns(self, call: Call, args: WaitArgs, turns: list[Turn]) -> Plan[WaitBegun]:
        first = turns[0]
        pane = None if args.is_for_several else self.panes.get(first.pane)
        names = (first.handle, pane.handle, pane.generated_handle) if pane else (first.handle,)
        if args.pane and not answers_to(args.pane, first.pane, *names):
            raise NotFoundError(Sentence("Turn ", first.id, f" is for {first.handle}, not {args.pane!r}."))
        of_others = [self.panes.get(turn.pane) for turn in turns if turn.sender_key != call.caller.key]
        elsewhere = any(one is None or call.reaching(one).elsewhere for one in of_others)
        which = (
            f"answers to turns {', '.join(str(turn.id) for turn in turns)}"
            if turns[1:]
            else f"answer to turn {first.id}"
        )
        return Plan(f"get the {which}", giving(WaitBegun), "", pane, Risk(elsewhere=elsewhere, harmless=not of_others))

    async def follow(
        self, call: Call, args: WaitArgs, result: WaitBegun, seconds: float
    ) -> WaitResult | TurnResult | SeveralTurns | NeedsWaited | CommandResult | Result:
        """Wait for the condition. An approval ends with the result of whichever tool asked for it."""
        if args.approval:
            return await await_owner(self.approvals, self.approvals.get(args.approval), call, seconds)
        # The machine that a call comes from asks again by itself.
        if (args.turn or args.needs_me) and not call.relayed:
            call.on_loss(self.name, args.model_dump(exclude_defaults=True) | {"timeout": seconds})
        if args.needs_me:
            return await self._wait_for_needs(call, seconds)
        if args.turn:
            turns = [self.turns.get(number) for number in dict.fromkeys(args.turn)]
            if args.is_for_several:
                return await wait_for_turns(self.waiter, call.caller, turns, args.any, seconds)
            return await self.waiter.wait(call.caller, turns[0], seconds)
        pane = self.panes.find(str(result.pane))
        if args.command:
            return await wait_for_command(pane, find_command(pane, args.command), shown_to(call), seconds)
        return await self._wait_for_pane(call, args, pane, seconds)

    async def _wait_for_needs(self, call: Call, seconds: float) -> NeedsWaited:
        standing = partial(needs_for, call, self.needs, self.linked)
        with awaiting("Waiting until something needs the person"):
            await until(standing, self.needs.changed, self.linked.topics_changed, timeout=seconds)
        needs = standing()
        return NeedsWaited(needs=needs, timed_out=not needs)

    async def _wait_for_pane(self, call: Call, args: WaitArgs, pane: Pane, seconds: float) -> WaitResult:
        watcher = self.watchers[pane]
        match = None
        stuck = False
        if args.quiet:
            met = await output_conditions.quiet(pane, args.quiet, seconds)
            goal = f"been quiet for {args.quiet:g} s"
        elif args.text or args.regex:
            match = await output_conditions.text(pane, _searcher(args), shown_to(call), args.since, seconds)
            met = match is not None
            goal = "shown it"
        else:
            state = args.state or "exited"
            met, stuck = await self._wait_for_state(call, watcher, state, seconds)
            goal = "exited" if state == "exited" else f"become {state}"
        if not met and pane.ended:
            how = "was closed" if pane.closed else f"exited with code {pane.exit_code}"
            raise WrongStateError(f"{pane.handle} {how} and had not {goal}.")
        if stuck:
            outcome = f"{pane.handle} is itself waiting for you, so finish your own turn first."
        elif not met and watcher.refresh().state == "blocked":
            outcome = Sentence(f"The wait ran out: {pane.handle} has not {goal}. ", self._blockage(call, watcher))
        elif not met:
            outcome = f"The wait ran out: {pane.handle} has not {goal}. Call `wait` again to go on waiting."
        elif pane.exit_code is not None and not match:
            outcome = f"{pane.handle} has {goal}, with code {pane.exit_code}."
        else:
            outcome = f"{pane.handle} has {goal}."
        return WaitResult(
            timed_out=not met,
            pane=pane.id,
            handle=pane.handle,
            outcome=outcome,
            state=watcher.refresh().state,
            code=pane.exit_code,
            match=match,
            text=reading.last_few_lines(pane.terminal, shown_to(call)),
            cursor=pane.terminal.cursor,
        )

    def _blockage(self, call: Call, watcher: Watcher) -> str:
        """Say what a pane is blocked on, and what the caller can do about that."""
        card = dialog_card(self.approvals, watcher.pane)
        blocked = f"It is blocked ({watcher.judgement.shown_reason or 'dialog'})"
        blocked += f": {detail_line(card.card.sentence).rstrip('.')}." if card else "."
        if not call.caller.acts_for_owner:
            return f"{blocked} The person has been told, and has to answer it. Do other work, and then `wait` again."
        if card and card.card.choices != (IN_PANE,):
            return Sentence(f"{blocked} Decide approval ", card.id, ".", advice(" ", use("approvals"), " shows it."))
        return Sentence(f"{blocked} Answer it in its pane", advice(", as with ", use("attach", watcher.pane.id)), ".")

    async def _wait_for_state(self, call: Call, watcher: Watcher, state: State, seconds: float) -> tuple[bool, bool]:
        """Return whether the state was reached, and whether waiting for it would be a deadlock."""
        pane = watcher.pane
        own = call.caller.pane
        edge = Edge(own.id if own and own is not pane else None, pane.id, lambda: True)

        def reached() -> bool:
            # An agent that is about to get a prompt, or has just been given one, is not idle in any useful sense.
            starting = state == "idle" and any(turn.reason is None for turn in self.queue.of(pane))
            return watcher.refresh().state == state and not starting

        def awaited() -> Awaited:
            goal = "exit" if state == "exited" else f"be {state}"
            return Awaited(f"Waiting for {pane.handle} to {goal}; it is {watcher.judgement.state}", panes=[pane.id])

        with self.graph.waiting(edge), awaiting(awaited, watcher.changed):
            await until(
                lambda: reached() or pane.ended or self.graph.must_give_way(edge),
                *(watcher.changed, self.turns.changed, self.graph.changed),
                timeout=seconds,
            )
            return reached(), not reached() and self.graph.must_give_way(edge)


def _searcher(args: WaitArgs) -> Callable[[str], str | None]:
    """Return a function that finds the line with the wanted text or regex."""
    regex = _compiled(args.regex or re2.escape(args.text))

    def search(text: str) -> str | None:
        found = regex.search(count_masks(text)[0])
        if found is None:
            return None
        start = text.rfind("\n", 0, found.start()) + 1
        end = text.find("\n", found.end())
        return text[max(start, found.start() - 1000) : None if end < 0 else end][:4000]

    return search
