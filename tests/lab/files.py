"""Files for a test to work on."""


def write(folder, files):
    """Text is written as it is, line ends included."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def stamps(folder):
    """Enough of each file to tell that it was rewritten."""
    return {path: (found.st_ino, found.st_size) for path in folder.rglob("*") if (found := path.stat())}
