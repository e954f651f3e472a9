"""A provider's source address, HOST/NAMESPACE/NAME."""

import re
from typing import NamedTuple

PREFIX = "terraform-provider-"
_WORD = r"[^\W_](?:[\w-]{0,98}[^\W_])?"
_SOURCE = re.compile(rf"(?:(?:({_WORD}(?:\.{_WORD}){{0,20}}(?::\d{{1,5}})?)/)?({_WORD})/)?({_WORD})")


class ProviderAddress(NamedTuple):
    host: str  # Empty, like the namespace, up to Terraform 0.12, which has only names.
    namespace: str
    name: str

    def __str__(self) -> str:
        return "/".join(filter(None, self))

    def matches(self, pattern: str, registry: str) -> bool:
        """Against an `include` or `exclude` of the CLI configuration."""
        parts = pattern.lower().split("/")
        parts = [registry, *parts] if len(parts) == 2 else parts
        return len(parts) == 3 and all(part in ("*", own) for part, own in zip(parts, self, strict=True))


def parse(source: str, registry: str) -> ProviderAddress | None:
    match = _SOURCE.fullmatch(source.lower())
    if not match:
        return None
    return ProviderAddress((match[1] or registry).removesuffix(":443"), match[2] or "hashicorp", match[3])


def is_name(text: str) -> bool:
    return bool(re.fullmatch(_WORD, text))
