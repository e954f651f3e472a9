"""Throwaway OpenPGP keys, made and used by real gpg."""

import atexit
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support import tools


class Key:
    def __init__(self, name, expired):
        self._clock = ("--faked-system-time", "20200101T000000!") if expired else ()
        user, life = f"{name} <{name}@example.com>", "1d" if expired else "never"
        status = _gpg(*self._clock, "--status-fd", "1", "--quick-gen-key", user, "ed25519", "sign", life)
        self.fingerprint = status.split(b"KEY_CREATED P ")[1][:40].decode()
        self.binary = _gpg("--export", self.fingerprint)
        self.armoured = _gpg("--export", "--armor", self.fingerprint)

    def sign(self, text, style="inline"):
        """`style` is inline, uncompressed (inline too), detached or armoured (detached too)."""
        how = {
            "inline": ["--sign"],
            "uncompressed": ["--sign", "-z0"],
            "detached": ["--detach-sign"],
            "armoured": ["--detach-sign", "--armor"],
        }
        return _gpg(*self._clock, "--local-user", self.fingerprint, *how[style], input=text)

    def revoked(self):
        """The public key with its revocation, which gpg made along with it. It can sign no more."""
        certificate = Path(_home(), "openpgp-revocs.d", f"{self.fingerprint}.rev").read_bytes()
        _gpg("--import", input=certificate.replace(b":-----BEGIN", b"-----BEGIN"))
        return _gpg("--export", self.fingerprint)


@functools.cache
def key(name="publisher", expired=False):
    return Key(name, expired)


def _gpg(*arguments, input=b""):
    command = [tools.tool("gnupg", "gpg"), "--homedir", _home(), "--batch", "--passphrase", "", *arguments]
    return subprocess.run(command, input=input, check=True, capture_output=True).stdout


@functools.cache
def _home():
    home = tempfile.mkdtemp(prefix="gpg-", dir="/tmp")  # The agent's socket needs a short path.
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    atexit.register(
        subprocess.run, [tools.tool("gnupg", "gpgconf"), "--homedir", home, "--kill", "gpg-agent"]
    )
    return home
