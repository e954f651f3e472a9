"""A user's machine with one real Terraform on it, which can reach no registry."""

import functools
import json
import os
import shutil
import socket
import subprocess
import zipfile
from pathlib import Path

import pytest

from shim import host
from shim.base import settings
from shim.commands.providers import App
from shim.plugins import diagnosis
from shim.plugins.terraform import identify
from tests.support.tools import tool

PROGRAMS = {
    "0.11": ("terraform-0.11", "terraform"),
    "0.12": ("terraform-0.12", "terraform"),
    "0.13": ("terraform-0.13", "terraform"),
    "newest": ("terraform", "terraform"),
    "tofu": ("opentofu", "tofu"),
}


@functools.cache
def identified(which):
    return identify(str(tool(*PROGRAMS[which])))


class Machine:
    """Paths start with ~/ for the home directory, and are otherwise in the configuration's."""

    def __init__(self, which, provider, capsys):
        self.terraform, self.provider, self.capsys = identified(which), provider, capsys
        self.root = Path.cwd()
        self.os_arch = self.terraform.platform.os_arch

    def path(self, name):
        path = self.root / os.path.expanduser(str(name).replace("OS_ARCH", self.os_arch))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name, content, mode=0o644):
        path = self.path(name)
        text = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        path.chmod(mode)
        return path

    def require(self, constraint="0.14.1", source="example.com/acme/rke", file="main.tf"):
        version = f'version = "{constraint}"' if constraint else ""
        if self.terraform.flat:
            return self.write(file, f'provider "rke" {{\n  {version}\n}}\n')
        entry = f'rke = {{\n source = "{source}"\n {version}\n}}'
        return self.write(file, f"terraform {{\n required_providers {{\n {entry}\n }}\n}}\n")

    def put_real(self, name):
        os.link(self.provider, path := self.path(name))
        return path

    def put(self, name, mode=0o755):
        """A script that starts the real provider, which spares Terraform copying and hashing 30 MB."""
        return self.write(name, f'#!/bin/sh\nexec "{self.provider}"\n', mode)

    def put_zip(self, name, member="terraform-provider-rke_v0.14.1", mode=0o755):
        with zipfile.ZipFile(path := self.path(name), "w") as archive:
            archive.writestr("LICENSE", "Words.")
            info = zipfile.ZipInfo(member)
            info.external_attr = mode << 16
            archive.writestr(info, f'#!/bin/sh\nexec "{self.provider}"\n')
        return path

    def passes(self, *command):
        result = subprocess.run(
            [self.terraform.path, *command], stdin=subprocess.DEVNULL, capture_output=True
        )
        return result.returncode == 0

    def diagnose(self):
        return diagnosis.diagnose(self.root, self.terraform, host.detect())

    def causes(self):
        (provider,) = self.diagnose().providers
        return [reason.id for candidate in provider.candidates for reason in candidate.reasons]

    def loads(self):
        """Doctor's answer, having checked it against `terraform init`."""
        predicted = all(provider.status == "ok" for provider in self.diagnose().providers)
        assert self.passes("init") == predicted
        return predicted

    def command(self, *words):
        """`oi-shim providers ...` in this process: its status, and what it printed."""
        arguments = [*map(str, words), "--terraform", str(self.terraform.path)]
        status = App.start("providers", arguments, settings.load({}, os.environ))
        return status, self.capsys.readouterr().out

    def link(self, *words):
        status, out = self.command("link", *words)
        assert status == 0
        return Path(out.removesuffix("\n"))

    def snapshot(self):
        paths = (path for top in (self.root, Path.home()) for path in top.rglob("*"))
        return {path: (path.lstat().st_mode, path.is_file() and path.stat().st_mtime_ns) for path in paths}


@pytest.fixture(scope="session")
def real_provider(tmp_path_factory):
    original = tool("provider", "terraform-provider-local_v1.4.0_x4")
    return Path(shutil.copy(original, tmp_path_factory.mktemp("provider")))


@pytest.fixture
def which():
    return "newest"


@pytest.fixture
def machine(which, real_provider, home, tmp_path, monkeypatch, capsys):
    with socket.socket() as closed:  # Bound, so that nothing else takes the port, and never listening.
        closed.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("TF_REGISTRY_DISCOVERY_RETRY", "0")
        monkeypatch.chdir(tmp_path)
        yield Machine(which, real_provider, capsys)
