"""A file system without locks, such as NFS with no lock daemon: every kind gives ENOLCK. Linux only."""

import subprocess

from tests.support import tools

_SOURCE = """
#include <errno.h>
#include <linux/fcntl.h>
#include <sys/syscall.h>
long syscall(long number, ...);
static int refuse(void) { errno = ENOLCK; return -1; }
int flock(int descriptor, int operation) { return refuse(); }
int lockf64(int descriptor, int command, long length) { return refuse(); }
int fcntl64(int descriptor, int command, long argument) {
    if (command == F_GETLK || command == F_SETLK || command == F_SETLKW) return refuse();
    return syscall(SYS_fcntl, descriptor, command, argument);
}
"""


def environment():
    """The variables under which a dynamically linked program, such as Python, can take no lock."""
    tools.system("g++")
    library = tools.TOOLS / "native" / "no-locks.so"
    with tools.locked("native/lockless"):
        if not library.exists():
            command = ["cc", "-x", "c", "-", "-shared", "-fPIC", "-o", library]
            subprocess.run(command, input=_SOURCE, text=True, check=True)
    return {"LD_PRELOAD": str(library)}
