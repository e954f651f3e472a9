"""The files of a configuration: its root module, and every module that it calls."""

import os
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from shim.base.errors import ShimError, describe
from shim.base.findings import Finding, Severity
from shim.plugins import hcl
from shim.plugins.hcl import Block
from shim.plugins.terraform import Terraform

Module = tuple[Block, ...]  # Its files, with the overrides last.


@dataclass(frozen=True)
class Configuration:
    modules: tuple[Module, ...]  # The root is first.
    findings: tuple[Finding, ...]


def data_directory(root: Path) -> Path:
    return root / (os.environ.get("TF_DATA_DIR") or ".terraform")


def load(root: Path, terraform: Terraform) -> Configuration:
    modules, findings = [], []
    queue, seen = deque([(root, "")]), {os.path.realpath(root)}
    while queue:
        directory, prefix = queue.popleft()
        translate = str if terraform.since("0.12") else hcl.from_hcl1
        modules.append(tuple(hcl.read(path, translate) for path in _files(directory, terraform)))
        for name, (source, call) in _calls(modules[-1]).items():
            if source.startswith(("./", "../")):
                child: Path | None = directory / source
            else:
                child = _downloaded(root, prefix + name, source, terraform)
            if child is None or not os.path.isdir(child):
                findings.append(_absent(name, call, local=source.startswith(("./", "../"))))
            elif (real := os.path.realpath(child)) not in seen:
                seen.add(real)
                queue.append((Path(real), f"{prefix}{name}."))
    return Configuration(tuple(modules), tuple(findings))


def is_override(file: Path) -> bool:
    stem = Path(file.name.removesuffix(".json")).stem
    return stem == "override" or stem.endswith("_override")


def _files(directory: Path, terraform: Terraform) -> list[Path]:
    try:
        names = {name for name in os.listdir(directory) if not name.startswith(".")}
    except OSError as error:
        raise ShimError(f"cannot list {describe(error)}. Name a readable directory of .tf files.") from None
    chosen = {name for name in names if name.endswith((".tf", ".tf.json"))}
    if terraform.tofu and terraform.since("1.8"):
        own = {name for name in names if name.endswith((".tofu", ".tofu.json"))}
        chosen = own | (chosen - {".tf".join(name.rsplit(".tofu", 1)) for name in own})
    paths = (directory / name for name in chosen if not os.path.isdir(directory / name))
    return sorted(paths, key=lambda path: (is_override(path), path))


def _calls(module: Module) -> dict[str, tuple[str, Block]]:
    calls = (call for file in module for call in file.blocks("module", 1))
    return {call.labels[0]: (source, call) for call in calls if (source := call.text("source"))}


def _downloaded(root: Path, key: str, source: str, terraform: Terraform) -> Path | None:
    manifest = data_directory(root) / "modules" / "modules.json"
    if not os.path.exists(manifest):
        return None
    for entry in hcl.read(manifest).blocks("Modules"):
        recorded = entry.text("Key") or ""
        # 0.11's keys are "1.NAME;SOURCE" for each call on the way, joined by "|".
        ours = (
            recorded == key if terraform.since("0.12") else f"{key.rpartition('.')[2]};{source}" in recorded
        )
        if ours and (directory := entry.text("Dir")):
            return root / directory / (entry.text("Root") or "")
    return None


def _absent(name: str, call: Block, *, local: bool) -> Finding:
    if local:
        message = f'{call.place}: the source of module "{name}" is not a directory.'
        return Finding("module-missing", Severity.ERROR, message, "Correct the path.")
    message = f'{call.place}: module "{name}" is not downloaded, so what it requires is unknown.'
    return Finding("module-not-downloaded", Severity.WARNING, message, "Run `terraform get`, and ask again.")
