"""pip, pipx and uv, as the developer has configured them, with their caches in `.tools/`."""

import os
import subprocess
import sys

from tests.support import tools

# Taken before any test is given another home, in which the clients would find no index or proxy.
ENVIRONMENT = os.environ | {
    "PIP_CACHE_DIR": str(tools.TOOLS / "pip-cache"),
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "UV_CACHE_DIR": str(tools.TOOLS / "uv-cache"),
    "UV_PYTHON_DOWNLOADS": "never",
}
UV = tools.SHIM.with_name("uv")


def call(*argv, cwd=None, env=None):
    tools.system("git")
    result = subprocess.run(argv, cwd=cwd, env=ENVIRONMENT | (env or {}), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def python(which):
    return tools.tool(f"python-{which}", "python")


# Each installs `source` under `root`, and gives the path of the command.


def pip(source, root, interpreter):
    call(interpreter, "-m", "venv", "--without-pip", root)
    call(sys.executable, "-m", "pip", "--python", root, "install", "--no-compile", source, cwd=root)
    return root / "bin/oi-shim"


def pipx(source, root, interpreter):
    """With uv as its backend, which it prefers when it has both. Its other backend is the pip above."""
    places = {"PIPX_HOME": root, "PIPX_BIN_DIR": root / "bin", "PIPX_MAN_DIR": root / "man"}
    places["PATH"] = f"{UV.parent}{os.pathsep}{ENVIRONMENT['PATH']}"
    options = ["--backend=uv", "--python", interpreter]
    call(sys.executable, "-m", "pipx", "install", *options, source, cwd=root, env=places)
    return root / "bin/oi-shim"


def uv(source, root, interpreter):
    places = {"UV_TOOL_DIR": root, "UV_TOOL_BIN_DIR": root / "bin"}
    call(UV, "tool", "install", "--python", interpreter, source, cwd=root, env=places)
    return root / "bin/oi-shim"
