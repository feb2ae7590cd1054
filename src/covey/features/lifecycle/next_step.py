"""What a plain `covey` suggests to someone who has no pane yet."""

import asyncio
from dataclasses import dataclass

from covey.agents.catalog import Catalog
from covey.api.results import table
from covey.api.tool import Call
from covey.workspace.panes import Panes


@dataclass
class NextStep:
    """Words the first commands to try."""

    panes: Panes
    catalog: Catalog

    async def text(self, call: Call) -> str | None:
        """Return the suggestion, or None once there is a pane."""
        if self.panes.by_id:
            return None
        tested_first = sorted(self.catalog, key=lambda agent: not agent.tested)
        installed = await asyncio.to_thread(lambda: next((one for one in tested_first if one.find(call.env)), None))
        first = ["covey agents", "no agent is installed; this says how to get one"]
        if installed:
            first = [f"covey new --agent {installed.id}", f"start {installed.name} in this folder"]
        rows = [first, ["covey new", "open a shell"], ["covey help", "see what else there is"]]
        return "Next, in the app or here:\n" + table([["", command, f"# {about}"] for command, about in rows])
