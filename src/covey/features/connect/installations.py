"""What the tools need to look at agents' installations, and to edit their settings."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from covey.access.identity.callers import PaneCaller
from covey.agents.launch.version_probe import Versions
from covey.api.tool import Call
from covey.workspace.workspaces import Workspaces


@dataclass
class Installations:
    """The state that `agents` and `connect` share."""

    workspaces: Workspaces
    command: str
    """The path of the `covey` command that an agent's settings name."""
    versions: Versions = field(default_factory=Versions)
    editing: asyncio.Lock = field(default_factory=asyncio.Lock)
    """The lock that is held while an agent's settings are changed."""

    async def environment(self, call: Call) -> Mapping[str, str]:
        """Return the environment to find agents in. Only the owner's own may say what the host runs and reads."""
        if call.caller.is_owner and call.env:
            return call.env
        newest = max(self.workspaces, key=lambda workspace: workspace.opened, default=None)
        pane = call.caller.pane if isinstance(call.caller, PaneCaller) else None
        return await self.workspaces.environment(self.workspaces[pane.record.workspace] if pane else newest)
