"""What may follow what on a command line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Switch:
    name: str  # With its dashes.
    summary: str
    value: str | None = None  # A placeholder, such as DIR, which also says how to complete it.
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verb:
    name: str
    summary: str
    verbs: tuple["Verb", ...] = ()
    switches: tuple[Switch, ...] = ()
    operands: tuple[str, ...] = ()  # Placeholders, in brackets when they can be left out.
