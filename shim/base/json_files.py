"""The small JSON files that the shim stores. Each names its format's version."""

import json
from pathlib import Path
from typing import Any

from shim.base import atomic, log


def read(path: Path, version: int) -> dict[str, Any] | None:
    """The document, or None if it is absent, damaged or of another version."""
    try:
        document = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, RecursionError) as error:
        log.debug(f"cannot read {path}: {error}")
        return None
    return document if isinstance(document, dict) and document.get("format") == version else None


def write(path: Path, version: int, fields: dict[str, Any]) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    atomic.write(path, json.dumps({"format": version, **fields}).encode())
