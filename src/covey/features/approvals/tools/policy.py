"""`policy`: show or change what agents may do."""

from abc import abstractmethod
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from covey.access.policy.helper_allowances import OFFERED_HELPERS
from covey.access.policy.pane_pairs import LEAD_RIGHT, PanePair
from covey.access.policy.policy import Group, Policy, Risk
from covey.access.policy.rules import GROUPS
from covey.api.arguments import Args, PaneRef, ToolName, Word
from covey.api.purposes import Purpose
from covey.api.tool import A, AnyTool, Call, Plan, Tool, giving
from covey.base.errors import NotFoundError, UsageError
from covey.base.hints import advised, use
from covey.base.suggestions import did_you_mean
from covey.features.approvals.policy_view import PolicyResult, PolicyViews
from covey.features.panes.helpers import MAX_IN_ALL
from covey.store.settings import Preset, Rule
from covey.workspace.panes import Panes

_PRESETS = get_args(get_args(Preset)[0])
_SHORT = Field(max_length=300)


def _known_preset(name: object) -> object:
    if str(name).lower() not in _PRESETS:
        raise ValueError(f"There is no preset {str(name)[:40]!r}; choose from {', '.join(_PRESETS)}.")
    return name


class PresetArgs(Args):
    name: Annotated[Preset, BeforeValidator(_known_preset), Field(title="PRESET")]


class PolicyToolArgs(Args):
    name: Annotated[ToolName, _SHORT, Field(title="TOOL")]


class ToolRuleArgs(PolicyToolArgs):
    rule: Rule


class PolicyGroupArgs(Args):
    name: Annotated[Word, _SHORT, Field(title="GROUP", description=", ".join(GROUPS))]


class GroupRuleArgs(PolicyGroupArgs):
    rule: Rule


class ForgetPairArgs(Args):
    name: Annotated[Word, _SHORT, Field(title="PAIR", description="as `policy` lists it, or all")]


class LeadArgs(Args):
    pane: PaneRef


class AllowHelpersArgs(LeadArgs):
    count: Annotated[int, Field(ge=0, le=MAX_IN_ALL, description=f"default {OFFERED_HELPERS}; 0 revokes it")] = (
        OFFERED_HELPERS
    )


class PolicyTool(Tool[A, PolicyResult]):
    """What the subcommands of `policy` share."""

    name = "policy"
    description = (
        "Show or change what agents may do: the master switch, a preset, a group, a tool or a remembered pair."
    )
    group = Group.OWNER
    over_mcp = False
    purpose = Purpose.SETTING_UP

    policy: Policy
    views: PolicyViews


class ShowPolicy(PolicyTool[Args]):
    action = "show"
    summary = "Show the rules in force, and the remembered pairs."
    is_default = True
    examples = ("policy",)
    known_as = ("permissions", "rules")

    async def plan(self, call: Call, args: Args) -> Plan[PolicyResult]:
        return Plan("show the policy", giving(self.views.current), risk=Risk(reads=True))


class ChangePolicy(PolicyTool[A]):
    """A subcommand that changes the policy, and answers with the whole of it."""

    @abstractmethod
    async def change(self, args: A) -> None: ...

    async def plan(self, call: Call, args: A) -> Plan[PolicyResult]:
        async def act() -> PolicyResult:
            await self.change(args)
            return self.views.current()

        words = [str(self.action), *map(str, dict(args).values())]
        return Plan(f"change the policy: {' '.join(words)}", act)

    def governed_tool(self, name: str) -> str:
        """Return a tool's name, if a rule can be set for it."""
        if name in self.policy.governed:
            return name
        if name.lower() in GROUPS:
            raise UsageError(advised(f"{name} is a group", "use ", use("policy group", name, "RULE")))
        fact = f"No policy can be set for {name!r}"
        raise UsageError(
            did_you_mean(fact, name, self.policy.governed)
            or advised(fact, use("covey policy"), " lists the tools that have one")
        )


def _group_named(name: str) -> Group:
    if name.lower() not in GROUPS:
        raise UsageError(f"There is no group {name!r}; choose from {', '.join(GROUPS)}.")
    return GROUPS[name.lower()]


class SwitchPolicyOn(ChangePolicy[Args]):
    action = "on"
    summary = "Let agents use Covey, under the rules."
    examples = ("policy on",)

    async def change(self, args: Args) -> None:
        await self.policy.switch(True)


class SwitchPolicyOff(ChangePolicy[Args]):
    action = "off"
    summary = "Refuse every request from a pane or a guest."
    examples = ("policy off",)

    async def change(self, args: Args) -> None:
        await self.policy.switch(False)


class ApplyPreset(ChangePolicy[PresetArgs]):
    action = "preset"
    summary = "Apply a preset, and drop every other rule and pair."
    positional = ("name",)
    examples = ("policy preset ask-before-changes",)

    async def change(self, args: PresetArgs) -> None:
        await self.policy.set_preset(args.name)


class SetToolRule(ChangePolicy[ToolRuleArgs]):
    action = "set"
    summary = "Give a tool a rule of its own."
    positional = ("name", "rule")
    examples = ("policy set prompt allow",)

    async def change(self, args: ToolRuleArgs) -> None:
        await self.policy.set_tool(self.governed_tool(args.name), args.rule)


class SetGroupRule(ChangePolicy[GroupRuleArgs]):
    action = "group"
    summary = "Set a group's rule, and drop its tools' own rules."
    positional = ("name", "rule")
    examples = ("policy group acting ask",)

    async def change(self, args: GroupRuleArgs) -> None:
        await self.policy.set_group(_group_named(args.name), args.rule)


class ResetToolRule(ChangePolicy[PolicyToolArgs]):
    action = "reset"
    summary = "Take a tool's own rule away."
    positional = ("name",)
    examples = ("policy reset prompt",)

    async def change(self, args: PolicyToolArgs) -> None:
        await self.policy.set_tool(self.governed_tool(args.name), None)


class ResetGroupRule(ChangePolicy[PolicyGroupArgs]):
    action = "reset-group"
    summary = "Return a group and its tools to the preset."
    positional = ("name",)
    examples = ("policy reset-group acting",)

    async def change(self, args: PolicyGroupArgs) -> None:
        await self.policy.set_group(_group_named(args.name), None)


class MakeLead(ChangePolicy[LeadArgs]):
    action = "lead"
    summary = f"Let a pane {LEAD_RIGHT}, with no card, until it closes."
    positional = ("pane",)
    examples = ("policy lead builder",)

    panes: Panes

    async def change(self, args: LeadArgs) -> None:
        self.policy.pairs.remember(PanePair.for_lead(self.panes.find(args.pane).id))


class AllowHelpers(ChangePolicy[AllowHelpersArgs]):
    action = "helpers"
    summary = "Let a pane start this many more helpers, with no card, until it closes."
    positional = ("pane", "count")
    examples = ("policy helpers lead 6",)

    panes: Panes

    async def change(self, args: AllowHelpersArgs) -> None:
        self.policy.allowances.set(self.panes.find(args.pane).id, args.count)


class ForgetPair(ChangePolicy[ForgetPairArgs]):
    action = "forget"
    summary = "Revoke a remembered pair, or all of them."
    positional = ("name",)
    examples = ("policy forget all",)

    async def change(self, args: ForgetPairArgs) -> None:
        if args.name not in ("all", *(pair.name for pair in self.views.pairs())):
            raise NotFoundError(advised(f"No pair {args.name!r} is remembered", use("policy"), " lists them"))
        self.policy.forget(args.name)


SUBCOMMANDS: list[type[AnyTool]] = [
    ShowPolicy,
    SwitchPolicyOn,
    SwitchPolicyOff,
    ApplyPreset,
    SetToolRule,
    SetGroupRule,
    ResetToolRule,
    ResetGroupRule,
    MakeLead,
    AllowHelpers,
    ForgetPair,
]
