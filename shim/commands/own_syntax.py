"""The shim's commands and options, read from their definitions so that nothing can drift from them."""

import importlib
import inspect

from plumbum import cli

from shim.base import settings
from shim.base.syntax import Switch, Verb

OPTIONS = tuple(
    Switch(f"--shim-{name}", summary, value, settings.CHOICES.get(name, ()))
    for name, (value, summary) in settings.OPTIONS.items()
)
SWITCHES = (Switch("--help", "Show the shim's help"), Switch("--version", "Print the shim's version"))


def verb(name: str) -> Verb:
    """One of `OWN_COMMANDS`."""
    return read(name, importlib.import_module(f"shim.commands.{name.replace('-', '_')}").App)


def read(name: str, command: type[cli.Application]) -> Verb:
    app = command(name)
    parameters = inspect.signature(app.main).parameters.values()
    return Verb(
        name,
        (inspect.getdoc(command) or "").partition("\n")[0].removesuffix("."),
        tuple(read(word, each.get()) for word, each in app._subcommands.items()),
        tuple(
            Switch(
                f"--{word}",
                info.help or "",
                info.argname.upper() if info.argtype else None,
                tuple(map(str, info.argtype.values)) if isinstance(info.argtype, cli.Set) else (),
            )
            for word, info in app._switches_by_name.items()
            if len(word) > 1
        ),
        tuple(
            each.name.upper() if each.default is each.empty else f"[{each.name.upper()}]"
            for each in parameters
            if each.kind is not each.VAR_POSITIONAL
        ),
    )
