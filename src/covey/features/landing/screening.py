"""Finding what nobody means to merge: conflict markers and secrets that the base does not have yet. Its I/O blocks."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from covey.base.redact import find_secret_shapes
from covey.base.text import first_few
from covey.git.names import as_text
from covey.git.program import Git
from covey.git.snapshots.snapshots import LARGEST

# A line of equals signs alone also underlines a heading.
_MARKER = re.compile(rb"^(?:<{7}|>{7}) \S", re.MULTILINE)
# What documentation and tests write in place of a token.
_PLACEHOLDER = re.compile(rb"(?i:example|placeholder|your[_-])|[xX]{8}|0{12}")
_BATCH_BYTES = 32 << 20
_DIFF = ("diff-tree", "-r", "-z", "--find-renames", "--diff-filter=AMRT")
FindingKind = Literal["conflict markers", "secret"]
_WORDS: dict[FindingKind, str] = {"conflict markers": "conflict markers", "secret": "what looks like a secret"}
_NAMED_FINDINGS = 8


@dataclass(frozen=True)
class MergeFinding:
    """A file that should not be merged as it is. It never holds the secret itself."""

    kind: FindingKind
    path: str
    line: int
    commit: str | None
    """The commit of the branch that has the secret, if the merged files no longer do."""

    def __str__(self) -> str:
        place = f"{as_text(self.path)}:{self.line}"
        return f"{place} in the commit {self.commit[:7]}" if self.commit else place


@dataclass(frozen=True)
class _Change:
    """A file's change from one blob to another. The id of an absent file is all zeros."""

    path: str
    old: str
    new: str
    commit: str | None


def in_words(findings: Collection[MergeFinding]) -> str:
    """Return what was found and where, as words that can follow "has"."""
    parts = []
    for kind, words in _WORDS.items():
        if places := [str(finding) for finding in findings if finding.kind == kind]:
            parts.append(f"{words} at {first_few(places, _NAMED_FINDINGS)}")
    return " and ".join(parts)


def new_marker(old: bytes, new: bytes) -> int | None:
    """The offset of a conflict marker, if a file has more of them than it had."""
    offsets = [found.start() for found in _MARKER.finditer(new)]
    return offsets[0] if len(offsets) > len(_MARKER.findall(old)) else None


def new_secret(old: bytes, new: bytes) -> int | None:
    """The offset of the first value with a secret's own shape that a file did not have before."""
    for start, end in find_secret_shapes(new):
        value = new[start:end]
        if value not in old and not _PLACEHOLDER.search(value):
            return start
    return None


def screen(git: Git, tip: str, head: str, tree: str, allowed: Collection[str]) -> list[MergeFinding]:
    """Return what merging `head` into `tip` as `tree` would bring. Files in `allowed` are not read."""
    commits = git.run("rev-list", "--no-merges", head, f"^{tip}", "--")
    changes = [
        *_changes(git.names(*_DIFF, tip, tree)),
        *_changes(git.names(*_DIFF, "--root", "--stdin", stdin=commits)),
    ]
    by_blob: dict[str, list[_Change]] = {}
    for change in changes:
        if change.old != change.new and as_text(change.path) not in allowed:
            by_blob.setdefault(change.new, []).append(change)
    findings: dict[tuple[FindingKind, str], MergeFinding] = {}
    for blob, content in _text_blobs(git, by_blob):
        if new_marker(b"", content) is not None or new_secret(b"", content) is not None:
            for change in by_blob[blob]:
                for finding in _findings(git, change, content):
                    findings.setdefault((finding.kind, finding.path), finding)
    return list(findings.values())


def _findings(git: Git, change: _Change, content: bytes) -> Iterator[MergeFinding]:
    old = dict(_text_blobs(git, [change.old])).get(change.old, b"")
    offsets: dict[FindingKind, int | None] = {"secret": new_secret(old, content)}
    # Markers that a later commit resolved do no harm, while a secret stays in the history.
    if change.commit is None:
        offsets["conflict markers"] = new_marker(old, content)
    for kind, offset in offsets.items():
        if offset is not None:
            yield MergeFinding(kind, change.path, content.count(b"\n", 0, offset) + 1, change.commit)


def _changes(fields: list[str]) -> Iterator[_Change]:
    """Read git's raw diff, in which the id of a commit comes before that commit's changes."""
    commit = None
    remaining = iter(fields)
    for field in remaining:
        if not field.startswith(":"):
            commit = field
            continue
        _, _, old, new, letter = field.split()
        if letter.startswith("R"):
            next(remaining)
        yield _Change(next(remaining), old, new, commit)


def _text_blobs(git: Git, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """The content of those objects that are text files of a size to be read, in their order."""
    batches: list[list[str]] = []
    room = 0
    for line in git.text("cat-file", "--batch-check", stdin="\n".join(ids).encode()).splitlines():
        blob, kind, *rest = line.split()
        if kind == "blob" and (size := int(rest[0])) <= LARGEST:
            if size >= room:
                batches.append([])
                room = _BATCH_BYTES
            batches[-1].append(blob)
            room -= size
    for batch in batches:
        output = git.run("cat-file", "--batch=%(objectsize)", stdin="\n".join(batch).encode())
        position = 0
        for blob in batch:
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start])
            position = end + 1
            content = output[start:end]
            if b"\0" not in content[:8000]:
                yield blob, content
