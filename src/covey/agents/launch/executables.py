"""Where an agent's program is installed, and which program a command line runs."""

import glob
import os
import re
import shutil
from collections.abc import Mapping, Sequence

# Installers add these to PATH in a shell's start-up file, which a workspace's environment may be older than.
USUAL_FOLDERS = (
    *(".local/bin", "bin", ".npm-global/bin", ".bun/bin", ".volta/bin", ".local/share/pnpm", "Library/pnpm"),
    *(".cargo/bin", "go/bin", ".nvm/versions/node/*/bin"),
)
_JAVASCRIPT = re.compile(r"node|nodejs|bun|deno")
# Homebrew's and python.org's Python on macOS replace themselves with a program named `Python`.
_INTERPRETER = re.compile(rf"{_JAVASCRIPT.pattern}|([Pp]ython|pypy)[\d.]*t?|(ba|da|z)?sh")
_OPTIONS_WITH_VALUE = ("-W", "-X", "-r", "--require", "--import", "--loader")
_INLINE_CODE = re.compile(r"-[a-z]*c|-[ep]|--eval")


def find(names: Sequence[str], own_folders: Sequence[str], env: Mapping[str, str]) -> str | None:
    """Return the first of these programs on PATH, or else in the agent's own folders or the usual ones."""

    def among(path: str) -> str | None:
        return next(filter(None, (shutil.which(name, path=path) for name in names)), None)

    found = among(env.get("PATH", os.defpath))
    home = env.get("HOME")
    if found or not home:
        return found
    patterns = (os.path.join(glob.escape(home), folder) for folder in (*own_folders, *USUAL_FOLDERS))
    return among(os.pathsep.join(folder for pattern in patterns for folder in sorted(glob.glob(pattern), reverse=True)))


def environment_for(executable: str, env: Mapping[str, str]) -> dict[str, str]:
    """Return the environment with a program's folder on PATH, since its interpreter may lie beside it."""
    path = env.get("PATH", os.defpath)
    folder = os.path.dirname(executable)
    if folder in map(os.path.normpath, path.split(os.pathsep)):
        return {**env}
    return {**env, "PATH": path + os.pathsep + folder}


def program_of(argv: list[str]) -> str:
    """Return the script that an interpreter runs, or else the program itself."""
    if not argv or not _INTERPRETER.fullmatch(os.path.basename(argv[0])):
        # A program that renames itself leaves padding.
        return argv[0].rstrip() if argv else ""
    inline = False
    words = iter(argv[2:] if argv[1:2] == ["run"] and _JAVASCRIPT.fullmatch(os.path.basename(argv[0])) else argv[1:])
    for word in words:
        if word in _OPTIONS_WITH_VALUE:
            next(words, None)
        elif not word.startswith("-"):
            # The end of `sh -c "cd /home/pi"` names no program.
            return "" if inline and len(word.split()) > 1 else word
        inline |= _INLINE_CODE.fullmatch(word) is not None
    return ""
