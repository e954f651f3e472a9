"""The text of `oi-shim --help`."""

from shim.settings import OPTIONS

_TEXT = """\
oi-shim: run openshift-install, after checking that it suits this host and repairing what does not.

Usage:
  oi-shim [+VERSION] [--shim-OPTION ...] INSTALLER-ARGUMENTS...
  oi-shim COMMAND [ARGUMENTS...]

Commands (each has its own --help):
  doctor       Check the installer, this host and an asset directory, or explain a log
  releases     List, fetch, choose, import and remove installers
  config       Check and normalise install-config.yaml, and restore its backups
  secret       Keep secrets in the system keyring
  providers    Find out why Terraform will not load a plugin, and file it properly
  shell-init   Make openshift-install mean the shim, with completion

Anything else goes to the installer; `oi-shim -- WORD...` forces that.
`oi-shim help` and `oi-shim version` are the installer's.

Options, anywhere on the line (also OI_SHIM_NAME, or name in config.toml):
{options}

OI_SHIM_HOME names one directory for all the shim's files.

Examples:
  oi-shim create cluster --dir demo           Use the openshift-install on PATH
  oi-shim +4.18 create cluster --dir demo     Fetch, verify and use the newest 4.18
  oi-shim create cluster --shim-dry-run       Show what would be repaired
  oi-shim doctor --host darwin/arm64          Judge the installer for another machine

Exit status:
  The installer's own, when it ran. Otherwise 125 (refused, or the shim failed), 126 (the installer
  cannot run here) or 127 (none found). Commands: 0 fine, 1 a problem, 2 wrong usage."""


def text() -> str:
    rows = {f"--shim-{name} {value or ''}": meaning for name, (value, meaning) in OPTIONS.items()}
    width = max(map(len, rows))
    return _TEXT.format(options="\n".join(f"  {option:{width}}  {rows[option]}" for option in rows))
