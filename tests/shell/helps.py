"""The shim's commands as their `--help` shows them: what completion and the man page must agree with."""

import contextlib
import io
import os
import re

from shim import commands, settings
from shim.invocation import OWN_COMMANDS, parse


def of_every_command():
    """For each command, in full: its sub-commands and its long switches."""
    found, pending = {}, [f"oi-shim {name}" for name in OWN_COMMANDS]
    for command in pending:
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            commands.run(parse([*command.split(), "--help"]), settings.load({}, os.environ))
        switches, _, verbs = shown.getvalue().partition("Meta-switches:")[2].partition("Sub-commands:")
        verbs = set(re.findall(r"^    ([a-z-]+)", verbs, re.MULTILINE))
        found[command] = verbs, set(re.findall(r"^    (?:-\w, )?(--[\w-]+)", switches, re.MULTILINE))
        pending += [f"{command} {verb}" for verb in verbs]
    assert "--bin-dir" in found["oi-shim shell-init"][1] and "oi-shim config check" in found
    return found
