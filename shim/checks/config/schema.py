"""Keys and values that do not fit the installer's schema."""

import os
import re
from collections.abc import Iterator

from shim.assets.config import aliases, knowledge, outlines, scalars
from shim.assets.config.fields import Field, Steps, dotted, shown
from shim.assets.config.nodes import Alias, Mapping, Scalar, Sequence
from shim.assets.config.outlines import Slot
from shim.assets.config.target import Target
from shim.base.findings import Finding, Severity
from shim.base.versions import spelt
from shim.checks.facts import ConfigFile, Facts
from shim.checks.registry import NotChecked, Result, config_check
from shim.installer import shapes
from shim.installer.commands import CONFIGS, INSTALL_CONFIG
from shim.installer.shapes import Shape

_SUBJECT = "keys and types"
_NEEDED = {
    shapes.INTEGER: ("a whole number", "Write only digits, with no quotes."),
    shapes.NUMBER: ("a number", "Write only the number, with no quotes."),
    shapes.BOOLEAN: ("true or false", "Write one of the two, with no quotes."),
}


@config_check(
    "schema",
    _SUBJECT,
    {
        "key-unknown": "A key is misspelt or misplaced. An error where this installer rejects it",
        "key-too-new": "A key came with a later release than this installer",
        "config-shape": "A list, a mapping or a single value stands where another belongs",
        "value-wrong-type": "Text stands where a number or a boolean belongs",
        "value-unknown": "A value is not one of those that the field takes",
    },
    configs=CONFIGS,
)
def against_schema(config: ConfigFile, facts: Facts) -> Iterator[Result]:
    target = facts.target
    has_schema = config.name == INSTALL_CONFIG and target.schema.shape is not None
    if config.name == INSTALL_CONFIG and not has_schema:
        yield NotChecked(f"{INSTALL_CONFIG}'s {_SUBJECT}", target.schema.lacking)
    unknown = []
    for slot in outlines.slots(config.root, outlines.of(config.name, target)):
        if slot.shape is None:
            unknown.append(slot)
        elif finding := _of_type(config, slot.field, slot.shape) or _of_value(config, slot, target):
            yield finding
    too_new = _too_new(config, target, unknown if has_schema else None)
    yield from too_new.values()
    if unknown := [slot for slot in unknown if slot.field.steps not in too_new]:
        yield from _of_unknown_keys(config, unknown, target)


def _is_known_release(target: Target) -> bool:
    return target.version is not None and target.version[:2] <= knowledge.NEWEST_RELEASE


def _rejects_unknown_keys(config: ConfigFile, target: Target) -> bool:
    """Whether this installer is sure to."""
    if target.version is None:
        return False
    if config.name != INSTALL_CONFIG:
        return _is_known_release(target)
    if target.since(knowledge.UNKNOWN_KEYS_FATAL_AGAIN):
        return not os.environ.get(knowledge.INVOKER)
    return target.version[:2] == knowledge.UNKNOWN_KEYS_FATAL


def _too_new(config: ConfigFile, target: Target, unknown: list[Slot] | None) -> dict[Steps, Finding]:
    """By their steps. `unknown`: what the installer's own schema lacks, which outranks its version."""
    lacking = None if unknown is None else {slot.field.steps for slot in unknown}
    rejects = _rejects_unknown_keys(config, target)
    found: dict[Steps, Finding] = {}
    for place, (release, older) in knowledge.NEW_KEYS[config.name].items():
        if target.version is None or not target.before(release):
            continue
        effect = f"this installer, {spelt(target.version[:2])}, {'rejects' if rejects else 'ignores'} it"
        fix = f"Use {older}, or use a newer installer." if older else "Remove it, or use a newer installer."
        for field in config.root.select(place):
            if lacking is None or field.steps in lacking:
                message = f"{field} came with {spelt(release)}; {effect}."
                severity = Severity.error_if(rejects)
                found[field.steps] = config.finding("key-too-new", severity, message, fix, field.key_line)
    return found


def _of_unknown_keys(config: ConfigFile, unknown: list[Slot], target: Target) -> Iterator[Finding]:
    from shim.assets.config.suggestions import Suggester

    suggester = Suggester(config.name, config.root, target)
    rejects = _rejects_unknown_keys(config, target)
    tolerates = config.name == INSTALL_CONFIG and not rejects
    anchors = _used_anchors(config.root)
    for slot in unknown:
        field = slot.field
        severity, fix = Severity.error_if(rejects), suggester.for_key(slot)
        if _is_template(field, anchors):
            if tolerates:
                continue
            fix = "Move each anchor (&) in it to the first place that uses it, and remove the key."
        if rejects:
            message = f"{_named(field)} is not a key that this installer knows, so it rejects the file."
        elif tolerates and target.version:
            message = f"{_named(field)} is not a key that this installer knows, so it has no effect."
        else:
            message = f"{_named(field)} is not a known key."
        if not fix and config.name != INSTALL_CONFIG and not rejects:
            severity, fix = (
                Severity.NOTE,
                f"Remove it, unless it is newer than {spelt(knowledge.NEWEST_RELEASE)}.",
            )
        fix = fix or "Correct its spelling or indentation, or remove it."
        yield config.finding("key-unknown", severity, message, fix, field.key_line)


def _named(field: Field) -> str:
    """A comma or a line break can turn part of a password into a key."""
    value = field.node
    is_bare = isinstance(value, Scalar) and value.start == value.end
    holds_secrets = any(str(step).casefold() in knowledge.LOGIN_SECTIONS for step in field.steps[-3:-1])
    if re.fullmatch(r"[\w.-]{1,50}", str(field.steps[-1])) and not (is_bare and holds_secrets):
        return str(field)
    return f"a word under {dotted(field.steps[:-1])}" if len(field.steps) > 2 else "the word here"


def _used_anchors(root: Field) -> set[int]:
    """Where each value that an alias stands for starts."""
    starts, waiting = set(), [root.node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Alias):
            starts.add(node.target.start)
        elif isinstance(node, Sequence):
            waiting += node.items
        elif isinstance(node, Mapping):
            waiting += (pair.value for pair in node.pairs)
    return starts


def _is_template(field: Field, anchors: set[int]) -> bool:
    """A top-level key that is there only to hold anchors."""
    if len(field.steps) != 2:
        return False
    if str(field.steps[1]).startswith("x-"):
        return True
    span = range(field.node.start, field.node.end)
    starts = (each.node.start for each in (field, *field.descendants()))
    return any(start in anchors and start in span for start in starts)


def _of_type(config: ConfigFile, field: Field, shape: Shape) -> Finding | None:
    value = field.value
    if shape == shapes.ANY or field.null:
        return None
    if isinstance(shape, dict):
        if isinstance(value, Mapping):
            return None
        fix = "Write its keys below it, indented, as `key: value`, with no `- ` before them."
        return config.error("config-shape", f"{field} must be a mapping.", fix, field.line)
    if isinstance(shape, list):
        if isinstance(value, Sequence):
            return None
        fix = "Start each of its items with `- `, on a line of its own."
        return config.error("config-shape", f"{field} must be a list.", fix, field.line)
    if not isinstance(value, Scalar):
        return _of_collection_for_scalar(config, field)
    if shapes.is_text(shape) or value.tag or _is_a(scalars.meaning(value), shape):
        return None
    kind, fix = _NEEDED[shape]
    return config.error("value-wrong-type", f"{field} must be {kind}.", fix, field.line)


def _of_collection_for_scalar(config: ConfigFile, field: Field) -> Finding | None:
    key = str(field.steps[-1]).casefold()
    if key == "pullsecret" and config.name == INSTALL_CONFIG:
        return None  # The check of the pull secret says more.
    if isinstance(field.value, Sequence):
        message, fix = (
            f"{field} must be one value, not a list.",
            "Write it after the colon, with no `- ` or `[`.",
        )
        if key == "noproxy":
            fix = "Join the names with commas, and no spaces."
    else:
        message = f"{field} must be one value, not a mapping."
        fix = "Check the indentation below it. Put a value that holds `{` or `: ` in quotes."
    return config.error("config-shape", message, fix, field.line)


def _is_a(value: str | bool | int | float, shape: str) -> bool:
    if isinstance(value, bool):
        return shape == shapes.BOOLEAN
    if isinstance(value, str) or shape == shapes.BOOLEAN:
        return False
    return shape == shapes.NUMBER or float(value).is_integer()


def _of_value(config: ConfigFile, slot: Slot, target: Target) -> Finding | None:
    values = shapes.values_of(slot.shape or shapes.ANY)
    text = slot.field.text if values else None
    if not text or text in values:
        return None
    place = dotted(slot.field.steps, numbered=False).casefold()
    if place.endswith(knowledge.INCOMPLETE_VALUE_LISTS):
        return None
    if vocabulary := aliases.vocabulary_at(config.name, place):
        if aliases.meaning(text, vocabulary):
            return None
        values = list(vocabulary.values)
    from shim.assets.config.suggestions import nearest

    meant = nearest(text, values)
    fix = f'Did you mean "{meant}"?' if meant else f"Write one of: {', '.join(values)}."
    message = f"{slot.field} does not take the value {shown(text)}."
    sure = place in knowledge.ENFORCED_VALUE_LISTS and target.command.method != "image-based"
    sure = sure and _is_known_release(target)
    return config.finding("value-unknown", Severity.error_if(sure), message, fix, slot.field.line)
