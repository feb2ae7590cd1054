"""`policy`."""

import difflib
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from covey.access.policy.pane_pairs import PanePair
from covey.access.policy.policy import Group, Policy, Risk
from covey.access.policy.rules import ENABLED, GROUPS, PRESET, rule_of, tool_key
from covey.api.arguments import Args
from covey.api.feature import Features
from covey.api.results import table
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError, UsageError
from covey.features.settings.tools.settings import Unsettled
from covey.store.settings import Preset, Rule
from covey.workspace.panes import Panes

_PRESETS: TypeAdapter[Preset] = TypeAdapter(Preset)
_USAGE = (
    "Use `policy`, `policy on|off`, `policy preset NAME`, `policy set TOOL allow|ask|off`, "
    "`policy group GROUP allow|ask|off`, `policy reset TOOL`, `policy reset-group GROUP` or `policy forget PAIR|all`."
)


class PolicyArgs(Args):
    action: Literal["show", "on", "off", "preset", "set", "group", "reset", "reset-group", "forget"] = "show"
    name: Annotated[str, Field(description="a tool, group, preset or pair", max_length=300)] | None = None
    rule: Rule | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = self.action not in ("show", "on", "off"), self.action in ("set", "group")
        if (self.name is not None, self.rule is not None) != needs:
            raise ValueError(_USAGE)
        return self


class ToolRule(BaseModel):
    name: str
    description: str
    rule: Rule
    anywhere: bool
    """It is allowed outside the caller's workspace too."""
    own: bool
    """config.toml has a rule for this very tool."""


class GroupRule(BaseModel):
    name: str
    title: str
    rule: Rule | Literal["mixed"]
    anywhere: bool
    own: bool
    tools: list[ToolRule]


class PairView(BaseModel):
    name: str
    sentence: str


class PolicyResult(Unsettled):
    enabled: bool
    preset: Preset
    customised: bool
    """Some group or tool has a rule of its own."""
    summary: str
    groups: list[GroupRule]
    tools: dict[str, Rule]
    pairs: list[PairView]

    def plain(self) -> str:
        rows = []
        for group in self.groups:
            rows.append([group.name, group.rule])
            rows += [[f"  {tool.name}", tool.rule + ", in any workspace" * tool.anywhere] for tool in group.tools]
        pairs = table([[f"  {pair.name}", pair.sentence] for pair in self.pairs])
        preset = f"Preset: {self.preset}{', with changes' * self.customised}."
        parts = [*self.notes(), f"{self.summary} {preset}", table(rows), pairs and f"Remembered pairs\n{pairs}"]
        return "\n\n".join(filter(None, parts))


@dataclass
class SetPolicy(Tool[PolicyArgs, PolicyResult]):
    name = "policy"
    description = (
        "Show or change what agents may do: the master switch, a preset, a group, a tool or a remembered pair."
    )
    group = Group.OWNER
    positional = ("action", "name", "rule")
    over_mcp = False

    policy: Policy
    panes: Panes
    features: Features

    async def plan(self, call: Call, args: PolicyArgs) -> Plan[PolicyResult]:
        def act() -> PolicyResult:
            self._change(args.action, args.name or "", args.rule)
            return self._shown()

        if args.action == "show":
            return Plan("show the policy", giving(self._shown), risk=Risk(reads=True))
        return Plan(f"change the policy: {' '.join(filter(None, [args.action, args.name, args.rule]))}", giving(act))

    def _change(self, action: str, name: str, rule: Rule | None) -> None:
        policy = self.policy
        if action in ("on", "off"):
            policy.switch(action == "on")
        elif action == "preset":
            try:
                policy.set_preset(_PRESETS.validate_python(name))
            except ValidationError:
                presets = ", ".join(_PRESETS.json_schema()["enum"])
                raise UsageError(f"There is no preset {name!r}; choose from {presets}.") from None
        elif action in ("group", "reset-group"):
            if (group := GROUPS.get(name.lower())) is None:
                raise UsageError(f"There is no group {name!r}; choose from {', '.join(GROUPS)}.")
            policy.set_group(group, rule)
        elif action == "forget":
            if name not in ("all", *(pair.name for pair in self._remembered())):
                raise CoveyError(f"No pair {name!r} is remembered; `policy` lists them.")
            policy.pairs.forget(lambda pair: name in ("all", pair.name))
            policy.grants.forget(lambda grant: name in ("all", grant.name))
        elif name in policy.governed:
            policy.set_tool(name, rule)
        elif name.lower() in GROUPS:
            raise UsageError(f"{name} is a group; use `policy group {name} RULE`.")
        else:
            near = difflib.get_close_matches(name.lower(), policy.governed, 1)
            hint = f"did you mean `{near[0]}`?" if near else "`covey policy` lists the tools that have one."
            raise UsageError(f"No policy can be set for {name!r}; {hint}")

    def _shown(self) -> PolicyResult:
        policy = self.policy
        powers, written, waiting = policy.edits.powers, policy.settings.written.policy, policy.edits.waiting
        rules = {tool: rule_of(powers[tool_key(tool)]) for tool in policy.governed}
        allowed, asking, off = (list(rules.values()).count(rule) for rule in ("allow", "ask", "off"))
        summary = f"Agents can use Covey. Tools that run on their own: {allowed}; that ask: {asking}; off: {off}."
        return PolicyResult(
            problem=policy.settings.problem,
            waiting=waiting.id if waiting else None,
            enabled=bool(powers[ENABLED]),
            preset=_PRESETS.validate_python(powers[PRESET]),
            customised=bool(written.groups or written.tools),
            summary=summary if powers[ENABLED] and not policy.settings.problem else "Agents cannot use Covey.",
            groups=[self._group(group) for group in GROUPS.values() if group in policy.governed.values()],
            tools=rules,
            pairs=self._remembered(),
        )

    def _group(self, group: Group) -> GroupRule:
        policy = self.policy
        levels = {tool: policy.edits.powers[tool_key(tool)] for tool, its in policy.governed.items() if its is group}
        tools = [
            ToolRule(
                name=tool,
                description=self.features.descriptions[tool],
                rule=rule_of(level),
                anywhere=level == "allow",
                own=tool in policy.settings.written.policy.tools,
            )
            for tool, level in levels.items()
        ]
        mixed = len({tool.rule for tool in tools}) > 1
        return GroupRule(
            name=group.key,
            title=group.value,
            rule="mixed" if mixed else tools[0].rule,
            anywhere=all(tool.anywhere for tool in tools),
            own=group.key in policy.settings.written.policy.groups,
            tools=tools,
        )

    def _remembered(self) -> list[PairView]:
        grants = [PairView(name=grant.name, sentence=words) for grant, words in self.policy.grants.all.items()]
        return [*map(self._pair, self.policy.pairs.all), *grants]

    def _pair(self, pair: PanePair) -> PairView:
        caller, target = (self.panes.tiles[number].handle for number in (pair.caller, pair.target))
        return PairView(name=pair.name, sentence=f"{caller} may use {pair.tool} on {target}")
