"""What the user's CLI configuration says about finding providers."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from shim.plugins import addresses, hcl
from shim.plugins.addresses import ProviderAddress
from shim.plugins.hcl import Block
from shim.plugins.terraform import Terraform

# The file is HCL 1, where a block may have quoted keys. As an object, HCL 2 allows them too.
_TABLE = re.compile(r"\b(dev_overrides|providers|services)[ \t]*\{")


@dataclass(frozen=True)
class Filter:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def admits(self, address: ProviderAddress, registry: str) -> bool:
        included = not self.include or any(address.matches(pattern, registry) for pattern in self.include)
        return included and not any(address.matches(pattern, registry) for pattern in self.exclude)


@dataclass(frozen=True)
class CliConfig:
    installation: str | None = None  # Where the provider_installation block is, if there is one.
    mirrors: tuple[tuple[Path, Filter], ...] = ()
    remote: tuple[Filter, ...] = ()
    overrides: dict[ProviderAddress, Path] = field(default_factory=dict)  # A directory; up to 0.12, a file.


def load(root: Path, terraform: Terraform) -> CliConfig:
    files = [hcl.read(path, lambda text: _TABLE.sub(r"\1 = {", text)) for path in _files(root, terraform)]
    if terraform.flat:
        named = (
            entry
            for file in files
            for table in file.blocks("providers")
            for entry in table.attributes().items()
        )
        paths = {ProviderAddress("", "", name): root / os.path.expandvars(str(path)) for name, path in named}
        return CliConfig(overrides=paths)
    block = next((block for file in files for block in file.blocks("provider_installation")), None)
    if block is None:
        return CliConfig()
    mirrors = ((mirror.text("path"), _filter(mirror)) for mirror in block.blocks("filesystem_mirror"))
    return CliConfig(
        block.place,
        tuple((root / path, admitted) for path, admitted in mirrors if path),
        tuple(
            _filter(method)
            for kind in ("direct", "network_mirror", "oci_mirror")
            for method in block.blocks(kind)
        ),
        _dev_overrides(block, root, terraform) if terraform.since("0.14") else {},
    )


def xdg_directory(terraform: Terraform) -> Path | None:
    """Where OpenTofu keeps its settings for as long as there is no ~/.terraform.d."""
    base = os.environ.get("XDG_CONFIG_HOME")
    fresh = not os.path.exists(Path.home() / ".terraform.d")
    return Path(base, "opentofu") if base and terraform.tofu and fresh else None


def _files(root: Path, terraform: Terraform) -> list[Path]:
    if named := os.environ.get("TF_CLI_CONFIG_FILE") or os.environ.get("TERRAFORM_CONFIG"):
        return [root / named] if os.path.isfile(root / named) else []
    home = Path.home()
    choices = [home / ".terraformrc"]
    if terraform.tofu:
        base = os.environ.get("XDG_CONFIG_HOME")
        choices = [home / ".tofurc", *choices, *([Path(base, "opentofu", "tofurc")] if base else [])]
    directory = xdg_directory(terraform) or home / ".terraform.d"
    extras = (
        [*directory.glob("*.tfrc"), *directory.glob("*.tfrc.json")] if os.access(directory, os.R_OK) else []
    )
    main = [path for path in choices if os.path.isfile(path)][:1]
    # `terraform login` writes this one. It holds only tokens, which are none of the shim's business.
    return main + sorted(path for path in extras if path.name != "credentials.tfrc.json")


def _filter(method: Block) -> Filter:
    lists = (method.body.get(name) for name in ("include", "exclude"))
    return Filter(*(tuple(map(str, patterns)) if isinstance(patterns, list) else () for patterns in lists))


def _dev_overrides(installation: Block, root: Path, terraform: Terraform) -> dict[ProviderAddress, Path]:
    entries = (
        entry for table in installation.blocks("dev_overrides") for entry in table.attributes().items()
    )
    parsed = ((addresses.parse(source, terraform.registry), path) for source, path in entries)
    return {address: root / str(path) for address, path in parsed if address}
