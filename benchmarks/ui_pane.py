"""The program in each pane of the `ui` benchmark. It echoes keys, and SIGUSR1 starts or stops its animation.

Arguments: a file to which it writes its pid, its frames a second, and `status` or `scroll`.
"""

import itertools
import os
import select
import signal
import sys
import time
import tty

SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧"
FRAMES = {
    "status": "\x1b[2H\x1b[2K\x1b[36m{0}\x1b[0m Working on it, frame {1}",
    "scroll": "\x1b[999H\n\x1b[32mPASSED\x1b[0m tests/test_orders.py::test_case_{1} \x1b[2m{0}\x1b[0m frame {1}",
}
report, hertz, kind = sys.argv[1:]
woken, wake = os.pipe()
os.set_blocking(wake, False)
signal.set_wakeup_fd(wake)
signal.signal(signal.SIGUSR1, lambda *_: None)
tty.setraw(0)
os.write(1, b"ready")
with open(report, "a") as file:
    print(os.getpid(), file=file)
frames = itertools.count()
due = None
while True:
    readable = select.select([0, woken], [], [], None if due is None else max(0, due - time.monotonic()))[0]
    if 0 in readable:
        os.write(1, b"\x1b[1;7H" + os.read(0, 64))
    elif woken in readable:
        os.read(woken, 64)
        due = None if due else time.monotonic()
    else:
        frame = next(frames)
        os.write(1, FRAMES[kind].format(SPINNER[frame % 8], frame).encode())
        due += 1 / int(hertz)
