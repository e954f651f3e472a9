"""Running uv against the package index that pip is configured with, of which uv itself knows nothing."""

import ast
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path


class Unavailable(Exception):
    """The index lacks something, or cannot be reached."""


def uv(project: Path, *arguments: str, failure: str) -> str:
    environment = {name: value for name, value in os.environ.items() if not re.match("UV_.*INDEX", name)}
    if url := _url():
        environment["UV_DEFAULT_INDEX"] = url  # Not an argument: it may hold a password.
    command = [sys.executable, "-m", "uv", *arguments, f"--python={sys.executable}", "--no-config"]
    result = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise Unavailable(f"{failure}:\n{result.stderr.strip()}")
    return result.stdout


@cache
def _url() -> str | None:
    """None stands for pip's default, which is uv's too."""
    listing = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    values = dict(line.split("=", 1) for line in listing.splitlines())
    keys = (f"{section}.index-url" for section in (":env:", "install", "global"))
    return next(filter(None, (ast.literal_eval(values[key]) for key in keys if key in values)), None)
