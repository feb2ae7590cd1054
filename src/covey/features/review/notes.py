"""Review notes. Each keeps the file as it was when the note was made, and a diff from that says where its line is."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from covey.agents.delivery.turns import Turns
from covey.base.errors import CoveyError, LimitError, NotFoundError
from covey.base.hints import advised, use
from covey.base.signals import Signal
from covey.features.review import line_anchors
from covey.git.commit_working_tree import UNREAD
from covey.git.diff import FileDiff, hunks_in
from covey.git.names import as_text
from covey.git.program import Git
from covey.git.snapshots.snapshots import LARGEST, Snapshot
from covey.store.database import Database

MAX_NOTES = 200
MAX_TEXT = 4000
CODE_LENGTH = 200
WITHHELD = "[Withheld until the owner accepts it: its author has no write access.]"
Side = Literal["new", "old"]


@dataclass(frozen=True)
class StoredNote:
    """A note as it was made, on a line of one version of a file. One from a forge may have no blob, or no place."""

    id: int
    checkout: str
    path: str
    side: Side
    line: int
    blob: str
    code: str
    text: str
    turn: int | None = None
    """The turn that carries the note, while that waits."""
    author: str | None = None
    url: str | None = None
    is_held: bool = False


@dataclass(frozen=True)
class ReviewNote:
    """A note where it now belongs."""

    id: int
    path: str
    """The file, which is empty for a note on a pull request as a whole."""
    side: Side
    line: int
    code: str
    text: str
    outdated: bool
    """Whether the note's line has been changed or removed since."""
    queued: bool
    author: str | None
    """The agent that wrote the note, or the login of its author on a forge. The person's own have none."""
    url: str | None
    """The address of the comment on a pull request that the note stands for."""
    held: bool
    """Whether no agent is given the note until the person accepts it, since its author has no write access."""

    @property
    def place(self) -> str:
        if not self.path:
            return "The pull request"
        return f"{self.path}:{self.line}" if self.line else self.path

    def for_agents(self) -> "ReviewNote":
        """Return the note as anyone but the owner may read it."""
        return replace(self, path="", line=0, code="", text=WITHHELD) if self.held else self


def read_blob(git: Git, name: str, path: str) -> tuple[str, bytes]:
    """Return the id and the content of the blob that git knows by `name`. `path` is for the errors. It blocks."""
    blob = git.maybe("rev-parse", "-q", "--verify", "--end-of-options", name)
    if not blob or git.maybe("cat-file", "-t", blob) != "blob":
        raise NotFoundError(f"There is no file {path} there that git sees.")
    if int(git.text("cat-file", "-s", blob)) <= LARGEST:
        content = git.run("cat-file", "blob", blob)
        if not content.startswith(UNREAD):
            return blob, content
    raise LimitError(f"{path} is larger than {LARGEST >> 20} MiB, which is the limit for notes, or cannot be read.")


def code_at(content: bytes, line: int, path: str) -> str:
    """Return the code on one line of a file, cut short."""
    lines = content.removesuffix(b"\n").split(b"\n")
    if line > len(lines) or b"\0" in content[:8000]:
        raise NotFoundError(f"{path} has no line {line} of text.")
    return lines[line - 1].decode("utf-8-sig", errors="replace").strip()[:CODE_LENGTH]


class NoteStore:
    """The review notes of every working tree, with the files that they were made on."""

    def __init__(self, database: Database, turns: Turns) -> None:
        self.changed: Signal[()] = Signal()
        self.revision = time.time_ns() // 1000
        self._database = database
        self._turns = turns
        self._notes = {row["id"]: StoredNote(**row) for row in database.load("review_notes", is_held=bool)}
        turns.changed.connect(lambda: self._database.write_behind.add(self.settle))

    def of(self, checkout: str) -> list[StoredNote]:
        return [note for note in self._notes.values() if note.checkout == checkout]

    def get(self, checkout: str, number: int) -> StoredNote:
        if (note := self._notes.get(number)) and note.checkout == checkout:
            return note
        raise NotFoundError(advised(f"There is no note {number} here", use("review list"), " lists them"))

    def add(self, note: StoredNote, content: bytes) -> int:
        if len(self.of(note.checkout)) >= MAX_NOTES:
            raise LimitError(f"There are {MAX_NOTES} notes here, which is the limit; send or remove some.")
        self._database.insert("review_texts", blob=note.blob, content=content)
        return self.put(note)

    def add_once(self, note: StoredNote, content: bytes) -> int:
        """Add a note, or return the same one if that is there already."""
        same = next((one for one in self.of(note.checkout) if replace(one, id=0, turn=None) == note), None)
        return same.id if same else self.add(note, content)

    def put(self, note: StoredNote) -> int:
        number = self._database.insert("review_notes", **asdict(note) | {"id": note.id or None})
        self._notes[number] = replace(note, id=number)
        self._announce()
        return number

    def hand_to(self, turn: int, notes: Sequence[StoredNote]) -> None:
        """Note that a turn carries some notes. They go once the agent has been given it."""
        for note in notes:
            self.put(replace(note, turn=turn))

    def move(self, checkout: str, to: str) -> None:
        """Take a working tree's notes to its new path."""
        for note in self.of(checkout):
            self.put(replace(note, checkout=to))

    def remove(self, notes: Sequence[StoredNote]) -> None:
        with self._database.transaction():
            for note in notes:
                self._database.execute("DELETE FROM review_notes WHERE id = ?", note.id)
            self._database.execute("DELETE FROM review_texts WHERE blob NOT IN (SELECT blob FROM review_notes)")
        for note in notes:
            self._notes.pop(note.id, None)
        self._announce()

    def contents(self, notes: Sequence[StoredNote]) -> dict[str, bytes]:
        query = "SELECT content FROM review_texts WHERE blob = ?"
        return {blob: self._database.execute(query, blob)[0][0] for blob in {note.blob for note in notes}}

    def settle(self) -> None:
        """Remove the notes that an agent has been given. Those whose prompt never arrived can be sent again."""
        for note in [note for note in self._notes.values() if note.turn]:
            try:
                status = self._turns.get(note.turn or 0).status
            except CoveyError:
                status = "cancelled"
            if status in ("cancelled", "unconfirmed", "failed"):
                self.put(replace(note, turn=None))
            elif status != "queued":
                self.remove([note])

    def _announce(self) -> None:
        self.revision += 1
        self.changed.emit()


def _line_follower(git: Git, before: str, content: bytes, after: str | None) -> Callable[[int], tuple[int, bool]]:
    """Return a function that follows a line from one blob to another, as `line_anchors.follow` does."""
    if before == after:
        return lambda line: (line, True)
    if after is None:
        return lambda line: (line, False)
    # The store of snapshots that had it may be gone.
    git.run("hash-object", "-w", "--stdin", stdin=content)
    options = ("-U0", "--inter-hunk-context=0", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color")
    patch = git.run("diff", *options, "--histogram", before, after).decode(errors="replace")
    hunks = hunks_in(patch).get((before, after))
    return lambda line: line_anchors.follow(line, hunks) if hunks else (line, False)


def place_notes(
    snapshot: Snapshot, files: Sequence[FileDiff], notes: Sequence[StoredNote], contents: Mapping[str, bytes]
) -> list[ReviewNote]:
    """Return the notes at the lines where they now belong in a diff of `files`. It blocks."""
    by_path = {as_text(path): file for file in files for path in (file.old_path, file.path) if path}
    followers: dict[tuple[str, str, Side], Callable[[int], tuple[int, bool]]] = {}
    placed = []
    for note in notes:
        file = by_path.get(note.path)
        key = (note.path, note.blob, note.side)
        if not note.blob:
            placed.append(_placed(note, note.path, note.line, outdated=note.line > 0))
            continue
        if key not in followers:
            if file:
                blob = file.new_blob if note.side == "new" else file.old_blob
            else:
                blob = snapshot.git.maybe("rev-parse", "-q", "--verify", f"{snapshot.commit}:{note.path}")
            followers[key] = _line_follower(snapshot.git, note.blob, contents[note.blob], blob)
        line, same = followers[key](note.line)
        placed.append(_placed(note, as_text(file.path) if file else note.path, line, outdated=not same))
    return sorted(placed, key=lambda note: (note.path, note.line, note.id))


def _placed(note: StoredNote, path: str, line: int, outdated: bool) -> ReviewNote:
    origin = note.author, note.url, note.is_held
    return ReviewNote(note.id, path, note.side, line, note.code, note.text, outdated, bool(note.turn), *origin)
