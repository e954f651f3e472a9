"""Which provider and version a file is to be filed as."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from shim.base.errors import UsageError
from shim.plugins import addresses, names, versions
from shim.plugins.addresses import PREFIX, ProviderAddress
from shim.plugins.contents import Plugin
from shim.plugins.requirements import Requirement
from shim.plugins.terraform import Terraform
from shim.plugins.versions import UNVERSIONED, PluginVersion

# What the working directory's configuration requires. It is read only if the answer depends on it.
Required = Callable[[], Sequence[Requirement]]


@dataclass(frozen=True)
class Options:
    name: str | None = None
    version: str | None = None
    source: str | None = None


def address_of(plugin: Plugin, options: Options, terraform: Terraform, required: Required) -> ProviderAddress:
    name = None if options.name is None else options.name.lower().removeprefix(PREFIX)
    if name is not None and not addresses.is_name(name):
        raise UsageError(
            f'--name "{options.name}" is not a provider\'s name. Use letters, digits and dashes.'
        )
    if options.source is not None:
        address = addresses.parse(options.source, terraform.registry)
        if not address or "/" not in options.source:
            raise UsageError(f'--source "{options.source}" is not HOST/NAMESPACE/NAME or NAMESPACE/NAME.')
        if name not in (None, address.name):
            raise UsageError(f"--name {name} contradicts --source {address}. Leave out --name.")
        return ProviderAddress("", "", address.name) if terraform.flat else address
    name = name or _name(plugin, required)
    if terraform.flat:
        return ProviderAddress("", "", name)
    # A guess could hide the registry's provider of that name from every configuration on this machine.
    known = [requirement.address for requirement in required() if requirement.address.name == name]
    if len(known) != 1:
        seen = f"requires {' and '.join(map(str, known))}" if known else f"requires no provider called {name}"
        raise UsageError(
            f"{terraform} files a provider under its source, and the working directory {seen}.\n"
            f"Give the source from required_providers: --source HOST/NAMESPACE/{name}"
        )
    return known[0]


def version_of(plugin: Plugin, options: Options) -> PluginVersion:
    """Never the configuration's: what it asks for is no evidence of what the file is."""
    if options.version is not None:
        version = versions.parse(options.version.removeprefix("v"))
        if version is None or version == UNVERSIONED:
            raise UsageError(f'--version "{options.version}" is not a version. Give one such as 1.2.3.')
        return version
    stated = {label.version for label in _labels(plugin) if label.version and label.version != UNVERSIONED}
    if len(stated) != 1:
        problem = f"says both {' and '.join(sorted(map(str, stated)))}" if stated else "does not say"
        raise UsageError(f"which version is {plugin.path}? It {problem}. Give it with --version.")
    return stated.pop()


def _name(plugin: Plugin, required: Required) -> str:
    labels = _labels(plugin)
    stated = {label.name for label in labels if label.prefixed}
    if not stated:
        stated = {label.name for label in labels} & {requirement.address.name for requirement in required()}
    if len(stated) != 1:
        raise UsageError(
            f"which provider is {plugin.path}? Its name does not settle it. Give --name or --source."
        )
    return stated.pop()


def _labels(plugin: Plugin) -> list[names.Label]:
    paths = [plugin.path, *([Path(plugin.member)] if plugin.member else [])]
    return [label for path in paths if (label := names.label(path))]
