"""`pass`: put one pane's last answer into another's input box."""

from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.pasting import paste_unsent
from covey.agents.delivery.prompt_text import MAX_PROMPT
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import Args, PaneRef
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import WrongStateError
from covey.features.rooms import mail_format
from covey.features.rooms.messages import clipped
from covey.features.round_tables.local_speakers import LocalSpeakers
from covey.workspace.panes import Panes


class PassArgs(Args):
    source: PaneRef
    pane: PaneRef


class Pass(Tool[PassArgs, Done]):
    name = "pass"
    description = "Put one pane's last answer into another's input box, unsent."
    group = Group.HOST
    positional = ("source", "pane")
    over_mcp = False
    examples = ("pass builder tester",)
    known_as = ("forward",)

    panes: Panes
    watchers: Watchers
    speakers: LocalSpeakers

    async def plan(self, call: Call, args: PassArgs) -> Plan[Done]:
        source = self.panes.find(args.source)
        watcher = self.speakers.find(args.pane)
        if not (answer := await self.speakers.last_answer(self.watchers[source])):
            raise WrongStateError(f"{source.handle} has no answer to pass on.")
        pane = watcher.pane
        text = f"[{source.handle} answered:]\n{mail_format.quoted(clipped(answer, MAX_PROMPT // 4))}\n"

        async def act() -> Done:
            if reason := await paste_unsent(watcher, text, while_working=True):
                raise WrongStateError(f"The answer was not passed on, because {reason}.")
            return Done(done=f"The last answer of {source.handle} is in the input box of {pane.handle}, unsent.")

        sentence = f"put the last answer of {source.handle} into {pane.handle}"
        return Plan(sentence, act, text, pane, Risk(amounts_to="send"))
