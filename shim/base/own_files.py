"""Trouble with the shim's own files. It is never a reason to stop, and one cause gets one warning."""

import os
import shlex

from shim.base.directories import Directories
from shim.base.errors import describe

_owner_was_named = False


def warning(task: str, error: Exception) -> str | None:
    """What to say of a failed task such as "write the log". None if the cause has been named already."""
    global _owner_was_named
    foreign = _owned_by_others() if isinstance(error, PermissionError) else []
    if not foreign:
        return f"cannot {task}: {describe(error)}"
    if _owner_was_named:
        return None
    _owner_was_named = True
    return (
        "some of the shim's files belong to another user, as they do after a run with sudo,\n"
        "so it cannot keep its log, records, cache or backups there.\n"
        f"Run: sudo chown -R {os.geteuid()}:{os.getegid()} {shlex.join(foreign)}"
    )


def _owned_by_others() -> list[str]:
    """The outermost folders that have to be given back."""
    directories = Directories(os.environ.get("OI_SHIM_HOME"))
    found: list[str] = []
    for directory in sorted(map(str, directories.all)):
        top = _top_of_foreign_part(directory)
        if top and not any(os.path.commonpath([top, other]) == other for other in found):
            found.append(top)
    return found


def _top_of_foreign_part(directory: str) -> str | None:
    if not (_is_foreign(directory) or _holds_foreign(directory)):
        return None
    # Root may have made ~/.cache or ~/.local too. Nothing above the user's home is theirs to take.
    home = os.path.expanduser("~")
    while (parent := os.path.dirname(directory)).startswith(f"{home}/") and _is_foreign(parent):
        directory = parent
    return directory


def _holds_foreign(directory: str) -> bool:
    for folder, folders, files in os.walk(directory):
        if any(_is_foreign(os.path.join(folder, name)) for name in (*folders, *files)):
            return True
    return False


def _is_foreign(path: str) -> bool:
    try:
        return os.lstat(path).st_uid != os.geteuid()
    except PermissionError:
        return _is_foreign(os.path.dirname(path))
    except OSError:
        return False
