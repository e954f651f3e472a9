"""A network of real servers, in namespaces of its own, with its own resolver and no way out.

One process in there starts the servers and then makes checks on request. It is the first of its process
namespace, so the servers end with it, and it ends when its input does.
"""

import os
import pickle
import subprocess
import sys
from contextlib import contextmanager

from tests.support import tools

_PROGRAMS = ("ip", "mount", "dnsmasq", "docker-registry", "tinyproxy", "haproxy")


class Network:
    def __init__(self, folder, process):
        self.folder = folder
        self._process = process
        self.releases = self._receive()  # Digests, by name.

    def pem(self, name):
        return (self.folder / f"{name}.crt").read_text()

    def enter(self):
        """The start of a command that is to run on this network."""
        target = f"--target={self._process.pid}"
        return [
            tools.system("nsenter"),
            target,
            "--user",
            "--net",
            "--mount",
            "--preserve-credentials",
            "--wd=.",
        ]

    def call(self, name, *arguments, **options):
        """A function of `inside`, with this process's environment."""
        pickle.dump((name, arguments, options, dict(os.environ)), self._process.stdin)
        self._process.stdin.flush()
        return self._receive()

    def _receive(self):
        result = pickle.load(self._process.stdout)
        if isinstance(result, Exception):
            raise result
        return result


@contextmanager
def started(folder, payload_size=5):
    for program in _PROGRAMS:
        tools.system(program)  # While there is still a network to install them from.
    unshare = [
        tools.system("unshare"),
        "--map-root-user",
        "--net",
        "--mount",
        "--pid",
        "--fork",
        "--kill-child",
    ]
    inside = [sys.executable, "-m", "tests.support.network.inside", folder, str(payload_size)]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
    with subprocess.Popen(
        [*unshare, *inside], cwd=tools.ROOT, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        try:
            yield Network(folder, process)
        finally:
            process.kill()
