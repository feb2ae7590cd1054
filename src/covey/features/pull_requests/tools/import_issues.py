"""`task import`: make tasks from a forge's issues."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from covey.access.approvals.cards import spelled_out
from covey.access.policy.policy import Risk
from covey.api.arguments import NOT_MCP, ONE_OR_MANY, Word, WorkspaceRef
from covey.api.redaction_kinds import Prose
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, giving
from covey.base.errors import ForgeUnreachableError
from covey.base.text import counted, shortened
from covey.features.pull_requests.forge_text import as_line, as_link, as_paragraphs
from covey.features.pull_requests.forges.interface import Issue
from covey.features.pull_requests.references import Projects
from covey.features.rooms.messages import MAX_TEXT, Sender
from covey.features.rooms.rooms import Room, Rooms
from covey.features.rooms.tasks import Task
from covey.features.rooms.tools.task import BoardArgs, TaskTool, TaskView

MAX_ISSUES = 50
_CARD_LENGTH = 4000


class ImportIssuesArgs(BoardArgs):
    issues: Annotated[
        list[Annotated[Word, Field(max_length=2000)]],
        ONE_OR_MANY,
        Field(min_length=1, max_length=MAX_ISSUES, description="numbers or URLs"),
    ]
    workspace: Annotated[WorkspaceRef, Field(json_schema_extra=NOT_MCP)] | None = None


class Imported(Prose):
    tasks: list[TaskView]
    known: list[int]
    """The tasks among those that had been imported before."""

    def plain(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for task in self.tasks:
            yield f"{task.line()} (imported before)" if task.task in self.known else task.line()

    def source(self) -> str | None:
        return "an issue on a forge"


class ImportIssues(TaskTool[ImportIssuesArgs, Imported]):
    action = "import"
    summary = "Add a task for each of some issues of the workspace's forge, unless it has one."
    positional = ("issues",)

    resolver: WorkspaceResolver
    projects: Projects
    rooms: Rooms

    async def plan(self, call: Call, args: ImportIssuesArgs) -> Plan[Imported]:
        room = self.room(call, args)
        self.rooms.check_leads(call.caller, room, "add tasks")
        workspace = self.resolver.workspace(call, args.workspace)
        project = await self.projects.of(workspace)
        places = dict.fromkeys([await self.projects.locate(project, one) for one in args.issues])
        issues = [await project.forge.issue(*place) for place in places]
        if not all(as_link(issue.url) for issue in issues):
            raise ForgeUnreachableError("The forge's answer about an issue has no valid address.")

        def act() -> Imported:
            sender = self.begin(call)
            known = [task.id for issue in issues if (task := self.tasks.from_issue(room.id, issue.url))]
            return Imported(tasks=[TaskView.of(self._task_for(room, issue, sender)) for issue in issues], known=known)

        warning = None
        if any(repository != project.repository for repository, _ in places):
            warning = "It reads another repository with your login."
        if not all(issue.can_write for issue in issues):
            warning = "Agents would read text by someone who has no write access."
        detail = "\n\n".join(
            shortened(
                spelled_out(f"{issue.url}, by {as_line(issue.author)}\n{issue.title}\n{issue.body}"), _CARD_LENGTH
            )
            for issue in issues
        )
        risk = Risk(warning, elsewhere=call.leaves(workspace.id))
        return Plan(f"import {counted(len(issues), 'issue')} as tasks", giving(act), detail, risk=risk)

    def _task_for(self, room: Room, issue: Issue, sender: Sender) -> Task:
        title = as_line(issue.title) or f"Issue {issue.number}"
        body = as_paragraphs(issue.body, MAX_TEXT) or None
        return self.tasks.from_issue(room.id, issue.url) or self.tasks.add(room.id, title, [], sender, body, issue.url)
