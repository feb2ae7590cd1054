"""The keeper's entry point. A host starts it in the state folder, with its lock and socket already open."""

import os
import socket
import sys

from covey.keeper.service import Keeper

lock, listener = map(int, sys.argv[1:])
for fd in (lock, listener):
    os.set_inheritable(fd, False)
Keeper(lock, socket.socket(fileno=listener)).run()
