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


def drop_capabilities():
    """The same for a process that is not about to exec, and so would keep root's capabilities."""
    drop()
    version_3_of_this_process, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(version_3_of_this_process, nothing) != 0:
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")
