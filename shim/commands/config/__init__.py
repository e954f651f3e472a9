"""`oi-shim config`: check and normalise a config, and bring back a consumed one."""

from shim.commands.base import Command
from shim.commands.config.checking import CheckConfig
from shim.commands.config.normalizing import Normalize
from shim.commands.config.restoring import Backups, Restore


class App(Command):
    """Check and normalise the installer's configs, and restore their backups."""


App.subcommand("check", CheckConfig)
App.subcommand("normalize", Normalize)
App.subcommand("backups", Backups)
App.subcommand("restore", Restore)
