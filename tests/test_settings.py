import re

import pytest

from shim.base import settings
from shim.base.directories import Directories
from tests.support import standin, unprivileged
from tests.support.runs import said


def load(home, text, options=None, **variables):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return settings.load(options or {}, {"OI_SHIM_HOME": str(home), **variables})


@pytest.mark.parametrize("name", [name for name, (value, _) in settings.OPTIONS.items() if value is None])
def test_for_every_flag_option_beats_variable_beats_file(home, name):
    field = name.replace("-", "_")
    text, variable = f"{field} = true", {f"OI_SHIM_{field.upper()}": "0"}
    assert getattr(load(home, text), field) is True
    assert getattr(load(home, text, **variable), field) is False
    assert getattr(load(home, text, {name: "true"}, **variable), field) is True


def test_a_path_in_the_file_is_relative_to_the_file(home):
    loaded = load(home, 'installer = "bin/oi"\nfallback = "4.14.1"\nallow_unsigned = ["okd"]')
    assert (loaded.installer, loaded.default_installer) == (None, str(home / "bin/oi"))
    assert (loaded.fallback, loaded.allow_unsigned) == ("4.14.1", ("okd",))


def test_a_file_saved_on_windows_reads_the_same(home):
    assert load(home, b"\xef\xbb\xbfforce = true\r\n").force


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"force = yes", "not valid TOML.*line 1"),
        (b"force = 'maybe'", "force must be true or false"),
        (b"installer = 4.10", "put the value in quotes"),
        (b"allow_unsigned = 'all'", "not one of nightly, okd, mirror"),
        (b"[aliases]\nbig = 'dell'", "aliases.hardware_profile"),
        ("force = true".encode("utf-16"), "not UTF-8"),
        (b"a = " + b"[" * 100_000, "nested too deeply|not valid TOML"),
        (b"#" * 2_000_000, "larger than 1 MB"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(shim, home, text, cause):
    home.mkdir()
    (home / "config.toml").write_bytes(text)
    result = shim("version")
    assert (result.returncode, result.stdout) == (125, "")
    assert str(home / "config.toml") in result.stderr
    assert re.search(cause, result.stderr)


def test_a_misspelt_key_is_a_warning_with_the_nearest_name(shim, home):
    load(home, f"ofline = true\ninstaller = '{standin.build(light=True)}'")
    result = shim("version")
    assert result.returncode == 0
    assert '"ofline" is not a setting' in said(result) and "Did you mean offline?" in said(result)


def test_an_unreadable_home_is_a_warning(shim, home):
    home.mkdir(mode=0)
    result = shim("version", "--shim-installer", standin.build(light=True), preexec_fn=unprivileged.drop)
    assert result.returncode == 0
    assert "warning: cannot read the shim's settings" in result.stderr


@pytest.mark.linux
def test_without_a_home_of_its_own_the_platforms_directories_are_used(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "c"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "s"))
    directories = Directories(None)
    assert (directories.config, directories.log) == (tmp_path / "c/oi-shim", tmp_path / "s/oi-shim/log")


@pytest.mark.parametrize("which", ["/a", "./4.14.3", "bin/oi", "openshift-install-old", "4.14.3.tar.gz"])
def test_these_name_files(which):
    assert settings.is_path(which)


@pytest.mark.parametrize(
    "which", ["4.14", "v4.3.5", "stable", "fast-4.18", "r.example:5000/ocp/release:4", "r/x@sha256:0"]
)
def test_these_name_releases(which):
    assert not settings.is_path(which)
