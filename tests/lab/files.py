"""Files for a test to work on."""


def write(folder, files):
    """Text is written as it is, line ends included."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
