"""Find the programs that Covey is measured against, or fetch them into .tools/."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from scripts.toolchain import TMUX_RELEASE, TOOLS, announce, npm, run

TMUX_SERIES = "3.6"
MCP_TMUX_RELEASE = "0.3.1"
MCP_TMUX = f"mcp-tmux {MCP_TMUX_RELEASE}"
HCOM_RELEASE = "0.7.31"
ZELLIJ_RELEASE = "0.43.1"
CCUSAGE_RELEASE = "19.0.3"
CCUSAGE = f"ccusage {CCUSAGE_RELEASE}"


class Unavailable(Exception):
    """This machine cannot run a benchmark. The message says what it lacks."""


def tmux_version(program: Path) -> str:
    return subprocess.check_output([program, "-V"], text=True).strip()


@cache
def tmux() -> Path:
    for candidate in shutil.which(TOOLS / "tmux/bin/tmux"), shutil.which("tmux"):
        if candidate and tmux_version(Path(candidate)).startswith(f"tmux {TMUX_SERIES}"):
            return Path(candidate)
    advice = f"Put tmux {TMUX_SERIES} on PATH, or micromamba with access to conda-forge."
    return _from_conda_forge("tmux", TMUX_RELEASE, advice)


def zellij() -> Path:
    fetched = TOOLS / "zellij/bin/zellij"
    advice = "Put micromamba on PATH, with access to conda-forge."
    return fetched if fetched.exists() else _from_conda_forge("zellij", ZELLIJ_RELEASE, advice)


def _from_conda_forge(name: str, release: str, advice: str) -> Path:
    prefix = TOOLS / name
    if not shutil.which("micromamba"):
        raise Unavailable(f"There is no {name} {release} and no micromamba to fetch it. {advice}")
    announce(f"Fetching {name} {release}")
    channel = ["--override-channels", "--channel", "conda-forge"]
    if not _succeeds("micromamba", "create", "--quiet", "--yes", "--prefix", prefix, *channel, f"{name}={release}"):
        raise Unavailable(f"micromamba could not fetch {name} {release}. {advice}")
    return prefix / "bin" / name


def mcp_tmux() -> Path:
    return _from_pypi("mcp-tmux", MCP_TMUX_RELEASE)


def hcom() -> Path:
    return _from_pypi("hcom", HCOM_RELEASE)


def ccusage() -> list[str | Path]:
    """The command line for ccusage, on the locked Node."""
    prefix = TOOLS / f"ccusage-{CCUSAGE_RELEASE}"
    program = prefix / "node_modules/ccusage/dist/cli.js"
    if not program.exists():
        announce(f"Fetching {CCUSAGE}")
        if not _succeeds(*npm("install", "--ignore-scripts", "--prefix", str(prefix), f"ccusage@{CCUSAGE_RELEASE}")):
            raise Unavailable(f"npm could not fetch {CCUSAGE}.")
    return [npm()[0], program]


def _from_pypi(name: str, release: str) -> Path:
    """Each has an environment of its own: mcp-tmux needs an older MCP SDK than Covey does."""
    venv = TOOLS / f"{name}-{release}"
    program = venv / "bin" / name
    if not program.exists():
        announce(f"Fetching {name} {release}")
        install = ["pip", "install", "--quiet", "--python", venv, f"{name}=={release}"]
        if not (
            _succeeds("uv", "venv", "-q", "--clear", "--python", sys.executable, venv) and _succeeds("uv", *install)
        ):
            raise Unavailable(f"uv could not fetch {name} {release} from PyPI.")
    return program


def _succeeds(*command: str | Path) -> bool:
    # Standard output belongs to the table.
    return run(*command, stdout=sys.stderr.fileno()) == 0
