"""The rule that no agent answers another's dialog: typing into one always asks the owner, whatever the policy."""

import time
from dataclasses import replace

from covey.agents.detect.watcher import Watcher
from covey.api.tool import Call
from covey.base.errors import CoveyError


def _danger(watcher: Watcher) -> str | None:
    verdict, handle = watcher.now(), watcher.pane.handle
    if verdict.state == "blocked":
        return f"{handle} is blocked ({verdict.reason}), so this could answer its dialog for you."
    if watcher.agent and (verdict.state == "unknown" or verdict.box is None):
        return f"Covey cannot tell what {handle} is showing, so this could answer a dialog for you."
    return None


class DialogGuard:
    """Made when a request is planned, and checked again before each write."""

    def __init__(self, call: Call, watcher: Watcher) -> None:
        self._call, self._watcher = call, watcher
        pane = watcher.pane
        if pane is call.caller.pane:
            raise CoveyError(f"{pane.handle} is your own pane, and you cannot type into it.")
        pane.check_running()
        self.risk = replace(call.reaching(pane), warning=_danger(watcher))
        self._shown = (watcher.agent, watcher.dialogs)

    def check(self, so_far: str | None = None) -> None:
        watcher, pane, so_far = self._watcher, self._watcher.pane, so_far or "Nothing was typed"
        pane.check_running()
        danger = _danger(watcher)
        if self._call.caller.acts_for_owner:
            return
        if time.monotonic() < pane.person_until:
            raise CoveyError(f"{so_far}: the person is typing in {pane.handle}.")
        # A yes to typing into one dialog is no yes to the next.
        agent, dialogs = self._shown
        if watcher.agent is not agent or (danger and not (self.risk.warning and watcher.dialogs == dialogs)):
            raise CoveyError(f"{so_far}: what {pane.handle} shows has changed since you asked; read it and ask again.")
