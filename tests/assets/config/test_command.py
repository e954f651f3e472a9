import json
import os
import shutil

import pytest

from shim.assets import lock
from tests.assets.config.texts import (
    AWS,
    MARK,
    MARKED_PULL_SECRET,
    METAL,
    METAL_MENDED,
    PULL_SECRET,
    TEMPLATE,
    hosts,
)
from tests.support import standin, unprivileged


def test_check_needs_no_installer_and_passes_a_sound_config(shim, config):
    config.write_text(AWS)
    result = shim("config", "check", cwd=config.parent)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("No problems found")


def test_check_takes_a_file_of_any_name_and_gives_line_cause_and_fix(shim, tmp_path):
    (tmp_path / "my lab.yml").write_text(hosts('    - hardwareProfile: "dell-riad\\e"'))
    result = shim("config", "check", "my lab.yml")
    assert result.returncode == 1
    assert 'my lab.yml:5: hardwareProfile "dell-riad\\x1b" is not a known profile' in result.stdout
    assert 'Did you mean "dell-raid"?' in result.stdout


def test_check_judges_by_the_installer_on_disk_or_the_version_asked_for(shim, config):
    config.write_text(AWS + "networking: {networkType: OpenShiftSDN}\n")

    def verdict(*options):
        result = shim("config", "check", "--json", "--dir", config.parent, *options)
        return result.returncode, [finding["severity"] for finding in json.loads(result.stdout)["findings"]]

    assert verdict() == (0, ["warning"])
    assert verdict("--strict") == (1, ["warning"])
    assert verdict("+4.16") == (1, ["error"])
    assert verdict(f"--shim-installer={standin.build('4.14', light=True)}") == (0, [])


def test_doctor_shows_the_findings_of_check(shim, config):
    config.write_text(TEMPLATE + "baseDomain: again\n")
    options = ("--json", "--dir", config.parent, f"--shim-installer={standin.build('4.14', light=True)}")
    checked, doctored = (
        json.loads(shim(*words, *options).stdout) for words in (("config", "check"), ("doctor",))
    )
    assert len(checked["findings"]) == 12
    assert [each["id"] for each in checked["findings"]].count("secret-missing") == 2
    assert [finding for finding in doctored["findings"] if finding["file"] == str(config)] == checked[
        "findings"
    ]


@pytest.mark.parametrize("words", [("check",), ("check", "absent.yaml"), ("normalize",), ("restore",)])
def test_nothing_to_work_on_is_a_failure_that_says_so(shim, words):
    result = shim("config", *words)
    assert result.returncode == 1
    assert any(cause in result.stdout + result.stderr for cause in ("there is no", "No such file"))


def test_normalize_prints_a_diff_that_applies_and_changes_nothing(shim, run, config):
    config.write_text(METAL)
    result = shim("config", "normalize", "+4.2", cwd=config.parent)
    assert config.read_text() == METAL
    run("git", "apply", "-p0", "--unidiff-zero", input=result.stdout, cwd=config.parent, check=True)
    assert config.read_text() == METAL_MENDED.replace("d6:1d\n", "d6:1d\n        hardwareProfile: unknown\n")


def test_the_diff_masks_secrets_that_share_a_line_with_a_change(shim, config):
    config.write_text(
        f"# was {MARK}\n{{publish: internal, pullSecret: '{MARKED_PULL_SECRET}', x: &a {MARK}, "
        f"bmc: {{address: 'https://me:{MARK}@bmc', Password: *a}}, sshKey: \"{MARK}\n  {MARK}\", fips: true}}"
    )
    result = shim("config", "normalize", config)
    assert "+{publish: Internal, pullSecret: ***, x: &a ***," in result.stdout
    assert MARK not in result.stdout + result.stderr


def test_normalize_write_replaces_a_link_keeps_references_and_is_done_in_one_go(shim, config, tmp_path):
    (template := tmp_path / "template.yaml").write_text(TEMPLATE)
    config.symlink_to(template)
    assert shim("config", "normalize", "--write", config).returncode == 0
    assert template.read_text() == TEMPLATE
    assert config.read_text().count("unknown") == 4
    assert config.read_text().count("keyring:") == 5
    again = shim("config", "normalize", "--write", config)
    assert (again.returncode, again.stdout, again.stderr) == (0, "", "")
    (backup,) = json.loads(shim("config", "backups", "--json").stdout)["backups"]
    with open(backup["files"][0]) as copy:
        assert copy.read() == TEMPLATE


def test_normalize_does_not_touch_what_it_cannot_read(shim, config):
    config.write_text(text := METAL.replace(f"'{PULL_SECRET}'", f"'{MARK}"))
    result = shim("config", "normalize", "--write", config)
    assert (result.returncode, config.read_text()) == (1, text)
    assert "yaml:61: not valid YAML" in result.stderr
    assert MARK not in result.stderr


def test_nothing_is_written_in_a_dry_run_or_beside_another_run(shim, config):
    config.write_text(METAL)
    assert shim("config", "normalize", "--write", "--shim-dry-run", config).stdout.startswith("---")
    with lock.claimed(config.parent, "create cluster"):
        assert "another run" in shim("config", "normalize", "--write", config).stderr
    assert config.read_text() == METAL


@pytest.mark.linux
def test_a_read_only_directory_and_an_unreadable_file_are_named(shim, config):
    config.write_text(METAL)
    config.parent.chmod(0o500)
    result = shim("config", "normalize", "--write", config, preexec_fn=unprivileged.drop)
    assert (result.returncode, config.read_text()) == (1, METAL)
    assert f"{config}: Permission denied" in result.stderr
    config.chmod(0)
    assert "Permission denied" in shim("config", "check", config, preexec_fn=unprivileged.drop).stdout


@pytest.fixture
def backed_up(shim, config):
    config.write_text(METAL)
    shim("config", "normalize", "--write", config, check=True)


def test_restore_never_overwrites_even_a_dangling_link(shim, config, backed_up):
    config.unlink()
    config.symlink_to("elsewhere")
    result = shim("config", "restore", "--dir", config.parent)
    assert result.returncode == 1
    assert "already exists" in result.stderr
    assert os.readlink(config) == "elsewhere"


def test_restore_remakes_a_deleted_directory(shim, config, backed_up):
    shutil.rmtree(config.parent)
    assert shim("config", "restore", "--dir", config.parent, "--shim-dry-run").returncode == 0
    assert not config.parent.exists()
    assert "warning" not in shim("config", "restore", "--dir", config.parent).stderr
    assert (config.read_text(), config.stat().st_mode & 0o777) == (METAL, 0o600)


def test_a_listed_backup_can_be_restored_into_another_directory(shim, tmp_path, backed_up):
    id = shim("config", "backups").stdout.splitlines()[1].split()[0]
    assert shim("config", "backups", "--dir", "new").stdout == "No backups.\n"
    assert shim("config", "restore", "--from", id, "--dir", "new").returncode == 0
    assert (tmp_path / "new/install-config.yaml").read_text() == METAL
