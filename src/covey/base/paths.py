"""Paths as text. Nothing here looks at the disk."""


def inside(path: str, folder: str) -> bool:
    """Return whether a path lies in a folder, or is that folder."""
    return f"{path}/".startswith(f"{folder.removesuffix('/')}/")
