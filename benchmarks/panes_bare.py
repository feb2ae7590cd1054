"""The least that a terminal host can do for a key: copy it to `cat`'s terminal, and copy the echo back."""

import os
import select
import subprocess
import tty

master, slave = os.openpty()
for terminal in 0, slave:
    tty.setraw(terminal)
subprocess.Popen("cat", stdin=slave, stdout=slave)
os.write(1, b"ready")
while True:
    for source in select.select([0, master], [], [])[0]:
        os.write(master if source == 0 else 1, os.read(source, 4096))
