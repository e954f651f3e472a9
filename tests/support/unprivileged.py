"""Running a program without root's power to ignore permissions."""

import ctypes
import os

_CLONE_NEWUSER = 0x10000000
_USER = 4242


def drop():
    """A `preexec_fn`. Under root, become an ordinary user who owns what root owned.

    A user namespace does it, since the interpreter may live where no other account can reach it.
    """
    if os.geteuid() != 0:
        return
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWUSER) != 0:
        raise OSError(ctypes.get_errno(), "cannot make a user namespace")
    for name, text in (("setgroups", "deny"), ("uid_map", f"{_USER} 0 1"), ("gid_map", f"{_USER} 0 1")):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
