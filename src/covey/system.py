"""Everything that differs between Linux and macOS. The command imports this, so other imports wait until needed."""

import os
import sys

# Linux has not enforced RLIMIT_LOCKS since 2.4. It survives fork, exec, setsid and `env -i`, which makes it the one
# label that a detached process still carries.
_RLIMIT_LOCKS = 10
# The label has the pane's id in its lowest bits, the home's mark above that, and a top bit that says so.
# A keeper of version 1 wrote the id plus `_UNMARKED`.
_PANE_BITS = 30
_UNMARKED = 1 << 40
_MARKED = 1 << 62
# A prime far from any power of two. With one close to 2**32, paths that differ in just two digits can share a mark.
_MARK_MODULUS = 2_654_435_761
_PR_SET_CHILD_SUBREAPER = 36
_MFD_CLOEXEC = 1
_MAXPATHLEN = 1024
_FICLONE = 0x40049409
_SOL_LOCAL = 0
_LOCAL_PEERPID = 2
# `struct proc_bsdinfo`, in words of 32 bits.
_PROC_PIDTBSDINFO = 3
_BSD_INFO_WORDS = 34
_BSD_INFO_PPID = 4
_BSD_INFO_TPGID = 28

LINUX = sys.platform == "linux"
UTF8_LOCALE = "C.UTF-8" if LINUX else "en_US.UTF-8"
IUTF8 = 0x4000
# In canonical mode the terminal driver drops what a line holds beyond this.
CANONICAL_LINE = 4095 if LINUX else 1023
# About all that the kernel hands over in one read of a terminal.
FULL_READ = 4000 if LINUX else 1000
# With these, the notifier waits while its notification is up, and prints a word if that is clicked.
CLICKABLE = ["--action=default=Show"] if LINUX else []
# What proves that the other end of a unix socket closed before it had read all that was sent to it. Only Linux resets
# a connection for unread data. An end of file proves nothing.
UNREAD_ERRORS = (BrokenPipeError, ConnectionResetError) if LINUX else (BrokenPipeError,)


def usual_folders() -> tuple[str, str]:
    """Return where settings and state go by default."""
    home = os.path.expanduser("~")
    if not LINUX:
        return (f"{home}/Library/Application Support/Covey",) * 2
    settings = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    state = os.environ.get("XDG_STATE_HOME") or f"{home}/.local/state"
    return f"{settings}/covey", f"{state}/covey"


def has_desktop() -> bool:
    """Return whether a browser would open in a window, rather than take over this terminal."""
    names = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")
    return any(map(os.environ.get, names)) or (not LINUX and "SSH_CONNECTION" not in os.environ)


def notifier(title: str, body: str) -> list[str]:
    """Return the command that shows a notification on the desktop, with the text as text."""
    if LINUX:
        import html

        return ["notify-send", "--app-name=Covey", "--", title, html.escape(body, quote=False).replace("\\", "\\\\")]
    script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"]
    return ["osascript", *(word for line in script for word in ("-e", line)), title, body]


def peer_pid(fd: int) -> int:
    """Return the process at the other end of a unix socket, or 0 if it cannot be seen from here."""
    import socket

    with socket.socket(fileno=os.dup(fd)) as sock:
        if sys.platform == "linux":
            return int.from_bytes(sock.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)[:4], sys.byteorder)
        try:
            return sock.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
        except OSError:
            return 0  # macOS forgets a peer that has hung up.


def as_on_disk(folder: str) -> str:
    """Return a real path in the disk's own case and accents. macOS reports changes only under that one."""
    if sys.platform == "darwin":
        import contextlib
        import fcntl
        from unicodedata import normalize

        with contextlib.suppress(OSError):
            fd = os.open(folder, os.O_RDONLY)
            try:
                found = os.fsdecode(fcntl.fcntl(fd, fcntl.F_GETPATH, bytes(_MAXPATHLEN)).partition(b"\0")[0])
            finally:
                os.close(fd)
            # It may also answer with another way to the same folder.
            if normalize("NFD", found).casefold() == normalize("NFD", folder).casefold():
                return found
    return folder


def _process_field(pid: int, linux_field: int, bsd_word: int) -> int:
    """Return one of a process's numbers, or 0 if it has gone or is hidden."""
    if LINUX:
        try:
            with open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:
                return int(stat.read(1024).rpartition(b")")[2].split()[linux_field])
        except (FileNotFoundError, ProcessLookupError, PermissionError, IndexError):
            return 0
    import ctypes

    info = (ctypes.c_int32 * _BSD_INFO_WORDS)()
    ctypes.CDLL(None).proc_pidinfo(pid, _PROC_PIDTBSDINFO, ctypes.c_uint64(0), info, ctypes.sizeof(info))
    return int(info[bsd_word])


def parent(pid: int) -> int:
    """Return a process's parent, or 0. psutil takes several times as long, which tells over every process."""
    return _process_field(pid, 1, _BSD_INFO_PPID)


def foreground_group(pid: int) -> int | None:
    """Return the process group that has the keyboard of this process's terminal. `tcgetpgrp` tells only its owner."""
    group = _process_field(pid, 5, _BSD_INFO_TPGID)
    return group if group > 0 else None


def await_exit(child: int, seconds: float) -> None:
    """Block until a child that has not been collected ends, for at most this long. Only Linux waits at all."""
    import contextlib
    import select

    # Some Pythons are built without the call, and kernels before 5.3 refuse it.
    if pidfd_open := getattr(os, "pidfd_open", None):
        with contextlib.suppress(OSError):
            descriptor = pidfd_open(child)
            try:
                poll = select.poll()
                poll.register(descriptor, select.POLLIN)
                poll.poll(seconds * 1000)
            finally:
                os.close(descriptor)


def own_session() -> None:
    """Leave the starter's session. `posix_spawn` could see to that, but not in every build of Python."""
    if os.getsid(0) != os.getpid():
        os.setsid()


def adopt_orphans() -> None:
    """Make this process the parent of any descendant whose own parent exits."""
    if LINUX:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def home_mark(state: str) -> int:
    """Return a number of 32 bits that stands for the home with this state folder."""
    return int.from_bytes(os.fsencode(os.path.realpath(state))) % _MARK_MODULUS


def sees_another_folder(pid: int, folder: str) -> bool:
    """Return whether a path is known to lead to different folders for a process and for this one, as in a container."""
    if not LINUX:
        return False
    folder = os.path.realpath(folder)
    try:
        theirs = os.stat(f"/proc/{pid}/root{folder}")
    except PermissionError:
        return False
    except OSError:
        return os.path.exists(folder)
    try:
        return not os.path.samestat(theirs, os.stat(folder))
    except OSError:
        return True


def label_process(pane: int, mark: int) -> None:
    """Label this process, and all that it starts, as belonging to a pane of the home with this mark."""
    import contextlib
    import resource

    if LINUX:
        label = _MARKED | mark << _PANE_BITS | pane
        with contextlib.suppress(ValueError):
            resource.setrlimit(_RLIMIT_LOCKS, (label, resource.getrlimit(_RLIMIT_LOCKS)[1]))


def _label(pid: int) -> int:
    """Return a process's label, or 0 if it has none."""
    import contextlib
    import resource

    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            limit = resource.prlimit(pid, _RLIMIT_LOCKS)[0]
            return limit if limit > _UNMARKED and limit != resource.RLIM_INFINITY else 0
    return 0


def process_label(pid: int) -> int | None:
    """Return the id of the pane that a process is labelled with."""
    return _label(pid) % (1 << _PANE_BITS) or None


def process_home_mark(pid: int) -> int | None:
    """Return the mark of the home that a process is labelled with."""
    label = _label(pid)
    return (label - _MARKED) >> _PANE_BITS if label > _MARKED else None


def boot_time() -> float:
    """When this machine last started, in seconds since 1970."""
    import time

    # Each of these clocks goes on while the machine sleeps.
    if sys.platform == "linux":
        return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.time() - time.clock_gettime(time.CLOCK_MONOTONIC)


def raise_file_limit() -> None:
    """Each pane takes a few descriptors, and macOS starts a process with only 256."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10240 if hard == resource.RLIM_INFINITY else min(10240, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def shared_memory(size: int) -> int:
    """Return a descriptor for zeroed memory that has no name and is on no disk.

    Its pages cost nothing until they are used.

    On macOS it can only be mapped: it cannot be read, written or resized.
    """
    fd = anonymous_file() if LINUX else posix_shared_memory()
    try:
        os.ftruncate(fd, size)
    except OSError:
        os.close(fd)
        raise
    return fd


def size_of(fd: int) -> int:
    """Return the length to give `mmap`, which cannot find it by itself for macOS's shared memory."""
    return os.fstat(fd).st_size


def posix_shared_memory() -> int:
    """Return a descriptor for an empty POSIX shared memory object, whose name is gone at once."""
    # The module behind `multiprocessing.shared_memory`, which itself would start a process to track the name.
    import _posixshmem  # type: ignore[import-not-found]

    # macOS allows 31 characters.
    name = f"/covey-{os.urandom(10).hex()}"
    fd: int = _posixshmem.shm_open(name, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    _posixshmem.shm_unlink(name)
    return fd


def anonymous_file() -> int:
    """Return a descriptor for a file with no name.

    On macOS it is on the disk, so terminal output needs `shared_memory`.
    """
    if sys.platform == "linux":
        import ctypes

        # Pythons that are built to run anywhere, such as conda's, have no `os.memfd_create`.
        fd: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"covey", _MFD_CLOEXEC)
        if fd < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return fd
    import tempfile

    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def clone_file(source: str, target: str) -> bool:
    """Make a new file that shares its blocks with `source` until one is written. False if the disk cannot do that."""
    if sys.platform == "linux":
        import fcntl

        with open(source, "rb") as original, open(target, "xb") as clone:
            try:
                fcntl.ioctl(clone, _FICLONE, original.fileno())
            except OSError:
                os.unlink(target)
                return False
        return True
    import ctypes

    return not ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0)
