"""Values that can mean only one thing, and how the installer needs them spelt."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from shim.assets.config import knowledge
from shim.assets.config.fields import Change, Field
from shim.assets.config.knowledge import PROFILE, Vocabulary
from shim.assets.config.nodes import Mapping
from shim.assets.config.target import Target
from shim.installer.commands import INSTALL_CONFIG

if TYPE_CHECKING:
    from shim.assets.config.document import Document

UserAliases = tuple[tuple[str, str], ...]


def changes(name: str, document: "Document", target: Target, user: UserAliases) -> Iterator[Change]:
    if name == INSTALL_CONFIG:
        for root in document.roots:
            yield from _of_install_config(root, target, user)


def _of_install_config(root: Field, target: Target, user: UserAliases) -> Iterator[Change]:
    for vocabulary in knowledge.VOCABULARIES:
        for field in fields_of(root, vocabulary):
            for change in respelt(field, vocabulary, user):
                lenient = knowledge.TAKEN_IN_ANY_CASE.get(change.new)
                if not (lenient and target.since(lenient) and str(change.old).lower() == change.new.lower()):
                    yield change
    if target.before(knowledge.OMITTED_PROFILE_WORKS):
        for host in root.select(knowledge.HOSTS):
            if isinstance(host.value, Mapping) and not host.child("hardwareProfile"):
                steps = (*host.steps, "hardwareProfile")
                yield Change(steps, host.line, "hardware-profile-omitted", None, knowledge.DEFAULT_PROFILE)


def respelt(field: Field, vocabulary: Vocabulary, user: UserAliases) -> Iterator[Change]:
    old = field.text
    if old is not None and (new := meaning(old, vocabulary, user)) and new != old:
        yield Change(field.steps, field.line, vocabulary.id, old, new)


def fields_of(root: Field, vocabulary: Vocabulary) -> list[Field]:
    return [field for place in vocabulary.places for field in root.select(place)]


def meaning(text: str, vocabulary: Vocabulary, user: UserAliases = ()) -> str | None:
    """The value that the text stands for. A true value is never an alias, so one pass is enough."""
    if text in vocabulary.values:
        return text
    if vocabulary is PROFILE and (theirs := user_alias(text, user)) is not None:
        text = theirs
    return _spellings(vocabulary).get(_folded(text))


def user_alias(text: str, user: UserAliases) -> str | None:
    alike = (profile for alias, profile in user if _folded(alias) == _folded(text))
    return dict(user).get(text, next(alike, None))


def table() -> str:
    """The table in docs/install-config.md: `python -m shim.assets.config.aliases` prints it."""
    rows = ["| Field | Values | Aliases |", "|---|---|---|"]
    for vocabulary in knowledge.VOCABULARIES:
        cells = (
            (f"`{place}`" for place in vocabulary.places),
            (f"`{value}`" for value in vocabulary.values),
            (f"{f'`{alias}`' if alias else 'no value'} for `{value}`" for alias, value in vocabulary.aliases),
        )
        rows.append("| " + " | ".join(", ".join(cell) for cell in cells) + " |")
    return "\n".join(rows)


@cache
def _spellings(vocabulary: Vocabulary) -> dict[str, str]:
    pairs = (*((value, value) for value in vocabulary.values), *vocabulary.aliases)
    return {_folded(spelling): value for spelling, value in pairs}


def _folded(text: str) -> str:
    return text.strip().lower().replace("_", "-")


if __name__ == "__main__":
    print(table())
