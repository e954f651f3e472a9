"""Providers' versions, and constraints on them.

Up to 0.12 Terraform reads these with hashicorp/go-version, and from 0.13 with the stricter
apparentlymart/go-versions. `flat` chooses the first.
"""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

from packaging.specifiers import Specifier
from packaging.version import Version

from shim.base.errors import ShimError

_VERSION = re.compile(r"(\d{1,18}(?:\.\d{1,18}){0,2})(?:-([\w.-]+))?(?:\+([\w.-]+))?", re.ASCII)
_TERM = re.compile(r"(~>|[<>!]=|[<>=]?)\s*(.*)", re.DOTALL)
_ORDER = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "~>": operator.ge,
}


@dataclass(frozen=True)
class PluginVersion:
    """A semantic version. Its labels are free text, where `packaging` allows only Python's."""

    numbers: Version
    preview: str = ""
    build: str = ""

    def __str__(self) -> str:
        numbers = f"{self.numbers.major}.{self.numbers.minor}.{self.numbers.micro}"
        return numbers + (self.preview and f"-{self.preview}") + (self.build and f"+{self.build}")

    @property
    def rank(self) -> tuple[Version, bool, list[tuple[bool, str]]]:
        labels = self.preview.split(".")
        return self.numbers, not self.preview, [(not x.isdigit(), x.zfill(32 * x.isdigit())) for x in labels]


UNVERSIONED = PluginVersion(Version("0.0.0"))


@dataclass(frozen=True)
class Constraint:
    operator: str
    release: PluginVersion
    written: str
    origin: str

    def __str__(self) -> str:
        return f'"{self.written}" ({self.origin})'


def parse(text: str) -> PluginVersion | None:
    match = _VERSION.fullmatch(text)
    return PluginVersion(Version(match[1]), match[2] or "", match[3] or "") if match else None


def constraints(text: str | None, origin: str, *, flat: bool) -> tuple[Constraint, ...]:
    if text is None or (flat and not text):
        return ()
    found = []
    for written in map(str.strip, text.split(",")):
        term = _TERM.fullmatch(written)
        release = term and parse(term[2].removeprefix("v") if flat else term[2])
        if not (term and release):
            raise ShimError(
                f'{origin}: "{text[:80]}" is not a version constraint. '
                'Write one such as "1.2.3", ">= 1.2, < 2.0" or "~> 1.2".'
            )
        found.append(Constraint(term[1] or "=", release, written, origin))
    return tuple(found)


def pinned(wanted: Sequence[Constraint]) -> PluginVersion | None:
    return next((constraint.release for constraint in wanted if constraint.operator == "="), None)


def objection(release: PluginVersion, wanted: Sequence[Constraint], *, flat: bool) -> str | None:
    """Why Terraform would not choose this version, as the end of a sentence about it."""
    for constraint in wanted:
        if not _meets(release, constraint, flat):
            return f"does not meet {constraint}"
    if not flat and release == UNVERSIONED:
        return "counts as no version at all"
    if not flat and release.preview and not pinned(wanted):
        return "is a pre-release, which only an exact constraint selects"
    return None


def _meets(release: PluginVersion, constraint: Constraint, flat: bool) -> bool:
    bound, sign = constraint.release, constraint.operator
    if sign == "=" and not flat:
        return release == bound  # Build labels and all.
    if not _ORDER[sign](release.rank, bound.rank):
        return False
    if flat and sign not in ("=", "!="):
        if release.preview:
            return bool(bound.preview) and release.numbers == bound.numbers
        if bound.preview and sign == "~>":
            return False
    if sign != "~>":
        return True
    if len(bound.numbers.release) == 1:
        return flat or release.numbers.major == bound.numbers.major
    return Specifier(f"~={bound.numbers}").contains(release.numbers)
