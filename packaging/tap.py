"""Build the sdist, and write a local Homebrew tap whose formula installs it."""

import argparse
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from string import Template
from urllib.parse import quote

from index import Unavailable, uv
from resources import SYSTEMS, Resource, resolve

_PROJECT = Path(__file__).resolve().parents[1]
_FORMULA = "Formula/oi-shim.rb"
_TAP = "local/oi-shim"


class Refused(Exception):
    """Writing the tap would lose something."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "directory", nargs="?", default=_PROJECT / "dist/homebrew-oi-shim", help="default: %(default)s"
    )
    parser.add_argument("--python", default="3.14", help="of Homebrew's python@3.N (default: %(default)s)")
    arguments = parser.parse_args()
    if not re.fullmatch(r"3\.\d+", arguments.python):
        parser.error(f'--python needs a version such as 3.14, not "{arguments.python}"')
    tap = Path(arguments.directory).resolve()
    try:
        write(tap, arguments.python)
    except (Refused, Unavailable, OSError) as error:
        sys.exit(f"tap.py: error: {error}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"tap.py: error: {shlex.join(error.cmd)} failed:\n{error.output}")
    print(f"brew tap {_TAP} {shlex.quote(str(tap))}\nbrew install {_TAP}/oi-shim")


def write(tap: Path, python: str) -> None:
    """`brew tap` clones, so the tap is a git repository. Writing it again adds a commit."""
    _ensure_nothing_to_lose(tap)
    resources = resolve(_PROJECT, python)
    with tempfile.TemporaryDirectory() as scratch:
        uv(_PROJECT, "build", "--sdist", f"--out-dir={scratch}", failure="the sdist cannot be built")
        (built,) = Path(scratch).glob("*.tar.gz")
        (tap / _FORMULA).parent.mkdir(parents=True, exist_ok=True)
        sdist = Path(shutil.copy(built, tap))
    (tap / _FORMULA).write_text(formula(sdist, resources, python), "utf-8")
    _git(tap, "init", "--quiet", "--initial-branch=main")
    _git(tap, "add", "--force", _FORMULA, sdist.name)
    if _git(tap, "diff", "--cached", "--name-only"):
        author = ("-c", "user.name=tap.py", "-c", "user.email=", "-c", "commit.gpgSign=false")
        _git(tap, *author, "commit", "--quiet", "--message", f"Package {sdist.name}")


def formula(sdist: Path, resources: list[Resource], python: str) -> str:
    return Template((_PROJECT / "packaging/oi-shim.rb.in").read_text("utf-8")).substitute(
        url=sdist.as_uri(),
        sha256=hashlib.sha256(sdist.read_bytes()).hexdigest(),
        python=python,
        resources=_stanzas(resources),
    )


def _stanzas(resources: list[Resource]) -> str:
    """A block for each system that has needs of its own, and then the resources of both."""
    stanzas = []
    for system in SYSTEMS:
        own = [_resource(each) for each in resources if each.systems == (system,)]
        if own:
            stanzas.append(f"on_{system} do\n{_indented(own)}\nend")
    return _indented(stanzas + [_resource(each) for each in resources if each.systems == tuple(SYSTEMS)])


def _resource(resource: Resource) -> str:
    url = quote(
        resource.url, safe="%/:?=&@+[]"
    )  # With no quote, backslash or #, it stays text in a Ruby string.
    return f'resource "{resource.name}" do\n  url "{url}"\n  sha256 "{resource.sha256}"\nend'


def _indented(stanzas: list[str]) -> str:
    return textwrap.indent("\n\n".join(stanzas), "  ")


def _ensure_nothing_to_lose(tap: Path) -> None:
    if not (tap.exists() and os.listdir(tap)):
        return
    if not ((tap / ".git").exists() and (tap / _FORMULA).exists()):
        raise Refused(f"{tap} holds something other than this tap. Name a new or empty directory.")
    if _git(tap, "status", "--porcelain", "--untracked-files=no"):
        raise Refused(f"{tap} has changes that are not committed. Commit or discard them first.")


def _git(tap: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=tap, stderr=subprocess.STDOUT, text=True)


if __name__ == "__main__":
    main()
