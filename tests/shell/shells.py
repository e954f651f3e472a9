"""Real interactive shells, set up through their rc files."""

import os
import shutil
from pathlib import Path

from tests.shell.terminal import Terminal
from tests.support import tools

# The lines that the manual gives.
INIT = {
    "bash": 'eval "$(oi-shim shell-init bash)"',
    "zsh": 'eval "$(oi-shim shell-init zsh)"',
    "fish": "oi-shim shell-init fish | source",
}
_RC = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
_PRELUDE = {
    "bash": "PS1='READY> '; show() { printf '<%s>' \"$@\"; echo SHOWN; }",
    "zsh": "PS1='READY> '; bindkey -e; show() { printf '<%s>' \"$@\"; echo SHOWN; }",
    "fish": (
        "function fish_prompt; echo 'READY> '; end; function fish_title; end\n"
        "set -g fish_autosuggestion_enabled 0\n"
        "function show; printf '<%s>' $argv; echo SHOWN; end"
    ),
}


def program(name):
    """bash is the system's, which on a Mac is 3.2."""
    return shutil.which("bash", path=os.defpath) if name == "bash" else str(tools.tool("shells", name))


class Shell(Terminal):
    def __init__(self, name, cwd, rc=None):
        home = Path.home()
        (home / _RC[name]).parent.mkdir(parents=True, exist_ok=True)
        (home / _RC[name]).write_text(f"{_PRELUDE[name]}\n{INIT[name] if rc is None else rc}\n")
        # Without this folder, a first fish reads every man page in the background.
        (home / ".cache/fish/generated_completions").mkdir(parents=True, exist_ok=True)
        super().__init__([program(name), "-i"], cwd, {"ZDOTDIR": str(home)})
        self.greeting = self.expect("READY> ").string

    def run(self, line):
        """Everything shown until the command has ended."""
        self.press(f"{line}; show\r")
        return self.expect("SHOWN.*READY> ").string

    def tab(self, typed):
        """The last word of the line, as a program would get it, after Tab was pressed."""
        self.press(f"{typed}\t\x01show \r")
        return self.expect(r"<([^<>]*)>SHOWN.*READY> ")[1]
