"""`oi-shim releases`."""

from shim.commands.base import Command
from shim.commands.releases import adding, listing, removing


class App(Command):
    """List, fetch, choose, import and remove installers and client tools."""


App.subcommand("list", listing.ListReleases)
App.subcommand("install", adding.Install)
App.subcommand("use", adding.Use)
App.subcommand("import", adding.Import)
App.subcommand("download", adding.Download)
App.subcommand("remove", removing.Remove)
App.subcommand("prune", removing.Prune)
