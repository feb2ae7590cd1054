"""Fetch GitHub's published descriptions of its APIs, against which the tests check their stand-in for it."""

import base64
import hashlib
import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from toolchain import must, npm

# Each package's SHA-512, and the files to keep of it with their new names. The second would unpack to 430 MB.
PACKAGES = {
    "@octokit/graphql-schema@16.0.0": (
        "PBlyNm5nXoz69XMBygjaotDtUQiv+ekLfDB4ixrpc+8KZ3zLyi8rlTmkx0EQhsTyYJZVKMBAu4+wxPssnvRRHQ==",
        {"package/schema.json": "graphql.json"},
    ),
    "@octokit/openapi@24.0.0": (
        "KIpEIm6oND1tyTT3m/xyJZVJuduifs9BKLevaIjm+MBheg4ossTzLrx2leNgJoXccoIx5SjGGH/Esu/yecjirg==",
        {
            "package/generated/api.github.com.json": "rest.json",
            "package/generated/ghes-3.17.json": "rest-enterprise.json",
        },
    ),
}


def fetch_github_schemas(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for package, (digest, names) in PACKAGES.items():
        with tempfile.TemporaryDirectory() as scratch:
            must(*npm("pack", "--silent", "--ignore-scripts", "--prefer-offline", package), cwd=Path(scratch))
            (archive,) = Path(scratch).glob("*.tgz")
            if base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode() != digest:
                sys.exit(f"The download of {package} does not have its pinned checksum.")
            extract(archive, names, folder)


def extract(archive: Path, names: dict[str, str], folder: Path) -> None:
    left = dict(names)
    with tarfile.open(archive) as tar:
        while left and (member := tar.next()):
            if name := left.pop(member.name, None):
                (folder / name).write_text(json.dumps(trimmed(json.load(tar.extractfile(member)))))
    if left:
        sys.exit(f"{archive.name} lacks {' and '.join(left)}.")


def trimmed(description: dict) -> dict:
    """Leave out the webhooks and the examples, which every test process would have to parse."""
    if components := description.get("components"):
        description.pop("x-webhooks", None)
        del components["examples"]
        components["schemas"] = {k: v for k, v in components["schemas"].items() if not k.startswith("webhook")}
        description["paths"] = {k: v for k, v in description["paths"].items() if k.startswith("/repos/")}
    return description
