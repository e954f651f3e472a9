"""The kubeconfig that the installer writes. A stranger's could make oc run a program, or send a file."""

import os
from pathlib import Path

from shim.assets import ownership
from shim.base.errors import ShimError
from shim.base.quoting import quoted
from shim.base.settings import Settings
from shim.installer import commands

PLACE = "auth/kubeconfig"

_LARGEST = 1024 * 1024
_ACTIVE_KEYS = ("exec", "auth-provider", "tokenfile")  # The installer writes none of them.
_DISGUISES = ("\\", "!", "\0")  # An escape, a tag or UTF-16 can spell a key another way.


def find(directory: Path, settings: Settings) -> str | None:
    """Its absolute path. Raises if it is more than an installer writes, in a directory not made here."""
    path = (directory / PLACE).absolute()
    if not os.path.isfile(path):
        return None
    if os.pathsep in str(path):
        raise ShimError(f'KUBECONFIG cannot name {path}: oc splits it at each ":". Rename the directory.')
    problem = _problem(path)
    if problem and not _was_made_here(directory, settings):
        raise ShimError(
            f"{path} {problem}, and oi-shim did not make that directory.\n"
            f"If you trust the file, leave out --dir and run: export KUBECONFIG={quoted(path)}"
        )
    return str(path)


def _was_made_here(directory: Path, settings: Settings) -> bool:
    """The id alone proves nothing: it may have been committed to a repository."""
    made = ownership.find(directory, commands.named(""), settings)
    return made is not None and ownership.is_home(directory, made)


def _problem(path: Path) -> str | None:
    with path.open("rb") as file:
        content = file.read(_LARGEST + 1)
    if len(content) > _LARGEST:
        return "is larger than 1 MB"
    text = content.decode("latin-1").lower()
    if not any(sign in text for sign in (*_ACTIVE_KEYS, *_DISGUISES)):
        return None
    import yaml  # Slow to load, and seldom needed: when a certificate happens to hold those letters.

    try:
        for token in yaml.scan(content):
            if isinstance(token, yaml.TagToken):
                return "has a YAML tag"
            if isinstance(token, yaml.ScalarToken) and token.value.lower() in _ACTIVE_KEYS:
                return f'has "{token.value}", which makes oc run a program or send a file'
    except yaml.YAMLError:
        return "is not valid YAML"
    return None
