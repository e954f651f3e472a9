"""The failures that the shim can name from a log, most specific first.

A pattern is matched with all spacing and backslashes taken out of the text, and its own spaces ignored.
Logs hold pull secrets and private keys, so a named group, which reaches the message, must be too narrow
to match one. Gaps are bounded, which keeps matching linear.

`source` is the code that prints the text: a path in openshift/installer unless it names another project.
Where a cloud's API supplies the words, it is the code that relays them.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Signature:
    id: str
    pattern: str
    message: str
    fix: str
    source: str
    last_resort: bool = False  # Says less than any entry above it, so it is given only alone.

    def search(self, text: str) -> re.Match[str] | None:
        return re.search(self.pattern, text, re.VERBOSE)


_PART = r"fork/exec \S{0,400}? /(?:terraform/bin/terraform | cluster-api/[\w-]{1,60}):"
_FIELD = (
    r"(?:apiVersion|baseDomain|capabilities|compute|controlPlane|credentialsMode|featureSet|metadata"
    r"|networking|platform|proxy|publish|additionalTrustBundle|image(?:Content|Digest)Sources)"
    r"(?:\.[A-Za-z]{1,32}|\[\d{1,3}\]){0,8}"
)
_API = r":6443/\S{0,120}?"
_DOCTOR = "Run `oi-shim doctor` with the same installer: it names the part and the remedy."
_GATHER = "Read bootkube.service's journal in the log bundle; `oi-shim gather bootstrap` makes one."

# Up to the moment when the machines exist, and `destroy`.
SETUP = (
    Signature(
        "provider-platform-mismatch",
        r"Provider (?:[\w.-]{1,60}/){1,2} (?P<name>[a-z]{1,20}) v[\d.]{1,12} does not have a package"
        r" available for your current platform, (?P<host>(?:darwin|linux)_(?:amd64|arm64|ppc64le|s390x))",
        "the installer's own {name} provider is not filed under this host's platform, {host}. "
        "The fault is in this build of the installer, not in your Terraform or your config.",
        "Run the command through oi-shim, which mends this, or use another build of the installer.",
        "hashicorp/terraform: command/init.go",
    ),
    Signature(
        "provider-absent",
        r"provider openshift/local/(?P<name>[a-z]{1,20}?) was not found in any of the search locations",
        "this build of the installer lacks its own {name} provider.",
        _DOCTOR,
        "hashicorp/terraform: internal/command/init.go",
    ),
    Signature(
        "glibc-too-old",
        r"version `GLIBC_(?P<version>2\.\d{1,2})[.\d]{0,3}' not found",
        "the installer, or a program that it carries, needs glibc {version}, which is newer than the host's.",
        _DOCTOR,
        "glibc: ld.so",
    ),
    Signature(
        "library-missing",
        r"error while loading shared libraries: (?P<library>lib[a-z+-]{1,24}\.so[.\d]{0,8}):",
        "the installer, or a program that it carries, needs {library}, which the host lacks.",
        "Install the package that provides it (libvirt-libs, for the bare-metal installer).",
        "glibc: ld.so",
    ),
    Signature(
        "part-loader-missing",
        _PART + "no such file or directory",
        "a program that the installer unpacked is dynamically linked, and the host lacks its loader.",
        "Use a host or an image with glibc, not scratch or Alpine. `oi-shim doctor` offers a remedy.",
        "pkg/terraform/init.go, pkg/clusterapi/system.go",
    ),
    Signature(
        "part-not-executable",
        _PART + "permission denied",
        "the installer may not run the programs that it unpacks: the asset directory is probably noexec.",
        "Use a --dir on a file system mounted without noexec.",
        "pkg/terraform/init.go, pkg/clusterapi/system.go",
    ),
    Signature(
        "wrong-platform",
        r"fork/exec \S{0,400}? : (?:exec format error | bad CPU type in executable)"
        r"| cannot execute binary file",
        "the installer, or a program that it carries, is built for another platform.",
        _DOCTOR,
        "pkg/terraform/init.go, pkg/clusterapi/system.go; bash",
    ),
    Signature(
        "stray-terraform-state",
        r"state snapshot was created by Terraform v[\d.]{1,12}, which is newer than current",
        "the installer's Terraform read a terraform.tfstate that another Terraform made.",
        "Run the installer from a working directory that has no terraform.tfstate in it.",
        "hashicorp/terraform-plugin-sdk: internal/states/statefile/read.go",
    ),
    Signature(
        "terraform-directory-left",
        r"could not create the terraform directory: mkdir \S{0,400}? file exists",
        "an interrupted run left terraform/ in the asset directory.",
        "If that run made anything, run `oi-shim destroy cluster`. Then remove terraform/ and try again.",
        "pkg/terraform/terraform.go",
    ),
    Signature(
        "directory-already-used",
        r"already exists?\. There may already be a running cluster",
        "this asset directory has already been used to create a cluster.",
        "To keep that cluster, use another --dir. Otherwise run `oi-shim destroy cluster` and start afresh.",
        "pkg/asset/cluster/cluster.go",
    ),
    Signature(
        "disk-full",
        r"(?:write|mkdir|open) \S{1,400}? : (?:no space left on device | dis[ck] quota exceeded)",
        "a disk on the host filled up.",
        "Free space for the asset directory, TMPDIR and the installer's image cache, then try again.",
        "Go: syscall",
    ),
    Signature(
        "metadata-missing",
        r"[Ff]ailed while preparing to destroy cluster: \S{0,400}? metadata\.json: no such file",
        "the asset directory has no metadata.json, which says what to destroy.",
        "Check --dir. If oi-shim made the cluster, `oi-shim doctor --dir DIR` says how to restore the file.",
        "cmd/openshift-install/destroy.go",
    ),
    Signature(
        "nothing-to-destroy",
        r"preparing to destroy cluster: no platform configured in metadata",
        "metadata.json names no platform, as when you provided the machines yourself.",
        "Remove the machines with whatever made them: the installer cannot.",
        "pkg/destroy/destroyer.go",
    ),
    Signature(
        "pull-secret-invalid",
        r"pullSecret: (?:Invalid|Required) value",
        "pullSecret is not a well-formed pull secret.",
        "Download it again, and paste it on one line between single quotes. This log may now hold a copy.",
        "pkg/types/validation/installconfig.go",
    ),
    Signature(
        "ssh-key-private",
        r"sshKey: Invalid value: \S{0,8}? -----BEGIN [A-Z]{0,12} PRIVATE KEY",
        "sshKey holds a private key, and the installer has copied it into this log.",
        "Use the contents of the .pub file. Replace the key if anyone else has seen the log.",
        "pkg/types/validation/installconfig.go",
    ),
    Signature(
        "ssh-key-invalid",
        r"sshKey: Invalid value: (?! \S{0,8}? -----BEGIN [A-Z]{0,12} PRIVATE KEY)",
        "sshKey is not a public key that the installer accepts.",
        "Paste the whole line from the .pub file, not its path. With fips: true it must be RSA or ECDSA.",
        "pkg/types/validation/installconfig.go",
    ),
    Signature(
        "config-not-yaml",
        r"install-config\.yaml: error converting YAML to JSON: yaml: (?:unmarshal errors:)?"
        r" line (?P<line>\d{1,6}):",
        "install-config.yaml is not valid YAML, at or just before line {line}.",
        "Check the indentation there, and that pullSecret and sshKey are each on one line.",
        "pkg/asset/installconfig/installconfigbase.go",
    ),
    Signature(
        "config-unknown-field",
        r"install-config\.yaml: error unmarshaling JSON: \S{0,60}? unknown field",
        "install-config.yaml has a field that this installer does not know.",
        "Check its spelling and indentation against `oi-shim explain installconfig`.",
        "pkg/asset/installconfig/installconfigbase.go",
    ),
    Signature(
        "hardware-profile-unknown",
        r"No hardware profile named",
        "a host's hardwareProfile is not one that the installer knows.",
        "Use unknown, libvirt, dell, dell-raid or openstack, or set rootDeviceHints instead.",
        "metal3-io/baremetal-operator: apis/metal3.io/v1alpha1/profile/profile.go",
    ),
    Signature(
        "network-type-removed",
        r"networkType (?P<type>OpenShiftSDN|Kuryr) is not supported",
        "this release cannot install with networkType {type}.",
        "Set networking.networkType to OVNKubernetes.",
        "pkg/types/validation/installconfig.go",
    ),
    Signature(
        "fips-host-unsuitable",
        r"target cluster is in FIPS mode,",
        "fips: true needs the FIPS-capable installer, on a Linux host in FIPS mode.",
        "Run openshift-install-fips on RHEL 9 with FIPS enabled, or remove fips: true.",
        "pkg/hostcrypt/hostcrypt.go",
    ),
    Signature(
        "platform-none",
        r"cluster cannot be created with (?:platform set to 'none' | bootstrapInPlace set)",
        "`create cluster` cannot make machines for this config: you provide them.",
        "Run `create ignition-configs` (or `single-node-ignition-config`), boot them, then `wait-for`.",
        "pkg/asset/cluster/cluster.go",
    ),
    Signature(
        "nmstatectl-missing",
        r'"nmstatectl": executable file not found',
        "the installer needs nmstatectl to check the config's static networking, and it is not on PATH.",
        "Install the nmstate package.",
        "pkg/asset/agent/manifests/staticnetworkconfig/generator.go",
    ),
    Signature(
        "aws-credentials-rejected",
        r"(?P<code>InvalidClientTokenId|SignatureDoesNotMatch|ExpiredToken|AuthFailure|NoCredentialProviders):",
        "the AWS credentials are absent, wrong or expired ({code}).",
        "Check AWS_PROFILE, the AWS_* variables and the clock; `aws sts get-caller-identity` must succeed.",
        "pkg/asset/installconfig/aws/permissions.go",
    ),
    Signature(
        "aws-permissions-lacking",
        r"current credentials insufficient for performing cluster installation"
        r"| AWS credentials cannot be used to either create new creds"
        r"| AccessDenied(?:Exception)?: (?:User: | Access Denied) | UnauthorizedOperation: You are not",
        "the AWS identity lacks a permission that the installer needs.",
        "Grant the actions that the log names, and check that no service control policy denies them.",
        "pkg/asset/installconfig/aws/permissions.go",
    ),
    Signature(
        "quota-exceeded",
        r"error\((?:MissingQuota|AzureQuotaLimitExceeded)\) | Quota '[A-Z0-9_]{1,60}' exceeded"
        r"| (?:Vpc|Vcpu|Address|NatGateway|Instance|Volume)LimitExceeded | TooMany(?:Buckets|LoadBalancers)"
        r"| exceeding approved \S{0,60}? Cores quota",
        "the cloud account has too little quota for this cluster.",
        "Raise the quota that this line names, destroy unused clusters, or choose another region.",
        "pkg/asset/quota/quota.go, pkg/terraform/diagnose.go",
    ),
    Signature(
        "dns-zone-missing",
        r"(?i: no public route 53 (?:hosted)? zones? found)"
        r"| no matching (?:Route53Zone | public DNS Zone) found",
        "the cloud account has no public DNS zone for baseDomain.",
        "Create the zone and delegate the domain to it, correct baseDomain, or set publish: Internal.",
        "pkg/asset/installconfig/aws/basedomain.go, pkg/asset/installconfig/gcp/client.go",
    ),
    Signature(
        "dns-records-taken",
        r"already exists in DNS [Zz]one | zone already has record sets for the domain of the cluster",
        "DNS already has records for a cluster of this name.",
        "Destroy the earlier cluster from its own asset directory, or change metadata.name.",
        "pkg/asset/installconfig/aws/route53.go, pkg/asset/installconfig/gcp/validation.go",
    ),
    Signature(
        "gcp-services-disabled",
        r"the following required services are not enabled in this project",
        "the GCP project has not enabled every API that the installer needs.",
        "Run `gcloud services enable` for each service that this line names.",
        "pkg/asset/installconfig/gcp/validation.go",
    ),
    Signature(
        "vcenter-login-refused",
        r"Cannot complete login due to an incorrect user name or password",
        "vCenter refused the user name or the password.",
        "Correct them under platform.vsphere. Give the user with its domain, and put the password in quotes.",
        "pkg/asset/installconfig/vsphere/client.go",
    ),
    Signature(
        "vsphere-certificate-untrusted",
        r'/(?:sdk | nfc/\S{1,120}?)"?: (?:tls: failed to verify certificate:)?'
        r" x509: certificate signed by unknown",
        "this host does not trust the certificate of vCenter or of an ESXi host.",
        "Add their authorities to this host's trust store; additionalTrustBundle reaches only the cluster.",
        "pkg/asset/installconfig/vsphere/client.go",
    ),
    Signature(
        "os-image-download-failed",
        r"failed to use cached \w{1,20} image: (?:Get | bad status)",
        "the installer could not download the CoreOS image.",
        "Check this host's proxy and trust store, or mirror the image and set clusterOSImage.",
        "pkg/infrastructure/vsphere/clusterapi/clusterapi.go, pkg/rhcos/cache/cache.go",
    ),
    Signature(
        "libvirt-unreachable",
        r"could not connect to libvirt",
        "the installer cannot reach libvirt, which runs the bootstrap machine.",
        "Start libvirtd, and check that `virsh -c URI list` works for you with the config's libvirtURI.",
        "pkg/types/baremetal/validation/libvirt.go, as of 4.10",
    ),
    Signature(
        "ironic-unreachable",
        r"could not contact (?:Ironic)? API: (?:timeout reached | context deadline)"
        r"| BaremetalIronicAPITimeout",
        "Ironic never answered on the bootstrap machine.",
        "Log in there as core, and read `sudo podman ps -a` and the journal. Check its proxy settings.",
        "pkg/terraform/diagnose.go",
    ),
    Signature(
        "host-inspection-timeout",
        r"timeout reached while inspecting the node | BaremetalIronicInspectTimeout",
        "a bare-metal host never reported back from inspection.",
        "Watch its console as it boots; check bootMACAddress, bootMode and the provisioning network.",
        "pkg/terraform/diagnose.go",
    ),
    Signature(
        "local-control-plane-failed",
        r"failed to run local control plane",
        "the etcd and kube-apiserver that the installer runs on this host did not start.",
        "Read etcd.log and kube-apiserver.log in .clusterapi_output/, and run `oi-shim doctor`.",
        "pkg/clusterapi/system.go",
        last_resort=True,
    ),
    Signature(
        "infrastructure-timeout",
        r"infrastructure was not ready within | control-plane machines (?:were not provisioned)? within",
        "the Cluster API controllers ran out of time making the network or the machines.",
        'The last "Reconciler error" in .openshift_install.log says what the cloud refused.',
        "pkg/infrastructure/clusterapi/clusterapi.go",
        last_resort=True,
    ),
    Signature(
        "config-invalid",
        rf'invalid "install-config\.yaml" file: \[? (?P<field>{_FIELD}):',
        "the installer rejected {field} in install-config.yaml.",
        "This line of the log says why, and `oi-shim explain installconfig` describes each field.",
        "pkg/asset/installconfig/installconfig.go",
        last_resort=True,
    ),
    Signature(
        "certificate-untrusted",
        r"x509: certificate signed by unknown authority",
        "this host does not trust the certificate of a server that the installer called, or of a proxy.",
        "Add its authority to this host's trust store; additionalTrustBundle reaches only the cluster.",
        "Go: crypto/x509",
        last_resort=True,
    ),
)

# Waiting for the temporary control plane, and then for the real one.
BOOTSTRAP = (
    Signature(
        "certificates-expired",
        rf"Bootstrap Ignition-Config Certificate \S{{1,80}}? expired at"
        rf"| {_API} x509: certificate has expired",
        "the cluster's first certificates, which last 24 hours, have expired, or a clock is wrong.",
        "Check the clocks. Make new Ignition configs in an empty directory, and reinstall every machine.",
        "pkg/asset/ignition/bootstrap/common.go; Go: crypto/x509",
    ),
    Signature(
        "api-from-another-install",
        _API + "x509: certificate signed by unknown authority",
        "the API answers with a certificate that this asset directory did not issue.",
        "Reinstall every machine from this directory's Ignition configs, and pass port 6443 through as TCP.",
        "cmd/openshift-install/create.go; Go: crypto/x509",
    ),
    Signature(
        "release-image-not-pulled",
        r"The bootstrap machine failed to download the release image",
        "the bootstrap machine could not pull the release image.",
        "Check that the pull secret is current, and the machine's way to the registry: DNS, proxy, mirror.",
        "pkg/gather/service/analyze.go",
    ),
    Signature(
        "api-name-unresolved",
        r"dial tcp: lookup api\.\S{1,300}? : no such host",
        "this host cannot resolve the cluster's API name.",
        "Make api.CLUSTER.BASEDOMAIN resolve from here, then run `oi-shim wait-for bootstrap-complete`.",
        "cmd/openshift-install/create.go; Go: net",
    ),
    Signature(
        "api-never-answered",
        r"Failed waiting for Kubernetes API | waiting for Kubernetes API: context deadline exceeded",
        "the bootstrap machine's API never answered: it did not start, or this host cannot reach port 6443.",
        "Check the load balancer and the firewall. " + _GATHER,
        "cmd/openshift-install/create.go",
        last_resort=True,
    ),
    Signature(
        "control-plane-never-formed",
        r"[Ff]ailed to wait for bootstrapping to complete",
        "the bootstrap machine's API came up, but the control plane machines did not take over.",
        "Check that they booted and can reach api-int on ports 22623 and 6443. " + _GATHER,
        "cmd/openshift-install/create.go",
        last_resort=True,
    ),
)

# Waiting for the cluster's operators.
OPERATORS = (
    Signature(
        "no-workers",
        r"Got 0 worker nodes, \d{1,3} master nodes",
        "no worker joined the cluster, so ingress, and all that needs it, cannot run.",
        "See `oc get csr` and `oc -n openshift-machine-api get machines`, then `wait-for install-complete`.",
        "openshift/cluster-authentication-operator: pkg/controllers/ingressnodesavailable",
    ),
    Signature(
        "operators-not-ready",
        r"failed to initialize the cluster | These cluster operators were not stable",
        "the control plane is up, but some operators did not settle in time.",
        "See `oc get clusteroperators`. `oi-shim wait-for install-complete` goes on waiting.",
        "cmd/openshift-install/create.go",
        last_resort=True,
    ),
)

ALL = (*SETUP, *BOOTSTRAP, *OPERATORS)

_IN_BOOTSTRAP = (
    r"(?xi) bootstrap failed to complete | waiting for (?:the)? Kubernetes API | The bootstrap machine failed"
    r"| failed to wait for bootstrapping"
)


def for_stage_of(text: str) -> tuple[Signature, ...]:
    """The signatures that can apply.

    After a wait the installer lists every operator's woes. A full disk or an unknown authority among
    those is the cluster's, and advice about this host would mislead.
    """
    if OPERATORS[-1].search(text):
        return OPERATORS
    return BOOTSTRAP if re.search(_IN_BOOTSTRAP, text) else SETUP
