"""A file system without locks, such as NFS with no lock daemon: `flock` gives ENOLCK. Linux only."""

import subprocess

from tests.support import tools

_SOURCE = """
#include <errno.h>
int flock(int descriptor, int operation) { errno = ENOLCK; return -1; }
"""


def environment():
    """The variables under which a dynamically linked program, such as Python, can take no lock."""
    library = tools.TOOLS / "native" / "lockless.so"
    with tools.locked("native/lockless"):
        if not library.exists():
            command = ["cc", "-x", "c", "-", "-shared", "-fPIC", "-o", library]
            subprocess.run(command, input=_SOURCE, text=True, check=True)
    return {"LD_PRELOAD": str(library)}
