"""Real dynamically linked programs: some that this host cannot start, and one that stands for a client."""

import subprocess

from tests.support import tools

_SOURCE = "int absent(void); int main(void) { return absent(); }"
_CLIENT = """
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    for (int at = 0; at < count; at++) printf("[%s]", words[at]);
    printf(" KUBECONFIG=%s\\n", getenv("KUBECONFIG") ? getenv("KUBECONFIG") : "");
    return getenv("CLIENT_EXIT") ? atoi(getenv("CLIENT_EXIT")) : 0;
}
"""


def client(label=""):
    """The bytes of a program that prints its arguments and KUBECONFIG. Like RHEL 9's, it needs glibc 2.34."""
    program = tools.TOOLS / "native" / "client"
    with tools.locked("native/client"):
        if not program.exists():
            subprocess.run(["cc", "-x", "c", "-", "-o", program], input=_CLIENT, text=True, check=True)
    return program.read_bytes() + label.encode()


def needing(lack):
    """A program that needs an absent `loader`, `library` or `glibc`. Its path is the same on every run."""
    tools.system("g++")
    folder = tools.TOOLS / "native" / lack
    program = folder / "program"
    with tools.locked(f"native/{lack}"):
        if not program.exists():
            folder.mkdir(exist_ok=True)
            _link(lack, folder, program)
    return program


def _link(lack, folder, program):
    def cc(source, *arguments):
        subprocess.run(["cc", "-x", "c", "-", "-x", "none", *arguments], input=source, text=True, check=True)

    if lack == "loader":
        cc("int main(void) { return 0; }", "-Wl,--dynamic-linker=/lib/ld-absent.so.1", "-o", program)
        return
    # To the loader, a libm of the future is a library that it has, without a version that is needed.
    name = "libm.so.6" if lack == "glibc" else "libvirt-absent.so.0"
    (folder / "versions").write_text(f"{'GLIBC_2.99' if lack == 'glibc' else 'V1'} {{ absent; }};")
    options = f"-Wl,-soname,{name},--version-script,{folder / 'versions'}"
    cc("int absent(void) { return 0; }", "-shared", "-fPIC", options, "-o", folder / "library.so")
    cc(_SOURCE, folder / "library.so", "-o", program)
