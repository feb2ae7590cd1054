"""A large body of ordinary code: the standard library, and the packages that this checkout has installed."""

import os
import sysconfig
import zlib
from collections.abc import Iterator
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
FOLDERS = [
    Path(sysconfig.get_path("stdlib")),
    Path(sysconfig.get_path("purelib")),
    *(CHECKOUT / folder / "node_modules" for folder in ("web", "tests/lab", "tests/features/lsp/servers")),
]
SUFFIXES = {
    *(".py", ".pyi", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".c", ".h", ".sh"),
    *(".json", ".yaml", ".yml", ".toml", ".xml", ".html", ".css", ".md", ".rst"),
}
# A longer line is minified code or data.
LONGEST_LINE = 500


def is_held_out(package: str) -> bool:
    """Half of the packages, by a hash of the name, are never looked at while the rules are changed."""
    return zlib.crc32(package.encode()) % 2 == 1


def sources(held_out: bool) -> Iterator[tuple[Path, str]]:
    """The files of one half, each text once, without their long lines."""
    seen = set()
    for folder in FOLDERS:
        for path in _files(folder):
            if is_held_out(path.relative_to(folder).parts[0]) != held_out:
                continue
            lines = path.read_text(errors="replace").split("\n")
            text = "\n".join(line for line in lines if len(line) <= LONGEST_LINE)
            if hash(text) not in seen:
                seen.add(hash(text))
                yield path, text


def _files(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(set(inner) - {"site-packages"})
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if path.suffix in SUFFIXES and path.is_file())
