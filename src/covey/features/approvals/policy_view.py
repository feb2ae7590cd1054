"""The policy in force, as the owner is shown it."""

from dataclasses import dataclass
from typing import Literal, cast

from pydantic import BaseModel

from covey.access.approvals.cards import spelled_out
from covey.access.policy.config_guard import ConfigGuard
from covey.access.policy.helper_allowances import HelperAllowance
from covey.access.policy.pane_pairs import LEAD_RIGHT, PanePair
from covey.access.policy.policy import Group, Policy
from covey.access.policy.rules import ENABLED, GROUPS, PRESET, rule_of, tool_key
from covey.api.feature import Features
from covey.api.results import table
from covey.base.text import counted
from covey.features.settings.tools.settings import ConfigResult
from covey.store.settings import Preset, Rule
from covey.store.settings_file import SettingsFile
from covey.workspace.panes import Panes


class ToolRule(BaseModel):
    """The rule in force for one tool."""

    name: str
    description: str
    rule: Rule
    anywhere: bool
    """Whether the tool is allowed outside the caller's workspace too."""
    own: bool
    """Whether config.toml has a rule for this very tool."""


class GroupRule(BaseModel):
    """The rule in force for a group, with those of its tools."""

    name: str
    title: str
    rule: Rule | Literal["mixed"]
    anywhere: bool
    own: bool
    tools: list[ToolRule]


class PairView(BaseModel):
    """A permission that the owner asked Covey to remember."""

    name: str
    sentence: str


class PolicyResult(ConfigResult):
    """The whole policy in force."""

    enabled: bool
    preset: Preset
    customised: bool
    """Whether some group or tool has a rule of its own."""
    summary: str
    groups: list[GroupRule]
    tools: dict[str, Rule]
    pairs: list[PairView]

    def plain(self) -> str:
        rows = []
        for group in self.groups:
            rows.append([group.name, group.rule])
            for tool in group.tools:
                rows.append([f"  {tool.name}", f"{tool.rule}, in any workspace" if tool.anywhere else tool.rule])
        preset = f"{self.preset}, with changes" if self.customised else self.preset
        parts = [*self.notes(), f"{self.summary} Preset: {preset}.", table(rows)]
        if self.pairs:
            parts.append(
                "Remembered pairs\n" + table([[f"  {pair.name}", pair.sentence] for pair in self.pairs], wrap=True)
            )
        return "\n\n".join(parts)


@dataclass
class PolicyViews:
    """Describes the policy in force."""

    policy: Policy
    guard: ConfigGuard
    settings: SettingsFile
    panes: Panes
    features: Features

    def current(self) -> PolicyResult:
        powers = self.guard.powers
        written = self.settings.written.policy
        governed = self.features.governed
        rules = {tool: rule_of(powers[tool_key(tool)]) for tool in governed}
        allowed, asking, off = (list(rules.values()).count(rule) for rule in ("allow", "ask", "off"))
        summary = f"Agents can use Covey. Tools that run on their own: {allowed}; that ask: {asking}; off: {off}."
        return PolicyResult(
            problem=self.settings.problem,
            waiting=self.guard.waiting_id,
            enabled=bool(powers[ENABLED]),
            preset=cast(Preset, powers[PRESET]),
            customised=bool(written.groups or written.tools),
            summary=summary if self.policy.is_on else "Agents cannot use Covey.",
            groups=[self._group_rule(group) for group in GROUPS.values() if group in governed.values()],
            tools=rules,
            pairs=self.pairs(),
        )

    def _group_rule(self, group: Group) -> GroupRule:
        written = self.settings.written.policy
        members = [tool for tool, its_group in self.features.governed.items() if its_group is group]
        levels = {tool: self.guard.powers[tool_key(tool)] for tool in members}
        tools = [
            ToolRule(
                name=tool,
                description=self.features.descriptions[tool],
                rule=rule_of(level),
                anywhere=level == "allow",
                own=tool in written.tools,
            )
            for tool, level in levels.items()
        ]
        mixed = len({tool.rule for tool in tools}) > 1
        return GroupRule(
            name=group.key,
            title=group.value,
            rule="mixed" if mixed else tools[0].rule,
            anywhere=all(tool.anywhere for tool in tools),
            own=group.key in written.groups,
            tools=tools,
        )

    def pairs(self) -> list[PairView]:
        grants = [PairView(name=grant.name, sentence=spelled_out(grant.words)) for grant in self.policy.grants]
        return [*map(self._pair_view, self.policy.pairs), *map(self._allowance_view, self.policy.allowances), *grants]

    def _allowance_view(self, allowance: HelperAllowance) -> PairView:
        lead = self.panes.by_id[allowance.pane].handle
        return PairView(name=allowance.name, sentence=f"{lead} may start {counted(allowance.left, 'more helper')}")

    def _pair_view(self, pair: PanePair) -> PairView:
        caller, target = (self.panes.by_id[number].handle for number in (pair.caller, pair.target))
        if pair == PanePair.for_lead(pair.caller):
            return PairView(name=pair.name, sentence=f"{caller} may {LEAD_RIGHT}")
        return PairView(name=pair.name, sentence=f"{caller} may use {pair.tool} on {target}")
