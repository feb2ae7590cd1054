"""The rule that no agent answers another's dialog: typing into one always asks the owner, whatever the policy."""

import time
from dataclasses import replace

from covey.agents.detect.watcher import Watcher
from covey.api.tool import Call
from covey.base.errors import BusyError, ChangedError, NotAllowedError


def _warning(watcher: Watcher) -> str | None:
    """Return why typing into a pane could answer a dialog, if it could."""
    judgement = watcher.judge_now()
    handle = watcher.pane.handle
    if judgement.state == "blocked":
        return f"{handle} is blocked ({judgement.reason}), so this could answer its dialog for you."
    if watcher.agent and (judgement.state == "unknown" or judgement.box is None):
        return f"Covey cannot tell what {handle} is showing, so this could answer a dialog for you."
    return None


class DialogGuard:
    """The check on one request to type into a pane. It is made with the plan, and run again before each write."""

    def __init__(self, call: Call, watcher: Watcher) -> None:
        self._call = call
        self._watcher = watcher
        pane = watcher.pane
        if pane is call.caller.pane:
            raise NotAllowedError(f"{pane.handle} is your own pane, and you cannot type into it.")
        pane.check_running()
        self.risk = replace(call.reaching(pane), warning=_warning(watcher))
        self._shown = (watcher.agent, watcher.dialogs)

    def check(self, so_far: str | None = None) -> None:
        """Refuse to go on if the pane has changed. `so_far` begins the refusal, and says what has been typed."""
        watcher = self._watcher
        pane = watcher.pane
        so_far = so_far or "Nothing was typed"
        pane.check_running()
        warning = _warning(watcher)
        if self._call.caller.acts_for_owner:
            return
        if time.monotonic() < pane.person_until:
            raise BusyError(f"{so_far}: the person is typing in {pane.handle}.")
        # A yes to typing into one dialog is no yes to the next.
        agent, dialogs = self._shown
        if watcher.agent is not agent or (warning and not (self.risk.warning and watcher.dialogs == dialogs)):
            raise ChangedError(
                f"{so_far}: what {pane.handle} shows has changed since you asked; read it and ask again."
            )
