"""Writing a file so that a reader, or the next run after a crash, sees all of it or none."""

import os
from pathlib import Path


def write(path: Path, content: bytes, *, mode: int = 0o600) -> None:
    """Replace `path`. A link there is replaced, never written through."""
    draft = path.with_name(f".{path.name}.oi-shim-{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except BaseException as error:
        if os.path.lexists(draft):
            draft.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def drafts(path: Path) -> list[Path]:
    """What writes to `path` left behind when they were killed."""
    return list(path.parent.glob(f".{path.name}.oi-shim-*"))
