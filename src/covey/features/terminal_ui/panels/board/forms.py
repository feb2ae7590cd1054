"""The forms that add, edit, import, run, race and answer a room's tasks."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from covey.base.errors import NotFoundError, UsageError
from covey.base.text import counted, shortened
from covey.features.board.options import DEFAULT_PARALLEL, DEFAULT_TRIES
from covey.features.board.tools.importing import Imported
from covey.features.board.views import HERE, AttemptView, BoardTask
from covey.features.machines.topics import MACHINES
from covey.features.terminal_ui.panels.board.cards import board_of
from covey.features.terminal_ui.panels.board.wording import numbers
from covey.features.terminal_ui.panels.diff.working_tree import agents_in
from covey.features.terminal_ui.panels.form import Field
from covey.features.terminal_ui.panels.full_screen.full_panel import said
from covey.features.terminal_ui.panels.full_screen.overlays import GuardedForm
from covey.features.terminal_ui.panels.full_screen.rooms import room_named
from covey.features.terminal_ui.ui import Ui

Values = dict[str, str]
_LANDS = {
    "ask": "waits until you land it",
    "merge": "is merged without asking you",
    "pr": "is pushed as a pull request without asking you",
}
_CHECK_HINT = "the workspace's"


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _number(label: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", text.strip()):
        raise UsageError(f"“{label}” takes whole numbers, and {shortened(text, 20)!r} is none.")
    return int(text)


def _task_values(values: Values) -> dict[str, object]:
    after = [_number("After", word.removeprefix("#")) for word in _words(values["after"])]
    return {name: values[name].strip() for name in ("title", "body", "agent")} | {"after": after}


def reply_label(attempt: AttemptView) -> str:
    if attempt.stage == "ready":
        return "Ask for changes"
    return "Answer" if attempt.cause == "question" else "Try again"


@dataclass(frozen=True)
class BoardForms:
    """One room's forms. `select` is told of the task that one has made."""

    ui: Ui
    room: str
    select: Callable[[int], None]

    async def call(self, action: str, **arguments: object) -> dict[str, Any]:
        return await self.ui.call("task", action=action, room=self.room, **arguments)

    @property
    def _workspace(self) -> int:
        """The workspace in which the tasks are done. A room that belongs to none uses the current one."""
        room = room_named(self.ui, self.room)
        return room.workspace if room and room.workspace else self.ui.workspace().workspace

    def _agents(self) -> dict[str, str]:
        if agents := agents_in(self.ui, self._workspace):
            return agents
        raise NotFoundError(f"No agent is installed; {self.ui.keymap.label('new_agent')} says how to install one.")

    def _show(
        self, title: str, verb: str, fields: Sequence[Field], send: Callable[[Values], Awaitable[None]], text: str = ""
    ) -> None:
        GuardedForm(self.ui, title, fields, send, verb=verb, draft=f"{self.room}: {title}", introduction=text).show()

    def _task_fields(self, values: Values) -> list[Field]:
        agent = values.get("agent", "")
        agents = {agent: agent} | {"": "any"} | agents_in(self.ui, self._workspace)
        return [
            Field("title", "Title", values.get("title", "")),
            Field("body", "Text", values.get("body", ""), "optional", multiline=True),
            Field("after", "After", values.get("after", ""), "tasks that come first, such as 3, 5"),
            Field("agent", "Agent", agent, options=agents),
        ]

    def add(self, after: int | None = None) -> None:
        async def send(values: Values) -> None:
            if not values["title"].strip():
                raise UsageError("Give the task a title.")
            given = {name: value or None for name, value in _task_values(values).items()}
            self.select((await self.call("add", **given))["task"])

        title = f"New task after #{after}" if after else "New task"
        self._show(title, "Add it", self._task_fields({"after": str(after or "")}), send)

    async def edit(self, number: int) -> None:
        asker = self.ui.panel
        task = BoardTask.model_validate(await self.call("show", task=number))
        after = ", ".join(map(str, task.after))
        fields = self._task_fields(
            {"title": task.title, "body": task.body or "", "after": after, "agent": task.agent or ""}
        )
        before = _task_values({one.name: one.initial for one in fields})

        async def send(values: Values) -> None:
            changed = {name: value for name, value in _task_values(values).items() if value != before[name]}
            if changed.get("title") == "":
                raise UsageError("Give the task a title.")
            if changed:
                clear = [name for name, value in changed.items() if not value]
                await self.call(
                    "edit", task=number, clear=clear, **{name: value or None for name, value in changed.items()}
                )

        if self.ui.panel is asker:
            self._show(f"Edit #{number}", "Save it", fields, send)

    def import_tasks(self) -> None:
        workspace = self.ui.topics.workspace(self._workspace)

        async def send(values: Values) -> None:
            file = values["file"].strip()
            if file and not file.startswith(("/", "~")) and workspace:
                file = f"{workspace.folder}/{file}"
            sources = [*filter(None, [file]), *_words(values["issues"])]
            text = values["text"] if values["text"].strip() else None
            if not (sources or text):
                raise UsageError("Paste a list, or name a file or some issues.")
            answer = await self.call("import", workspace=str(self._workspace), sources=sources, text=text)
            self.ui.tell(_imported(Imported.model_validate(answer)))

        fields = [
            Field("text", "A list", placeholder="- Write the client (after 1) (agent: codex)", multiline=True),
            Field("file", "Or a file", placeholder="such as TODO.md"),
            Field("issues", "Or issues", placeholder="their numbers or addresses"),
        ]
        text = "Agents will read this text. What has been imported before is not added again."
        self._show("Import tasks", "Import them", fields, send, text)

    def run(self, task: int | None = None) -> None:
        """Ask how to run the board or one task. The last run's choices are offered, but landing always asks."""
        installed = self._agents()
        board = board_of(self.ui, self.room)
        last = board.run if board else None
        going = last if last and last.is_going else None
        agents = [one for one in last.agents if one in installed] if last else []
        fields = [
            Field("agents", "Agents", ", ".join(agents) or next(iter(installed)), ", ".join(installed)),
            Field("parallel", "At a time", str(last.parallel if last else DEFAULT_PARALLEL)),
            Field("review", "Reviewer", (last.review or "") if last else "", options={"": "none"} | installed),
            Field("land", "Work that passes", options=_LANDS),
            Field("check", "Check", (last.check or "") if last else "", _CHECK_HINT),
            Field("tries", "Tries to mend", str(last.tries if last else DEFAULT_TRIES)),
            Field("base", "Base branch", going.base if going else "", "the current one"),
        ]
        text = "Each task gets a new agent and worktree. What fails goes back to that agent."
        if going and task is None:
            text = "A run is going. These choices replace its own, for the work under way too."
        text += f"\nInstalled: {', '.join(installed)}."
        workspace = self.ui.topics.workspace(self._workspace)
        # Another machine's run would use that machine's own links, which are not known here.
        if (
            workspace
            and not workspace.machine
            and (links := [one.name for one in self.ui.topics[MACHINES] if one.target])
        ):
            fields.append(Field("machines", "Machines", ", ".join(last.machines) if last else HERE, HERE))
            text += f" Machines: {', '.join([HERE, *links])}."

        async def send(values: Values) -> None:
            machines = _words(values.get("machines", ""))
            answer = await self.call(
                "run",
                workspace=str(self._workspace),
                tasks=[task] if task else [],
                agents=_words(values["agents"]),
                parallel=_number("At a time", values["parallel"]),
                tries=_number("Tries to mend", values["tries"]),
                machines=[] if machines == [HERE] else machines,
                max_waiting=going.max_waiting if going else None,
                no_wait=True,
                **{name: values[name].strip() or None for name in ("review", "land", "check", "base")},
            )
            if note := answer.get("note"):
                self.ui.tell(note)

        self._show(f"Run #{task}" if task else "Run the board", "Start the agents", fields, send, text)

    def race(self, task: int | None = None) -> None:
        installed = self._agents()
        fields = [
            Field("agents", "Agents", ", ".join([*installed, *installed][:2]), "two or more"),
            Field("judge", "Judge", options={"": "none"} | installed),
            Field("check", "Check", placeholder=_CHECK_HINT),
        ]
        if task is None:
            fields.insert(0, Field("prompt", "Task", multiline=True))

        async def send(values: Values) -> None:
            given = {name: values.get(name, "").strip() or None for name in ("prompt", "judge", "check")}
            where = {"room": self.room, "workspace": str(self._workspace), "task": task}
            agents = _words(values["agents"])
            self.select(
                (await self.ui.call("race", action="start", agents=agents, no_wait=True, **where, **given))["task"]
            )

        text = (
            f"Each entry does the task in a worktree of its own, and you land one.\nInstalled: {', '.join(installed)}."
        )
        self._show(f"Race #{task}" if task else "Start a race", "Start the agents", fields, send, text)

    def reply(self, attempt: AttemptView) -> None:
        is_ready = attempt.stage == "ready"

        async def send(values: Values) -> None:
            text = values["text"].strip() or None
            if is_ready and text is None:
                raise UsageError("Say what should change.")
            await self.call("retry", task=attempt.task, attempt=attempt.attempt, text=text)

        hint = "with no answer, it decides by itself" if attempt.cause == "question" else "optional"
        fields = [
            Field("text", f"To {attempt.agent}", placeholder="what should change" if is_ready else hint, multiline=True)
        ]
        title = f"{reply_label(attempt)}: {attempt.name if attempt.is_in_race else f'#{attempt.task}'}"
        self._show(title, "Send it", fields, send, shortened(said(attempt.sentence), 400))

    def mark_done(self, task: int) -> None:
        async def send(values: Values) -> None:
            await self.call("done", task=task, result=values["result"].strip() or None)

        self._show(f"Mark #{task} done", "Mark it done", [Field("result", "Result", placeholder="optional")], send)


def _imported(answer: Imported) -> str:
    sentences = [f"Added {counted(len(answer.tasks) - len(answer.known), 'task')}."]
    if answer.known:
        sentences.append(f"{len(answer.known):,} had been imported before.")
    if left_out := answer.ticked + answer.unboxed:
        sentences.append(f"Left out {counted(left_out, 'item')} with a tick or with no box.")
    if answer.from_strangers:
        sentences.append(f"Read {numbers(answer.from_strangers)} before a run: the author has no write access.")
    return " ".join(sentences)
