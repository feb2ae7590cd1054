"""A disk whose fsyncs hang or fail on request, for a real host. It needs Linux and a C compiler."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.lab.waiting import eventually


class SlowDisk:
    """Puts `slow_disk.c` between the C library and the next host that starts."""

    def __init__(self, covey):
        self._folder = covey.root / "disk"
        self._folder.mkdir()
        self.mount = covey.root / "slow-mount"
        """A folder for which `stat` counts as a sync, and is stuck when those are."""
        self.mount.mkdir()
        self._trace = self._folder / "trace"
        library = self._folder / "slow_disk.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_suffix(".c")], check=True)
        covey.env |= {"LD_PRELOAD": str(library), "SLOW_DISK": str(self._folder)}

    def forget_syncs(self):
        self._trace.write_text("")

    def syncs_on_loop(self):
        """Return how many syncs a main thread has begun since `forget_syncs`."""
        return self._trace.read_text().count("L")

    def await_sync(self):
        """Wait until a sync has begun since `forget_syncs`."""
        eventually(self._trace.read_text)

    @contextmanager
    def being(self, state):
        """Have every sync be `stuck` or `failing` during the block."""
        (flag := self._folder / state).touch()
        self.forget_syncs()
        try:
            yield
        finally:
            flag.unlink()
