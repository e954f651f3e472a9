"""The providers that a configuration requires."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from shim.base.errors import ShimError
from shim.plugins import addresses, versions
from shim.plugins.addresses import ProviderAddress
from shim.plugins.hcl import Block
from shim.plugins.modules import Module
from shim.plugins.terraform import Terraform
from shim.plugins.versions import Constraint

_RESOURCES = ("resource", "data", "ephemeral", "action")


@dataclass(frozen=True)
class Requirement:
    address: ProviderAddress
    constraints: tuple[Constraint, ...] = ()
    origin: str = ""
    implied: bool = False  # Some module gives no source, so the address there is Terraform's guess.
    checksums: tuple[str, ...] = ()  # From the lock file.

    @property
    def versions(self) -> str:
        return ", ".join(dict.fromkeys(each.written for each in self.constraints)) or "any version"


def of(modules: Sequence[Module], terraform: Terraform) -> tuple[Requirement, ...]:
    """One for each provider, with every module's constraints, since one version must serve them all."""
    merged: dict[ProviderAddress, Requirement] = {}
    for module in modules:
        for found in _in_module(module, terraform):
            known = merged.setdefault(found.address, replace(found, constraints=()))
            merged[found.address] = replace(known, constraints=known.constraints + found.constraints)
    return tuple(merged[address] for address in sorted(merged) if not _built_in(merged[address]))


def _built_in(requirement: Requirement) -> bool:
    host, namespace, name = requirement.address
    return (host, namespace) == ("terraform.io", "builtin") or (name == "terraform" and requirement.implied)


def _in_module(module: Module, terraform: Terraform) -> Iterator[Requirement]:
    # Later entries replace earlier ones in each of these tables, which is how override files work.
    declared = {name: _declared(name, entry, terraform) for name, entry in _required_providers(module)}
    yield from declared.values()

    def meant_by(name: str, user: Block) -> Requirement:
        known = declared.get(name) or _declared(name, replace(user, body=_line_only(user)), terraform)
        return replace(known, constraints=())

    configured: dict[tuple[str, str | None], Block] = {}
    for provider in (block for file in module for block in file.blocks("provider", 1)):
        key = provider.labels[0], provider.text("alias")
        if key not in configured or "version" in provider.body:
            configured[key] = provider
    for (name, _), provider in configured.items():
        wanted = versions.constraints(provider.text("version"), provider.place, flat=terraform.flat)
        yield replace(meant_by(name, provider), constraints=wanted)

    used: dict[tuple[str, ...], Block] = {}
    for kind, resource in _resources(module):
        if (kind, *resource.labels) not in used or "provider" in resource.body:
            used[kind, *resource.labels] = resource
    for resource in used.values():
        yield meant_by(_provider_of(resource), resource)


def _required_providers(module: Module) -> Iterator[tuple[str, Block]]:
    for settings in (block for file in module for block in file.blocks("terraform")):
        for table in settings.blocks("required_providers"):
            for name, entry in table.attributes().items():
                body = entry if isinstance(entry, dict) else {"version": entry}
                yield name, replace(table, body=body | _line_only(table))


def _line_only(block: Block) -> dict[str, object]:
    return {"__start_line__": block.body.get("__start_line__")}


def _declared(name: str, entry: Block, terraform: Terraform) -> Requirement:
    source = None if terraform.flat else entry.text("source")  # 0.12.26 on allows a source, and ignores it.
    address = addresses.parse(source or name, terraform.registry)
    if not address:
        raise ShimError(
            f'{entry.place}: "{(source or name)[:80]}" does not name a provider. '
            "A source is NAMESPACE/NAME or HOST/NAMESPACE/NAME."
        )
    wanted = versions.constraints(entry.text("version"), entry.place, flat=terraform.flat)
    address = ProviderAddress("", "", address.name) if terraform.flat else address
    return Requirement(address, wanted, entry.place, implied=not source)


def _resources(module: Module) -> Iterator[tuple[str, Block]]:
    for file in module:
        for scope in (file, *file.blocks("check", 1)):
            yield from ((kind, block) for kind in _RESOURCES for block in scope.blocks(kind, 2))


def _provider_of(resource: Block) -> str:
    if reference := resource.text("provider"):
        return reference.removeprefix("${").removesuffix("}").partition(".")[0].strip()
    return resource.labels[0].partition("_")[0]
