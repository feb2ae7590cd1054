"""Each attempt's worktree on this machine, and the worker that goes with it."""

from dataclasses import dataclass, replace

from covey.base.errors import AlreadyExistsError, NotFoundError, WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.signals import until
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.forge_base import ForgeBase
from covey.features.board.remote.client import FarWorker
from covey.features.board.workers import LocalWorker, Worker
from covey.features.rooms.tasks import Task
from covey.features.usage.places import PlaceRecords
from covey.features.worktrees.commands import WorktreeCommand, WorktreeCommands
from covey.features.worktrees.create import WorktreeCreator, WorktreeSpec
from covey.features.worktrees.setup_runner import SetupRunner
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.merged import is_merged
from covey.git.names import short_ref
from covey.git.program import Git, off_loop
from covey.workspace.names import numbered
from covey.workspace.workspaces import Workspaces

# A draft that fails is dropped without a signal.
_DRAFT_SECONDS = 1.0


def why_removed(attempt: Attempt) -> str:
    again = Sentence(use("task retry", str(attempt.task), fresh=True), " begins again")
    return advised(
        "Its worktree has been removed",
        use("worktree restore", attempt.name),
        " brings it back, and ",
        again,
        in_page="restore it, or begin again",
    )


@dataclass
class Workplaces:
    """Makes and finds attempts' worktrees."""

    attempts: Attempts
    worktrees: Worktrees
    workspaces: Workspaces
    creator: WorktreeCreator
    setups: SetupRunner
    places: PlaceRecords
    commands: WorktreeCommands
    forge_base: ForgeBase
    local: LocalWorker
    far: FarWorker

    def worker(self, attempt: Attempt) -> Worker:
        return self.far if attempt.far else self.local

    def find(self, attempt: Attempt) -> Worktree | None:
        """Return an attempt's worktree. It is known by its name if it has been restored, or its id was never stored."""
        if own := next((one for one in self.worktrees if one.id == attempt.worktree), None):
            return own
        taken = {other.worktree for other in self.attempts}
        found = next((one for one in self.worktrees if _is_made_for(one, attempt) and one.id not in taken), None)
        if found and attempt.worktree and attempt.stage:
            attempt.worktree = found.id
        return found if attempt.stage or attempt.worktree is None else None

    def worktree(self, attempt: Attempt) -> Worktree:
        if worktree := self.find(attempt):
            return worktree
        raise NotFoundError(why_removed(attempt))

    async def check_for(self, attempt: Attempt, worktree: Worktree) -> WorktreeCommand | None:
        return await self.commands.choose_check(worktree, attempt.options.check, no_check=attempt.options.no_check)

    async def ensure(self, attempt: Attempt, earlier: list[Task]) -> Worktree:
        """Return an attempt's worktree, which is made from the base as it is now if need be."""
        if attempt.worktree:
            return self.worktree(attempt)
        while any(_is_made_for(draft, attempt) for draft in self.worktrees.drafts.values()):
            await until(lambda: self.find(attempt), self.worktrees.changed, timeout=_DRAFT_SECONDS)
        worktree = self.find(attempt) or await self._make(attempt, earlier)
        await self.setups.start(worktree)
        attempt.worktree = worktree.id
        self.places.keep(worktree, attempt.task, attempt.title)
        attempt.is_from_forge = (worktree.base or "").startswith("refs/remotes/")
        self.attempts.save(attempt)
        return self.worktrees.current(worktree)

    async def _make(self, attempt: Attempt, earlier: list[Task]) -> Worktree:
        options = attempt.options
        workspace = self.workspaces[options.workspace]
        base = await self.forge_base.fetch(workspace, options.base) if options.land == "pr" else options.base
        spec = await self.creator.plan(workspace, workspace.folder, base)
        await self._check_has_work_of(earlier, spec)
        names = numbered(attempt.name)
        while True:
            if (name := next(names)) != attempt.name:
                attempt.name = name
                await self.attempts.save_durably(attempt)
            try:
                return await self.creator.make(replace(spec, name=name, title=attempt.title))
            except AlreadyExistsError:
                continue

    async def _check_has_work_of(self, earlier: list[Task], spec: WorktreeSpec) -> None:
        """Refuse a base that lacks what has landed elsewhere: on a forge, only here, or on another branch."""
        for done in [one for task in earlier for one in self.attempts.all_of(task.id) if one.commit]:
            if not await off_loop(_has, spec.source.git, spec.start, done.commit or ""):
                where = "the forge" if done.pull else short_ref(done.options.base)
                raise WrongStateError(
                    f"{short_ref(spec.base or spec.start)} lacks the work of task {done.task}, which has landed on "
                    f"{where}; pull, push or merge that first."
                )


def _has(git: Git, base: str, work: str) -> bool:
    """Whether a base has some work, even rebased or squashed. It blocks."""
    return git.commit(work) is not None and (git.is_ancestor(work, base) or is_merged(git, work, base))


def _is_made_for(worktree: Worktree, attempt: Attempt) -> bool:
    is_named_so = (worktree.name, worktree.workspace) == (attempt.name, attempt.options.workspace)
    return is_named_so and worktree.created >= attempt.created
