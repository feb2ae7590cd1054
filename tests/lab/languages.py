"""The pinned language servers, and small projects for them."""

import json
import subprocess
import sys
from pathlib import Path

import psutil

from scripts.toolchain import LANGUAGE_SERVERS, node_home
from tests.lab.files import write

PACKAGES = LANGUAGE_SERVERS / "node_modules"
TY = Path(sys.executable).with_name("ty")
SCRIPTS = {
    "tsc": "typescript/bin/tsc",
    "pyright-langserver": "pyright/langserver.index.js",
    "typescript-language-server": "typescript-language-server/lib/cli.mjs",
}
TOY = f"""
files = {{ ".toy" = "toy" }}
[servers.toy]
kept_hints = ["kept"]
command = {json.dumps([sys.executable, "-IS", str(Path(__file__).parents[1] / "features/lsp/toy_server.py")])}
"""


def provide(covey, name):
    """Put a server where an installer would."""
    program = covey.user_home / ".local/bin" / name
    start = TY if name == "ty" else f"'{node_home()}/bin/node' '{PACKAGES / SCRIPTS[name]}'"
    write(program.parent, {name: f'#!/bin/sh\nexec {start} "$@"\n'})
    program.chmod(0o755)
    return program


def git(covey, *args):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *map(str, args)]
    subprocess.run(command, cwd=covey.folder, env=covey.env, check=True, capture_output=True)


def language(covey, name):
    return next(one for one in covey.json("languages")["languages"] if one["language"] == name)


def server(covey, name):
    """The process of a language's only running server."""
    (running,) = language(covey, name)["running"]
    return psutil.Process(running["pid"])
