"""The panel that finishes a worktree: what would land, what stops it, its check as that runs, and the outcome."""

from dataclasses import dataclass
from functools import partial
from typing import get_args

from covey.base.errors import ChangedError
from covey.base.text import counted
from covey.features.landing.topics import CHECK_OUTPUTS
from covey.features.landing.views import EntryView, Finished
from covey.features.review.diff_views import DiffResult
from covey.features.terminal_ui.drawing.text import BAD, BOLD, DIM, GOOD, PLAIN, WARNING, paragraphs
from covey.features.terminal_ui.panels.cards import open_cards
from covey.features.terminal_ui.panels.diff.diff_rows import file_counts, size_of
from covey.features.terminal_ui.panels.diff.working_tree import WorkingTree, agents_in
from covey.features.terminal_ui.panels.form import NO_OR_YES, Field
from covey.features.terminal_ui.panels.full_screen.commands import Command
from covey.features.terminal_ui.panels.full_screen.full_panel import FullPanel, problem_rows, said
from covey.features.terminal_ui.panels.full_screen.overlays import GuardedForm, asking
from covey.features.terminal_ui.panels.full_screen.scroller import Block, Scroller, one_row, text_blocks
from covey.features.terminal_ui.panels.panel import Sheet
from covey.git.strategies import Strategy

SHOWN_LOG = 500_000
_FOR_AGENTS = ("conflict", "conflict markers", "check failed")
_UNDER_WAY = ("queued", "pending", "handed over")
_OBSTACLES = {
    "ready": "Nothing is in the way of landing it on {into}.",
    "conflict": "It conflicts with {into} in these files. Nothing was changed.",
    "conflict markers": "It has conflict markers. Resolve them, and finish again.",
    "secret": "It has what looks like a secret. Take that out of the files and commits, or have git ignore the file.",
    "in a turn": "An agent is in a turn there, so its files may be half-written.",
}
Standing = Finished | EntryView
"""A preview, an outcome, or an entry that has stopped."""


@dataclass(frozen=True)
class Preview:
    """What would land, and how a trial went."""

    changes: DiffResult
    trial: Finished


async def open_finish(tree: WorkingTree) -> None:
    """Show the preview, and go on to the choices if nothing is in the way."""
    panel = FinishPanel(tree)
    tree.ui.open(panel)
    if tree.entry is None:
        await panel.preview.renew()
        if tree.ui.panel is panel and (preview := panel.preview.value) and preview.trial.status == "ready":
            panel.ask()


class FinishPanel(FullPanel):
    """An entry outlives the panel, and only a cancel stops it."""

    def __init__(self, tree: WorkingTree) -> None:
        super().__init__(tree.ui)
        self.preview = self.fetch(self._read_preview)
        self._tree = tree
        self._ending = self.fetch(self._follow)
        self._is_following = False
        self._outcome: Finished | None = None
        self._chosen: dict[str, object] = {}
        self._log: str | None = None
        self._scroller = Scroller()
        self._drawn: object = None
        earlier = tree.entry
        self._typed = _values_of(earlier) if earlier else {}

    async def _finish(self, **arguments: object) -> dict[str, object]:
        return await self.ui.call("finish", workspace=str(self._tree.workspace), name=[self._tree.name], **arguments)

    async def _read_changes(self) -> DiffResult:
        return await self._tree.diff(against="base", stat=True)

    async def _read_preview(self) -> Preview:
        changes = await self._read_changes()
        return Preview(changes, Finished.model_validate(await self._finish(preview=True)))

    async def _follow(self) -> None:
        try:
            self._note(Finished.model_validate(await self._finish(follow=True)))
        finally:
            self._is_following = False

    def _note(self, answer: Finished) -> None:
        self._log = None
        self._is_following = answer.status in _UNDER_WAY
        self._outcome = None if self._is_following else answer
        if self._is_following:
            self._ending.stop()
        # Finishing commits the work, and an agent may have mended it.
        self.preview.stop()
        self.preview.value = None

    @property
    def _queued(self) -> EntryView | None:
        entry = self._tree.entry
        return entry if entry and not entry.needs_you and not self._has_landed else None

    @property
    def _has_landed(self) -> bool:
        return self._outcome is not None and self._outcome.status == "merged"

    @property
    def _is_busy(self) -> bool:
        return self._is_following or self._queued is not None

    @property
    def _standing(self) -> Standing | None:
        return self._outcome or self._tree.entry or (self.preview.value.trial if self.preview.value else None)

    def draw_body(self, width: int, height: int) -> Sheet:
        sheet = Sheet(f"Finish {self._tree.name}", [], [("↑↓", "scroll"), ("Esc", "goes back")])
        if self._is_busy:
            self._draw_progress(sheet, width, height)
            return sheet
        preview = None if self._has_landed else self.preview.get()
        standing = self._standing
        sheet.rows += problem_rows(self._ending.problem or self.preview.problem, width)
        if (shown := (standing, preview, self._log)) != self._drawn:
            self._drawn = shown
            blocks = _standing_blocks(standing, self._log) if standing else []
            self._scroller.replace(blocks + (_changes_blocks(preview.changes) if preview else []))
        if not (standing or self.preview.problem):
            sheet.rows += paragraphs("Trying the merge…", width, DIM)
        sheet.rows += [row for _, row in self._scroller.shown(width, height - len(sheet.rows))]
        return sheet

    def _draw_progress(self, sheet: Sheet, width: int, height: int) -> None:
        entry = self._queued
        self._ending.get(entry and entry.since)
        sheet.hints = [("Esc", "goes back, while this goes on")]
        sheet.rows += problem_rows(self._ending.problem, width)
        sheet.rows += paragraphs(f"● {said(entry.sentence) if entry else 'It is in the queue.'}", width, WARNING)
        output = next((one.text for one in self.ui.topics[CHECK_OUTPUTS] if entry and one.log == entry.log), "")
        if output and (room := height - len(sheet.rows)) > 0:
            sheet.rows += paragraphs("\n".join(output.splitlines()[-room:]), width, PLAIN, "   ")[-room:]

    def commands(self) -> list[Command]:
        name = self._tree.name
        if self._is_busy:
            text = f"Its check is stopped, and nothing lands. The work stays in {name}."
            commands = [asking(self.ui, "x", "Cancel it", f"Take {name} out of the queue?", text, self._cancel)]
            if (entry := self._queued) and entry.status == "pending":
                commands.insert(0, Command("c", "Decide the card", partial(open_cards, self.ui)))
            return commands
        if self._has_landed:
            return self._tree.commands()
        standing = self._standing
        commands = [Command("f", "Finish", self.ask)] if self.preview.value else []
        if standing and standing.status in _FOR_AGENTS and self.preview.value:
            commands.append(Command("h", "Hand over", self._ask_whom))
        if standing and standing.output and self._log is None:
            commands.append(Command("l", "Whole log", self._read_log))
        if self._tree.entry:
            text = "It no longer waits for you. The worktree stays as it is."
            commands.append(asking(self.ui, "x", "Dismiss", f"Dismiss the landing of {name}?", text, self._cancel))
        return commands + [one for one in self._tree.commands() if one.key != "x"]

    def move(self, key: str) -> None:
        self._scroller.press(key)

    def scroll(self, rows: int) -> None:
        self._scroller.scroll(rows)

    async def _cancel(self) -> None:
        self._outcome = None
        await self._finish(cancel=True)

    async def _read_log(self) -> None:
        log = str((await self._finish(log=True))["log"])
        whole = f"This is its end. `covey finish {self._tree.name} --log` prints all of it.\n"
        self._log = log if len(log) <= SHOWN_LOG else whole + log[-SHOWN_LOG:]

    def ask(self) -> None:
        """Ask how to finish."""
        preview = self.preview.value
        standing = self._standing
        if preview is None or standing is None:
            return
        usual = preview.trial
        place = self._tree.place
        title = place.worktree.title if place and place.worktree else None
        typed = {"into": usual.into, "check": usual.check or "", "strategy": usual.strategy} | self._typed
        fields = [
            Field("message", "Message", typed.get("message", ""), title or f"Finish {self._tree.name}"),
            Field("into", "Into", typed["into"]),
            Field("check", "Check", typed["check"], "none"),
            Field("strategy", "Land by", typed["strategy"], options={one: one for one in get_args(Strategy)}),
            Field("hand_over", "Hand trouble to its agent", typed.get("hand_over", ""), options=NO_OR_YES),
            Field("remove", "Remove it once landed", typed.get("remove", ""), options=NO_OR_YES),
        ]
        if "in a turn" in (standing.status, usual.status):
            fields.append(Field("force", "Finish it mid-turn", options=NO_OR_YES))
        flagged = next((one.files for one in (standing, usual) if one.findings), [])
        if flagged:
            fields.append(Field("allow", "Land those files as they are", options=NO_OR_YES))

        async def start(values: dict[str, str]) -> None:
            self._typed = values
            self._chosen = _arguments(values, usual, flagged)
            await self._start(preview)

        text = "This commits it, checks the merge, and merges it. Nothing is pushed."
        if not usual.check_allowed:
            text += " The check is from the repository, so you will be asked to approve it."
        heading = f"Land {size_of(preview.changes)}?"
        draft = f"finish {self._tree.workspace} {self._tree.name}"
        GuardedForm(self.ui, heading, fields, start, verb="Commit and merge", draft=draft, introduction=text).show()

    def _ask_whom(self) -> None:
        preview = self.preview.value
        place = self._tree.place
        if preview is None or place is None:
            return
        running = {str(one.pane): one.handle for one in place.agents}
        new = {agent: f"a new {name}" for agent, name in agents_in(self.ui, self._tree.workspace).items()}

        async def start(values: dict[str, str]) -> None:
            self._chosen = self._chosen or _arguments(self._typed, preview.trial, [])
            await self._start(preview, **{"pane" if running else "agent": values["to"]})

        text = "The agent is asked to mend it, and the work then lands with no further question."
        fields = [Field("to", "To", options=running or new)]
        GuardedForm(
            self.ui, "Hand it over?", fields, start, verb="Hand it over", draft="hand", introduction=text
        ).show()

    async def _start(self, shown: Preview, **more: object) -> None:
        if (await self._read_changes()).revision != shown.changes.revision:
            self._outcome = None
            self.preview.stop()
            if (form := self.ui.panel) and form is not self:
                form.close()
            raise ChangedError(f"{self._tree.name} has changed since you looked, so nothing was landed.")
        answer = await self._finish(**self._chosen, **more, seen=shown.changes.revision, no_wait=True)
        self._note(Finished.model_validate(answer))
        self._scroller.go_to(0)


def _values_of(entry: EntryView) -> dict[str, str]:
    """Return the form's values for the choices of an earlier request."""
    values = {"message": entry.message or "", "into": entry.into, "strategy": entry.strategy}
    values |= {name: "yes" for name in ("hand_over", "remove") if getattr(entry, name)}
    return values | {"check": entry.check or ""} if entry.is_check_given else values


def _arguments(values: dict[str, str], usual: Finished, flagged: list[str]) -> dict[str, object]:
    arguments: dict[str, object] = {name: True for name in ("hand_over", "remove", "force") if values.get(name)}
    arguments["message"] = values.get("message", "").strip() or None
    arguments[values.get("strategy", usual.strategy)] = True
    if (into := values.get("into", "").strip()) not in ("", usual.into):
        arguments["into"] = into
    # A command that the person has not touched is left to the host, which knows whether it needs approval.
    if "check" in values and (check := values["check"].strip()) != (usual.check or "").strip():
        arguments |= {"check": check} if check else {"no_check": True}
    return arguments | {"allow": flagged} if values.get("allow") else arguments


def _standing_blocks(standing: Standing, log: str | None) -> list[Block]:
    status = standing.status
    sentence = standing.done if isinstance(standing, Finished) else said(standing.sentence)
    text = _OBSTACLES[status].format(into=standing.into) if status in _OBSTACLES else sentence
    if status in ("ready", "merged"):
        blocks = text_blocks(f"✓ {text}", GOOD)
    else:
        blocks = text_blocks(text) if status in ("nothing", "cancelled") else text_blocks(f"✗ {text}", BAD)
    if details := log or "\n".join(standing.findings or standing.files) or standing.output:
        blocks += text_blocks(details, PLAIN, "   ")
    if status == "ready" and standing.uncommitted:
        blocks += text_blocks(f"It has {counted(standing.uncommitted, 'uncommitted file')}, to be committed first.")
    return blocks


def _changes_blocks(changes: DiffResult) -> list[Block]:
    heading = one_row((f" {size_of(changes)} since {changes.against}", BOLD))
    files = [one_row("   ", file.path, (f"  {file.change} ", DIM), *file_counts(file)) for file in changes.files]
    return [one_row(), heading, *files] if files else []
