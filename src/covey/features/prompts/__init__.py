"""Prompts: handing an agent a task, waiting for its answer, and interrupting it."""

from covey.agents import debug_log
from covey.agents.delivery.call_receipts import CallReceipts
from covey.agents.delivery.failures import Failures
from covey.agents.detect.watchers import Watchers
from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.needs.unseen import UnseenNeeds
from covey.features.prompts.answers import TurnWaiter
from covey.features.prompts.deadlock import WaitGraph
from covey.features.prompts.events import TurnEvents
from covey.features.prompts.tools.interrupt import Interrupt
from covey.features.prompts.tools.prompt import Prompt
from covey.store.settings_file import SettingsFile
from covey.workspace.panes import Panes


def _wait_graph(panes: Panes, watchers: Watchers, receipts: CallReceipts) -> WaitGraph:
    return WaitGraph(lambda pane: receipts.is_between_turns(panes.get(pane)), watchers.changes_of)


def _connect(settings: SettingsFile, waiter: TurnWaiter, unseen: UnseenNeeds, panes: Panes, failures: Failures) -> None:
    panes.forgotten.connect(lambda number, handle: failures.settle(number))
    waiter.collected.connect(unseen.turn_collected)
    debug_log.switch(settings.current.debug_log)
    settings.changed.connect(lambda: debug_log.switch(settings.current.debug_log))


FEATURE = Feature(
    purpose=Purpose.DIRECTING,
    services=[_wait_graph, TurnWaiter, TurnEvents],
    tools=[Interrupt, Prompt],
    connect=_connect,
)
