"""`doctor --log`: the report on a failure that has already happened."""

from pathlib import Path

from shim import cluster
from shim.assets import backups
from shim.assets.config import document
from shim.assets.config.document import Config
from shim.base.directories import Directories
from shim.base.findings import Finding, Severity
from shim.commands.diagnosis import Report
from shim.failures import explain, surroundings
from shim.failures.surroundings import Surroundings
from shim.host import Host
from shim.installer.commands import CONFIGS
from shim.run.explaining import LOG


def report(file: Path, host: Host, directories: Directories) -> Report:
    around = _surroundings(file, directories)
    explanation = explain.of_file(file, around)
    findings = (*explanation.causes, *explanation.remarks)
    if explanation.resources_left:
        message = "resources that the installer made may have been left running"
        fix = f"To remove them, run: oi-shim destroy cluster --dir {around.directory_argument}"
        findings += (Finding("resources-left", Severity.WARNING, message, fix),)
    return Report(str(host.platform), "blocked" if explanation.causes else "unknown", findings=findings)


def _surroundings(file: Path, directories: Directories) -> Surroundings:
    here = cluster.read(file.parent)
    configs = {**_backed_up(file.parent, directories), **here.configs}
    # Another log may have been saved in this cluster's directory, and advice must not name it for that one.
    directory = file.parent if file.name == LOG else None
    return surroundings.gather(directory, configs, here.remembered_config)


def _backed_up(directory: Path, directories: Directories) -> dict[str, Config]:
    """The latest copy of each config that the installer consumed there."""
    paths: dict[str, Path] = {}
    for backup in backups.listed(directories, directory):
        for name in set(backup.files) & set(CONFIGS):
            paths.setdefault(name, backup.folder / name)
    return {name: document.load_file(path) for name, path in paths.items()}
