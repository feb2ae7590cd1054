"""Try Covey with real Claude Code and Codex. The model is a script, so no account is needed, and nothing is kept."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from covey.browser import open_link
from covey.system import has_desktop
from tests.demo.bridge import forward
from tests.demo.scene import NOTICE

CHECKOUT = Path(__file__).parents[2]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--screenshot", metavar="FILE", type=Path, help="save a picture of the demo, and end")
    screenshot = parser.parse_args().screenshot
    print(NOTICE, flush=True)
    (CHECKOUT / "test-output").mkdir(exist_ok=True)
    # The one folder that both sides of the isolation can write to.
    with tempfile.TemporaryDirectory(dir=CHECKOUT / "test-output") as folder:
        shared = Path(folder)
        shared.chmod(0o777)
        command = [
            CHECKOUT / "scripts/isolated",
            "python",
            "-m",
            "tests.demo.scene",
            shared,
            *["picture"] * bool(screenshot),
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as scene:
            if (link := scene.stdout.readline().strip()) and not screenshot:
                with contextlib.chdir(shared), contextlib.suppress(KeyboardInterrupt):
                    forward(("127.0.0.1", urlsplit(link).port), "page.sock")
                    print(f"Open {link}\nCtrl+C ends the demo.", flush=True)
                    if has_desktop():
                        open_link(link)
                    scene.wait()
        if screenshot and scene.returncode == 0:
            screenshot.write_bytes((shared / "picture.png").read_bytes())
    return 0 if link else scene.returncode


sys.exit(main())
