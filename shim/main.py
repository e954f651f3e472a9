"""The entry point, and the one place where a failure becomes a message and an exit status."""

import os
import sys
from typing import NoReturn

from shim import commands, console, log, settings
from shim.errors import ShimError, describe
from shim.invocation import parse


def main() -> NoReturn:
    own = False
    try:
        invocation = parse(sys.argv)
        own = invocation.own
        chosen = settings.load(invocation.options, os.environ)
        log.configure(None if chosen.dry_run else chosen.directories.log, verbose=chosen.verbose)
        sys.exit(commands.run(invocation, chosen))
    except ShimError as error:
        console.error(str(error))
        sys.exit(commands.status_of(error) if own else error.status)
    except OSError as error:
        console.error(describe(error))
        sys.exit(1 if own else 125)
