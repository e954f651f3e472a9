"""Telling a config that the installer wrote over the user's from the user's own.

`create install-config` writes the config back with its secrets filled in and its comments gone. The backup
that was made before it notes a checksum of the result, so that no later backup takes it for the user's.
"""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from shim.assets import inputs
from shim.assets.backups import Backup
from shim.assets.config import document, references, source, splice
from shim.assets.config.document import Document
from shim.assets.config.fields import Field, Steps
from shim.base import json_files

NOTE = ".rewritten.json"
_FORMAT = 1


def note(backup: Path, rewritten: dict[str, bytes]) -> None:
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in rewritten.items()}
    json_files.write(backup / NOTE, _FORMAT, {"files": digests})


def as_written(directory: Path, name: str, content: bytes, earlier: Sequence[Backup]) -> bytes:
    """The config as the user would have it kept. `earlier`: the directory's backups, newest first."""
    if (own := _replaced_by(name, content, earlier)) is not None:
        return own
    for rewritten in inputs.copies_in_state(directory).get(name, ()):
        if (own := _replaced_by(name, rewritten, earlier)) is not None:
            return _with_references(content, rewritten, own)
    return content


def _replaced_by(name: str, rewritten: bytes, earlier: Iterable[Backup]) -> bytes | None:
    """The user's file, over which the installer wrote this."""
    digest = hashlib.sha256(rewritten).hexdigest()
    for backup in earlier:
        digests = (json_files.read(backup.folder / NOTE, _FORMAT) or {}).get("files")
        if isinstance(digests, dict) and digests.get(name) == digest and name in backup.files:
            return (backup.folder / name).read_bytes()
    return None


def _with_references(edited: bytes, rewritten: bytes, own: bytes) -> bytes:
    """The user has edited the installer's file. Each value that was filled in becomes a reference again."""
    current, filled, template = map(_parsed, (edited, rewritten, own))
    if not (current and filled and template):
        return edited
    reference_for = {}
    for reference in references.scan(template):
        if isinstance(reference, references.Reference) and (value := _text_at(filled, reference.steps)):
            reference_for[references.kind_of(reference.steps), value] = reference.text
    values = {}
    for field in references.fields_of(current):
        if text := reference_for.get((references.kind_of(field.steps), field.text or "")):
            values[field.steps] = text
    try:
        return current.source.encode(splice.edited(current, values))
    except splice.Inexact:
        return edited


def _parsed(content: bytes) -> Document | None:
    try:
        return document.of_text(Path(), source.decode(content).text)
    except source.Unreadable:
        return None


def _text_at(config: Document, steps: Steps) -> str | None:
    """The installer spells each key its own way."""
    fields: list[Field] = config.roots[:1]
    for step in steps[1:]:
        children = (child for field in fields for child in field.children())
        fields = [child for child in children if str(child.steps[-1]).casefold() == str(step).casefold()]
    return fields[0].text if fields else None
