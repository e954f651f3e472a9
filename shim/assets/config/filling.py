"""Looking up what the references in a config stand for."""

from collections.abc import Iterable
from typing import NamedTuple

from shim.assets.config import credentials, references
from shim.assets.config.edits import Edit
from shim.assets.config.fields import Steps, dotted
from shim.base import log
from shim.base.errors import ShimError
from shim.base.findings import Finding, Severity


class Filling(NamedTuple):
    values: dict[Steps, str | None]  # For each reference. None if it is missing, or was not looked up.
    findings: tuple[Finding, ...] = ()
    unknown: tuple[str, ...] = ()  # Secrets that cannot be looked up without a prompt.

    def __repr__(self) -> str:
        return f"Filling({len(self.values)} values)"


def postponed(edits: Iterable[Edit]) -> Filling:
    """Before the pre-hooks have run: one of them may yet provide a secret."""
    return Filling({reference.steps: None for edit in edits for reference in edit.references})


def look_up(edits: Iterable[Edit], *, may_prompt: bool) -> Filling:
    answers: dict[str, str | ShimError | None] = {}
    values: dict[Steps, str | None] = {}
    findings = []
    for edit in edits:
        for steps, line, name in edit.references:
            is_first = name not in answers
            if is_first:
                answers[name] = _secret(name, may_prompt)
            answer = answers[name]
            values[steps] = answer if isinstance(answer, str) else None
            needs = f'{dotted(steps)} needs the secret "{name}", but'
            place = (str(edit.document.path), line)
            if isinstance(answer, ShimError) and is_first:
                cause, _, fix = str(answer).partition("\n")
                findings.append(Finding("secret-missing", Severity.ERROR, f"{needs} {cause}", fix, *place))
            elif isinstance(answer, str) and (fault := _fault(steps, name, answer)):
                message = f"{needs} {fault}."
                findings.append(Finding("secret-malformed", Severity.ERROR, message, "Set it again.", *place))
    return Filling(values, tuple(findings), tuple(name for name in answers if answers[name] is None))


def _secret(name: str, may_prompt: bool) -> str | ShimError | None:
    from shim.base import secrets

    try:
        if not may_prompt and secrets.might_prompt(name):
            return None
        value = secrets.require(name)
    except ShimError as error:
        return error
    log.debug(f'the secret "{name}" came from {secrets.origin(name)}')
    return value


def _fault(steps: Steps, name: str, value: str) -> str | None:
    from shim.base import secrets

    fault = credentials.pull_secret_fault(value) if references.is_pull_secret(steps) else None
    return f"the one in {secrets.origin(name)} {fault}" if fault else None
