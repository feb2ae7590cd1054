"""The environment of what runs in a scratch tree, in which no search path leads back to another working tree."""

import ast
import glob
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from string import Template

from covey.git.relocation import Relocation

_PYTHON_PREFIXES = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")
_BEFORE_BIN = re.compile(r"(?<![^\s=:;&|()<>])[^\s=:;&|()<>]+(?=/bin\b)")


def relocated(env: Mapping[str, str], relocation: Relocation, command: str) -> dict[str, str]:
    """The environment for a shell command, with its search paths moved into the scratch tree. It blocks."""
    moved = dict(env)
    for name, value in env.items():
        if name.endswith("PATH") or name in _PYTHON_PREFIXES:
            moved[name] = os.pathsep.join(map(relocation.path, value.split(os.pathsep)))
    # A Python environment that lies elsewhere is not copied, so its editable installs are overruled.
    sources = [relocation.path(path) for path in _editable_sources(moved, command) if relocation.path(path) != path]
    if sources:
        moved["PYTHONPATH"] = os.pathsep.join(filter(None, [moved.get("PYTHONPATH"), *dict.fromkeys(sources)]))
    return moved


def _prefixes_named(command: str, env: Mapping[str, str]) -> Iterator[str]:
    """The folders whose `bin` a shell command names, as `$COVEY_ORIGIN/.venv/bin/pytest` does."""
    for word in _BEFORE_BIN.findall(re.sub("[\"']", "", command)):
        prefix = Template(re.sub("^~/", "$HOME/", word)).safe_substitute(env)
        if os.path.isabs(prefix):
            yield prefix


def _editable_sources(env: Mapping[str, str], command: str) -> Iterator[str]:
    """The folders from which the Python environments on the PATH or in a command import their editable installs."""
    prefixes = [os.path.dirname(folder) for folder in env.get("PATH", "").split(os.pathsep) if os.path.isabs(folder)]
    prefixes += [env[name] for name in _PYTHON_PREFIXES if env.get(name)]
    prefixes += _prefixes_named(command, env)
    for prefix in dict.fromkeys(prefixes):
        packages = f"{glob.escape(prefix)}/lib/python*/site-packages"
        for line in _lines(f"{packages}/*.pth"):
            if os.path.isabs(line):
                yield line.rstrip()
        # Setuptools notes the folder of each package in a dictionary.
        for line in _lines(f"{packages}/__editable__*finder.py"):
            if line.startswith("MAPPING"):
                with suppress(SyntaxError, ValueError):
                    yield from map(os.path.dirname, ast.literal_eval(line.partition("= ")[2]).values())


def _lines(pattern: str) -> Iterator[str]:
    for path in sorted(glob.glob(pattern)):
        with suppress(OSError):
            yield from os.fsdecode(Path(path).read_bytes()).splitlines()
