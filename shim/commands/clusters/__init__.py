"""`oi-shim clusters`."""

from shim.commands.base import Command
from shim.commands.clusters import destroying, forgetting, listing


class App(Command):
    """List, show, destroy and forget the clusters made here."""


App.subcommand("list", listing.ListClusters)
App.subcommand("show", listing.Show)
App.subcommand("destroy", destroying.Destroy)
App.subcommand("forget", forgetting.Forget)
