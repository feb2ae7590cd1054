"""Paths as text. Nothing here looks at the disk."""


def inside(path: str, folder: str) -> bool:
    """A folder is inside itself."""
    return f"{path}/".startswith(f"{folder.removesuffix('/')}/")
