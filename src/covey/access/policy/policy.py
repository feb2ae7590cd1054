"""The policy in force: what `config.toml` says, as far as the owner has confirmed it, and the remembered pairs."""

from collections.abc import Mapping
from dataclasses import replace

from covey.access.identity.callers import Caller
from covey.access.identity.remote_callers import RemoteGuest
from covey.access.policy import rules
from covey.access.policy.always_allowed import Grants
from covey.access.policy.config_guard import ConfigGuard
from covey.access.policy.helper_allowances import HelperAllowances
from covey.access.policy.pane_pairs import PanePairs
from covey.access.policy.rules import DEFAULTS, ENABLED, PRESET, Group, Refused, Risk, group_key, tool_key
from covey.agents.detect.watcher import Watcher
from covey.agents.hooks.tool_call import AgentToolCall
from covey.store.settings import Preset, Rule
from covey.store.settings_file import SettingsFile
from covey.workspace.pane import AnyPane

__all__ = ["Group", "Policy", "Risk"]
_NO_RISK = Risk()


class Policy:
    """The rules for every caller's requests, and the owner's ways to change them."""

    def __init__(
        self,
        settings: SettingsFile,
        config_guard: ConfigGuard,
        pairs: PanePairs,
        allowances: HelperAllowances,
        governed: Mapping[str, Group],
    ) -> None:
        self.settings = settings
        self.config_guard = config_guard
        self.pairs = pairs
        self.allowances = allowances
        self.governed = governed
        self.grants = Grants()

    @property
    def is_on(self) -> bool:
        """Whether agents can use Covey at all."""
        return bool(self.config_guard.powers[ENABLED]) and not self.settings.problem

    def decide(self, tool: str, group: Group, risk: Risk = _NO_RISK, remembered: bool = False) -> Rule:
        return rules.decide(self.config_guard.powers, tool, group, risk, remembered)

    def allows(self, tool: str, group: Group) -> bool:
        """Whether any agent may do this now, with no card."""
        return not self.settings.problem and self.decide(tool, group) == "allow"

    def grant_for(self, watcher: Watcher, use: AgentToolCall) -> str | None:
        """Return the words of the grant that allows an agent's own tool call. None holds while agents are refused."""
        return self.grants.covering(watcher, use) if self.is_on else None

    def refusal(self, caller: Caller, tool: str, group: Group, risk: Risk = _NO_RISK) -> str | None:
        """Return why a request is refused outright, if it is."""
        if caller.acts_for_owner:
            return None
        if problem := self.settings.problem:
            return f"Every request is refused until the owner mends the settings: {problem}"
        if self.decide(tool, group, risk) != "off":
            return None
        if group in (Group.OWNER, Group.PAGE):
            where = "from the app or a terminal outside Covey"
            return f"Only the owner can use `{tool}`, {where}; this call {caller.described()}."
        if not self.config_guard.powers[ENABLED]:
            return "The owner has turned Covey off for agents."
        if risk.reads:
            return "The owner has turned reading off."
        names = " or ".join(f"`{one}`" for one in (risk.amounts_to, tool) if one)
        preset = ", with the preset read-only" if self.config_guard.powers[PRESET] == "read-only" else ""
        return f"The owner has turned {names} off{preset}."

    def check(self, caller: Caller, tool: str, group: Group, risk: Risk) -> None:
        if refusal := self.refusal(caller, tool, group, risk):
            raise Refused(refusal)

    def asks(self, caller: Caller, tool: str, group: Group, risk: Risk, target: AnyPane | None) -> bool:
        """Whether a request needs a card."""
        if caller.acts_for_owner:
            return False
        if risk.reads and isinstance(caller, RemoteGuest):
            # It has no workspace here, so whatever it lists is outside its own.
            risk = replace(risk, elsewhere=True)
        remembered = self.pairs.has(tool, caller, caller.pane if risk.for_leads else target)
        return self.decide(tool, group, risk, remembered) != "allow"

    def uses_allowance(self, caller: Caller, risk: Risk) -> bool:
        """Count a request that would need a card against its caller's allowance of helpers, if that covers it."""
        return caller.pane is not None and risk.starts_helper and self.allowances.take_one(caller.pane.id)

    def forget(self, name: str) -> None:
        """Revoke the remembered permission of this name, or `all`."""
        for permissions in self.pairs, self.allowances, self.grants:
            permissions.forget(lambda one: name in ("all", one.name))

    async def switch(self, on: bool) -> None:
        await self.settings.save({ENABLED: on})

    async def set_tool(self, tool: str, rule: Rule | None) -> None:
        await self.settings.save({tool_key(tool): rule})

    async def set_group(self, group: Group, rule: Rule | None) -> None:
        members = [tool for tool, its_group in self.governed.items() if its_group is group]
        await self.settings.save({group_key(group): rule} | dict.fromkeys(map(tool_key, members)))

    async def set_preset(self, preset: Preset) -> None:
        exceptions = [*map(group_key, DEFAULTS), *map(tool_key, self.governed)]
        await self.settings.save({PRESET: preset} | dict.fromkeys(exceptions))
        self.forget("all")
