"""The shim's commands as their `--help` shows them: what completion and the man page must agree with."""

import contextlib
import io
import os
import re

from shim import commands
from shim.base import settings
from shim.invocation import OWN_COMMANDS, parse


def of_every_command():
    """For each command, in full: its sub-commands and its long switches."""
    found, pending = {}, [f"oi-shim {name}" for name in OWN_COMMANDS]
    for command in pending:
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            commands.run(parse([*command.split(), "--help"]), settings.load({}, os.environ))
        verbs, _, switches = shown.getvalue().partition("Switches:")
        verbs = set(re.findall(r"^  ([a-z-]+)", verbs.partition("Commands:")[2], re.MULTILINE))
        found[command] = verbs, set(re.findall(r"^  (--[\w-]+)", switches, re.MULTILINE))
        examples = switches.partition("Examples:")[2].partition("\n\nThe")[0]
        assert command in examples
        assert verbs or set(re.findall(r"--(?!shim-)[\w-]+", examples)) <= found[command][1]
        pending += [f"{command} {verb}" for verb in verbs]
    assert "--bin-dir" in found["oi-shim shell-init"][1] and "oi-shim config check" in found
    return found
