"""Listing what lies in the places where a plugin might be."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shim.base.findings import Finding, Severity
from shim.plugins import places
from shim.plugins.addresses import PREFIX
from shim.plugins.places import Search

_DEEPEST = 8  # A package is five directories down.
_MOST_ENTRIES = 20_000


@dataclass(frozen=True)
class FoundPath:
    path: Path
    tree: Path | None = None  # The plugin directory that it is somewhere below.
    directory: bool = False
    links: tuple[Path, ...] = ()  # The directories on the way down that are symbolic links.

    @property
    def parts(self) -> tuple[str, ...]:
        return self.path.relative_to(self.tree or self.path.parent).parts


@dataclass(frozen=True)
class Survey:
    entries: tuple[FoundPath, ...]  # Those of searched trees first, in the order that Terraform meets them.
    findings: tuple[Finding, ...]


def take(search: Search) -> Survey:
    found: dict[Path, FoundPath] = {}
    findings: list[Finding] = []
    walked = set()
    for tree in places.plugin_trees(search):
        if (real := os.path.realpath(tree)) in walked and tree not in search.directories:
            continue
        walked.add(real)
        # From 0.13 one unreadable directory spoils the whole of a searched tree.
        fatal = tree in search.directories and not search.terraform.flat
        for count, item in enumerate(_walk(FoundPath(tree, tree, True), (real,))):
            if count == _MOST_ENTRIES:
                message = f"{tree} holds over {_MOST_ENTRIES} entries, and the rest were not looked at."
                findings.append(
                    Finding("directory-too-large", Severity.WARNING, message, "Keep only plugins there.")
                )
                break
            if isinstance(item, OSError):
                findings.append(_unreadable(item, fatal=fatal))
            else:
                found.setdefault(item.path, item)
    for shelf in places.shelves(search):
        if (real := os.path.realpath(shelf)) not in walked or shelf in search.directories:
            walked.add(real)
            for path in _named_as_providers(shelf):
                found.setdefault(path, FoundPath(path))
    return Survey(tuple(found.values()), tuple(findings))


def _walk(parent: FoundPath, above: tuple[str, ...]) -> Iterator[FoundPath | OSError]:
    try:
        names = sorted(os.listdir(parent.path))
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(parent.path):
            yield FileNotFoundError(None, "it is a broken link", str(parent.path))
        return
    except OSError as error:
        yield error
        return
    for path in (parent.path / name for name in names):
        directory = os.path.isdir(path)
        links = (*parent.links, path) if directory and os.path.islink(path) else parent.links
        yield (entry := FoundPath(path, parent.tree, directory, links))
        if directory and len(above) < _DEEPEST and (real := os.path.realpath(path)) not in above:
            yield from _walk(entry, (*above, real))


def _named_as_providers(shelf: Path) -> list[Path]:
    try:
        paths = [shelf / name for name in sorted(os.listdir(shelf)) if name.lower().startswith(PREFIX)]
    except OSError:
        return []  # PATH often names directories that are absent, or someone else's.
    return [path for path in paths if not os.path.isdir(path)]


def _unreadable(error: OSError, *, fatal: bool) -> Finding:
    denied = isinstance(error, PermissionError)
    return Finding(
        "directory-unreadable",
        Severity.ERROR if fatal and denied else Severity.WARNING,
        f"cannot look for plugins here: {error.strerror}.",
        "Make it readable, or move it away." if denied else "Fix it, or remove it.",
        str(error.filename),
    )
