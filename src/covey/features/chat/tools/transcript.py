"""`transcript`: read an agent's conversation, or list a folder's."""

import asyncio
from itertools import islice
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from covey.access.policy.policy import Group
from covey.agents.detect.watchers import Watchers
from covey.agents.transcripts import conclusions, history, paging
from covey.agents.transcripts.history import Conversation
from covey.agents.transcripts.source import Transcript
from covey.api.arguments import Args, FilePath, PaneRef, only_in_help
from covey.api.redaction_kinds import Prose
from covey.api.results import table
from covey.api.tool import Call, Plan, Tool
from covey.base.hints import option, options
from covey.base.ids import Sentence, SentenceField
from covey.base.redact import mask_prose_part
from covey.base.text import dated, valid
from covey.features.chat.conversations import ConversationFinder
from covey.features.panes.tools.read import shown_to
from covey.terminal.screen.excerpt import MAX_TEXT, Show, page_end, unmasked
from covey.workspace.panes import Panes

LISTED = 50
# A page can run to twice its size and one message more, which is within MAX_TEXT.
LIMITS = paging.PageLimits(page=MAX_TEXT // 3, message=MAX_TEXT // 4, detail=0)


class TranscriptArgs(Args):
    pane: PaneRef | None = None
    id: (
        Annotated[str, Field(min_length=1, max_length=200), only_in_help("a conversation's id, from the list")] | None
    ) = None
    last: Annotated[bool, only_in_help("only the last answer")] = False
    search: Annotated[str, Field(max_length=1000), only_in_help("words in a title or first prompt")] = ""
    cwd: Annotated[FilePath, only_in_help("the folder whose conversations are meant; default yours")] | None = None
    cursor: Annotated[int, Field(ge=0, lt=1 << 53), only_in_help("from an earlier answer: the next page")] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.pane is not None and (self.id is not None or self.cwd is not None):
            raise ValueError(Sentence("`transcript` takes a pane, or else ", option("id"), " and ", option("cwd"), "."))
        reads = self.pane is not None or self.id is not None
        if self.last and not reads:
            raise ValueError(Sentence("`transcript` takes ", option("last"), " only with a pane or an id."))
        if self.search and reads:
            raise ValueError(
                Sentence("`transcript` takes ", option("search"), " only to list, without a pane or an id.")
            )
        return self


class TranscriptResult(Prose):
    """A list of conversations, or text from one."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    conversations: list[Conversation] = Field(default_factory=list)
    conversation: str | None = None
    agent: str | None = None
    text: str = ""
    cursor: int | None = None
    """The cursor that gets what did not fit."""
    note: SentenceField | None = None

    def plain(self) -> str:
        rows = [["ID", "AGENT", "UPDATED", "WORKTREE", "TITLE"]]
        rows += [[one.id, one.agent, dated(one.updated), one.worktree or "", one.title] for one in self.conversations]
        if not any(one.worktree for one in self.conversations):
            rows = [[*row[:3], row[4]] for row in rows]
        body = table(rows, cut=("TITLE", "UPDATED")) if self.conversations else self.text
        if body and self.note:
            return f"{body}\n[{self.note}]"
        return body or self.note or ""

    def source(self) -> str | None:
        return "agents' conversations" if self.conversations or self.text else None


def _line(item: paging.Item) -> str:
    if item.kind == "tool":
        return f"[tool{' failed' if item.failed else ''}] {item.tool} {item.text}".rstrip()
    return f"[{item.kind}] {item.text}"


def earlier_note(cursor: int) -> str:
    return Sentence(option("cursor", str(cursor)), " reads what came before.")


def read_page(transcript: Transcript, cursor: int | None, show_output: Show, show_prose: Show) -> TranscriptResult:
    page = paging.page(transcript.rows(cursor), LIMITS, show_output, show_prose=show_prose)
    text = "\n".join(map(_line, page.items))
    note = None
    if page.before:
        note = earlier_note(page.before)
    elif not text:
        note = "Nothing was said."
    return TranscriptResult(text=text, cursor=page.before, note=note)


def _read_last_answer(transcript: Transcript, cursor: int | None, show: Show) -> TranscriptResult:
    if (answer := conclusions.last_answer(transcript.rows())) is None:
        return TranscriptResult(note="There is no answer yet.")
    start = min(cursor or 0, len(answer))
    stop = page_end(answer, start, len(answer))
    text = valid(show(answer, start, stop))
    if stop == len(answer):
        return TranscriptResult(text=text)
    return TranscriptResult(text=text, cursor=stop, note=Sentence(options(last=True, cursor=str(stop)), " reads on."))


class ReadTranscript(Tool[TranscriptArgs, TranscriptResult]):
    name = "transcript"
    description = "Read an agent's conversation by pane or id. With neither, list a folder's."
    group = Group.READING
    positional = ("pane",)
    examples = ("transcript builder --last", "transcript --search 'empty cart'")
    known_as = ("logs", "history", "conversation")

    conversations: ConversationFinder
    panes: Panes
    watchers: Watchers

    async def plan(self, call: Call, args: TranscriptArgs) -> Plan[TranscriptResult]:
        show: Show = unmasked if call.caller.is_owner else mask_prose_part

        async def read(agent: str, transcript: Transcript) -> TranscriptResult:
            if args.last:
                result = await asyncio.to_thread(_read_last_answer, transcript, args.cursor, show)
            else:
                result = await asyncio.to_thread(read_page, transcript, args.cursor, shown_to(call), show)
            return result.model_copy(update={"agent": agent, "conversation": transcript.id})

        if args.pane is not None:
            pane = self.panes.find(args.pane)
            agent = self.conversations.agent_of(pane)
            lag = self.watchers[pane].transcript_lag

            async def read_pane() -> TranscriptResult:
                await lag.wait()
                if transcript := await self.conversations.of_pane(pane, agent):
                    return await read(agent.id, transcript)
                return TranscriptResult(agent=agent.id, note=f"No conversation of {pane.handle} is on record yet.")

            return Plan(f"read the conversation of {pane.handle}", read_pane, target=pane, risk=call.reaching(pane))

        folder, risk = await self.conversations.folder(call, args.cwd)

        async def read_by_id() -> TranscriptResult:
            agent, transcript = await self.conversations.by_id(folder, args.id or "")
            return await read(agent.id, transcript)

        if args.id is not None:
            return Plan(f"read the conversation {args.id} in {folder}", read_by_id, risk=risk)
        return Plan(f"list the conversations in {folder}", lambda: self._list(folder, args, show), risk=risk)

    async def _list(self, folder: str, args: TranscriptArgs, show: Show) -> TranscriptResult:
        start = args.cursor or 0
        matching = history.matching(await self.conversations.in_folder(folder), args.search, show)
        found = await asyncio.to_thread(lambda: list(islice(matching, start, start + LISTED + 1)))
        if len(found) > LISTED:
            cursor = start + LISTED
            return TranscriptResult(
                conversations=found[:LISTED],
                cursor=cursor,
                note=Sentence(option("cursor", str(cursor)), " lists more."),
            )
        none = f"No conversation in {folder}{' matches' if args.search else ''}."
        return TranscriptResult(conversations=found, note=None if found else none)
