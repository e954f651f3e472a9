"""The directories that a Terraform searches, and those where people put plugins by mistake."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from shim.base.errors import ShimError
from shim.plugins import arguments, cliconfig, modules
from shim.plugins.addresses import ProviderAddress
from shim.plugins.cliconfig import CliConfig, Filter
from shim.plugins.terraform import Terraform


@dataclass(frozen=True)
class Search:
    """How one Terraform, run in one directory, looks for providers."""

    terraform: Terraform
    root: Path
    directories: tuple[Path, ...]  # In order of precedence.
    filing: tuple[Path, ...]  # Those where a new plugin may go, best first.
    imposed_by: str | None = None  # The setting that replaced the usual directories.
    config: CliConfig = field(default_factory=CliConfig)

    def admits(self, directory: Path, address: ProviderAddress) -> bool:
        filters = [admitted for path, admitted in self.config.mirrors if path == directory] or [Filter()]
        return any(admitted.admits(address, self.terraform.registry) for admitted in filters)

    def asks_the_network(self, address: ProviderAddress) -> bool:
        """Even though it is on disk. Without provider_installation, a local copy turns the registry off."""
        return any(method.admits(address, self.terraform.registry) for method in self.config.remote)

    def home_for(self, address: ProviderAddress) -> Path | None:
        return next((directory for directory in self.filing if self.admits(directory, address)), None)


def search(root: Path, terraform: Terraform) -> Search:
    config = cliconfig.load(root, terraform)
    if given := _plugin_dir_options(root):
        imposed_by = "-plugin-dir in TF_CLI_ARGS_init or TF_CLI_ARGS"
        return Search(terraform, root, given, given, imposed_by, CliConfig(overrides=config.overrides))
    if config.installation:
        mirrors = tuple(path for path, _ in config.mirrors)
        return Search(
            terraform, root, mirrors, mirrors, f"provider_installation at {config.installation}", config
        )
    user, local = Path.home() / ".terraform.d/plugins", root / "terraform.d/plugins"
    if terraform.flat:
        os_arch = terraform.platform.os_arch
        beside = Path(os.path.realpath(terraform.path)).parent
        directories = root, beside, local / os_arch, downloads(root) / os_arch, user, user / os_arch
        return Search(terraform, root, directories, (user / os_arch, user), config=config)
    xdg = os.environ.get("XDG_DATA_HOME")
    tofu = [Path(xdg, "opentofu/plugins")] if xdg and terraform.tofu else []
    shared = _data_directories(terraform)
    # Making ~/.terraform.d would hide the settings that OpenTofu has under XDG_CONFIG_HOME.
    home = shared[0] if cliconfig.xdg_directory(terraform) else user
    return Search(terraform, root, (local, user, *tofu, *shared), (home,), config=config)


def downloads(root: Path) -> Path:
    """Where `init` put what it fetched, up to 0.13."""
    return modules.data_directory(root) / "plugins"


def plugin_trees(search: Search) -> tuple[Path, ...]:
    """Directories that exist only to hold plugins. All that is in them is looked at."""
    home, root = Path.home(), search.root
    parents = (".terraform.d", "terraform.d", ".terraform", ".tofu.d", ".opentofu")
    slips = [
        base / parent / leaf for base in (home, root) for parent in parents for leaf in ("plugins", "plugin")
    ]
    slips += [home / ".terraform.d/providers", root / "plugins", downloads(root)]
    slips += [home / ".local/share/terraform/plugins", home / ".local/share/opentofu/plugins"]
    searched = search.directories if search.imposed_by or not search.terraform.flat else ()
    return tuple(dict.fromkeys((*searched, *slips, *_data_directories(search.terraform))))


def shelves(search: Search) -> tuple[Path, ...]:
    """Directories that hold other things too. Only files named as providers are looked at."""
    home, root = Path.home(), search.root
    go = os.environ.get("GOBIN") or Path(
        os.environ.get("GOPATH", "").split(os.pathsep)[0] or home / "go", "bin"
    )
    beside = Path(os.path.realpath(search.terraform.path)).parent
    above = (base / name for base in (home, root) for name in (".terraform.d", "terraform.d"))
    on_path = (Path(entry) for entry in (go, *os.get_exec_path()) if os.path.isabs(entry))
    return tuple(dict.fromkeys((root, beside, *above, *on_path)))


def _data_directories(terraform: Terraform) -> list[Path]:
    if terraform.platform.os == "darwin":
        return [
            base / "Library/Application Support/io.terraform/plugins" for base in (Path.home(), Path("/"))
        ]
    own = os.environ.get("XDG_DATA_HOME", "")
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(os.pathsep)
    bases = (own if os.path.isabs(own) else Path.home() / ".local/share", *filter(os.path.isabs, shared))
    return [Path(base, "terraform/plugins") for base in bases]


def _plugin_dir_options(root: Path) -> tuple[Path, ...]:
    found: list[Path] = []
    for variable in ("TF_CLI_ARGS_init", "TF_CLI_ARGS"):
        try:
            found += [root / each for each in arguments.plugin_directories(os.environ.get(variable, ""))]
        except ValueError as error:
            raise ShimError(f"{variable} cannot be split into words: {error}. Correct or unset it.") from None
    return tuple(found)
