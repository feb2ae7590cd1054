"""The answers of `diff`."""

from covey.api.results import Result, table
from covey.base.hints import option, use
from covey.base.ids import Sentence
from covey.base.text import counted, printable
from covey.features.review.notes import ReviewNote
from covey.git.diff import FileDiff
from covey.git.names import name_list


class DiffResult(Result):
    """The changes in a working tree, or those of one turn."""

    path: str
    branch: str | None
    against: str
    files: list[FileDiff]
    more_files: int
    notes: list[ReviewNote]
    revision: str
    problem: str | None = None
    """Why waiting for a change would be in vain."""
    left_out: list[str]
    """The files that a turn changed and whose contents were not kept."""
    cautions: list[str]
    """Why some of a turn's changes may not be its own."""
    commits_since: str | None = None
    """The worktree's base, if the worktree has commits since that which the comparison leaves out."""
    patch: str | None = None
    """The patch, if it was asked for. The files then have no hunks."""
    stat: bool
    """Whether only the counts were asked for. The files then have no hunks either."""

    def plain(self) -> str:
        if self.patch is not None:
            # Printing adds the last line break.
            return self.patch.removesuffix("\n")
        lines = self._stat() if self.stat else self._hunks()
        if self.more_files:
            lines.append(f"And {counted(self.more_files, 'more file')}.")
        if self.left_out:
            lines.append(f"Also changed, and too large or unreadable to keep: {name_list(self.left_out)}.")
        cautions = self.cautions if lines else []
        if not lines:
            lines.append(f"Nothing differs from {self.against}.")
        if self.commits_since:
            lines.append(f"Its commits since {self.commits_since} are left out; {option('against', 'base')} shows all.")
        return printable("\n".join(line.removesuffix("\r") for line in [*cautions, *lines]))

    def _hunks(self) -> list[str]:
        lines = []
        for file in self.files:
            size = f"{file.omitted}, {file.size:,} bytes" if file.omitted else f"+{file.added} -{file.removed}"
            lines.append(f"=== {_name_of(file)} ({file.change}, {size})")
            for hunk in file.hunks:
                lines += [f"@@ -{hunk.old} +{hunk.new} @@ {hunk.heading}".rstrip(), *hunk.lines]
        if any(file.omitted == "large" for file in self.files):
            lines.append(Sentence(use("diff", file="PATH"), " shows a large file."))
        return lines

    def _stat(self) -> list[str]:
        if not self.files:
            return []
        rows = [[_name_of(one), one.change, one.omitted or f"+{one.added} -{one.removed}"] for one in self.files]
        added = sum(file.added for file in self.files)
        removed = sum(file.removed for file in self.files)
        return [table(rows), f"{counted(len(self.files), 'file')}, +{added:,} -{removed:,}"]

    def source(self) -> str | None:
        if any(note.url for note in self.notes):
            return f"a pull request, and the files in {self.path}"
        return f"the files in {self.path}" if self.files else None


def _name_of(file: FileDiff) -> str:
    return f"{file.old_path} -> {file.path}" if file.old_path else file.path
