import shutil
import sys

import pytest

from tests.distribution.clients import call
from tests.support import tools

_UNTRACKED = shutil.ignore_patterns(".git", ".venv", ".tools", ".*_cache", "__pycache__", "dist", "build")


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """The working tree as a git repository of its own, with a user's files lying about in it."""
    root = shutil.copytree(tools.ROOT, tmp_path_factory.mktemp("git") / "oi-shim", True, _UNTRACKED)
    call("git", "init", "--quiet", cwd=root)
    call("git", "add", ".", cwd=root)
    author = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false")
    call("git", *author, "commit", "--quiet", "--message=Test", cwd=root)
    for stray in ("install-config.yaml", "demo/auth/kubeconfig", "shim/__pycache__/main.pyc"):
        (root / stray).parent.mkdir(parents=True, exist_ok=True)
        (root / stray).write_text("secret")
    return root


@pytest.fixture(scope="session")
def sources(checkout, tmp_path_factory):
    """`build` makes the wheel from the sdist. A git URL makes it from the tree."""
    built = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--installer=uv", "--outdir", built, cwd=checkout)
    (wheel,), (sdist,) = built.glob("*.whl"), built.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{checkout.as_uri()}"}
