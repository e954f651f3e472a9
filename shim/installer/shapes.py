"""What may stand at each place in a config. A shape is plain JSON, so that a cached one is read in no time.

{"key": SHAPE}      a mapping with these keys, where "*" stands for any other
[SHAPE]             a list
"text"              or another of the words below
"text:One|Other"    text for which the schema lists these values
"""

from typing import NamedTuple

Shape = str | list["Shape"] | dict[str, "Shape"]

ANY = "any"
TEXT = "text"
INTEGER = "integer"
NUMBER = "number"
BOOLEAN = "boolean"
OTHER_KEYS = "*"

# Kubernetes's ObjectMeta, which schemas leave undescribed.
METADATA: Shape = {
    **dict.fromkeys(("name", "namespace", "generateName", "clusterName"), TEXT),
    **dict.fromkeys(("uid", "resourceVersion", "selfLink"), TEXT),
    "labels": {OTHER_KEYS: TEXT},
    "annotations": {OTHER_KEYS: TEXT},
    **dict.fromkeys(("generation", "creationTimestamp", "deletionTimestamp"), ANY),
    **dict.fromkeys(("deletionGracePeriodSeconds", "ownerReferences", "finalizers", "managedFields"), ANY),
}


class Schema(NamedTuple):
    """What an installer tells of install-config.yaml."""

    shape: Shape | None
    lacking: str = ""  # Why there is no shape.


def one_of(values: list[str]) -> Shape:
    return f"{TEXT}:{'|'.join(values)}"


def is_text(shape: Shape) -> bool:
    return isinstance(shape, str) and shape.startswith(TEXT)


def values_of(shape: Shape) -> list[str]:
    """Empty if any value will do."""
    listed = shape.partition(":")[2] if isinstance(shape, str) else ""
    return listed.split("|") if listed else []


def member(shape: dict[str, Shape], key: str) -> Shape | None:
    """As Go finds it: in any letter case."""
    if key in shape:
        return shape[key]
    folded = key.casefold()
    alike = (inner for name, inner in shape.items() if name.casefold() == folded)
    return next(alike, shape.get(OTHER_KEYS))
