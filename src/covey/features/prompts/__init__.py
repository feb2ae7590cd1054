"""Prompts: handing an agent a task, waiting for its answer, and interrupting it."""

from covey.agents.delivery.call_receipts import CallReceipts
from covey.agents.detect.watchers import Watchers
from covey.api.feature import Feature
from covey.features.prompts.answers import TurnWaiter
from covey.features.prompts.deadlock import WaitGraph
from covey.features.prompts.tools.interrupt import Interrupt
from covey.features.prompts.tools.prompt import Prompt
from covey.workspace.panes import Panes


def _wait_graph(panes: Panes, watchers: Watchers, receipts: CallReceipts) -> WaitGraph:
    return WaitGraph(lambda pane: receipts.is_between_turns(panes.get(pane)), watchers.changes_of)


FEATURE = Feature(services=[_wait_graph, TurnWaiter], tools=[Interrupt, Prompt])
