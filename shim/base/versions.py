"""OpenShift's and OKD's version names. Most are not PEP 440, so each is mapped to it for ordering."""

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import packaging.version

PAYLOADS = ("amd64", "arm64", "ppc64le", "s390x", "multi")

_LONGEST = 100  # A name becomes part of a file's name.
_STAGES = {"ec": "a", "fc": "b", "rc": "rc"}
_UNSTAMPED = "0.0.0-unstamped-"


class Version(NamedTuple):
    text: str  # With no leading `v`.
    numbers: tuple[int, int, int]  # (0, 0, 0) for a build that belongs to no release.
    suffix: str = ""  # What PEP 440 would put after the numbers.
    stream: str | None = None  # Of a dated build: `4.10.0-0.nightly-arm64`.

    def __str__(self) -> str:
        return self.text

    @property
    def product(self) -> str:
        return "okd" if "okd" in self.text else "ocp"

    @property
    def minor(self) -> tuple[int, int]:
        return self.numbers[:2]

    @property
    def numbered(self) -> bool:
        """False for a development build, whose name says nothing of its age."""
        return any(self.numbers)

    @property
    def nightly(self) -> bool:
        """Whether it is a nightly or CI build. OKD gave dated names to real releases."""
        return self.stream is not None and self.product == "ocp"

    @property
    def final(self) -> bool:
        return self.numbered and not self.nightly and not self.suffix.startswith(tuple(_STAGES.values()))

    def _order(self) -> tuple["packaging.version.Version", str]:
        import packaging.version

        return packaging.version.Version(".".join(map(str, self.numbers)) + self.suffix), self.text

    def __lt__(self, other: object) -> bool:
        return self._order() < other._order() if isinstance(other, Version) else NotImplemented

    def __le__(self, other: object) -> bool:
        return self == other or self < other

    def __gt__(self, other: object) -> bool:
        return other < self if isinstance(other, Version) else NotImplemented

    def __ge__(self, other: object) -> bool:
        return self == other or self > other


def parse(text: str) -> Version | None:
    """None for anything but the full name of one release. What parses is safe in a path or URL."""
    text = text.removeprefix("v")
    if len(text) > _LONGEST or not text.isascii():
        return None
    if text.startswith(("unreleased-", _UNSTAMPED)):
        return Version(text, (0, 0, 0), ".dev0") if re.fullmatch(r"[\w.-]+", text) else None
    head, dash, tail = text.partition("-")
    parts = head.split(".")
    if len(parts) != 3 or not all(part.isdigit() and str(int(part)) == part for part in parts):
        return None
    numbers = (int(parts[0]), int(parts[1]), int(parts[2]))
    if not dash:
        return Version(text, numbers)
    if match := re.fullmatch(r"(?:okd(?:-scos)?\.)?(ec|fc|rc)\.(\d+)", tail):
        return Version(text, numbers, f"{_STAGES[match[1]]}{match[2]}")
    if match := re.fullmatch(r"okd(?:-scos)?\.(\d+)", tail):
        return Version(text, numbers, f".post{match[1]}")
    if match := re.fullmatch(r"(0\.[a-z][a-z0-9.-]*?)-(\d{4}-\d\d-\d\d-\d{6})(-[a-z0-9-]+)?", tail):
        return Version(text, numbers, f".dev{match[2].replace('-', '')}", f"{head}-{match[1]}")
    return None


def numbers_in(name: str) -> tuple[int, ...] | None:
    """The numbers that any name of a release holds: (4, 18, 3) for 4.18.3-dirty, (4, 18) for stable-4.18."""
    match = re.match(r"(?:[a-z]+-|v)?(\d{1,3})\.(\d{1,3})(?:\.(\d{1,9}))?(?![\d.])", name, re.ASCII)
    if match is None or "/" in name:
        return None
    numbers = tuple(int(part) for part in match.groups() if part is not None)
    return numbers if any(numbers) else None


def spelt(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def for_unstamped(digest: str) -> Version:
    """A name for a build that has none, which `+VERSION` accepts."""
    return Version(_UNSTAMPED + digest[:12], (0, 0, 0), ".dev0")


def payload_of(stream: str) -> str:
    """A stream holds one payload architecture, and names it unless it is amd64."""
    last = stream.rpartition("-")[2]
    return last if last in PAYLOADS else "amd64"
