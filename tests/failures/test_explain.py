"""Naming the cause of a failure. The messages follow public reports and the source, with made-up names."""

import gzip
import json
import os
import random
import re
import subprocess
import sys
import textwrap
import tracemalloc

import pytest

from shim.base.errors import ShimError
from shim.failures import explain, signatures
from tests.support import unprivileged
from tests.support.tools import ROOT

SAMPLE = ROOT / "tests/samples/darwin-provider-failure.log"
SECRET = "c2VjcmV0OnRva2VuLXRoYXQtbXVzdC1ub3QtbGVhaw=="
BANNER = ("debug", "OpenShift Installer 4.14.3")
CREATING = ("info", "Creating infrastructure resources...")
WAITING = ("info", "Waiting up to 20m0s for the Kubernetes API at https://api.demo.example.com:6443...")
CLUSTER = 'failed to fetch Cluster: failed to generate asset "Cluster": failed to create cluster: '
CHECK = 'failed to fetch Cluster: failed to fetch dependency of "Cluster": failed to generate asset "Check": '
LOAD = 'failed to fetch Master Machines: failed to load asset "Install Config": '
INVALID = LOAD + 'invalid "install-config.yaml" file: '
UNMARSHAL = LOAD + "failed to unmarshal install-config.yaml: "
INIT = CLUSTER + "failed doing terraform init: fork/exec /demo/terraform/bin/terraform: "
GET = 'Get "https://api.demo.example.com:6443/version?timeout=32s": '
NO_API = "Bootstrap failed to complete: " + GET
DESTROY = "Failed while preparing to destroy cluster: "
UNKNOWN = ("fatal", CLUSTER + "something that nobody has seen before")

FAILURES = {
    "provider-platform-mismatch": "Provider openshift/local/google v1.0.0 does not have a package available "
    "for your current platform, darwin_arm64.",
    "provider-absent": "provider openshift/local/aws was not found in any of the\nsearch locations",
    "glibc-too-old": "/demo/terraform/bin/terraform: /lib64/libc.so.6: version `GLIBC_2.32' not found",
    "library-missing": "terraform: error while loading shared libraries: libvirt-lxc.so.0: cannot open",
    "part-loader-missing": INIT + "no such file or directory",
    "part-not-executable": INIT + "permission denied",
    "wrong-platform": CLUSTER + "failed to run local control plane: fork/exec /demo/etcd: exec format error",
    "stray-terraform-state": "Error refreshing state: state snapshot was created by Terraform v0.12.24, "
    "which is newer than current v0.12.0; upgrade to Terraform v0.12.24 or greater",
    "terraform-directory-left": CLUSTER + "could not create the terraform directory: mkdir t: file exists",
    "directory-already-used": '"terraform.tfstate" already exists.  There may already be a running cluster',
    "disk-full": CLUSTER + "error unpacking terraform: write /demo/terraform/bin/t: no space left on device",
    "metadata-missing": DESTROY + "open metadata.json: no such file or directory",
    "nothing-to-destroy": DESTROY + "no platform configured in metadata",
    "pull-secret-invalid": INVALID + f'pullSecret: Invalid value: "{{\\"auth\\":\\"{SECRET}": unexpected end',
    "ssh-key-private": INVALID + f'sshKey: Invalid value: "-----BEGIN OPENSSH PRIVATE KEY-----\\n{SECRET}"',
    "ssh-key-invalid": INVALID + 'sshKey: Invalid value: "~/.ssh/id_rsa.pub": ssh: no key found',
    "config-not-yaml": UNMARSHAL + "error converting YAML to JSON: yaml: line 31: did not find expected key",
    "config-unknown-field": UNMARSHAL
    + f'error unmarshaling JSON: while decoding JSON: json: unknown field "{SECRET}"',
    "hardware-profile-unknown": CHECK + 'No hardware profile named "dell-riad"',
    "network-type-removed": INVALID + 'networking.networkType: Invalid value: "OpenShiftSDN": '
    "networkType OpenShiftSDN is not supported, please use OVNKubernetes",
    "fips-host-unsuitable": INVALID + "fips: Forbidden: target cluster is in FIPS mode, use the FIPS-capable",
    "platform-none": CHECK + "cluster cannot be created with platform set to 'none'",
    "nmstatectl-missing": 'install nmstate package, exec: "nmstatectl": executable file not found in $PATH',
    "aws-credentials-rejected": CHECK + "InvalidClientTokenId: The security token included is invalid.",
    "aws-permissions-lacking": CHECK + "current credentials insufficient for performing cluster installation",
    "quota-exceeded": CHECK + "error(MissingQuota): ec2/L-0263D0A3 is not available in us-east-1",
    "dns-zone-missing": CHECK + "no public Route 53 hosted zones found",
    "dns-records-taken": CHECK + 'record(s) ["api.demo.example.com."] already exists in DNS Zone (p/z)',
    "gcp-services-disabled": CHECK + "the following required services are not enabled in this project: dns",
    "vcenter-login-refused": CHECK + "Cannot complete login due to an incorrect user name or password.",
    "vsphere-certificate-untrusted": CHECK + f'Post "https://me:{SECRET}@vcenter.example.com/sdk": '
    "tls: failed to verify certificate: x509: certificate signed by unknown authority",
    "os-image-download-failed": CHECK + 'failed to use cached vsphere image: Get "https://example.com": EOF',
    "libvirt-unreachable": CHECK + "libvirtURI: Internal error: could not connect to libvirt",
    "ironic-unreachable": "Error: could not contact Ironic API: timeout reached",
    "host-inspection-timeout": "Error: could not inspect: could not inspect node, node is currently "
    "'inspect failed', last error was 'timeout reached while inspecting the node'",
    "local-control-plane-failed": CLUSTER + "failed to run local control plane: timeout waiting for process",
    "infrastructure-timeout": CLUSTER + "infrastructure was not ready within 15m0s",
    "config-invalid": INVALID + f'[platform.baremetal.hosts[2].bmc.password: Invalid value: "{SECRET}"]',
    "certificate-untrusted": CHECK
    + 'Get "https://example.com": x509: certificate signed by unknown authority',
    "certificates-expired": NO_API + "x509: certificate has expired or is not yet valid",
    "api-from-another-install": NO_API + "x509: certificate signed by unknown authority",
    "release-image-not-pulled": "The bootstrap machine failed to download the release image",
    "api-name-unresolved": NO_API + "dial tcp: lookup api.demo.example.com on 192.0.2.1:53: no such host",
    "api-never-answered": "Failed waiting for Kubernetes API. This error usually happens when there is a",
    "control-plane-never-formed": "Failed to wait for bootstrapping to complete. This error usually happens",
    "no-workers": "Got 0 worker nodes, 3 master nodes, 0 custom\nfailed to initialize the cluster",
    "operators-not-ready": "failed to initialize the cluster: Some cluster operators are still updating",
}
QUOTA = ("fatal", FAILURES["quota-exceeded"])


def log_file(level, message):
    return f'time="2024-01-02T03:04:05Z" level={level} msg={json.dumps(message)}'


def piped(level, message):
    return "\n".join(f"level={level} msg={line}" for line in message.split("\n"))


def terminal(level, message):
    return "\n".join(f"\x1b[31m{level.upper()}\x1b[0m {line:44} \r" for line in message.split("\n"))


def pasted(level, message):
    lines = (f"{level.upper()} {line}" for line in message.split("\n"))
    return "\n".join(line[at : at + 80] for line in lines for at in range(0, len(line), 80))


def ci_job(level, message):
    return textwrap.indent(piped(level, message), "[2024-01-02T03:04:05.678Z] deploy - INFO - ")


def ansible(level, message):
    return "fatal: [bastion]: FAILED! => " + json.dumps({"stderr": log_file(level, message)})


def folded(level, message):
    return piped(level, textwrap.indent(textwrap.fill(message, 60, break_on_hyphens=False), "│ "))


def folded_log_file(level, message):
    """Terraform folds its messages, and the installer logs each line as a quoted record."""
    return "\n".join(log_file(level, line) for line in textwrap.wrap(message, 60, break_on_hyphens=False))


FORMS = [log_file, folded_log_file, piped, terminal, pasted, ci_job, ansible, folded]


@pytest.fixture
def log(tmp_path):
    def write(*records, form=log_file):
        lines = (record if isinstance(record, str) else form(*record) for record in records)
        with open(tmp_path / "install.log", "a", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
        return tmp_path / "install.log"

    return write


def ids(path, start=0):
    return [finding.id for finding in explain.causes(path, start)]


def test_the_macos_report_is_blamed_on_the_installers_own_provider():
    (cause,) = explain.causes(SAMPLE)
    assert (cause.id, cause.file, cause.line) == ("provider-platform-mismatch", str(SAMPLE), 8)
    assert "aws provider" in cause.message and "darwin_amd64" in cause.message
    assert not explain.may_have_left_resources(SAMPLE)


@pytest.mark.parametrize("expected", FAILURES)
def test_each_failure_is_named_alone_and_without_secrets_however_the_log_was_saved(log, expected):
    for form in FORMS:
        path = log(BANNER, CREATING, ("fatal", FAILURES[expected]), form=form)
        found = explain.causes(path)
        assert [cause.id for cause in found] == [expected], form.__name__
        assert found[0].fix and found[0].line >= 3
        assert SECRET[:8] not in str(found[0])
        path.unlink()


def test_every_signature_has_an_example_and_a_row_in_the_manual():
    table = [signature.id for signature in signatures.ALL]
    assert table == list(FAILURES)
    assert re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/failures.md").read_text(), re.MULTILINE) == table


@pytest.mark.parametrize(
    ("failure", "detail"),
    [("config-not-yaml", "line 31"), ("config-invalid", "hosts[2].bmc.password"), ("glibc-too-old", "2.32")],
)
def test_the_message_carries_the_detail_that_the_log_gives(log, failure, detail):
    assert detail in explain.causes(log(("fatal", FAILURES[failure])))[0].message


def test_two_faults_in_one_message_are_both_named(log):
    both = INVALID + '[sshKey: Invalid value: "x": ssh: no key found, pullSecret: Invalid value: "": EOF]'
    assert ids(log(("error", both))) == ["pull-secret-invalid", "ssh-key-invalid"]


@pytest.mark.parametrize("records", [(), (BANNER, CREATING), (BANNER, UNKNOWN)])
def test_nothing_is_said_when_nothing_matches(log, records):
    assert ids(log(*records)) == []


@pytest.mark.parametrize("form", [log_file, piped, terminal])
@pytest.mark.parametrize(
    "earlier",
    [
        [("debug", "Error: VpcLimitExceeded")],
        [("debug", 'level=fatal msg="VpcLimitExceeded"')],
        [
            (
                "warning",
                "Missing permissions to fetch Quotas: AccessDeniedException: User: x is not authorized",
            )
        ],
        [("error", "Error: VpcLimitExceeded, retrying")],
        [("error", "Error: VpcLimitExceeded"), ("info", "Network infrastructure is ready")],
        [("error", "Error: VpcLimitExceeded"), ("debug", "Apply complete! Resources: 3 added")],
        [("error", "Cluster operator dns Degraded is True with VpcLimitExceeded"), WAITING],
    ],
)
def test_an_error_that_the_installer_got_past_is_not_blamed(log, earlier, form):
    assert ids(log(BANNER, CREATING, *earlier, UNKNOWN, form=form)) == []


@pytest.mark.parametrize("form", [log_file, terminal, ci_job])
@pytest.mark.parametrize(
    "later",
    [
        [BANNER],
        [UNKNOWN],
        [("info", "Consuming Install Config from target directory")],
        [("info", "Manifests created in: demo/manifests")],
        ["[me@host demo]$ ./openshift-install create cluster --log-level=info"],
    ],
)
def test_an_earlier_run_is_not_blamed(log, later, form):
    assert ids(log(BANNER, QUOTA, form=form)) == ["quota-exceeded"]
    assert ids(log(*later, form=form)) == []


def test_only_what_was_added_after_start_is_read_but_lines_count_from_the_top(log):
    start = log(BANNER, CREATING, QUOTA).stat().st_size
    assert ids(log(), start) == [] and not explain.may_have_left_resources(log(), start)
    (cause,) = explain.causes(log(("error", FAILURES["dns-zone-missing"])), start)
    assert (cause.id, cause.line) == ("dns-zone-missing", 4)


def test_a_log_that_was_replaced_by_a_shorter_one_is_read_whole(log):
    assert ids(log(QUOTA), 1 << 20) == ["quota-exceeded"]


def test_tidying_up_after_a_failure_does_not_hide_it(log):
    tidying = ("info", "Shutting down local Cluster API control plane...")
    assert ids(log(QUOTA, tidying, "ERROR cleanup: write x: no space left on device")) == ["quota-exceeded"]


def test_an_operators_woes_are_not_taken_for_this_hosts(log):
    woe = "Cluster operator insights Degraded is True with X: x509: certificate signed by unknown authority"
    assert ids(log(WAITING, ("error", woe), ("error", FAILURES["operators-not-ready"]))) == [
        "operators-not-ready"
    ]


def test_only_the_apis_latest_answer_explains_a_timeout(log):
    still, timeout = "Still waiting for the Kubernetes API: " + GET, ("fatal", FAILURES["api-never-answered"])
    unresolved = ("debug", still + "dial tcp: lookup api.demo.example.com: no such host")
    assert ids(log(BANNER, WAITING, unresolved)) == []
    assert ids(log(timeout)) == ["api-name-unresolved"]
    refused = ("debug", still + "connection refused")
    assert ids(log(BANNER, WAITING, unresolved, refused, timeout)) == ["api-never-answered"]


def test_a_bad_certificate_is_named_while_the_wait_goes_on_but_not_once_the_api_is_up(log):
    still = (
        "Still waiting for the Kubernetes API: " + GET + "x509: certificate has expired or is not yet valid"
    )
    assert ids(log(WAITING, ("debug", still))) == ["certificates-expired"]
    assert ids(log(("info", "API v1.27.6 up"))) == []


def test_a_warning_of_expired_certificates_counts_only_if_bootstrap_then_fails(log):
    expired = ("warning", "Bootstrap Ignition-Config Certificate aggregator-ca.crt expired at 2024-01-01.")
    assert ids(log(BANNER, expired, CREATING, UNKNOWN)) == []
    assert ids(log(BANNER, expired, WAITING, ("error", FAILURES["api-never-answered"]))) == [
        "certificates-expired"
    ]


def test_an_installer_that_never_started_is_explained(log):
    loader = "./openshift-baremetal-install: error while loading shared libraries: libvirt.so.0: cannot open"
    assert "libvirt.so.0" in explain.causes(log(loader))[0].message


NO_INIT = ("fatal", CLUSTER + "failed to initialize Terraform")


@pytest.mark.parametrize(
    ("records", "left"),
    [
        ([BANNER, QUOTA], False),
        ([BANNER, CREATING], True),
        ([BANNER, CREATING, UNKNOWN], True),
        ([BANNER, CREATING, NO_INIT], False),
        ([BANNER, CREATING, ("debug", "Apply complete! Resources: 3 added"), NO_INIT], True),
        ([CREATING, NO_INIT], True),  # Without debug records an earlier stage would not show.
        ([BANNER, CREATING, UNKNOWN, BANNER, CREATING, NO_INIT], True),
        ([BANNER, WAITING, UNKNOWN], True),
        ([BANNER, ("fatal", FAILURES["directory-already-used"])], True),
        ([BANNER, CREATING, UNKNOWN, BANNER, ("info", "Uninstallation complete!")], False),
        ([BANNER, ("fatal", "Failed to destroy cluster: context deadline exceeded")], True),
    ],
)
def test_resources_may_be_left_from_the_start_of_building_until_they_are_destroyed(log, records, left):
    assert explain.may_have_left_resources(log(*records)) is left


def test_binary_bytes_do_not_hide_the_cause_or_upset_the_line_count(log):
    noise = random.Random(0).randbytes(3 << 20)
    log().write_bytes(noise + b"\n")
    (cause,) = explain.causes(log(QUOTA))
    assert cause.line == noise.count(b"\n") + 2


@pytest.mark.parametrize("filler", [b"x", b"\x1b[", b"level=debug msg=Still creating...\n"])
def test_a_huge_log_or_one_endless_line_is_read_in_little_memory(log, filler):
    with open(log(), "wb") as file:
        file.writelines(filler * ((1 << 20) // len(filler)) for _ in range(48))
        file.write(b" ")
    path = log(QUOTA)
    tracemalloc.start()
    try:
        assert ids(path) == ["quota-exceeded"]
        assert tracemalloc.get_traced_memory()[1] < 12 << 20
    finally:
        tracemalloc.stop()
        path.unlink()


def test_a_cause_at_the_end_of_a_very_long_message_is_found(log):
    assert ids(log(("fatal", CLUSTER + "y" * (3 << 20) + ": error(MissingQuota): ec2"))) == ["quota-exceeded"]


def test_what_is_not_a_log_is_refused_without_waiting_on_it(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "log.gz").write_bytes(gzip.compress(SAMPLE.read_bytes()))
    for path, said in (
        (tmp_path / "fifo", "regular"),
        (tmp_path, "regular"),
        (tmp_path / "log.gz", "Unpack"),
    ):
        with pytest.raises(ShimError, match=said):
            explain.causes(path)
    with pytest.raises(FileNotFoundError):
        explain.causes(tmp_path / "absent")


def test_an_unreadable_log_is_an_error_and_not_an_empty_answer(log):
    (path := log(QUOTA)).chmod(0)
    script = "import pathlib, sys; from shim.launch import explain; explain.causes(pathlib.Path(sys.argv[1]))"
    result = subprocess.run(
        [sys.executable, "-c", script, path], capture_output=True, preexec_fn=unprivileged.drop
    )
    assert b"PermissionError" in result.stderr
