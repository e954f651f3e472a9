"""Why Terraform passes over a file."""

from dataclasses import dataclass
from enum import StrEnum


class ReasonId(StrEnum):
    DIRECTORY = "directory"
    SOURCE = "source"
    NAME = "name"
    UNVERSIONED = "unversioned"
    CONSTRAINT = "constraint"
    PLATFORM = "platform"
    CONTENT = "content"
    EXECUTE_BIT = "execute-bit"
    CHECKSUM = "checksum"
    OUTRANKED = "outranked"


@dataclass(frozen=True)
class Reason:
    id: ReasonId
    message: str
