"""Reading the schema of install-config.yaml out of an installer, without running it.

It is what `openshift-install explain` prints: a CustomResourceDefinition, held from 4.5 on as one of some
hundreds of gzip streams.
"""

import os
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml

from shim.executables.program import Damaged
from shim.installer import shapes
from shim.installer.binary import Binary
from shim.installer.contents import Installer
from shim.installer.shapes import Shape

LARGEST = 8 << 20  # That of 5.0 is half a megabyte.
_GZIP_START = b"\x1f\x8b\x08\x00\x00\x00\x00\x00"  # No flags, and no time.
_GZIP = zlib.MAX_WBITS | 16
_NAME = b"name: installconfigs.install.openshift.io"
_HEAD = 1024  # The name is this close to the start.
_MOST_STREAMS = 20_000
_DEEPEST = 100
_SCALARS = {
    "string": shapes.TEXT,
    "integer": shapes.INTEGER,
    "number": shapes.NUMBER,
    "boolean": shapes.BOOLEAN,
}


def read(installer: Installer) -> Shape | None:
    """None if it holds no schema. Raises `Damaged`."""
    parts = [range(part.offset, part.offset + part.size) for part in installer.parts]
    with installer.path.open("rb", buffering=0) as file:
        binary = Binary(file.fileno(), os.fstat(file.fileno()).st_size)
        streams = islice(binary.search([_GZIP_START], range(binary.size), skip=parts), _MOST_STREAMS)
        start = next((at for _, at in streams if _is_schema(binary, at)), None)
        if start is None:
            return None
        text = _inflated(binary.read(start, LARGEST))
    try:
        return _of_definition(_loaded(text))
    except (yaml.YAMLError, LookupError, TypeError, AttributeError, StopIteration):
        raise Damaged("it is not a schema") from None


def _is_schema(binary: Binary, at: int) -> bool:
    try:
        return _NAME in zlib.decompressobj(_GZIP).decompress(binary.read(at, 2 * _HEAD), _HEAD)
    except zlib.error:
        return False


def _inflated(stream: bytes) -> bytes:
    inflater = zlib.decompressobj(_GZIP)
    try:
        text = inflater.decompress(stream, LARGEST)
    except zlib.error:
        raise Damaged("it does not inflate") from None
    if not inflater.eof:
        raise Damaged(f"it does not end within {LARGEST >> 20} MB")
    return text


def _loaded(text: bytes) -> Any:
    """With every scalar as text. `yaml.load` would follow any alias, and crash on deep nesting."""
    events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return _value(next(event for event in events if isinstance(event, yaml.NodeEvent)), events, 0)


def _value(event: yaml.Event, events: Iterator[yaml.Event], depth: int) -> Any:
    if isinstance(event, yaml.ScalarEvent):
        return event.value
    if isinstance(event, yaml.AliasEvent) or depth > _DEEPEST:
        raise Damaged("it is not a schema")
    members = []
    while not isinstance(following := next(events), yaml.CollectionEndEvent):
        members.append(_value(following, events, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return members
    return dict(zip(members[::2], members[1::2], strict=True))


def _of_definition(definition: Any) -> Shape:
    spec = definition["spec"]
    holder = spec.get("validation") or spec["versions"][0]["schema"]
    shape = _shape(holder["openAPIV3Schema"])
    if not (isinstance(shape, dict) and "platform" in shape):
        raise Damaged("it is not a schema")
    return shape | {"metadata": shapes.METADATA}


def _shape(node: Any) -> Shape:
    """Keys, types and listed values. The rest, such as `required`, does not match what installers do."""
    kind = node.get("type")
    if node.get("x-kubernetes-preserve-unknown-fields") == "true":
        return shapes.ANY
    if kind == "object":
        members = {key: _shape(inner) for key, inner in node.get("properties", {}).items()}
        others = node.get("additionalProperties", "false")
        if others != "false":
            members[shapes.OTHER_KEYS] = shapes.ANY if others == "true" else _shape(others)
        return members
    if kind == "array":
        return [_shape(node.get("items", {}))]
    # Where a field and its type each list values, they often differ.
    values = [value for each in (node, *node.get("allOf", ())) for value in each.get("enum", ()) if value]
    if kind == "string" and values:
        return shapes.one_of(list(dict.fromkeys(values)))
    return _SCALARS.get(kind, shapes.ANY)
