"""Open the app in the person's browser. The command imports this, so it needs only the standard library."""

import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress

# In a process of its own, because `webbrowser` waits for some browsers to exit. Others can read its arguments.
_OPENER = (sys.executable, "-I", "-c", "import webbrowser; webbrowser.open(input())")


def open_link(url: str, env: Mapping[str, str] | None = None) -> None:
    """Open a link in the person's browser.

    `env` is that of their desktop, if this process's is not. The browser outlives this process.
    """
    quiet = subprocess.DEVNULL
    opener = subprocess.Popen(
        _OPENER, env=env, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )
    if opener.stdin:
        with suppress(BrokenPipeError), opener.stdin as pipe:
            pipe.write(f"{url}\n".encode())
    threading.Thread(target=opener.wait, daemon=True).start()
