"""The transcripts of OMP, which keeps pi's records in folders of its own."""

from collections.abc import Iterable
from pathlib import Path

from covey.agents.transcripts.pi import Pi
from covey.agents.transcripts.source import Env, configured, home


def _sessions(env: Env, folder: str) -> Path:
    return (configured(env, "PI_CODING_AGENT_DIR", folder) or home(env) / ".omp" / "agent") / "sessions"


class Omp(Pi):
    """OMP's format, which is pi's in other folders."""

    has_files_by_folder = False

    def files(self, env: Env, folder: str) -> Iterable[Path]:
        return _sessions(env, folder).glob("*/*.jsonl")

    def files_of(self, env: Env, folder: str, conversation: str) -> Iterable[Path]:
        return _sessions(env, folder).glob(f"*/*_{conversation}.jsonl")

    def stores(self, env: Env) -> Iterable[Path]:
        return [_sessions(env, "/")]

    def related_files(self, path: Path, conversation: str) -> Iterable[Path]:
        return path.with_suffix("").glob("**/*.jsonl")


FORMAT = Omp()
