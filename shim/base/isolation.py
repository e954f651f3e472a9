"""What the shim sets right about its own process before it does anything else."""

import os
import sys


def drop_working_directory_from_imports() -> None:
    """An empty entry in PYTHONPATH, or `python -m`, would let a stranger's `yaml.py` be imported."""
    try:
        working = os.getcwd()
    except OSError:
        return
    installed_in = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    named_in_full = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if working != installed_in and working not in named_in_full:
        sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != working]


def fill_closed_streams() -> None:
    """A file opened later would take a closed stream's number, and receive what was meant for it.

    What fills the gap is not inherited, so the installer finds the streams as the user left them.
    """
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            setattr(sys, name, os.fdopen(descriptor, "w" if number else "r", closefd=False))
