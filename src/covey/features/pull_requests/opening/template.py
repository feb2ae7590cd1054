"""Finding a repository's template for pull requests. Its I/O blocks."""

import re

from covey.git.program import Git

MAX_TEMPLATE_BYTES = 32 << 10
_FOLDERS = (".forgejo/", ".gitea/", ".github/", "", "docs/")
_ALONE = re.compile(r"(?i)(?P<folder>.*/|)pull_request_template(\.md|\.txt)?")
_IN_FOLDER = re.compile(r"(?i).*pull_request_template/[^/]+\.(md|txt)")
_FRONT_MATTER = re.compile(r"\A---\n(?:\w+:.*\n|[ -] .*\n|\n)*?---\n")


def _files_in(git: Git, commit: str, *paths: str) -> dict[str, tuple[str, str]]:
    """Return the mode and the size of what lies directly in some folders of a commit, by path."""
    entries = (entry.split("\t", 1) for entry in git.names("ls-tree", "-z", "--long", "--full-tree", commit, *paths))
    return {path: (facts.split()[0], facts.split()[3]) for facts, path in entries}


def read_template(git: Git, commit: str) -> str | None:
    """Return the template of a base's commit. Of a folder of them, only a sole one is used, as the forges do."""
    files = _files_in(git, commit)
    if folders := [f"{name}/" for name in files if f"{name.lower()}/" in _FOLDERS]:
        files |= _files_in(git, commit, *folders)
    if collections := [f"{path}/" for path, (_, size) in files.items() if _ALONE.fullmatch(path) and size == "-"]:
        files |= _files_in(git, commit, *collections)
    usable = [path for path, (mode, size) in files.items() if mode[:3] == "100" and int(size) <= MAX_TEMPLATE_BYTES]
    alone = {found["folder"].lower(): path for path in usable if (found := _ALONE.fullmatch(path))}
    collected = list(filter(_IN_FOLDER.fullmatch, usable))
    path = next(filter(None, map(alone.get, _FOLDERS)), collected[0] if len(collected) == 1 else None)
    if path is None:
        return None
    text = git.run("cat-file", "blob", f"{commit}:{path}").decode("utf-8-sig", errors="replace")
    return _FRONT_MATTER.sub("", text.replace("\r\n", "\n")).strip() or None
