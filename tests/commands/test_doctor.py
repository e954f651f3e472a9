import pytest

from tests.support import runs, standin
from tests.support.runs import assets, findings, report


def statuses(parsed):
    return {each["name"]: each["status"] for each in parsed["components"] if each["needed"]}


@pytest.mark.parametrize("host", ["darwin/amd64", "darwin/arm64"])
def test_a_mac_binary_is_judged_from_anywhere(shim, host):
    def judge(**options):
        installer = standin.build("4.10", platform=host, light=True, **options)
        return report(shim, "--shim-installer", installer, "--host", host, "--platform", "aws")

    faulty, healthy = judge(faults={"aws": "misfiled"}), judge()
    assert (faulty["verdict"], statuses(faulty)) == ("repairable", {"aws": "misfiled"})
    assert [step["action"] for step in faulty["plan"]] == ["gate"]
    assert (healthy["verdict"], healthy["plan"], healthy["findings"]) == ("ok", [], [])
    assert (healthy["schema"], healthy["host"]) == (1, host)
    assert (healthy["installer"]["version"], healthy["installer"]["platform"]) == ("4.10.3", host)


def test_under_rosetta_providers_are_wanted_under_intels_name(shim):
    installer = standin.build("4.10", platform="darwin/amd64", faults={"aws": "misfiled"}, light=True)
    parsed = report(shim, "--shim-installer", installer, "--host", "darwin/arm64")
    assert parsed["plan"][0]["summary"].endswith("as darwin_amd64")
    healthy = standin.build("4.16", platform="darwin/amd64", light=True)
    assert report(shim, "--shim-installer", healthy, "--host", "darwin/arm64")["verdict"] == "ok"


@pytest.mark.parametrize("fault", ["foreign", "missing", "damaged"])
def test_what_a_download_could_mend_is_provisional_unless_offline(shim, fault):
    arguments = ("--shim-installer", standin.build(faults={"aws": fault}, light=True), "--platform", "aws")
    offline = report(shim, *arguments)
    assert (offline["verdict"], statuses(offline)) == ("blocked", {"terraform": "ok", "aws": fault})
    online = report(shim, *arguments, "--shim-offline=0", "--shim-mirror=http://127.0.0.1:9")
    assert (online["verdict"], online["provisional"], online["plan"][0]["provisional"]) == (
        "repairable",
        True,
        True,
    )


def test_the_doctor_a_dry_run_and_a_real_run_agree_about_consent(shim, tmp_path):
    chosen = (
        "--shim-installer",
        standin.build("4.19", faults={"cluster-api": "foreign"}),
        "--dir",
        assets(tmp_path / "d"),
    )
    chosen += ("--shim-fallback", standin.build("4.19", version="4.19.1"))
    for consent, verdict, status in (("0", "blocked", 125), ("1", "repairable", 0)):
        arguments = (*chosen, f"--shim-allow-substitute={consent}")
        assert report(shim, *arguments)["verdict"] == verdict
        assert shim(*arguments, "create", "cluster", "--shim-dry-run").returncode == status
        assert shim(*arguments, "create", "cluster").returncode == status


def test_with_no_cloud_every_part_is_judged(shim, tmp_path):
    arguments = ("--shim-installer", standin.build(faults={"aws": "foreign"}, light=True))
    assert len(statuses(everything := report(shim, *arguments))) == 6 and everything["verdict"] == "blocked"
    assert report(shim, *arguments, "--dir", assets(tmp_path / "d", "gcp"))["verdict"] == "ok"


def test_a_cloud_that_the_shim_has_never_heard_of_is_unknown(shim, tmp_path):
    directory = assets(tmp_path / "d", "newcloud")
    assert report(shim, "--shim-installer", standin.build("4.19"), "--dir", directory)["verdict"] == "unknown"


def test_the_configs_findings_have_lines_and_only_the_cache_is_written(shim, tmp_path, home):
    (tmp_path / "install-config.yaml").write_bytes((runs.SAMPLES / "baremetal-default.yaml").read_bytes())
    before = runs.snapshot(tmp_path)
    parsed = report(shim, "--shim-installer", standin.build("4.19"))
    assert parsed["verdict"] == "repairable"
    assert [each["line"] for each in parsed["findings"] if each["id"] == "hardware-profile-alias"] == [
        27,
        35,
        43,
        53,
    ]
    assert runs.snapshot(tmp_path) == before
    assert [path.name for path in home.iterdir()] == ["cache"]


def test_without_an_installer_the_report_is_still_a_report(shim):
    parsed = report(shim, env={"PATH": "/usr/bin:/bin"})
    assert (parsed["verdict"], parsed["installer"]["path"]) == ("blocked", None)
    assert "installer-not-found" in findings(parsed)


def test_the_table_shows_each_part_and_the_verdict(shim):
    result = shim("doctor", "--shim-installer", standin.build(faults={"aws": "misfiled"}, light=True))
    assert ["aws", "provider", standin.NATIVE, "yes", "misfiled"] in map(
        str.split, result.stdout.splitlines()
    )
    assert result.stdout.endswith("Verdict: repairable\n")


def test_a_saved_log_is_explained(shim, tmp_path):
    result = shim("doctor", "--log", runs.SAMPLES / "darwin-provider-failure.log")
    assert result.returncode == 1 and "darwin_amd64" in result.stdout
    (tmp_path / "quiet.log").write_text("level=info msg=Install complete!\n")
    assert report(shim, "--log", "quiet.log")["findings"] == []
    assert "absent.log: No such file" in shim("doctor", "--log", "absent.log").stderr
