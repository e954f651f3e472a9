"""BareMetalHost manifests. They reach the cluster as written, and its operator knows no profile aliases."""

import os
from collections.abc import Iterator
from pathlib import Path

from shim.assets.config import aliases, knowledge, source
from shim.assets.config.document import Document
from shim.assets.config.fields import Change
from shim.assets.config.parsing import parse
from shim.assets.config.pending import own_files
from shim.base import log


def with_profiles(directory: Path) -> Iterator[Document]:
    set_aside = own_files(directory)
    for path in _files(directory):
        try:
            text = source.read(set_aside.get(path, path))
            if "BareMetalHost" in text.text and "hardwareProfile" in text.text:
                yield Document(path, text, parse(text.text, every_document=True))
        except source.Unreadable as problem:
            log.debug(f"leaving {path} to the installer: {problem}")


def changes(document: Document, user: aliases.UserAliases) -> Iterator[Change]:
    for root in document.roots:
        for resource in (root, *root.select("items[]")):
            if resource.text_at("kind") == "BareMetalHost":
                for field in resource.select("spec.hardwareProfile"):
                    if field.text:  # Here an empty profile is right: the operator then chooses one.
                        yield from aliases.respelt(field, knowledge.PROFILE, user)


def _files(directory: Path) -> Iterator[Path]:
    for folder in knowledge.MANIFEST_FOLDERS:
        try:
            names = sorted(os.listdir(directory / folder))
        except OSError:
            continue
        for name in names:
            if name.endswith(knowledge.SUFFIXES) and name.isprintable():  # Messages name the file.
                yield directory / folder / name
