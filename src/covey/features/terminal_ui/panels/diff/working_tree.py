"""One working tree of a workspace: what the topics say of it, and the tools that act on it."""

from dataclasses import dataclass
from functools import partial

from covey.base.errors import NotFoundError
from covey.base.text import counted, first_few
from covey.features.landing.topics import LANDINGS
from covey.features.landing.views import EntryView
from covey.features.review.diff_views import DiffResult
from covey.features.terminal_ui.drawing.text import BAD, WARNING, Span
from covey.features.terminal_ui.panels.form import Field
from covey.features.terminal_ui.panels.full_screen.commands import Command
from covey.features.terminal_ui.panels.full_screen.full_panel import PANE_KEY, report, said
from covey.features.terminal_ui.panels.full_screen.overlays import Consent, GuardedForm, Question, asking
from covey.features.terminal_ui.panels.pane_forms import installed_agents, open_pane
from covey.features.terminal_ui.ui import Ui
from covey.features.worktrees.tools.worktree.listing import ListedWorktree
from covey.features.worktrees.topics import GIT
from covey.features.worktrees.views import GitView, Workplace


def git_of(ui: Ui, workspace: int) -> GitView | None:
    return next((one for one in ui.topics[GIT] if one.workspace == workspace), None)


def places_in(ui: Ui, workspace: int) -> list[Workplace]:
    git = git_of(ui, workspace)
    return git.places if git else []


def agents_in(ui: Ui, workspace: int | None) -> dict[str, str]:
    return installed_agents(ui, ui.topics.workspace(workspace) or ui.workspace())


@dataclass(frozen=True)
class WorkingTree:
    """A worktree, or with no name, the workspace's own checkout."""

    ui: Ui
    workspace: int
    path: str
    name: str | None

    @classmethod
    def at(cls, ui: Ui, workspace: int, place: Workplace) -> "WorkingTree":
        return cls(ui, workspace, place.path, place.worktree.name if place.worktree else None)

    @property
    def title(self) -> str:
        return self.name or "the workspace's folder"

    @property
    def place(self) -> Workplace | None:
        return next((one for one in places_in(self.ui, self.workspace) if one.path == self.path), None)

    @property
    def is_present(self) -> bool:
        place = self.place
        return place is not None and (place.worktree is None or place.worktree.present)

    @property
    def entry(self) -> EntryView | None:
        """The entry in the landing queue, if there is one or one has stopped."""
        entries = self.ui.topics[LANDINGS]
        return next((one for one in entries if (one.workspace, one.path) == (self.workspace, self.path)), None)

    async def diff(self, **arguments: object) -> DiffResult:
        worktree = self.path if self.name else None
        answer = await self.ui.call("diff", workspace=str(self.workspace), worktree=worktree, **arguments)
        return DiffResult.model_validate(answer)

    def alerts(self) -> list[Span]:
        """Return a sentence for its landing, for trouble with its set-up, and for each conflict and break."""
        git = git_of(self.ui, self.workspace)
        place = self.place
        if git is None or place is None:
            return []
        alerts = []
        if entry := self.entry:
            alerts.append((f"Finish: {said(entry.sentence)}", BAD if entry.needs_you else WARNING))
        if place.worktree and place.worktree.trouble:
            alerts.append((said(place.worktree.trouble), WARNING))
        for one in git.conflicts:
            if self.path in one.paths:
                alerts.append((f"{' and '.join(one.worktrees)} would conflict in {one.where(3)}.", WARNING))
        broken = (one for one in git.breaks if self.path in one.paths)
        return alerts + [(f"The check fails on {' and '.join(one.worktrees)} together.", WARNING) for one in broken]

    def commands(self) -> list[Command]:
        place = self.place
        if place is None:
            return []
        commands = [Command("o", "Open a pane", self._open_pane)] if self.is_present else []
        if self.name:
            commands.append(Command("x", "Remove", self._ask_to_remove))
        if panes := [one.pane for one in place.agents] or place.panes:
            commands.append(Command(PANE_KEY, "Go to its pane", partial(self.ui.go_to_pane, panes[0])))
        if (worktree := place.worktree) and (worktree.foreign or worktree.setup in ("failed", "denied")):
            text = "Its code is from someone else's fork. This trusts it." if worktree.foreign else "It runs again."
            run = partial(report, self.ui, "worktree", action="setup", workspace=str(self.workspace), name=self.path)
            commands.append(asking(self.ui, "", "Run the set-up", f"Run the set-up of {self.name}?", text, run))
        return commands

    def _open_pane(self) -> None:
        ui = self.ui

        async def start(values: dict[str, str]) -> None:
            if ui.place.workspace != self.workspace:
                ui.go_to(self.workspace)
            await open_pane(ui, "tab", cwd=self.path, agent=values["agent"] or None, worktree=False)

        fields = [Field("agent", "Open", options={"": "a shell"} | agents_in(ui, self.workspace))]
        GuardedForm(ui, f"A new pane in {self.title}", fields, start, verb="Open it", draft="pane in worktree").show()

    async def _ask_to_remove(self) -> None:
        ui = self.ui
        asker = ui.panel
        call = partial(report, ui, "worktree", workspace=str(self.workspace))
        if not self.is_present:
            text = "Covey forgets each worktree whose folder is gone, and keeps any unmerged commits."
            Question(ui, f"Forget {self.name}?", text, "Forget it", partial(call, action="prune")).show()
            return
        listed = await ui.call("worktree", action="list", workspace=str(self.workspace), work=True)
        found = next(
            (ListedWorktree.model_validate(one) for one in listed["worktrees"] if one["path"] == self.path), None
        )
        if found is None:
            raise NotFoundError(f"{self.name} has been removed already.")
        work = found.work
        # The host looks again, and refuses whatever the question did not name.
        force = bool(work and (work.uncommitted_count or work.unfinished))
        consent = {"force": force, "close": bool(found.panes), "named": work.ignored if work else None}
        remove = partial(call, action="remove", name=self.path, **consent)
        if ui.panel is asker:
            Consent(ui, f"Remove {self.name}?", _at_stake(found), "Remove it", remove).show()


def worktree_named(ui: Ui, workspace: int | None, name: str | None) -> WorkingTree | None:
    if workspace is None or name is None:
        return None
    trees = (WorkingTree.at(ui, workspace, place) for place in places_in(ui, workspace))
    return next((one for one in trees if one.name == name), None)


def _at_stake(worktree: ListedWorktree) -> str:
    facts = [f"Its folder is deleted: {worktree.path}"]
    if worktree.panes:
        facts.append(f"These panes are closed first: {first_few(worktree.panes, 8)}.")
    if (work := worktree.work) is None:
        return "\n".join(facts)
    if work.problem:
        facts.append(work.problem)
    if work.uncommitted_count:
        files = counted(work.uncommitted_count, "uncommitted file")
        facts.append(f"It has {files}, to be saved: {first_few(work.uncommitted, 5)}.")
    if work.unfinished:
        facts.append(f"It is in the middle of a {work.unfinished}.")
    if work.unmerged:
        facts.append(f"Its branch is kept, with {counted(work.unmerged, 'unmerged commit')}.")
    if work.ignored:
        facts.append(f"Its ignored files go for good ({len(work.ignored):,}): {', '.join(work.ignored)}")
    return "\n".join(facts)
