"""The slips in an install-config.yaml that cost most. The installer validates everything else."""

import re
from collections.abc import Iterator

from shim.assets.config import aliases, credentials, hosts, knowledge, syntax
from shim.assets.config.document import Document
from shim.assets.config.fields import Field, shown
from shim.assets.config.knowledge import spelt
from shim.assets.config.nodes import Mapping, Scalar, Sequence, resolve
from shim.assets.config.parsing import Duplicate
from shim.assets.config.problems import Problem
from shim.assets.config.target import Target

# The places that the shim itself looks into.
_SHAPES = {
    "platform": Mapping,
    "platform.baremetal": Mapping,
    "platform.baremetal.hosts": Sequence,
    knowledge.HOSTS: Mapping,
    "controlPlane": Mapping,
    "compute": Sequence,
    "compute[]": Mapping,
    "networking": Mapping,
}
_SHAPE_ADVICE = {
    Mapping: ("a mapping", "Write its keys below it, indented, as `key: value`."),
    Sequence: ("a list", "Start each of its items with `- `."),
}


def problems(document: Document, target: Target, user: aliases.UserAliases) -> Iterator[Problem]:
    yield from _later_documents(document)
    root = next(iter(document.roots), None)
    if root is None or root.null:
        fix = "Write the config, bring it back with `oi-shim config restore`, or remove the file."
        yield Problem("config-empty", True, "there are no settings in it.", fix, None)
        return
    if not isinstance(root.value, Mapping):
        kind = "a list" if isinstance(root.value, Sequence) else "one piece of text"
        fix = "A config starts with `apiVersion: v1`, at the left margin."
        yield Problem("config-shape", True, f"it holds {kind}, not a mapping of settings.", fix, root.line)
        return
    yield from (_duplicate(duplicate, target) for duplicate in document.tree.duplicates)
    yield from _shapes(root)
    yield from _odd_spaces(document, root)
    yield from hosts.problems(root, target, user)
    yield from credentials.problems(root)
    yield from _new_keys(root, target)
    yield from _network_type(root, target)
    yield from _architectures(root, target)


def _later_documents(document: Document) -> Iterator[Problem]:
    text, at = document.source.text, document.tree.end
    for line in text[at:].splitlines(keepends=True):
        if line.removeprefix("---").removeprefix("...").partition("#")[0].strip():
            message = "the installer reads only the first YAML document, and ignores everything from here on."
            fix = "If these are settings, remove the `---` or `...` above them."
            yield Problem("yaml-later-document", False, message, fix, syntax.line_at(text, at))
            return
        at += len(line)


def _duplicate(duplicate: Duplicate, target: Target) -> Problem:
    first, second = resolve(duplicate.first.key), resolve(duplicate.second.key)
    assert isinstance(first, Scalar) and isinstance(second, Scalar)
    # `1` and `"1"`, or `on` and `"on"`, are different keys to go-yaml.
    text_either_way = re.fullmatch(r"(?i)(?!(y|n|yes|no|on|off|true|false|null)$)[a-z].*", first.text)
    alike = first.tag == second.tag and (bool(first.style) == bool(second.style) or bool(text_either_way))
    fatal = knowledge.DUPLICATE_KEYS_FATAL
    how = "both by a `<<` merge and again" if duplicate.through_merge else "twice"
    lines = " and ".join(map(str, sorted({duplicate.first.key.line, duplicate.second.key.line})))
    return Problem(
        "yaml-duplicate-key",
        alike and target.since(fatal),
        f"{shown(first.text)} is set {how} (line {lines}), which installers reject from {spelt(fatal)}.",
        "Keep one of the two." + (" A merged key cannot be overridden." if duplicate.through_merge else ""),
        duplicate.line,
    )


def _shapes(root: Field) -> Iterator[Problem]:
    for place, shape in _SHAPES.items():
        for field in root.select(place):
            if not (field.null or isinstance(field.value, shape)):
                kind, fix = _SHAPE_ADVICE[shape]
                yield Problem("config-shape", True, f"{field} must be {kind}.", fix, field.line)


def _odd_spaces(document: Document, root: Field) -> Iterator[Problem]:
    """Text pasted from a web page may still be YAML, with keys that no installer knows."""
    if document.source.text.isascii():
        return
    for field in root.descendants():
        if isinstance(key := field.steps[-1], str) and (odd := re.search("[\xa0\u200b\ufeff]", key)):
            message = (
                f"a key here holds the invisible character U+{ord(odd[0]):04X}, so it will not be recognised."
            )
            yield Problem(
                "yaml-invisible", False, message, "Retype it, and any lines like it.", field.key_line
            )
            return


def _new_keys(root: Field, target: Target) -> Iterator[Problem]:
    if target.version is None:
        return
    fatal = target.version[:2] in knowledge.UNKNOWN_KEYS_FATAL
    for place, (release, older) in knowledge.NEW_KEYS.items():
        for field in root.select(place) if target.before(release) else ():
            yield Problem(
                "key-too-new",
                fatal,
                f"{field} came with {spelt(release)}; this installer, {spelt(target.version[:2])}, "
                + ("rejects it." if fatal else "ignores it."),
                (f"Use {older}" if older else "Remove it") + ", or use a newer installer.",
                field.key_line,
            )


def _network_type(root: Field, target: Target) -> Iterator[Problem]:
    # The old spelling, `type`, counts only where `networkType` says nothing.
    field = next((field for field in aliases.fields_of(root, knowledge.NETWORK_TYPE) if field.text), None)
    for name, release in knowledge.REMOVED_NETWORK_TYPES.items():
        if field and str(field.text).lower() == name.lower() and not target.before(release):
            yield Problem(
                "network-type-removed",
                target.since(release),
                f"installers reject the network type {name} from {spelt(release)}.",
                "Use OVNKubernetes, which builds a different cluster, or an older installer.",
                field.line,
            )


def _architectures(root: Field, target: Target) -> Iterator[Problem]:
    payload = aliases.meaning(target.payload or "", knowledge.ARCHITECTURE)
    for field in aliases.fields_of(root, knowledge.ARCHITECTURE):
        stated = aliases.meaning(field.text or "", knowledge.ARCHITECTURE)
        if payload and stated and stated != payload:
            yield Problem(
                "architecture-not-in-payload",
                True,
                f"{field} is {stated}, but this installer's release runs only on {payload}.",
                f"Write {payload}, or fetch another installer with --shim-payload-arch {stated} (or multi).",
                field.line,
            )
