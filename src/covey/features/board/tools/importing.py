"""`task import`: make tasks from Markdown lists and from a forge's issues."""

import asyncio
import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.approvals.cards import spelled_out
from covey.access.policy.policy import Risk
from covey.api.arguments import ONE_OR_MANY, Word, WorkspaceRef, not_over_mcp, only_in_help
from covey.api.redaction_kinds import Prose
from covey.api.tool import Call, Plan
from covey.base.errors import ERRORS_BY_CODE, CoveyError, ForgeUnreachableError, LimitError
from covey.base.hints import use
from covey.base.ids import Sentence
from covey.base.text import counted, shortened
from covey.base.time_slices import paced
from covey.features.board.markdown_list import LeftOut, ListItem, read_list
from covey.features.board.tools.base import BoardArgs
from covey.features.board.tools.editing import WritingTool
from covey.features.board.views import BoardTask
from covey.features.pull_requests.forge_text import as_line, as_link, as_paragraphs
from covey.features.pull_requests.references import Projects, is_reference
from covey.features.rooms.messages import MAX_TEXT
from covey.features.rooms.rooms import Room
from covey.features.rooms.tasks import MAX_OPEN, Task
from covey.git.discovery import checkout_of
from covey.store.text_file import MAX_BYTES, read_text

MAX_ISSUES = 50
_CARD_LENGTH = 4000


class ImportTasksArgs(BoardArgs):
    sources: Annotated[
        list[Annotated[Word, Field(max_length=2000)]],
        ONE_OR_MANY,
        Field(default_factory=list, max_length=MAX_ISSUES),
        only_in_help("Markdown files or issues"),
    ]
    text: Annotated[str, Field(max_length=MAX_BYTES), not_over_mcp("a Markdown list itself")] | None = None
    workspace: Annotated[WorkspaceRef, not_over_mcp()] | None = None

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        if not self.sources and self.text is None:
            raise ValueError("`task import` needs a Markdown file, or an issue's number or address.")
        return self


class Imported(Prose):
    tasks: list[BoardTask]
    known: list[int]
    """The tasks among those that had been imported before."""
    ticked: int
    """How many items were left out, since their boxes are ticked."""
    unboxed: int
    """How many were left out, since they have no box while others do."""
    from_strangers: list[int]
    """The tasks whose issues are by someone without write access."""

    def plain(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        known = set(self.known)
        for task in self.tasks:
            yield f"{task.line()} (imported before)" if task.task in known else task.line()
        for number in self.from_strangers:
            yield Sentence(
                f"Task {number} is by someone who has no write access; read ",
                use("task show", number),
                " before you run it.",
            )
        if self.unboxed:
            yield f"Left out {counted(self.unboxed, 'item')} with no box, since others have one."
        if self.ticked:
            yield f"Left out {counted(self.ticked, 'ticked item')}."

    def source(self) -> str | None:
        return "an issue on a forge" if any(task.url for task in self.tasks) else "the task board"


@dataclass(frozen=True)
class _Draft:
    """A task that is still to be added, unless it has been before."""

    title: str
    body: str | None
    url: str | None = None
    list_item: str | None = None
    agent: str | None = None
    after: list[str] = field(default_factory=list)
    """The `list_item` of each that it follows."""
    left_out: LeftOut | None = None
    card_text: str = ""
    is_from_stranger: bool = False
    """Whether its author has no write access, so that it joins no run unseen."""


def _within_repository(path: str) -> str:
    """Return a file's path from the top of its working tree, which is the same in each worktree. It blocks."""
    top = checkout_of(os.path.dirname(path)) if os.path.isabs(path) else None
    return os.path.relpath(path, top) if top else path


def _keys(name: str, items: list[ListItem]) -> list[str]:
    """Return what each item is known by: its file and its title, so that it may move within the file."""
    seen = Counter[str]()
    keys = []
    for item in items:
        title = item.title.casefold()
        seen[title] += 1
        keys.append(
            hashlib.sha256(f"{name.casefold()}\0{title}\0{seen[title]}".encode(errors="replace")).hexdigest()[:32]
        )
    return keys


class ImportTasks(WritingTool[ImportTasksArgs, Imported]):
    action = "import"
    summary = "Add a task for each item of a Markdown list, or each of some issues, unless it has one."
    positional = ("sources",)
    from_stdin = ("text",)
    examples = ("task import TODO.md",)

    projects: Projects

    async def plan(self, call: Call, args: ImportTasksArgs) -> Plan[Imported]:
        room = self.room(call, args)
        self.rooms.check_leads(call.caller, room, "add tasks")
        paths, risk = await self.paths(call, [one for one in args.sources if not is_reference(one)])
        drafts = [] if args.text is None else await self._of_list(args.text, "The list")
        for path in dict.fromkeys(paths):
            drafts += await self._of_list(await asyncio.to_thread(read_text, path), path)
        if references := [one for one in args.sources if is_reference(one)]:
            issues, of_issues = await self._of_issues(call, args, references)
            drafts += issues
            risk = Risk(of_issues.warning, elsewhere=risk.elsewhere or of_issues.elsewhere)
        wanted = [one for one in drafts if not one.left_out]
        what = counted(len(wanted), "issue" if references and not paths else "item")
        detail = "\n\n".join(one.card_text for one in drafts if one.card_text)
        return Plan(
            f"import {what} as tasks",
            lambda: self._import(call, room, drafts),
            "\n".join([*paths, detail]).strip(),
            risk=risk,
        )

    async def _of_list(self, text: str, name: str) -> list[_Draft]:
        items = await asyncio.to_thread(read_list, text, name)
        if len(items) > 2 * MAX_OPEN:
            raise LimitError(f"{name} has {len(items):,} items, and a room has at most {MAX_OPEN:,} tasks.")
        keys = _keys(await asyncio.to_thread(_within_repository, name), items)
        counted_keys = [key for item, key in zip(items, keys, strict=True) if item.left_out != "unboxed"]
        drafts = []
        for item, key in zip(items, keys, strict=True):
            try:
                agent = None if item.left_out else self.preferred(item.agent)
            except CoveyError as error:
                raise ERRORS_BY_CODE[error.code](f"{name}, line {item.line}: {error}") from None
            if item.title:
                drafts.append(
                    _Draft(
                        item.title,
                        item.body,
                        None,
                        key,
                        agent,
                        [counted_keys[one - 1] for one in item.after],
                        item.left_out,
                    )
                )
        return drafts

    async def _of_issues(self, call: Call, args: ImportTasksArgs, references: list[str]) -> tuple[list[_Draft], Risk]:
        workspace = self.resolver.workspace(call, args.workspace)
        project = await self.projects.of(workspace)
        places = dict.fromkeys([await self.projects.locate(project, one) for one in references])
        issues = [await project.forge.issue(*place) for place in places]
        if not all(as_link(issue.url) for issue in issues):
            raise ForgeUnreachableError("The forge's answer about an issue has no valid address.")
        warning = None
        if any(repository != project.repository for repository, _ in places):
            warning = "It reads another repository with your login."
        if not all(issue.can_write for issue in issues):
            warning = "Agents would read text by someone who has no write access."
        drafts = [
            _Draft(
                as_line(issue.title) or f"Issue {issue.number}",
                as_paragraphs(issue.body, MAX_TEXT) or None,
                issue.url,
                is_from_stranger=not issue.can_write,
                card_text=shortened(
                    spelled_out(f"{issue.url}, by {as_line(issue.author)}\n{issue.title}\n{issue.body}"), _CARD_LENGTH
                ),
            )
            for issue in issues
        ]
        return drafts, Risk(warning, elsewhere=call.leaves(workspace.id))

    def _known(self, room: Room, draft: _Draft) -> Task | None:
        if draft.url:
            return self.tasks.from_issue(room.id, draft.url)
        return self.tasks.from_list_item(room.id, draft.list_item or "")

    async def _import(self, call: Call, room: Room, drafts: list[_Draft]) -> Imported:
        by = self.begin(call)
        wanted = [one for one in drafts if not one.left_out]
        self.tasks.check_room_for(room.id, sum([self._known(room, one) is None async for one in paced(wanted)]))
        views = []
        known = []
        async for draft in paced(wanted):
            if task := self._known(room, draft):
                known.append(task.id)
            else:
                earlier = (self.tasks.from_list_item(room.id, key) for key in draft.after)
                columns = {"body": draft.body, "url": draft.url, "list_item": draft.list_item, "agent": draft.agent}
                after = [one.id for one in earlier if one]
                task = self.tasks.add(
                    room.id,
                    draft.title,
                    after,
                    by,
                    run=None if draft.is_from_stranger else self.run_to_join(call, room),
                    **columns,
                )
            views.append(self.views.task(task))
        return Imported(
            tasks=views,
            known=known,
            ticked=sum(one.left_out == "ticked" for one in drafts),
            unboxed=sum(one.left_out == "unboxed" for one in drafts),
            from_strangers=[view.task for view, one in zip(views, wanted, strict=True) if one.is_from_stranger],
        )
