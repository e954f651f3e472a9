"""Writing records in each form in which users save a log, and reading the causes back."""

import json
import textwrap

from shim.failures import explain
from shim.failures.surroundings import Surroundings


def log_file(level, message):
    return f'time="2024-01-02T03:04:05Z" level={level} msg={json.dumps(message)}'


def piped(level, message):
    return "\n".join(f"level={level} msg={line}" for line in message.split("\n"))


def terminal(level, message):
    return "\n".join(f"\x1b[31m{level.upper()}\x1b[0m {line:44} \r" for line in message.split("\n"))


def pasted(level, message):
    lines = (f"{level.upper()} {line}" for line in message.split("\n"))
    return "\n".join(line[at : at + 80] for line in lines for at in range(0, len(line), 80))


def ci_job(level, message):
    return textwrap.indent(piped(level, message), "[2024-01-02T03:04:05.678Z] deploy - INFO - ")


def ansible(level, message):
    return "fatal: [bastion]: FAILED! => " + json.dumps({"stderr": log_file(level, message)})


def folded(level, message):
    return piped(level, textwrap.indent(textwrap.fill(message, 60, break_on_hyphens=False), "│ "))


def folded_log_file(level, message):
    """Terraform folds its messages, and the installer logs each line as a quoted record."""
    return "\n".join(log_file(level, line) for line in textwrap.wrap(message, 60, break_on_hyphens=False))


FORMS = [log_file, folded_log_file, piped, terminal, pasted, ci_job, ansible, folded]


def explained(path, start=0):
    return explain.of_log(path, Surroundings(), start)


def causes(path, start=0):
    return explained(path, start).causes


def ids(path, start=0):
    return [finding.id for finding in causes(path, start)]
